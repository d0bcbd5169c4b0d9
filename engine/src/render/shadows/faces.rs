//! The shadow maps of point and spot lights: the faces of a cube, or one face for a narrow spot.

use glam::{Mat3, Mat4, Vec3, Vec4};

use super::{
    map::{MapKey, ShadowInputs},
    projector::{Bulb, Projector},
};
use crate::{
    Aabb, ShadowFilter,
    render::lights::{ExtendedLight, Light, LightPosition},
};

/// Wider spots use a cube: one face would spend most of its texels near the rim.
const WIDEST_SINGLE_FACE: f32 = 0.57;
/// Once a range has changed, casters are drawn out to this multiple of it.
const RANGE_SLACK: f32 = 1.25;
/// Texels around a face that lie outside its share of directions, so that filtering leaves no seam.
pub(super) const LEAST_BORDER: f32 = 2.5;

/// How a light's faces are laid out. Face `i` looks along axis `i % 3`, backwards if `i >= 3`.
pub(super) struct Cube {
    pub axes: Mat3,
    /// Of half the angle that a face is responsible for.
    pub tangent: f32,
    pub is_single_face: bool,
    pub near: f32,
    /// The share of a tile's side that its border takes, if that is over `LEAST_BORDER`.
    pub border: f32,
    /// Of the outer cone.
    cosine: f32,
}

impl Cube {
    pub fn new(inputs: &ShadowInputs<'_>, light: &ExtendedLight) -> Self {
        let Light {
            position: LightPosition { range, .. },
            params,
        } = inputs.lights.get(light.slot);
        let scale = params.cone.truncate().length();
        let (ahead, cosine) = if scale > 0.0 {
            (-params.cone.truncate() / scale, -params.cone.w / scale)
        } else {
            (Vec3::Z, -1.0)
        };
        let across = ahead.any_orthonormal_vector();
        let most_near = if inputs.has_coarse_depth { 0.01 } else { 0.001 };
        let is_single_face = cosine > WIDEST_SINGLE_FACE;
        Self {
            axes: Mat3::from_cols(across, ahead.cross(across), ahead),
            tangent: if is_single_face {
                (1.0 / (cosine * cosine) - 1.0).max(1e-6).sqrt()
            } else {
                1.0
            },
            is_single_face,
            // Within the bulb in every direction, corners too.
            near: (range / 2000.0)
                .clamp(1e-4, most_near)
                .max(light.radius / 3.0),
            border: if inputs.settings.filter == ShadowFilter::Soft {
                1.0 / 12.0
            } else {
                0.0
            },
            cosine,
        }
    }

    /// The faces that the cone reaches into.
    fn faces(&self) -> &'static [u8] {
        match self.cosine {
            _ if self.is_single_face => &[2],
            -0.57.. => &[0, 1, 2, 3, 4],
            _ => &[0, 1, 2, 3, 4, 5],
        }
    }

    /// A face's directions across, down and ahead, as `onto_face` in `shadow_lookup.wesl` has them.
    fn directions(&self, face: u8) -> [Vec3; 3] {
        let axis = |step: u8| self.axes.col(usize::from((face + step) % 3));
        [
            axis(1),
            axis(2),
            axis(0) * if face < 3 { 1.0 } else { -1.0 },
        ]
    }
}

pub(super) struct Face {
    pub key: MapKey,
    pub light: usize,
    /// The side at which its texels would be about as large as the pixels that they shadow.
    pub ideal_size: f32,
}

/// The faces that something on screen may lie in.
pub(super) fn wanted(inputs: &ShadowInputs<'_>) -> Vec<Face> {
    let (camera, visible) = (inputs.camera, inputs.receivers());
    let mut faces = Vec::new();
    for (index, light) in inputs.lights.extended.iter().enumerate() {
        let LightPosition { position, range } = inputs.lights.get(light.slot).position;
        if light.is_sun()
            || !light.cast_shadows
            || !camera.sees_sphere(position, range)
            || visible.distance_to(position) >= range
        {
            continue;
        }
        let reach = range.min(((visible.center() - position).abs() + visible.half()).length());
        let (cube, apex) = (Cube::new(inputs, light), position - camera.eye);
        let receivers = visible.relative_to(camera.eye);
        for &face in cube.faces() {
            let [across, down, ahead] = cube.directions(face);
            let corner = |x: f32, y: f32| {
                apex + (ahead + (across * x + down * y) * (cube.tangent * 1.02)) * reach
            };
            let pyramid = [
                apex,
                corner(-1.0, -1.0),
                corner(1.0, -1.0),
                corner(-1.0, 1.0),
                corner(1.0, 1.0),
            ];
            let is_outside = |plane: &Vec4| {
                pyramid
                    .iter()
                    .all(|point| plane.dot(point.extend(1.0)) < 0.0)
            };
            let lit = Aabb::of(pyramid).intersection(receivers).filter(|lit| {
                !camera.planes.iter().any(is_outside)
                    && !inputs.hides(&lit.relative_to(-camera.eye))
            });
            let Some(lit) = lit else { continue };
            let pixel = camera.pixel_at(lit.distance_to(Vec3::ZERO).max(0.25 * reach));
            faces.push(Face {
                key: MapKey::of(light, face),
                light: index,
                ideal_size: 1.5 * reach * cube.tangent / pixel,
            });
        }
    }
    faces
}

impl Face {
    /// `drawn_range` is that of its light's maps on the last frame. It is kept while it will do, so
    /// that a flame whose range flickers isn't drawn again.
    pub fn projector(
        &self,
        inputs: &ShadowInputs<'_>,
        size: u32,
        drawn_range: Option<f32>,
    ) -> Projector {
        let light = &inputs.lights.extended[self.light];
        let (cube, place, size) = (
            Cube::new(inputs, light),
            inputs.lights.get(light.slot).position,
            size as f32,
        );
        let tangent = cube.tangent * size / (size - 2.0 * LEAST_BORDER.max(size * cube.border));
        let [across, down, ahead] = cube.directions(self.key.index);
        let rows = [
            (across / tangent).extend(0.0),
            (down / tangent).extend(0.0),
            Vec4::W * cube.near,
            ahead.extend(0.0),
        ];
        Projector {
            origin: place.position.as_dvec3(),
            matrix: Mat4::from_cols(rows[0], rows[1], rows[2], rows[3]).transpose(),
            bulb: Some(Bulb {
                range: match drawn_range {
                    Some(drawn) if (place.range..=2.0 * place.range).contains(&drawn) => drawn,
                    Some(_) => RANGE_SLACK * place.range,
                    None => place.range,
                },
                radius: light.radius,
                arms: light.arms,
                tangent,
            }),
        }
    }
}
