//! What the page's script calls.

use lampwick::{Renderer, wgpu};
use wasm_bindgen::prelude::*;

use crate::{scene::Scene, variations::VARIATIONS};

#[wasm_bindgen(start)]
fn start() -> Result<(), JsError> {
    console_error_panic_hook::set_once();
    console_log::init_with_level(log::Level::Warn).map_err(|error| JsError::new(&error.to_string()))
}

#[wasm_bindgen]
pub fn set_profiling(is_on: bool) {
    puffin::set_scopes_on(is_on);
}

#[wasm_bindgen]
pub fn variations() -> Vec<String> {
    VARIATIONS
        .iter()
        .map(|(name, _)| name.to_string())
        .collect()
}

#[wasm_bindgen]
pub struct Demo {
    scene: Scene,
    renderer: Renderer,
    surface: wgpu::Surface<'static>,
    device: wgpu::Device,
    queue: wgpu::Queue,
}

#[wasm_bindgen]
impl Demo {
    /// `backend` is `gl` or `webgpu`.
    pub async fn open(canvas: web_sys::HtmlCanvasElement, backend: &str) -> Result<Demo, JsError> {
        let (backends, width, height) = (
            wgpu::Backends::from_comma_list(backend),
            canvas.width(),
            canvas.height(),
        );
        let descriptor = wgpu::InstanceDescriptor {
            backends,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        };
        let instance = wgpu::Instance::new(descriptor);
        // On WebGL2 the adapter comes from the canvas, so the surface is made first.
        let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas))?;
        let options = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = instance.request_adapter(&options).await?;
        let (device, queue) = adapter
            .request_device(&Renderer::device_descriptor(&adapter))
            .await?;
        let config = surface.get_default_config(&adapter, width, height);
        surface.configure(
            &device,
            &config.ok_or_else(|| JsError::new("the adapter can't draw on the canvas"))?,
        );
        Ok(Self {
            scene: Scene::default(),
            renderer: Renderer::new(&device, &queue)?,
            surface,
            device,
            queue,
        })
    }

    pub fn show(&mut self, variation: usize) {
        self.scene = Scene::default();
        VARIATIONS[variation].1(&mut self.scene);
    }

    pub fn add_model(&mut self, bytes: &[u8]) -> Result<(), JsError> {
        Ok(self.scene.add_model(bytes)?)
    }

    pub fn draw(&mut self, lamp_z: f32) -> Result<(), JsError> {
        let wgpu::CurrentSurfaceTexture::Success(picture) = self.surface.get_current_texture()
        else {
            return Err(JsError::new("the canvas can't be drawn on"));
        };
        self.scene.move_lamp(lamp_z);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.scene.draw(
            &mut self.renderer,
            &mut encoder,
            &picture.texture.create_view(&Default::default()),
        )?;
        self.queue.submit([encoder.finish()]);
        self.queue.present(picture);
        Ok(())
    }
}
