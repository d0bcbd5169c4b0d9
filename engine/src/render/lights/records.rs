//! A light as the device holds it. See `storage.wesl`.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use hecs::Entity;

use crate::{
    Layers,
    gpu::test_layout,
    scene::{Arms, LightType, Luminaire},
};

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(crate) struct LightPosition {
    pub position: Vec3,
    /// From its centre. A directional light has none.
    pub range: f32,
}

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(crate) struct LightParams {
    pub intensity: Vec3,
    /// One more than its index in `Lights::extended`, or zero.
    pub extension: u32,
    pub cone: Vec4,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Light {
    pub position: LightPosition,
    pub params: LightParams,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct LightExtension {
    falloff: Vec3,
    shadow: u32,
    layers: u32,
    shape: u32,
    nearness: f32,
    pattern: u32,
    along: Vec3,
    radius: f32,
    across: Vec3,
    extent: f32,
}

test_layout!(position_layout: LightPosition = "LightPosition" in "forward" => position range);
test_layout!(params_layout: LightParams = "LightParams" in "forward" => intensity extension cone);
test_layout!(extension_layout: LightExtension = "LightExtension" in "forward" => falloff shadow layers shape nearness
    pattern along radius across extent);

/// A light with shadows, the classic falloff, a surface, layers or a pattern.
pub(crate) struct ExtendedLight {
    pub slot: usize,
    /// These two stay the same from frame to frame.
    pub entity: Entity,
    pub kind: LightType,
    /// Its number, from one, among the directional or the local lights that cast shadows. Zero if
    /// it casts none.
    pub shadow: u32,
    pub cast_shadows: bool,
    /// In metres, or in radians for a directional light. Casters this near its centre are cut away.
    pub radius: f32,
    pub arms: Arms,
    pub layers: Layers,
    pub(super) falloff: Vec3,
    /// From the nearest point of its arms.
    pub(super) range: f32,
    pub(super) has_surface: bool,
    /// Whether it has a cookie or a profile, and its index in `Patterns` if that could be used.
    pub(super) wants_pattern: bool,
    pub(super) pattern: Option<u32>,
}

impl Light {
    /// One that is off, hidden or faulty.
    pub(super) const OFF: Self = Self {
        position: LightPosition {
            position: Vec3::ZERO,
            range: 0.0,
        },
        params: LightParams {
            intensity: Vec3::ZERO,
            extension: 0,
            cone: Vec4::W,
        },
    };

    /// A light that is on, as yet without its extension.
    #[inline(always)]
    pub(super) fn new(light: &Luminaire) -> Self {
        let range = if light.kind == LightType::Directional {
            0.0
        } else {
            light.range + light.span()
        };
        let params = LightParams {
            intensity: light.intensity,
            extension: 0,
            cone: light.cone,
        };
        Self {
            position: LightPosition {
                position: light.position,
                range,
            },
            params,
        }
    }
}

impl ExtendedLight {
    /// `None` if the light needs no extension.
    #[inline(always)]
    pub(super) fn of(
        light: &Luminaire,
        slot: usize,
        entity: Entity,
        layers: Layers,
        wants_pattern: bool,
    ) -> Option<Self> {
        let (
            &Luminaire {
                kind,
                falloff,
                cast_shadows,
                radius,
                arms,
                range,
                ..
            },
            has_surface,
        ) = (light, light.has_surface());
        (cast_shadows
            || falloff != Vec3::Z
            || has_surface
            || layers != Layers::ALL
            || wants_pattern)
            .then_some(Self {
                slot,
                entity,
                kind,
                shadow: 0,
                cast_shadows,
                radius,
                arms,
                layers,
                falloff,
                range,
                has_surface,
                wants_pattern,
                pattern: None,
            })
    }

    /// Its layers, if they are all that it has.
    pub(super) fn only_layers(&self) -> Option<Layers> {
        let has_more =
            self.cast_shadows || self.has_surface || self.wants_pattern || self.falloff != Vec3::Z;
        (!has_more).then_some(self.layers)
    }

    pub fn is_sun(&self) -> bool {
        self.kind == LightType::Directional
    }

    /// The radius of a ball that would cast about as soft a shadow.
    pub fn softness(&self) -> f32 {
        let [along, across] = self.arms.map(Vec3::length);
        (4.0 * along * (across + self.radius) / std::f32::consts::PI)
            .sqrt()
            .max(self.radius)
    }

    /// `pattern` is the row of its pattern, or zero.
    pub(super) fn record(&self, pattern: u32) -> LightExtension {
        let &Self {
            falloff,
            shadow,
            radius,
            arms: [along, across],
            ..
        } = self;
        // A spot with a radius is a sphere like any other.
        let shape = if self.kind == LightType::Spot {
            LightType::Point
        } else {
            self.kind
        };
        LightExtension {
            falloff,
            shadow,
            layers: self.layers.0,
            shape: if self.has_surface { shape as u32 } else { 0 },
            nearness: self.range.powi(-2).min(1e30),
            pattern,
            along,
            radius,
            across,
            extent: (along + across).length() + radius,
        }
    }
}

impl LightExtension {
    /// That of a light which needs none.
    pub fn plain() -> Self {
        Self {
            falloff: Vec3::Z,
            layers: Layers::ALL.0,
            ..Zeroable::zeroed()
        }
    }
}
