//! Reads the world, and decides what the passes will draw.

mod baked;
mod batches;
mod blocks;
mod crowd;
mod effects;
mod fog;
mod grid;
mod indirect;
mod kind;
mod lens;
mod lighting;
mod lights;
mod listing;
mod objects;
mod path;
mod plan;
mod poses;
mod probes;
mod rehearsal;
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
pub(crate) use indirect::{MapPlace, ReflectionsUniform};
pub(crate) use kind::Kind;
pub(crate) use lens::Lens;
pub(crate) use lighting::{Lighting, deferred_variant, medium_variant};
pub(crate) use lights::{Light, Lights};
#[cfg(test)]
pub(crate) use lights::{LightLook, LightPlace};
pub(crate) use objects::{Object, Objects};
pub(crate) use plan::{Plan, Shared, Source};
pub(crate) use probes::PlacedProbe;
pub(crate) use rounds::Round;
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
    pub rounds: Vec<Round>,
    pub lighting: Lighting,
    pub indirect: indirect::Indirect<'a>,
    /// See `effects.wesl`.
    pub effect_numbers: Option<Binding>,
    pub poses: Option<Binding>,
}
