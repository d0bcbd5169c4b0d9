//! Fits a directional light's cascades to what is visible.
//!
//! A cascade is a box in the light's space, a little larger than its slice of the view. It stays
//! put while it holds the slice, and when it has to move it moves by whole texels, so edges never
//! crawl.

use glam::{DMat3, DVec2, DVec3, Mat3, Mat4, Vec3, Vec4};
use lampwick_shaders::MaterialKey;

use super::{
    map::{MapKey, ShadowInputs},
    projector::{CORNERS, Projector, Rect},
};
use crate::{Aabb, render::camera::PlacedCamera};

/// The most that a sun's record has room for.
pub(super) const MOST_CASCADES: u32 = 8;
/// The share of a side, at each edge, where a cascade fades into the next. It must be at least 1.05
/// times `CASCADE_BLEND` in `shadow_lookup.wesl`, or texels that are taken to be covered would be
/// read.
const BLEND: f64 = 0.045;
/// Room to move, as a multiple of the size that is needed.
const SLACK: f64 = 1.08;
/// A cascade is fitted again once it is this many times larger than needed.
const MOST_WASTE: f64 = 2.0;
/// A low sun's cascades are much wider than high, but no more than this.
const MOST_STRETCH: f64 = 16.0;

/// The part of a light's space that one cascade has to cover.
pub(super) struct Slice {
    pub key: MapKey,
    pub light: usize,
    to_light: Vec3,
    low: DVec3,
    high: DVec3,
}

#[derive(Clone, Copy)]
pub(super) struct Cascade {
    to_light: Vec3,
    low: DVec3,
    size: DVec3,
    resolution: u32,
}

/// A light's space: across, up and towards the light. Across is level, which suits a low sun over
/// flat ground.
pub(super) fn axes(to_light: Vec3) -> Mat3 {
    let across = Vec3::Y.cross(to_light).normalize_or(Vec3::X);
    Mat3::from_cols(across, to_light.cross(across), to_light)
}

fn light_from_world(to_light: Vec3) -> DMat3 {
    axes(to_light).as_dmat3().transpose()
}

pub(super) fn wanted(inputs: &ShadowInputs<'_>) -> Vec<Slice> {
    let (camera, count) = (
        inputs.camera,
        inputs.settings.cascades.clamp(1, MOST_CASCADES),
    );
    let Some((receivers, near, far)) = receivers(inputs) else {
        return Vec::new();
    };
    // Geometric steps give every cascade the same texels per pixel. A surface that is almost at the
    // camera mustn't draw them all towards itself, though.
    let start = near.max((far / 200.0).min(2.0));
    let split = |step: u32| match (step as f32 / count as f32, camera.is_perspective) {
        (0.0, _) => near,
        (share, true) => start * (far / start).powf(share),
        (share, false) => near + (far - near) * share,
    };
    let hulls: Vec<_> = (0..count)
        .map(|step| hull(camera, &receivers, split(step), split(step + 1)))
        .collect();

    let mut slices = Vec::<Slice>::new();
    for (light, sun) in inputs
        .lights
        .extended
        .iter()
        .enumerate()
        .take_while(|(_, light)| light.is_sun())
        .filter(|(_, sun)| sun.cast_shadows)
    {
        let to_light = inputs.lights.get(sun.slot).position.position;
        let turn = light_from_world(to_light);
        let first = slices.len();
        for (step, hull) in (0..).zip(&hulls).filter(|(_, hull)| !hull.is_empty()) {
            let points = hull
                .iter()
                .map(|point| turn * (point.as_dvec3() + camera.eye.as_dvec3()));
            let (low, high) = points.fold((DVec3::MAX, DVec3::MIN), |(low, high), point| {
                (low.min(point), high.max(point))
            });
            slices.push(Slice {
                key: MapKey::of(sun, step),
                light,
                to_light,
                low,
                high,
            });
        }
        // Every cascade reaches behind all of the receivers, so that depth never decides which one
        // is read.
        let deepest = slices[first..]
            .iter()
            .map(|slice| slice.low.z)
            .fold(f64::MAX, f64::min);
        slices[first..]
            .iter_mut()
            .for_each(|slice| slice.low.z = deepest);
    }
    slices
}

/// The box around the visible receivers, and their nearest and farthest distances.
fn receivers(inputs: &ShadowInputs<'_>) -> Option<(Aabb, f32, f32)> {
    let (camera, limit) = (
        inputs.camera,
        inputs.camera.far.min(inputs.settings.distance),
    );
    let (mut bounds, mut near, mut far) = (Aabb::EMPTY, f32::INFINITY, f32::NEG_INFINITY);
    let lit = inputs
        .geometry
        .instances()
        .filter(|(_, drawable)| !drawable.variant.has(MaterialKey::UNLIT));
    let meshes = lit
        .filter(|(instance, _)| instance.appearance().receive_shadows)
        .map(|(instance, _)| &instance.bounds);
    for receiver in inputs.air.iter().chain(meshes) {
        bounds = bounds.union(*receiver);
        let (nearest, farthest) = camera.distances_of(receiver);
        if nearest >= near && farthest.min(limit) <= far {
            continue;
        }
        // Most of a floor is usually out of view, so only a clipped one gives a useful range.
        let is_small = farthest - nearest < 0.1 * nearest;
        let (nearest, farthest) = (nearest.max(camera.near), farthest.min(limit));
        let distances = match is_small {
            true => vec![nearest, farthest],
            false => hull(camera, receiver, nearest, farthest)
                .iter()
                .map(|point| point.dot(camera.forward))
                .collect(),
        };
        for distance in distances.into_iter().filter(|_| nearest <= farthest) {
            (near, far) = (near.min(distance), far.max(distance));
        }
    }
    let margin = 1e-3 * far.abs().max(1e-3);
    (near <= far).then_some((bounds, (near - margin).max(camera.near), far + margin))
}

/// The corners, relative to the eye, of the part of a box that is in view between two distances.
fn hull(camera: &PlacedCamera, bounds: &Aabb, near: f32, far: f32) -> Vec<Vec3> {
    // The padding gives flat things some volume.
    let pad = 1e-4 * (bounds.half().max_element() + far.abs());
    let (bounds, near, far) = (
        Aabb::around(bounds.center() - camera.eye, bounds.half() + pad),
        near - pad,
        far + pad,
    );
    let frustum = CORNERS
        .map(|sign| camera.position_at(sign.truncate(), if sign.z < 0.0 { near } else { far }));
    let faces = Vec3::AXES.map(|axis| {
        [
            axis.extend(-axis.dot(bounds.min)),
            (-axis).extend(axis.dot(bounds.max)),
        ]
    });
    let mut corners = clipped_edges(&bounds.corners(), &camera.planes_between(near, far));
    corners.extend(clipped_edges(&frustum, faces.as_flattened()));
    corners
}

/// The ends of what is left of a hexahedron's edges inside the planes.
fn clipped_edges(corners: &[Vec3; 8], planes: &[Vec4]) -> Vec<Vec3> {
    let edges = [1, 2, 4].into_iter().flat_map(|bit| {
        (0..8)
            .filter(move |i| i & bit == 0)
            .map(move |i| [corners[i], corners[i | bit]])
    });
    let clip = |[a, b]: [Vec3; 2], plane: &Vec4| {
        let [above_a, above_b] = [a, b].map(|end| plane.dot(end.extend(1.0)));
        let crossing = a.lerp(b, above_a / (above_a - above_b));
        (above_a >= 0.0 || above_b >= 0.0).then_some([
            if above_a >= 0.0 { a } else { crossing },
            if above_b >= 0.0 { b } else { crossing },
        ])
    };
    edges
        .filter_map(|edge| planes.iter().try_fold(edge, clip))
        .flatten()
        .collect()
}

impl Slice {
    /// The previous cascade if it will still do, and otherwise one as like it as can be.
    pub fn fit(&self, previous: Option<&Cascade>, casters: &Aabb, resolution: u32) -> Cascade {
        let turn = light_from_world(self.to_light);
        let top = casters
            .corners()
            .into_iter()
            .map(|corner| (turn * corner.as_dvec3()).z)
            .fold(self.high.z, f64::max);
        let extent = (self.high - self.low).truncate();
        let core = extent
            .max(DVec2::splat(extent.max_element() / MOST_STRETCH))
            .max(DVec2::splat(1e-4));
        let texels = f64::from(resolution);
        let needed = core / (1.0 - 2.0 * BLEND - 2.0 / texels);
        let is_adequate = |size: DVec2| size.cmpge(needed) & size.cmple(needed * MOST_WASTE);

        if let Some(old) =
            previous.filter(|old| (old.to_light, old.resolution) == (self.to_light, resolution))
        {
            let margin = old.size * DVec3::new(BLEND, BLEND, 1e-3);
            let holds = self.low.cmpge(old.low + margin).all()
                && self
                    .high
                    .with_z(top)
                    .cmple(old.low + old.size - margin)
                    .all();
            if holds && is_adequate(old.size.truncate()).all() {
                return *old;
            }
        }
        let fresh = (needed * SLACK).map(|side| ((2.0 * side.log2()).ceil() / 2.0).exp2());
        let size = previous.map_or(fresh, |old| {
            DVec2::select(is_adequate(old.size.truncate()), old.size.truncate(), fresh)
        });
        let texel = size / texels;
        let corner = (((self.low + self.high).truncate() - size) / (2.0 * texel)).round() * texel;
        // Depth runs from just behind the receivers, where floats are finest, to beyond the
        // farthest caster.
        let bottom = self.low.z
            - 0.25
                * (self.high.z - self.low.z)
                    .max(size.max_element())
                    .max((top - self.low.z) / 32.0);
        Cascade {
            to_light: self.to_light,
            low: corner.extend(bottom),
            size: size.extend(1.5 * (top - bottom)),
            resolution,
        }
    }
}

impl Cascade {
    /// The texels that no filter reads, because a finer cascade has the only say there.
    pub fn covered_by(&self, finer: &Self) -> Option<Rect> {
        let resolution = f64::from(self.resolution);
        let texel_at = |share: f64| {
            ((finer.low + finer.size * share - self.low) / self.size).truncate() * resolution
        };
        let widest_filter = 4.0 + resolution * BLEND / 2.0;
        let (start, end) = (
            texel_at(BLEND) + widest_filter,
            texel_at(1.0 - BLEND) - widest_filter,
        );
        Rect {
            start: start.as_uvec2(),
            end: end.as_uvec2(),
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
