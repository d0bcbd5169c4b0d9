//! The space in which a view may show a sun's shadows.

use glam::{Vec2, Vec3, Vec4, uvec2, vec2};
use lampwick_shaders::MaterialKey;

use super::{map::ShadowInputs, projector::CORNERS};
use crate::{Aabb, render::camera::PlacedCamera};

/// The most columns and rows that the picture is cut into, to find what is seen through each.
const MOST_BEAMS: glam::UVec2 = uvec2(16, 9);
const LEAST_BEAM_PIXELS: u32 = 32;
/// A beam is cut into pieces that are this many times as long as wide, or else into this many.
const PIECE_LENGTH: f32 = 3.0;
const MOST_PIECES: f32 = 48.0;

/// The box around the visible receivers, and their nearest and farthest distances.
pub(super) struct Receivers {
    pub bounds: Aabb,
    pub near: f32,
    pub far: f32,
}

impl Receivers {
    pub fn of(inputs: &ShadowInputs<'_>) -> Option<Self> {
        let camera = inputs.camera;
        let seen = inputs.farthest_between(Vec2::ZERO, camera.size.as_vec2());
        let limit = camera.far.min(inputs.settings.distance).min(seen);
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

        (near <= far).then_some(Self {
            bounds,
            near: (near - margin).max(camera.near),
            far: far + margin,
        })
    }

    /// The corners, relative to the eye, of their part between two distances.
    pub fn hull(&self, camera: &PlacedCamera, near: f32, far: f32) -> Vec<Vec3> {
        hull(camera, &self.bounds, near, far)
    }

    /// Small boxes, relative to the eye, that hold every point of them that may be seen. A beam
    /// through each part of the picture narrows and ends at the occluders there.
    pub fn volume(&self, inputs: &ShadowInputs<'_>) -> Vec<Aabb> {
        let (camera, bounds) = (inputs.camera, self.bounds.relative_to(inputs.camera.eye));
        let (beams, size) = (
            (camera.size / LEAST_BEAM_PIXELS).clamp(glam::UVec2::ONE, MOST_BEAMS),
            camera.size.as_vec2(),
        );
        // Shadows end at their distance, but a cascade is read wherever it reaches.
        let far = camera.distances_of(&self.bounds).1.min(camera.far);
        let mut boxes = Vec::new();
        for beam in (0..beams.y).flat_map(|y| (0..beams.x).map(move |x| uvec2(x, y))) {
            let [first, last] =
                [beam, beam + 1].map(|corner| corner.as_vec2() / beams.as_vec2() * size);
            let end = inputs.farthest_between(first, last - 0.5).min(far);

            let least_step = (end - self.near)
                / if camera.is_perspective {
                    8.0 * MOST_PIECES
                } else {
                    MOST_PIECES
                };
            let (mut start, mut section) = (self.near, Section::of(camera, [first, last]));
            while start < end {
                let width = camera.pixel_at(start) * size.y / beams.y as f32;
                let next = (start + (PIECE_LENGTH * width).max(least_step))
                    .max(start.next_up())
                    .min(end);
                let open = inputs.open_between(first, last, start);
                if open != section.pixels {
                    section = Section::of(camera, open);
                }
                boxes.extend(
                    section
                        .at(start)
                        .union(section.at(next))
                        .intersection(bounds),
                );
                start = next;
            }
        }
        boxes
    }
}

/// The box around a section of a beam, which grows in line with its distance.
struct Section {
    pixels: [Vec2; 2],
    base: Aabb,
    unit: Aabb,
}

impl Section {
    fn of(camera: &PlacedCamera, pixels @ [first, last]: [Vec2; 2]) -> Self {
        let film = |pixel: Vec2| (2.0 * pixel / camera.size.as_vec2() - 1.0) * vec2(1.0, -1.0);
        let corners = [first, vec2(last.x, first.y), vec2(first.x, last.y), last].map(film);
        let [base, unit] = [0.0, 1.0]
            .map(|distance| Aabb::of(corners.map(|film| camera.position_at(film, distance))));
        Self { pixels, base, unit }
    }

    fn at(&self, distance: f32) -> Aabb {
        Aabb {
            min: self.base.min + (self.unit.min - self.base.min) * distance,
            max: self.base.max + (self.unit.max - self.base.max) * distance,
        }
    }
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
