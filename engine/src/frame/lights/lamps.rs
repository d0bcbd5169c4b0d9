//! Checks a point or spot light, and turns it into what the device holds. This runs for millions of lights a frame.

use std::{f32::consts::PI, ops::Range};

use bytemuck::Zeroable;
use glam::{Affine3A, Vec3, Vec4};
use hecs::Component;

use super::{Light, LightLook, LightPlace, Shape, Special};
use crate::{Falloff, PointLight, SpotLight};

/// Stands for an infinite range. Its square is still finite.
const FARTHEST: f32 = 1e18;

/// What was found in one chunk of lights.
#[derive(Default)]
pub(super) struct Report {
    pub moved: Range<usize>,
    pub changed: Range<usize>,
    pub special: Vec<Special>,
    pub faulty: Vec<u32>,
}

impl Report {
    #[inline(always)]
    pub fn read<L: Lamp>(
        &mut self,
        lamp: &L,
        matrix: Option<Affine3A>,
        (slot, id): (usize, u32),
        place: &mut LightPlace,
        look: &mut LightLook,
    ) {
        let (bulb, mut new) = (lamp.bulb(), Light::zeroed());
        let falloff = match bulb.falloff {
            Falloff::Physical => Some(Vec3::Z),
            Falloff::Classic { constant, linear, quadratic } => radiance(Vec3::new(constant, linear, quadratic), 1.0),
        };
        if let Some(matrix) = matrix {
            let is_placed = matrix.translation.is_finite() && bulb.range >= 0.0;
            match (radiance(bulb.color, bulb.intensity), lamp.cone(&matrix), falloff) {
                (Some(intensity), Some(cone), Some(falloff)) if is_placed => {
                    if intensity != Vec3::ZERO && bulb.range > 0.0 {
                        let is_special = bulb.cast_shadows || falloff != Vec3::Z;
                        // Culling can use a cone only if it is narrower than a hemisphere.
                        let range = bulb.range.min(FARTHEST) * if cone.w < 0.0 { -1.0 } else { 1.0 };
                        new.place = LightPlace { position: matrix.translation.into(), range };
                        new.look = LightLook { intensity, record: 0, cone }.keeping_record(look, is_special);
                        if is_special {
                            let (cast_shadows, radius) = (bulb.cast_shadows, at_least_zero(bulb.radius).min(FARTHEST));
                            self.special.push(Special {
                                slot,
                                identity: (id, L::SHAPE),
                                falloff,
                                cast_shadows,
                                radius,
                            });
                        }
                    }
                }
                _ => self.faulty.push(id),
            }
        }
        replace(place, new.place, slot, &mut self.moved);
        replace(look, new.look, slot, &mut self.changed);
    }
}

#[inline(always)]
fn replace<T: PartialEq>(old: &mut T, new: T, slot: usize, changed: &mut Range<usize>) {
    if *old != new {
        *old = new;
        *changed = if changed.end == 0 { slot } else { changed.start }..slot + 1;
    }
}

/// A point or spot light.
pub(super) trait Lamp: Component {
    const SHAPE: Shape;
    fn bulb(&self) -> PointLight;
    /// `LightLook::cone`, or `None` if it is faulty.
    fn cone(&self, matrix: &Affine3A) -> Option<Vec4>;
}

impl Lamp for PointLight {
    const SHAPE: Shape = Shape::Point;

    fn bulb(&self) -> PointLight {
        *self
    }

    fn cone(&self, _matrix: &Affine3A) -> Option<Vec4> {
        Some(Vec4::W)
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
