//! What shadows are planned from, and one map of the plan.

use glam::{IVec2, UVec2, Vec2};
use hecs::Entity;

use super::{
    atlas::Tile,
    cells::Cells,
    projector::{Projector, Rect},
};
use crate::{
    Aabb, Layers, ShadowSettings,
    render::{
        camera::PlacedCamera,
        geometry::{Geometry, OcclusionBuffer},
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

    /// The greatest distance at which a shadow may be seen between two pixels.
    pub(super) fn farthest_between(&self, first: Vec2, last: Vec2) -> f32 {
        self.occlusion()
            .map_or(f32::INFINITY, |buffer| buffer.farthest_between(first, last))
    }

    /// The corners of the pixels, between two, in which a shadow may be seen as far as a distance.
    pub(super) fn open_between(&self, first: Vec2, last: Vec2, distance: f32) -> [Vec2; 2] {
        self.occlusion().map_or([first, last], |buffer| {
            buffer.open_between(first, last, distance)
        })
    }

    /// Whether no shadow in a box can be seen.
    pub(super) fn hides(&self, bounds: &Aabb) -> bool {
        self.occlusion().is_some_and(|buffer| buffer.hides(bounds))
    }

    /// Fog is lit in froxels, which reach behind the edges of occluders.
    fn occlusion(&self) -> Option<&OcclusionBuffer> {
        self.geometry
            .visible
            .occlusion
            .as_ref()
            .filter(|_| self.air.is_none())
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

    /// That of the cascade which is being drawn to replace this one.
    pub fn successor(self) -> Self {
        Self {
            index: u8::MAX - self.index,
            ..self
        }
    }

    /// The same for all of a light's maps.
    pub fn light(self) -> Self {
        Self { index: 0, ..self }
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
    /// Only a cascade has one. A face is kept whole.
    pub coverage: Option<Box<Coverage>>,
}

pub(super) struct Coverage {
    /// The cells that this frame reads.
    pub needed: Cells,
    /// Those that are up to date, or will be once this frame is drawn.
    pub valid: Cells,
    /// Where in the tile the map's first texel lies. The rest wrap round from there.
    pub wrap: UVec2,
}

impl ShadowMap {
    /// One that has yet to be drawn, in a part's tile.
    pub fn new(
        inputs: &ShadowInputs<'_>,
        key: MapKey,
        light: usize,
        (part, tile): (usize, Tile),
        projector: Projector,
    ) -> Self {
        Self {
            key,
            light,
            layers: inputs.lights.extended[light].layers,
            part,
            tile,
            projector,
            is_new: true,
            coverage: None,
        }
    }

    /// Whether an old map's texels may serve for this one.
    pub fn can_reuse(&self, old: &Self) -> bool {
        (old.layers, old.tile) == (self.layers, self.tile)
    }

    /// Where its first texel lies in its page, with its size.
    pub fn wrapped_tile(&self) -> Tile {
        let wrap = self
            .coverage
            .as_ref()
            .map_or(UVec2::ZERO, |coverage| coverage.wrap);
        Tile {
            corner: self.tile.corner + wrap,
            ..self.tile
        }
    }

    /// The up to four maps that don't wrap, and that make up this one between them. Each comes with
    /// its part of some texels, as they lie in the tile.
    pub fn unwrapped(&self, rects: &[Rect]) -> impl Iterator<Item = (Self, Vec<Rect>)> {
        let (size, wrap) = (
            self.tile.size as i32,
            (self.wrapped_tile().corner - self.tile.corner).as_ivec2(),
        );
        let turns = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].into_iter();
        turns.filter_map(move |turn| {
            let shift = wrap - turn * size;
            let rects: Vec<_> = rects
                .iter()
                .filter_map(|rect| rect.shifted(shift, self.tile.size))
                .collect();
            let projector = self.projector.shifted(shift.as_dvec2() / f64::from(size));
            (!rects.is_empty()).then_some((
                Self {
                    projector,
                    coverage: None,
                    ..*self
                },
                rects,
            ))
        })
    }
}
