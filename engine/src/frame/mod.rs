//! Reads the world, and decides what the passes will draw.

mod batches;
mod blocks;
mod grid;
mod lens;
mod lights;
mod objects;
mod plan;
mod poses;
pub(crate) mod shadows;
mod uniform;

pub(crate) use batches::{Batch, Batches};
pub(crate) use blocks::LightBlocks;
pub(crate) use grid::Grid;
use lampwick_shaders::Variant;
pub(crate) use lens::Lens;
pub(crate) use lights::{Light, Lights};
#[cfg(test)]
pub(crate) use lights::{LightLook, LightPlace};
pub(crate) use objects::{Kind, Object, Objects};
pub(crate) use plan::{Plan, Shared, Source};
pub(crate) use uniform::ViewUniform;

use crate::{Settings, gpu::Binding};

/// What the passes of one frame share, once it is all on the device.
pub(crate) struct Frame<'a> {
    pub world: &'a hecs::World,
    pub lens: &'a Lens,
    pub settings: &'a Settings,
    pub is_deferred: bool,
    pub lights: &'a Lights,
    /// Filled only on the forward path.
    pub blocks: &'a LightBlocks,
    pub objects: &'a Objects,
    pub batches: &'a Batches,
    pub shadows: &'a shadows::Shadows,
    pub uniform: &'a ViewUniform,
    pub lighting: Lighting,
    pub poses: Option<Binding>,
}

/// The camera, the lights and their shadows, as shaders see them in bind group 0.
#[derive(Clone)]
pub(crate) struct Lighting {
    /// The kinds of light, shadow and storage that shading has to handle.
    pub variant: Variant,
    pub view: Binding,
    /// Places and looks, or the first block and the further ones.
    pub lights: [Binding; 2],
    pub records: Binding,
    pub grid: Binding,
    pub atlas: Option<Binding>,
    pub atlas_sampler: Binding,
}

impl Lighting {
    pub fn atlas(&self) -> Option<&wgpu::TextureView> {
        let Some(Binding::Texels(atlas) | Binding::Depth(atlas)) = &self.atlas else { return None };
        Some(atlas)
    }

    pub fn bindings(&self) -> [Option<Binding>; 7] {
        let Self { view, lights: [first, second], records, grid, atlas, atlas_sampler, .. } = self.clone();
        [Some(view), Some(first), Some(second), Some(records), Some(grid), atlas, Some(atlas_sampler)]
    }
}
