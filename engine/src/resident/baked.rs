//! The device's copy of the bake that is applied to a world.

use std::sync::{Arc, Weak};

use bytemuck::{Pod, Zeroable};
use glam::{UVec3, Vec2, Vec3};

use crate::{
    Error,
    gpu::{Binding, Gpu, Image, Texture},
    scene::{BakedLight, ProbeGrid},
};

/// See `baked.wesl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GridUniform {
    pub corner: Vec3,
    pub row: u32,
    pub cell: Vec3,
    pub tiles_across: u32,
    pub counts: UVec3,
    pub diagonal: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct BakedUniform {
    pub texel_size: Vec2,
    pub scale: f32,
    pub grid_count: u32,
    pub grids: [GridUniform; BakedLight::MOST_GRIDS],
}

impl BakedUniform {
    pub fn of(light: &BakedLight) -> Self {
        let (texel_size, grid_count) = (light.size.as_vec2().recip(), light.grids.len() as u32);
        let mut uniform = Self { texel_size, scale: light.scale, grid_count, ..Zeroable::zeroed() };
        for (slot, &ProbeGrid { corner, cell, counts, row }) in uniform.grids.iter_mut().zip(&light.grids) {
            let tiles_across = light.size.x / ProbeGrid::TILE;
            *slot = GridUniform { corner, row, cell, tiles_across, counts, diagonal: cell.length() };
        }
        uniform
    }
}

/// The bakes that have been drawn, for as long as anything holds them.
#[derive(Default)]
pub(crate) struct ResidentBakes(Vec<(Weak<BakedLight>, Texture)>);

impl ResidentBakes {
    /// The image and the sampler of a bake, if there is one.
    pub fn bindings(&mut self, gpu: &mut Gpu, light: Option<&Arc<BakedLight>>) -> Result<[Option<Binding>; 2], Error> {
        self.0.retain(|(source, ..)| source.strong_count() > 0);
        let Some(light) = light else { return Ok(Default::default()) };
        let known = self.0.iter().position(|(source, ..)| source.as_ptr() == Arc::as_ptr(light));
        let (_, image) = match known {
            Some(index) => &self.0[index],
            None => self.0.push_mut(upload(gpu, light)?),
        };
        Ok([Binding::Filtered(image.view.clone()), Binding::Sampler(gpu.bilinear.clone())].map(Some))
    }
}

fn upload(gpu: &mut Gpu, light: &Arc<BakedLight>) -> Result<(Weak<BakedLight>, Texture), Error> {
    let image = Image::new(light.size, wgpu::TextureFormat::Rgba16Float, wgpu::TextureUsages::COPY_DST);
    let image = gpu.texture("the baked light", image)?;
    gpu.fill_texture(&image, 0, bytemuck::cast_slice(&light.texels));
    Ok((Arc::downgrade(light), image))
}
