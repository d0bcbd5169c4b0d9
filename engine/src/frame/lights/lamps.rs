//! Checks a local light, and turns it into what the device holds. This runs for millions of lights a frame.

use std::f32::consts::PI;

use bytemuck::Zeroable;
use glam::{Affine3A, Vec3, Vec4};
use hecs::Component;

use super::{Arms, Light, LightLook, LightPlace, Shape, Special, run::Run};
use crate::{Falloff, Layers, PointLight, RectLight, SpotLight, TubeLight};

/// Stands for an infinite range. Its square is still finite.
const FARTHEST: f32 = 1e18;
/// The least and greatest half size of a light's surface. A smaller sphere is a point.
const SIZES: (f32, f32) = (1e-4, 1e6);

impl Run {
    /// `matrix` is `None` if an ancestor hides it.
    #[inline(always)]
    pub fn read<L: Lamp>(
        &mut self,
        lamp: &L,
        (matrix, layers, has_pattern): (Option<Affine3A>, Layers, bool),
        (index, id): (usize, u32),
    ) {
        let (bulb, mut new) = (lamp.bulb(), Light::zeroed());
        let falloff = match bulb.falloff {
            Falloff::Physical => Some(Vec3::Z),
            Falloff::Classic { constant, linear, quadratic } => radiance(Vec3::new(constant, linear, quadratic), 1.0),
        };
        if let Some(matrix) = matrix {
            let is_placed = matrix.translation.is_finite() && bulb.range >= 0.0;
            match (radiance(bulb.color, bulb.intensity), lamp.cone(&matrix), lamp.arms(&matrix), falloff) {
                (Some(intensity), Some(cone), Some(arms), Some(falloff)) if is_placed => {
                    if intensity != Vec3::ZERO && bulb.range > 0.0 {
                        let radius = if bulb.radius >= SIZES.0 { bulb.radius.min(SIZES.1) } else { 0.0 };
                        let (range, size) = (bulb.range.min(FARTHEST), (arms[0] + arms[1]).length());
                        let is_special = bulb.cast_shadows
                            || falloff != Vec3::Z
                            || radius + size > 0.0
                            || layers != Layers::ALL
                            || has_pattern;
                        // Culling can use a cone only if it is no wider than a hemisphere.
                        let reach = (range + size) * if cone.w <= 0.0 { -1.0 } else { 1.0 };
                        new.place = LightPlace { position: matrix.translation.into(), range: reach };
                        new.look = LightLook { intensity, record: u32::from(is_special), cone };
                        if is_special {
                            let (identity, cast_shadows) = ((id, L::SHAPE), bulb.cast_shadows);
                            let special =
                                Special { slot: index, identity, falloff, cast_shadows, radius, arms, range, layers };
                            self.special.push(special);
                        }
                    }
                }
                _ => self.faulty.push(id),
            }
        }
        self.set(index, new);
    }
}

/// A light that has a place.
pub(super) trait Lamp: Component {
    const SHAPE: Shape;
    fn bulb(&self) -> PointLight;
    /// `LightLook::cone`, or `None` if it is faulty.
    fn cone(&self, _matrix: &Affine3A) -> Option<Vec4> {
        Some(Vec4::W)
    }
    /// `None` if they are faulty.
    fn arms(&self, _matrix: &Affine3A) -> Option<Arms> {
        Some([Vec3::ZERO; 2])
    }
}

impl Lamp for PointLight {
    const SHAPE: Shape = Shape::Point;

    fn bulb(&self) -> PointLight {
        *self
    }
}

impl Lamp for SpotLight {
    const SHAPE: Shape = Shape::Spot;

    fn bulb(&self) -> PointLight {
        let Self { color, intensity, range, radius, falloff, cast_shadows, .. } = *self;
        PointLight { color, intensity, range, radius, falloff, cast_shadows }
    }

    #[inline(always)]
    fn cone(&self, matrix: &Affine3A) -> Option<Vec4> {
        let [inner, outer] = [self.inner_angle, self.outer_angle].map(|angle| angle.clamp(0.0, PI).cos());
        let scale = 1.0 / (inner - outer).max(1e-3);
        Some(matrix.z_axis.try_normalize()?.extend(-outer) * scale).filter(|cone| cone.is_finite() && !inner.is_nan())
    }
}

impl Lamp for TubeLight {
    const SHAPE: Shape = Shape::Tube;

    fn bulb(&self) -> PointLight {
        let Self { color, intensity, range, cast_shadows, .. } = *self;
        let radius = not_too_thin(self.radius, 0.5 * self.length);
        PointLight { color, intensity, range, radius, falloff: Falloff::Physical, cast_shadows }
    }

    fn arms(&self, matrix: &Affine3A) -> Option<Arms> {
        let along = Vec3::from(matrix.x_axis.try_normalize()?) * not_too_thin(0.5 * self.length, 0.0);
        are_sizes([self.length, self.radius]).then_some([along, Vec3::ZERO])
    }
}

impl Lamp for RectLight {
    const SHAPE: Shape = Shape::Rectangle;

    fn bulb(&self) -> PointLight {
        let Self { color, intensity, range, cast_shadows, .. } = *self;
        PointLight { color, intensity, range, radius: 0.0, falloff: Falloff::Physical, cast_shadows }
    }

    fn cone(&self, matrix: &Affine3A) -> Option<Vec4> {
        Some(matrix.z_axis.try_normalize()?.extend(0.0))
    }

    fn arms(&self, matrix: &Affine3A) -> Option<Arms> {
        let (back, half) = (matrix.z_axis.try_normalize()?, 0.5 * self.size);
        let right = matrix.x_axis.reject_from_normalized(back).try_normalize()?;
        let arms = [right * not_too_thin(half.x, half.y), back.cross(right) * not_too_thin(half.y, half.x)];
        are_sizes(self.size.into()).then(|| arms.map(Vec3::from))
    }
}

fn are_sizes(sizes: [f32; 2]) -> bool {
    sizes.iter().all(|size| (0.0..=SIZES.1).contains(size))
}

/// Rounding would lose the area of a thinner light.
fn not_too_thin(half_size: f32, other: f32) -> f32 {
    half_size.max(SIZES.0).max(1e-4 * other)
}

/// `None` unless it is finite and not negative.
#[inline(always)]
pub(super) fn radiance(color: Vec3, intensity: f32) -> Option<Vec3> {
    let product = color.to_vec3a() * intensity;
    (product.cmpge(glam::Vec3A::ZERO) & product.cmple(glam::Vec3A::splat(1e30))).all().then(|| product.into())
}

/// Zero for NaN too.
pub(super) fn at_least_zero(value: f32) -> f32 {
    value.max(0.0)
}
