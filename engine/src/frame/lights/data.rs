//! A light as the device holds it.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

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

/// A light that needs a record: one that casts shadows or has the classic falloff.
pub(crate) struct Special {
    pub slot: usize,
    /// The entity's id and the kind of light, which stay the same from frame to frame.
    pub identity: (u32, Shape),
    pub falloff: Vec3,
    pub cast_shadows: bool,
    /// In metres, or in radians for a directional light.
    pub radius: f32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Directional,
    Point,
    Spot,
}

impl LightLook {
    /// Records are assigned afterwards, and mostly to the same rows as before.
    #[inline(always)]
    pub(super) fn keeping_record(self, old: &Self, is_special: bool) -> Self {
        Self { record: if is_special { old.record } else { 0 }, ..self }
    }
}
