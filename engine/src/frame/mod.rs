//! Reads the world, and decides what the passes will draw.

mod baked;
mod batches;
mod blocks;
mod effects;
mod fog;
mod grid;
mod indirect;
mod kind;
mod lens;
mod lights;
mod objects;
mod plan;
mod poses;
mod probes;
mod rounds;
pub(crate) mod shadows;
mod uniform;

pub(crate) use batches::{Batch, Batches};
pub(crate) use blocks::LightBlocks;
#[cfg(test)]
pub(crate) use effects::EffectsUniform;
pub(crate) use fog::{FogUniform, volume as fog_volume};
pub(crate) use grid::Grid;
#[cfg(test)]
pub(crate) use indirect::{MapPlace, ProbeUniform, ReflectionsUniform};
pub(crate) use kind::Kind;
use lampwick_shaders::Variant;
pub(crate) use lens::Lens;
pub(crate) use lights::{Light, Lights};
#[cfg(test)]
pub(crate) use lights::{LightLook, LightPlace};
pub(crate) use objects::{Object, Objects};
pub(crate) use plan::{Plan, Shared, Source};
pub(crate) use probes::PlacedProbe;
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
    pub indirect: indirect::Indirect<'a>,
    /// See `effects.wesl`.
    pub effect_numbers: Option<Binding>,
    pub poses: Option<Binding>,
}

/// The camera, the lights and their shadows, as shaders see them in bind group 0.
#[derive(Clone)]
pub(crate) struct Lighting {
    /// The kinds of light, shadow and storage that shading has to handle.
    pub variant: Variant,
    pub view: Binding,
    /// Places and looks, or only the further blocks.
    pub lights: [Option<Binding>; 2],
    pub records: Binding,
    pub grid: Binding,
    pub atlas: Option<Binding>,
    pub atlas_sampler: Binding,
    /// The reflections' uniform and atlas, a sampler, and ambient occlusion.
    pub indirect: [Option<Binding>; 4],
    /// The applied bake's image and sampler.
    pub baked: [Option<Binding>; 2],
    /// The volume of scattered light, and its sampler.
    pub fog: [Option<Binding>; 2],
    /// The atlas of cookies and profiles. It shares the sampler in `indirect`.
    pub patterns: Option<Binding>,
}

impl Lighting {
    pub fn atlas(&self) -> Option<&wgpu::TextureView> {
        let Some(Binding::Texels(atlas) | Binding::Depth(atlas)) = &self.atlas else { return None };
        Some(atlas)
    }

    pub fn bindings(&self) -> [Option<Binding>; 16] {
        let Self { view, lights: [first, second], records, grid, atlas, atlas_sampler, indirect, baked, fog, .. } =
            self.clone();
        let ([a, b, c, d], [x, y], [volume, filtering]) = (indirect, baked, fog);
        let [view, records, grid, sampler] = [view, records, grid, atlas_sampler].map(Some);
        [view, first, second, records, grid, atlas, sampler, a, b, c, d, x, y, self.patterns.clone(), volume, filtering]
    }

    /// Only those that a mesh needs to describe its surface: the view, and the bake.
    pub fn surface_bindings(&self) -> [Option<Binding>; 16] {
        let mut bindings = self.bindings();
        bindings[1..11].fill(None);
        bindings[13..].fill(None);
        bindings
    }

    pub fn texture_count(&self) -> u32 {
        let is_texture =
            |binding: &Binding| matches!(binding, Binding::Texels(_) | Binding::Filtered(_) | Binding::Depth(_));
        self.bindings().into_iter().flatten().filter(is_texture).count() as u32
    }

    /// The same, but doing without ambient occlusion, then reflections, then the bake, then patterns, until it
    /// binds no more textures than this.
    pub fn within(&self, textures: u32) -> Self {
        let mut lean = self.clone();
        for (slot, flags) in [(3, Variant::SCREEN_OCCLUSION), (1, Variant::REFLECTIONS | Variant::REFLECTION_PROBES)] {
            if lean.texture_count() > textures {
                (lean.indirect[slot], lean.variant) = (None, lean.variant - flags);
            }
        }
        if lean.texture_count() > textures {
            (lean.baked, lean.variant) = (Default::default(), lean.variant - Variant::BAKED);
        }
        if lean.texture_count() > textures {
            (lean.patterns, lean.variant) = (None, lean.variant - Variant::PATTERNS);
        }
        lean
    }
}
