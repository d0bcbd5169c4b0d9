//! A directional light's cascade: a box in the light's space, a little larger than its slice of the
//! view. It stays put while it holds the slice, and when it has to move it moves by whole texels,
//! so edges never crawl.
//!
//! One that has a page to itself scrolls: its texels wrap round the page, and those that it still
//! covers are kept.

use std::ops::RangeInclusive;

use glam::{DMat3, DVec2, DVec3, IVec2, Mat3, Mat3A, Mat4, UVec2, Vec3, Vec3A, Vec3Swizzles};

use super::{
    cells::Cells,
    projector::{CORNERS, Projector, Rect},
};
use crate::{Aabb, ShadowFilter};

/// The most that a sun's record has room for.
pub(super) const MOST_CASCADES: u32 = 8;
/// The share of a side, at each edge, where a cascade fades into the next. It must be at least 1.05
/// times `CASCADE_BLEND` in `shadow_lookup.wesl`, or texels that are taken to be unread would be
/// read.
const BLEND: f64 = 0.045;
/// Room to move, as a multiple of the size that is needed.
const SLACK: f64 = 1.08;
/// The multiples of the size that is needed which are good, and those which will do for now.
const GOOD: RangeInclusive<f64> = 1.04..=2.0;
const TOLERABLE: RangeInclusive<f64> = 1.0..=2.5;
/// Room for receivers to sink into, as a share of the longest side.
const ROOM_BEHIND: f64 = 0.25;
/// A low sun's cascades are much wider than high, but no more than this.
const MOST_STRETCH: f64 = 16.0;
/// The most that a cascade lags its light, in radians, however little its shadows would move.
const MOST_LAG: f32 = 0.008;

/// The part of a light's space that one cascade has to cover.
pub(super) struct Slice {
    to_light: Vec3,
    low: DVec3,
    high: DVec3,
    /// How far towards the light the casters reach.
    top: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Cascade {
    pub to_light: Vec3,
    low: DVec3,
    size: DVec3,
    resolution: u32,
    /// How many cells it has scrolled by since it was fitted.
    pub scroll: IVec2,
}

/// A light's space: across, up and towards the light. Across is level, which suits a low sun over
/// flat ground.
fn light_from_world(to_light: Vec3) -> DMat3 {
    let across = Vec3::Y.cross(to_light).normalize_or(Vec3::X);
    Mat3::from_cols(across, to_light.cross(across), to_light)
        .as_dmat3()
        .transpose()
}

impl Slice {
    /// `hull` is around the slice, and `hulls` are around all of the view's.
    pub fn new(to_light: Vec3, hull: &[DVec3], hulls: &[Vec<DVec3>], casters: &Aabb) -> Self {
        let turn = light_from_world(to_light);
        let points = hull.iter().map(|&point| turn * point);
        let (low, high) = points.fold((DVec3::MAX, DVec3::MIN), |(low, high), point| {
            (low.min(point), high.max(point))
        });
        let height = |point: DVec3| to_light.as_dvec3().dot(point);
        // Every cascade reaches behind all of the receivers, so that depth never decides which one
        // is read.
        let deepest = hulls
            .iter()
            .flatten()
            .copied()
            .map(height)
            .fold(low.z, f64::min);
        let top = casters
            .corners()
            .map(|corner| height(corner.as_dvec3()))
            .into_iter()
            .fold(high.z, f64::max);
        Self {
            to_light,
            low: low.with_z(deepest),
            high,
            top,
        }
    }

    /// The least size that holds it, with the rim that fades into the next cascade.
    fn needed(&self, resolution: u32) -> DVec2 {
        let extent = (self.high - self.low).truncate();
        let core = extent
            .max(DVec2::splat(extent.max_element() / MOST_STRETCH))
            .max(DVec2::splat(1e-4));
        core / (1.0 - 2.0 * BLEND - 2.0 / f64::from(resolution))
    }

    fn suits(&self, size: DVec2, resolution: u32, range: RangeInclusive<f64>) -> glam::BVec2 {
        let needed = self.needed(resolution);
        size.cmpge(needed * range.start()) & size.cmple(needed * range.end())
    }

    /// Whether a cascade is near to being too small, too large or too shallow.
    pub fn strains(&self, cascade: &Cascade) -> bool {
        let room_behind = self.low.z - cascade.low.z;
        !self
            .suits(cascade.size.xy(), cascade.resolution, GOOD)
            .all()
            || room_behind < ROOM_BEHIND / 3.0 * cascade.size.xy().max_element()
    }

    /// A cascade that faces the same way, as it is or scrolled, if that will still do.
    pub fn keep(&self, cascade: &Cascade, may_scroll: bool) -> Option<Cascade> {
        let cell = cascade.size.xy() * Cells::SHARE;
        let cells =
            (((self.low + self.high - cascade.size) / 2.0 - cascade.low).xy() / cell).round();
        let scrolled = Cascade {
            low: cascade.low + (cells * cell).extend(0.0),
            scroll: cascade.scroll.wrapping_add(cells.as_ivec2()),
            ..*cascade
        };
        let margin = cascade.size * DVec3::new(BLEND, BLEND, 1e-3);
        let holds = |cascade: &Cascade| {
            self.low.cmpge(cascade.low + margin).all()
                && self
                    .high
                    .with_z(self.top)
                    .cmple(cascade.low + cascade.size - margin)
                    .all()
        };
        let is_sized = self
            .suits(cascade.size.xy(), cascade.resolution, TOLERABLE)
            .all();
        let scrolled =
            Some(scrolled).filter(|_| may_scroll && cells.abs().max_element() * Cells::SHARE < 1.0);
        std::iter::once(*cascade)
            .chain(scrolled)
            .find(|cascade| is_sized && holds(cascade))
    }

    /// A cascade around it, as like the previous one as can be.
    pub fn fit(&self, previous: Option<&Cascade>, resolution: u32) -> Cascade {
        let fresh =
            (self.needed(resolution) * SLACK).map(|side| ((2.0 * side.log2()).ceil() / 2.0).exp2());
        let size = previous
            .map(|old| old.size.truncate())
            .map_or(fresh, |old| {
                DVec2::select(self.suits(old, resolution, GOOD), old, fresh)
            });
        let texel = size / f64::from(resolution);
        let corner = (((self.low + self.high).truncate() - size) / (2.0 * texel)).round() * texel;
        // Depth runs from just behind the receivers, where floats are finest, to beyond the
        // farthest caster.
        let behind = (self.high.z - self.low.z)
            .max(size.max_element())
            .max((self.top - self.low.z) / 32.0);
        let bottom = self.low.z - ROOM_BEHIND * behind;
        Cascade {
            to_light: self.to_light,
            low: corner.extend(bottom),
            size: size.extend(1.5 * (self.top - bottom)),
            resolution,
            scroll: IVec2::ZERO,
        }
    }
}

impl Cascade {
    pub fn resolution(&self) -> u32 {
        self.resolution
    }

    /// Where in its tile its first texel lies.
    pub fn wrap(&self) -> UVec2 {
        (self
            .scroll
            .as_uvec2()
            .wrapping_mul(UVec2::splat(Cells::width(self.resolution) as u32)))
            % self.resolution
    }

    /// How far it lags a light whose shadows are at most `throw` long. At one, the tip of such a
    /// shadow is a texel off.
    pub fn lag(&self, to_light: Vec3, throw: f32) -> f32 {
        let turn = to_light - self.to_light;
        let shift = (light_from_world(self.to_light) * turn.as_dvec3())
            .truncate()
            .abs()
            * f64::from(throw).min(self.size.z);
        let texels = (shift / self.size.truncate()).max_element() * f64::from(self.resolution);
        (texels as f32).max(turn.length() / MOST_LAG)
    }

    /// Marks the cells that are read for boxes that are relative to `eye`, and leaves those of the
    /// boxes that the next cascade may have a say in. `finer` is the one before, if that has the
    /// say at every depth. It returns whether this one does.
    pub fn claim(
        &self,
        boxes: &mut Vec<Aabb>,
        eye: Vec3,
        finer: Option<&Self>,
        filter: ShadowFilter,
    ) -> (Cells, bool) {
        let (turn, resolution) = (light_from_world(self.to_light), self.resolution as f32);
        let matrix = Mat3A::from((DMat3::from_diagonal(self.size.recip()) * turn).as_mat3());
        let offset = Vec3A::from(((turn * eye.as_dvec3() - self.low) / self.size).as_vec3());
        let (sizes, blend) = (matrix.abs(), BLEND as f32);
        // How many texels from its own a receiver may read, once it is lifted and filtered.
        let reach = 8.0
            + resolution
                * if filter == ShadowFilter::Soft {
                    blend / 2.0
                } else {
                    1.0 / 128.0
                };
        let (mut cells, mut is_deep_enough) = (Cells::default(), true);
        boxes.retain(|bounds| {
            let (center, half) = (
                matrix * Vec3A::from(bounds.center()) + offset,
                sizes * Vec3A::from(bounds.half()),
            );
            let (low, high) = (center - half, center + half);
            let texels = Rect {
                start: (low.xy() * resolution - reach).as_uvec2(),
                end: (high.xy() * resolution + reach).as_uvec2(),
            };
            if let Some(texels) = texels.intersection(Rect::square(self.resolution)) {
                cells.insert(texels, self.resolution);
                is_deep_enough &= low.z > 0.0;
            }
            low.xy().min(1.0 - high.xy()).min_element() < blend || low.z <= 0.0
        });
        if let Some(covered) =
            finer.and_then(|finer| self.covered_by(finer, reach + Cells::width(self.resolution)))
        {
            cells.remove(covered, self.resolution);
        }
        (cells, is_deep_enough)
    }

    /// The texels in which a finer cascade has the only say, less a margin.
    fn covered_by(&self, finer: &Self, margin: f32) -> Option<Rect> {
        let turn = light_from_world(self.to_light) * light_from_world(finer.to_light).transpose();
        let (mut start, mut end) = (DVec2::MIN, DVec2::MAX);
        for sign in CORNERS.map(|sign| sign.as_dvec3()) {
            let share = 0.5 + sign * DVec3::new(0.5 - BLEND, 0.5 - BLEND, 0.5);
            let place = ((turn * (finer.low + finer.size * share) - self.low) / self.size).xy();
            let is_start = sign.xy().cmplt(DVec2::ZERO);
            start = DVec2::select(is_start, start.max(place), start);
            end = DVec2::select(is_start, end, end.min(place));
        }
        let [start, end] = [start, end].map(|place| place.as_vec2() * self.resolution as f32);
        Rect {
            start: (start + margin).as_uvec2(),
            end: (end - margin).as_uvec2(),
        }
        .intersection(Rect::square(self.resolution))
    }

    pub fn projector(&self) -> Projector {
        let turn = light_from_world(self.to_light);
        let origin = turn.inverse() * (self.low + self.size * DVec3::new(0.5, 0.5, 0.0));
        let scale = Mat3::from_diagonal((DVec3::new(2.0, 2.0, 1.0) / self.size).as_vec3());
        Projector {
            origin,
            matrix: Mat4::from_mat3(scale * turn.as_mat3()),
            bulb: None,
        }
    }
}
