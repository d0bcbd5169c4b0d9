//! Everything that ties a window to a device, and goes when the device is lost.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::Arc,
};

use anyhow::{Context, Result, bail};
use lampwick::{View, wgpu};
use winit::{event::WindowEvent, event_loop::ActiveEventLoop, window::Window};

use super::painter::Painter;
use crate::{gpu::Gpu, stage::Stage};

pub struct Screen {
    config: wgpu::SurfaceConfiguration,
    /// Whether the surface must be configured again, though its size is the same.
    outdated: bool,
    pub gpu: Gpu,
    painter: Painter,
    /// `None` once it is lost. It is dropped after the queue, whose unfinished work may hold one of
    /// its targets.
    surface: Option<wgpu::Surface<'static>>,
    /// egui sends its fonts to a painter only once, so it starts again with each new one.
    input: egui_winit::State,
    instance: wgpu::Instance,
    window: Arc<Window>,
}

impl Screen {
    pub fn new(event_loop: &ActiveEventLoop, window: &Arc<Window>) -> Result<Self> {
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(display),
        );
        let surface = instance
            .create_surface(window.clone())
            .context("no graphics driver can draw in a window")?;
        let gpu = Gpu::new(&instance, Some(&surface))?;

        let mut config = surface
            .get_default_config(&gpu.adapter, 0, 0)
            .context("the adapter can't draw in a window")?;
        // egui blends in gamma space. Lampwick encodes sRGB itself where the format doesn't.
        let plain = [
            wgpu::TextureFormat::Bgra8Unorm,
            wgpu::TextureFormat::Rgba8Unorm,
        ];
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        config.format = plain
            .into_iter()
            .find(|format| formats.contains(format))
            .unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;

        let ui = egui::Context::default();
        ui.set_theme(egui::Theme::Dark);
        ui.style_mut(|style| style.interaction.selectable_labels = false);
        let (scale, largest) = (
            window.scale_factor() as f32,
            gpu.device.limits().max_texture_dimension_2d as usize,
        );
        let input = egui_winit::State::new(
            ui,
            egui::ViewportId::ROOT,
            window,
            Some(scale),
            None,
            Some(largest),
        );
        let painter = Painter::new(&gpu.device, config.format);
        Ok(Self {
            surface: Some(surface),
            config,
            outdated: true,
            gpu,
            painter,
            input,
            instance,
            window: window.clone(),
        })
    }

    pub fn take_event(&mut self, event: &WindowEvent) {
        _ = self.input.on_window_event(&self.window, event);
    }

    /// `None` if there is nowhere to draw for now. If that will pass by itself, it asks for another
    /// frame.
    pub fn next_target(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        puffin::profile_scope!("wait for the display");
        let (size, largest) = (
            self.window.inner_size(),
            self.gpu.device.limits().max_texture_dimension_2d,
        );
        let size = (size.width.min(largest), size.height.min(largest));
        if size.0 == 0 || size.1 == 0 {
            return Ok(None);
        }
        let surface = match &mut self.surface {
            Some(surface) => surface,
            lost => lost.insert(
                self.instance
                    .create_surface(self.window.clone())
                    .context("the window was lost")?,
            ),
        };
        if std::mem::take(&mut self.outdated) || size != (self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size;
            surface.configure(&self.gpu.device, &self.config);
            self.gpu.check()?;
        }

        use wgpu::CurrentSurfaceTexture::*;
        let acquired = surface.get_current_texture();
        self.outdated = matches!(acquired, Suboptimal(_) | Outdated);
        match acquired {
            Success(target) | Suboptimal(target) => return Ok(Some(target)),
            Occluded => return Ok(None),
            Timeout | Outdated => {}
            Lost => self.lose_surface(),
            Validation => {
                self.gpu.check()?;
                bail!("the window's surface can't be drawn on");
            }
        }
        self.window.request_redraw();
        Ok(None)
    }

    /// The next frame makes a new one. No target of the old one may be left.
    pub fn lose_surface(&mut self) {
        log::warn!("the window's surface was lost, and is being made again");
        (self.surface, self.outdated) = (None, true);
    }

    /// Starts the panels that [`Screen::present`] draws.
    pub fn begin_ui(&mut self) -> egui::Context {
        let ui = self.input.egui_ctx().clone();
        ui.begin_pass(self.input.take_egui_input(&self.window));
        ui
    }

    pub fn present(
        &mut self,
        target: wgpu::SurfaceTexture,
        stage: &Stage,
        view: &mut View,
    ) -> Result<()> {
        if let Err(error) = self.draw(&target, stage, view) {
            release(target);
            return Err(error);
        }
        puffin::profile_scope!("present");
        self.window.pre_present_notify();
        self.gpu.queue.present(target);
        // Doesn't wait. If the GPU is done already, its passes land in this frame's profile and not
        // a later one's.
        if puffin::are_scopes_on() {
            self.gpu.device.poll(wgpu::PollType::Poll)?;
            view.stats();
        }
        Ok(())
    }

    fn draw(
        &mut self,
        target: &wgpu::SurfaceTexture,
        stage: &Stage,
        view: &mut View,
    ) -> Result<()> {
        let ui = self.input.egui_ctx().clone();
        let mut output = ui.end_pass();
        self.input
            .handle_platform_output(&self.window, std::mem::take(&mut output.platform_output));

        let canvas = target.texture.create_view(&Default::default());
        let mut encoder = self.gpu.draw(stage, view, &canvas)?;
        // egui's painter panics on a device that has been lost.
        self.gpu.check()?;
        self.painter
            .paint(&self.gpu, &mut encoder, &canvas, &ui, output);
        self.gpu.submit(encoder)
    }
}

/// On a lost device wgpu 30 neither presents nor discards a target, and then panics as its surface
/// is dropped. It does let go of one that is dropped during unwinding. This unwinds without a
/// panic's message.
fn release(target: wgpu::SurfaceTexture) {
    _ = catch_unwind(AssertUnwindSafe(|| {
        let _dropped = target;
        resume_unwind(Box::new(()))
    }));
}
