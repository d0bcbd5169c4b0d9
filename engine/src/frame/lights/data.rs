//! A light as the device holds it.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use crate::Layers;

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
    pub layers: Layers,
}

/// From the centre of a tube or rectangle to the middle of an end, and of a rectangle's side.
pub(crate) type Arms = [Vec3; 2];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Directional,
    Point,
    Spot,
    Tube,
    Rectangle,
}

impl Special {
    pub fn is_sun(&self) -> bool {
        self.identity.1 == Shape::Directional
    }

    pub fn has_surface(&self) -> bool {
        !self.is_sun() && (self.radius > 0.0 || self.identity.1 == Shape::Rectangle)
    }

    /// The radius of a ball that would cast about as soft a shadow.
    pub fn softness(&self) -> f32 {
        let [along, across] = self.arms.map(Vec3::length);
        (4.0 * along * (across + self.radius) / std::f32::consts::PI).sqrt().max(self.radius)
    }
}

impl LightLook {
    /// Records are assigned afterwards, and mostly to the same rows as before.
    pub(super) fn keeping_record(self, old: &Self, is_special: bool) -> Self {
        Self { record: if is_special { old.record } else { 0 }, ..self }
    }
}
