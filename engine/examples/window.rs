//! A lamp that circles a ball, in a window: `cargo run --example window`. It recovers from a lost
//! surface and from a lost device. Any key destroys the device, to show that.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{Arc, OnceLock},
    time::Instant,
};

use anyhow::{Context, Result};
use lampwick::{glam::*, hecs::World, *};
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    window::{Window, WindowId},
};

fn main() -> Result<()> {
    let (mut world, mut assets) = (World::new(), Assets::new());
    world.spawn((
        Transform::from_xyz(0.0, 0.5, 0.0),
        assets.add(Mesh::sphere(0.5, 48)),
    ));
    world.spawn((
        Transform::IDENTITY,
        assets.add(Mesh::plane(Vec2::splat(40.0))),
    ));
    world.spawn((
        Transform::IDENTITY,
        PointLight {
            intensity: 15.0,
            cast_shadows: true,
            ..Default::default()
        },
    ));
    world.spawn((AmbientLight::default(),));
    let camera = world.spawn((
        Transform::from_xyz(0.0, 1.5, 3.0).looking_at(Vec3::Y * 0.4),
        Camera::default(),
    ));
    let mut game = Game {
        world,
        assets,
        view: View::new(camera),
        start: Instant::now(),
        wreck: false,
        screen: None,
    };
    Ok(EventLoop::new()?.run_app(&mut game)?)
}

struct Game {
    world: World,
    assets: Assets,
    view: View,
    start: Instant,
    wreck: bool,
    screen: Option<Screen>,
}

impl Game {
    fn frame(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let (sin, cos) = self.start.elapsed().as_secs_f32().sin_cos();
        for lamp in self
            .world
            .query_mut::<&mut Transform>()
            .with::<&PointLight>()
        {
            lamp.translation = vec3(2.0 * cos, 2.0, 2.0 * sin);
        }

        // The world, the assets and the view outlive a device. The old surface must go before a new
        // one is made.
        if let Some(window) = self
            .screen
            .take_if(|screen| screen.loss.get().is_some())
            .map(|lost| lost.window)
        {
            self.screen = Some(Screen::new(event_loop, window)?);
        }
        let Some(screen) = &mut self.screen else {
            return Ok(());
        };
        let Some(picture) = screen.next_picture()? else {
            return Ok(());
        };
        let mut encoder = screen.device.create_command_encoder(&Default::default());
        let target = picture.texture.create_view(&Default::default());
        if std::mem::take(&mut self.wreck) {
            screen.device.destroy();
        }
        match screen.renderer.render(
            &self.world,
            &self.assets,
            &mut self.view,
            &mut encoder,
            &target,
        ) {
            Ok(()) => {
                screen.queue.submit([encoder.finish()]);
                screen.queue.present(picture);
            }
            Err(error @ Error::DeviceLost) => {
                _ = screen.loss.set(error.to_string());
                // wgpu 30 lets go of a lost device's picture only while unwinding. Otherwise its
                // surface panics later.
                _ = catch_unwind(AssertUnwindSafe(|| {
                    let _dropped = picture;
                    resume_unwind(Box::new(()))
                }));
            }
            Err(error) => return Err(error.into()),
        }
        screen.window.request_redraw();
        Ok(())
    }
}

impl ApplicationHandler for Game {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let window = event_loop
            .create_window(Window::default_attributes().with_title("Lampwick"))
            .expect("no window");
        self.screen = Some(Screen::new(event_loop, Arc::new(window)).expect("no graphics device"));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &self.screen) {
            (WindowEvent::RedrawRequested, _) => self.frame(event_loop).expect("can't draw"),
            (WindowEvent::Occluded(false), Some(screen)) => screen.window.request_redraw(),
            (WindowEvent::KeyboardInput { event, .. }, _) => self.wreck |= event.state.is_pressed(),
            (WindowEvent::CloseRequested, _) => event_loop.exit(),
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while its display is still connected.
        self.screen = None;
    }
}

/// All that is made again when the device or the surface is lost.
struct Screen {
    renderer: Renderer,
    config: wgpu::SurfaceConfiguration,
    is_outdated: bool,
    loss: Arc<OnceLock<String>>,
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// Dropped after the queue, whose unfinished work may hold one of its pictures.
    surface: wgpu::Surface<'static>,
    window: Arc<Window>,
}

impl Screen {
    fn new(event_loop: &ActiveEventLoop, window: Arc<Window>) -> Result<Self> {
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(display),
        );
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&Renderer::device_descriptor(&adapter)))?;
        let loss = Arc::<OnceLock<String>>::default();
        let on_loss = loss.clone();
        device.set_device_lost_callback(move |_, why| _ = on_loss.set(why));
        // By default wgpu panics, also on the errors that come just before it reports a loss.
        device.on_uncaptured_error(Arc::new(|error: wgpu::Error| eprintln!("{error}")));
        let config = surface
            .get_default_config(&adapter, 0, 0)
            .context("the adapter can't draw in the window")?;
        let config = wgpu::SurfaceConfiguration {
            present_mode: wgpu::PresentMode::AutoVsync,
            ..config
        };
        let renderer = Renderer::new(&device, &queue)?;
        Ok(Self {
            renderer,
            config,
            is_outdated: true,
            loss,
            device,
            queue,
            surface,
            window,
        })
    }

    /// `None` if there is nowhere to draw for now.
    fn next_picture(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let size = UVec2::from(<[u32; 2]>::from(self.window.inner_size()));
        let size = size.min(UVec2::splat(self.device.limits().max_texture_dimension_2d));
        if size.min_element() == 0 {
            return Ok(None);
        }
        if self.is_outdated || size != uvec2(self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size.into();
            self.surface.configure(&self.device, &self.config);
        }

        use wgpu::CurrentSurfaceTexture::*;
        let acquired = self.surface.get_current_texture();
        self.is_outdated = matches!(acquired, Suboptimal(_) | Outdated);
        match acquired {
            Success(picture) | Suboptimal(picture) => return Ok(Some(picture)),
            Occluded => return Ok(None),
            Timeout | Outdated => {}
            Lost | Validation => _ = self.loss.set("the surface was lost".to_owned()),
        }
        self.window.request_redraw();
        Ok(None)
    }
}
