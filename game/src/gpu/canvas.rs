//! A target that can be read back.

use anyhow::{Context, Result, ensure};
use half::f16;
use image::{DynamicImage, ImageBuffer};
use lampwick::{View, glam::UVec2, wgpu};

use super::device::Gpu;
use crate::stage::Stage;

const LINEAR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
const ENCODED: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

pub struct Canvas {
    target: wgpu::TextureView,
}

impl Canvas {
    /// A `linear` canvas holds light of any brightness. Otherwise it holds 8-bit sRGB.
    pub fn new(gpu: &Gpu, size: UVec2, linear: bool) -> Result<Self> {
        let most = gpu.device.limits().max_texture_dimension_2d;
        ensure!(
            size.max_element() <= most,
            "{}x{} is too large: this device draws at most {most}x{most}",
            size.x,
            size.y
        );
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("canvas"),
            size: wgpu::Extent3d {
                width: size.x,
                height: size.y,
                depth_or_array_layers: 1,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: if linear { LINEAR } else { ENCODED },
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        let target = texture.create_view(&Default::default());
        gpu.check()?;
        Ok(Self { target })
    }

    /// Submits a frame, without waiting for it.
    pub fn draw(&self, gpu: &mut Gpu, stage: &Stage, view: &mut View) -> Result<()> {
        let encoder = gpu.draw(stage, view, &self.target)?;
        gpu.submit(encoder)
    }

    /// Waits for the last frame and returns it.
    pub fn read(&self, gpu: &Gpu) -> Result<DynamicImage> {
        let texture = self.target.texture();
        let (width, height) = (texture.width(), texture.height());
        let picture = if texture.format() == LINEAR {
            let bytes = download(gpu, texture, width * 8)?;
            let channels = bytes
                .as_chunks()
                .0
                .iter()
                .map(|&pair| f16::from_le_bytes(pair).to_f32());
            ImageBuffer::from_vec(width, height, channels.collect()).map(DynamicImage::ImageRgba32F)
        } else {
            ImageBuffer::from_vec(width, height, download(gpu, texture, width * 4)?)
                .map(DynamicImage::ImageRgba8)
        };
        picture.context("the picture came back incomplete")
    }
}

fn download(gpu: &Gpu, texture: &wgpu::Texture, row_bytes: u32) -> Result<Vec<u8>> {
    let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("canvas download"),
        size: u64::from(stride) * u64::from(texture.height()),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout {
        bytes_per_row: Some(stride),
        ..Default::default()
    };
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let destination = wgpu::TexelCopyBufferInfo {
        buffer: &buffer,
        layout,
    };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
    gpu.submit(encoder)?;
    // If mapping fails, so does asking for the range.
    buffer.map_async(wgpu::MapMode::Read, .., drop);
    gpu.wait()?;
    let padded = buffer.get_mapped_range(..)?;
    Ok(padded
        .chunks(stride as usize)
        .map(|row| &row[..row_bytes as usize])
        .collect::<Vec<_>>()
        .concat())
}
