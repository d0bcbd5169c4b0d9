//! What shadows are planned from, and one map of the plan.

use hecs::Entity;

use super::{
    atlas::Tile,
    projector::{Projector, Rect},
};
use crate::{
    Aabb, Layers, ShadowSettings,
    render::{
        camera::PlacedCamera,
        geometry::Geometry,
        lights::{ExtendedLight, Lights},
    },
    scene::LightType,
};

pub(crate) struct ShadowInputs<'a> {
    pub camera: &'a PlacedCamera,
    pub lights: &'a Lights,
    pub geometry: &'a Geometry<'a>,
    /// Around the fog that scatters light, if any does.
    pub air: Option<Aabb>,
    pub settings: &'a ShadowSettings,
    pub has_coarse_depth: bool,
}

impl ShadowInputs<'_> {
    /// Around all that shadows may be seen on.
    pub(super) fn receivers(&self) -> Aabb {
        self.geometry
            .visible
            .bounds
            .union(self.air.unwrap_or(Aabb::EMPTY))
    }
}

/// Names a map from frame to frame.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct MapKey {
    entity: Entity,
    kind: LightType,
    /// Which of the light's cascades or faces it is.
    pub index: u8,
}

impl MapKey {
    pub fn of(light: &ExtendedLight, index: u8) -> Self {
        Self {
            entity: light.entity,
            kind: light.kind,
            index,
        }
    }
}

/// A cascade or a face.
pub(super) struct ShadowMap {
    pub key: MapKey,
    /// Its light's index in `Lights::extended`.
    pub light: usize,
    pub layers: Layers,
    /// Its index in `Shadows::part_starts`.
    pub part: usize,
    pub tile: Tile,
    pub projector: Projector,
    /// Whether the atlas holds nothing of it yet.
    pub is_new: bool,
    /// The part that a finer cascade stands in for. It is never read, and so not kept up to date.
    pub covered: Option<Rect>,
    /// What was covered on the last frame, if that has changed.
    pub uncovered: Option<Rect>,
}
