//! What the examples without a window share: a device, and a target that is saved as a PNG.

use anyhow::Result;
use lampwick::{Renderer, wgpu};

/// A row of it is a multiple of 256 bytes, as a copy to a buffer needs.
const SIZE: wgpu::Extent3d = wgpu::Extent3d {
    width: 640,
    height: 360,
    depth_or_array_layers: 1,
};

pub struct Headless {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub target: wgpu::TextureView,
}

impl Headless {
    pub fn new() -> Result<Self> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&Renderer::device_descriptor(&adapter)))?;
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: SIZE,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8UnormSrgb,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT
                | wgpu::TextureUsages::COPY_SRC
                | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        Ok(Self {
            device,
            queue,
            target: texture.create_view(&Default::default()),
        })
    }

    /// Submits the encoder, waits for it, and saves the target.
    pub fn save(&self, mut encoder: wgpu::CommandEncoder, path: &str) -> Result<()> {
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (4 * SIZE.width * SIZE.height).into(),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(4 * SIZE.width),
            ..Default::default()
        };
        let copy = wgpu::TexelCopyBufferInfo {
            buffer: &buffer,
            layout,
        };
        encoder.copy_texture_to_buffer(self.target.texture().as_image_copy(), copy, SIZE);
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        image::save_buffer(
            path,
            &buffer.get_mapped_range(..)?,
            SIZE.width,
            SIZE.height,
            image::ColorType::Rgba8,
        )?;
        println!("Saved {path}");
        Ok(())
    }
}
