//! A light as the device holds it.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use crate::{
    Layers,
    scene::{Arms, Luminaire, Shape},
};

/// See `lights.wesl`. A light that is off, hidden or faulty is all zeros.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(crate) struct LightPlace {
    pub position: Vec3,
    pub range: f32,
}

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(crate) struct LightLook {
    pub intensity: Vec3,
    pub record: u32,
    pub cone: Vec4,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Light {
    pub place: LightPlace,
    pub look: LightLook,
}

/// A light that needs a record: one with shadows, the classic falloff, a surface, layers or a pattern.
pub(crate) struct Special {
    pub slot: usize,
    /// The entity's id and the kind of light, which stay the same from frame to frame.
    pub identity: (u32, Shape),
    pub falloff: Vec3,
    pub cast_shadows: bool,
    /// In metres, or in radians for a directional light. Casters this near its centre are cut away.
    pub radius: f32,
    pub arms: Arms,
    /// From the nearest point of its arms.
    pub range: f32,
    pub has_surface: bool,
    pub layers: Layers,
}

impl Light {
    /// A light that is on. Its `record` says only whether it needs one.
    #[inline(always)]
    pub(super) fn new(light: &Luminaire, is_special: bool) -> Self {
        // Culling can use a cone only if it is no wider than a hemisphere.
        let sign = if light.cone.w <= 0.0 { -1.0 } else { 1.0 };
        let range = if light.shape == Shape::Directional { 0.0 } else { (light.range + light.span()) * sign };
        let look = LightLook { intensity: light.intensity, record: u32::from(is_special), cone: light.cone };
        Self { place: LightPlace { position: light.position, range }, look }
    }
}

impl Special {
    /// `None` if the light needs no record.
    #[inline(always)]
    pub(super) fn of(light: &Luminaire, (slot, id): (usize, u32), layers: Layers, has_pattern: bool) -> Option<Self> {
        let (&Luminaire { shape, falloff, cast_shadows, radius, arms, range, .. }, has_surface) =
            (light, light.has_surface());
        (cast_shadows || falloff != Vec3::Z || has_surface || layers != Layers::ALL || has_pattern).then_some(Self {
            slot,
            identity: (id, shape),
            falloff,
            cast_shadows,
            radius,
            arms,
            range,
            has_surface,
            layers,
        })
    }

    pub fn is_sun(&self) -> bool {
        self.identity.1 == Shape::Directional
    }

    /// The radius of a ball that would cast about as soft a shadow.
    pub fn softness(&self) -> f32 {
        let [along, across] = self.arms.map(Vec3::length);
        (4.0 * along * (across + self.radius) / std::f32::consts::PI).sqrt().max(self.radius)
    }
}
