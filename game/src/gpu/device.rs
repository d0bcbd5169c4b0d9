//! The device, and the renderer that lives on it.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail};
use lampwick::{Error, Renderer, View, wgpu};

use crate::stage::Stage;

pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    renderer: Renderer,
    /// Why the device was lost, once it has been.
    loss: Arc<OnceLock<String>>,
    /// The first error that wgpu raised. Left to itself, it would panic.
    fault: Arc<OnceLock<String>>,
}

impl Gpu {
    pub fn headless() -> Result<Self> {
        Self::new(
            &wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env()),
            None,
        )
    }

    pub fn new(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self> {
        let adapter = choose_adapter(instance, surface)?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&Renderer::device_descriptor(&adapter)))
                .with_context(|| format!("can't open {}", adapter.get_info().name))?;
        let (loss, fault) = (
            Arc::<OnceLock<String>>::default(),
            Arc::<OnceLock<String>>::default(),
        );
        let (on_loss, on_fault) = (loss.clone(), fault.clone());
        device.set_device_lost_callback(move |_, why| _ = on_loss.set(why));
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            _ = on_fault.set(error.to_string())
        }));
        let renderer = Renderer::new(&device, &queue)?;
        Ok(Self {
            adapter,
            device,
            queue,
            renderer,
            loss,
            fault,
        })
    }

    /// Records a frame of the stage. The caller may add to it, and then submits it.
    pub fn draw(
        &mut self,
        stage: &Stage,
        view: &mut View,
        target: &wgpu::TextureView,
    ) -> Result<wgpu::CommandEncoder> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        view.camera = stage.camera;
        let outcome = self
            .renderer
            .render(&stage.world, &stage.assets, view, &mut encoder, target);
        // The callback may come later: it waits for the queue to empty.
        if matches!(outcome, Err(Error::DeviceLost)) {
            _ = self.loss.set("the renderer found it gone".into());
        }
        Ok(outcome.map(|()| encoder)?)
    }

    pub fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<()> {
        puffin::profile_scope!("submit");
        self.queue.submit([encoder.finish()]);
        self.check()
    }

    /// Blocks until everything that was submitted is done.
    pub fn wait(&self) -> Result<()> {
        puffin::profile_scope!("wait for the GPU");
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        self.check()
    }

    pub fn is_lost(&self) -> bool {
        self.loss.get().is_some()
    }

    pub fn check(&self) -> Result<()> {
        match self.loss.get().or(self.fault.get()) {
            Some(why) if self.is_lost() => bail!("the graphics device was lost: {why}"),
            Some(why) => bail!("the graphics device failed: {why}"),
            None => Ok(()),
        }
    }
}

/// Honours `WGPU_ADAPTER_NAME` and `WGPU_POWER_PREF`. wgpu's own helper panics on a name that it
/// can't find.
fn choose_adapter(
    instance: &wgpu::Instance,
    surface: Option<&wgpu::Surface>,
) -> Result<wgpu::Adapter> {
    if let Ok(name) = std::env::var("WGPU_ADAPTER_NAME") {
        return pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()))
            .into_iter()
            .filter(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)))
            .find(|adapter| {
                adapter
                    .get_info()
                    .name
                    .to_lowercase()
                    .contains(&name.to_lowercase())
            })
            .with_context(|| format!("no graphics adapter matches WGPU_ADAPTER_NAME={name}"));
    }
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::from_env()
            .unwrap_or(wgpu::PowerPreference::HighPerformance),
        compatible_surface: surface,
        ..Default::default()
    };
    pollster::block_on(instance.request_adapter(&options))
        .ok()
        .context("no graphics adapter was found: install a Vulkan or OpenGL driver, such as Mesa's")
}
