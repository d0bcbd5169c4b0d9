//! The device's copy of the bake that is applied to a world.

use std::sync::{Arc, Weak};

use bytemuck::{Pod, Zeroable};
use glam::{UVec3, Vec2, Vec3};
use hecs::World;
use lampwick_shaders::IndirectKey;

use crate::{
    Error,
    gpu::{Binding, Bindings, Gpu, Image, ShaderInputs, Texture, test_layout},
    scene::{BakedLight, ProbeGrid},
};

/// See `baked.wesl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct GridUniform {
    corner: Vec3,
    row: u32,
    cell: Vec3,
    tiles_across: u32,
    counts: UVec3,
    diagonal: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct BakedUniform {
    texel_size: Vec2,
    scale: f32,
    grid_count: u32,
    grids: [GridUniform; BakedLight::MOST_GRIDS],
}

impl BakedUniform {
    fn of(light: &BakedLight) -> Self {
        let (texel_size, grid_count) = (light.size.as_vec2().recip(), light.grids.len() as u32);
        let mut uniform = Self {
            texel_size,
            scale: light.scale,
            grid_count,
            ..Zeroable::zeroed()
        };
        for (
            slot,
            &ProbeGrid {
                corner,
                cell,
                counts,
                row,
            },
        ) in uniform.grids.iter_mut().zip(&light.grids)
        {
            let tiles_across = light.size.x / ProbeGrid::TILE;
            *slot = GridUniform {
                corner,
                row,
                cell,
                tiles_across,
                counts,
                diagonal: cell.length(),
            };
        }
        uniform
    }
}

test_layout!(grid_layout: GridUniform = "ProbeGrid" in "forward" => corner row cell tiles_across counts diagonal);
test_layout!(baked_layout: BakedUniform = "Baked" in "forward" => texel_size scale grid_count grids);

#[derive(Default)]
pub(crate) struct Bakes {
    /// The one that is applied to the world, if any is.
    applied: Option<Arc<BakedLight>>,
    /// Those that have been drawn, for as long as anything holds them.
    images: Vec<(Weak<BakedLight>, Texture)>,
}

impl Bakes {
    pub fn read(&mut self, world: &World) {
        self.applied = world.query::<&Arc<BakedLight>>().iter().next().cloned();
        self.images.retain(|(source, _)| source.strong_count() > 0);
    }

    pub fn applied(&self) -> Option<&BakedLight> {
        self.applied.as_deref()
    }

    pub fn upload(&mut self, gpu: &mut Gpu) -> Result<(ShaderInputs, BakedUniform), Error> {
        let Some(light) = &self.applied else {
            return Ok((ShaderInputs::default(), Zeroable::zeroed()));
        };
        let (_, image) = match self
            .images
            .iter()
            .position(|(source, _)| source.as_ptr() == Arc::as_ptr(light))
        {
            Some(index) => &self.images[index],
            None => self.images.push_mut(upload(gpu, light)?),
        };
        let bindings = Bindings::of("baked_image", Binding::filtered(&image.view));
        Ok((
            ShaderInputs::new(IndirectKey::BAKED, bindings),
            BakedUniform::of(light),
        ))
    }
}

fn upload(gpu: &mut Gpu, light: &Arc<BakedLight>) -> Result<(Weak<BakedLight>, Texture), Error> {
    let image = Image::new(
        light.size,
        wgpu::TextureFormat::Rgba16Float,
        wgpu::TextureUsages::COPY_DST,
    );
    let image = gpu.texture("the baked light", image)?;
    gpu.fill_texture(&image, 0, 0, bytemuck::cast_slice(&light.texels));
    Ok((Arc::downgrade(light), image))
}
