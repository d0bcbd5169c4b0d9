//! Sends a texture and its mipmaps to the device, as many rows at a time as the caller can afford.

use glam::{UVec2, uvec2};

use super::{
    coverage::Coverage,
    mipmaps::{Content, Halver},
};
use crate::{
    Texture,
    gpu::{self, Gpu, Image},
};

pub(super) struct Upload {
    pub target: gpu::Texture,
    content: Content,
    coverage: Option<Coverage>,
    /// The level that is being sent, and how many of its rows have been.
    size: UVec2,
    rows: usize,
    /// Its pixels, unless they are the texture's own, and the same with their coverage restored.
    pixels: Option<Vec<[u8; 4]>>,
    restored: Option<Vec<[u8; 4]>>,
    /// As much of the next level as those rows have made.
    halved: Vec<[u8; 4]>,
}

fn half(size: UVec2) -> UVec2 {
    (size / 2).max(UVec2::ONE)
}

impl Upload {
    /// Levels that are too large for the device are left out.
    pub fn new(gpu: &mut Gpu, texture: &Texture, content: Content) -> Self {
        let size = uvec2(texture.width(), texture.height());
        let mut fitting = size;
        while fitting.max_element() > gpu.limits.max_texture_dimension_2d {
            fitting = half(fitting);
        }
        let format = if content.is_srgb() {
            wgpu::TextureFormat::Rgba8UnormSrgb
        } else {
            wgpu::TextureFormat::Rgba8Unorm
        };
        let image = Image {
            levels: fitting.max_element().ilog2() + 1,
            ..Image::new(fitting, format, wgpu::TextureUsages::COPY_DST)
        };
        Self {
            target: gpu
                .texture("a texture", image)
                .expect("it was scaled to fit"),
            content,
            coverage: (content == Content::CutOut).then(|| Coverage::of(texture.pixels())),
            size,
            rows: 0,
            pixels: None,
            restored: None,
            halved: Vec::new(),
        }
    }

    /// Goes on until it is done, or has spent a budget of bytes.
    pub fn advance(&mut self, gpu: &mut Gpu, texture: &Texture, budget: &mut usize) {
        while !self.is_done() && *budget > 0 {
            puffin::profile_scope!("upload a texture");
            let (width, height) = (self.size.x as usize, self.size.y as usize);
            let rows = self.rows..height.min(self.rows + budget.div_ceil(4 * width));
            let pixels = self.pixels.as_deref().unwrap_or(texture.pixels());
            if let Some(level) = self
                .target
                .image
                .levels
                .checked_sub(self.size.max_element().ilog2() + 1)
            {
                let sent = &self.restored.as_deref().unwrap_or(pixels)
                    [rows.start * width..rows.end * width];
                gpu.fill_texture(&self.target, level, rows.start as u32, sent.as_flattened());
            }
            let halved_rows = rows.start / 2..if height == 1 { 1 } else { rows.end / 2 };
            self.halved
                .extend(Halver::of(self.content).halve(pixels, self.size, halved_rows));
            (self.rows, *budget) = (rows.end, budget.saturating_sub(4 * width * rows.len()));
            if self.rows == height && !self.is_done() {
                (self.size, self.rows) = (half(self.size), 0);
                let pixels = self.pixels.insert(std::mem::take(&mut self.halved));
                self.restored = self
                    .coverage
                    .as_ref()
                    .map(|coverage| coverage.restore(pixels, self.size.x));
            }
        }
    }

    pub fn is_done(&self) -> bool {
        (self.size, self.rows) == (UVec2::ONE, 1)
    }
}
