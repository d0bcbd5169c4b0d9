//! Directional, point and spot lights, as `shading.wesl` has them.

use std::f32::consts::PI;

use fastrand::Rng;
use glam::{Affine3A, Vec3, Vec3A};
use hecs::{Component, Entity, World};

use super::sampling::{disk, sane, square};
use crate::scene::{
    DirectionalLight, Falloff, FullyBaked, Hidden, Hierarchy, Parent, Placement, PointLight, SpotLight,
};

const DIRECTIONAL: u32 = 0;
const POINT: u32 = 1;
const SPOT: u32 = 2;

/// What tells a light from the others, in a file.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct LampMark {
    pub kind: u32,
    /// Zero for a directional light.
    pub position: Vec3,
    /// Its +Z, which points away from what it lights. Zero for a point light.
    pub back: Vec3,
}

pub(super) struct Lamp {
    pub entity: Entity,
    pub mark: LampMark,
    pub is_fully_baked: bool,
    intensity: Vec3A,
    range: f32,
    /// In metres, or in radians for a directional light.
    radius: f32,
    falloff: Vec3A,
    /// The cosines of the inner and the outer angle.
    cone: [f32; 2],
}

/// Light on its way to a point.
#[derive(Clone, Copy)]
pub(super) struct Beam {
    pub to_light: Vec3A,
    /// How far a surface may lie and still block it.
    pub distance: f32,
    /// On a surface that faces it.
    pub irradiance: Vec3A,
}

/// The lights that are shown, are on, and have sound values.
pub(super) fn read<T: Placement>(world: &World, hierarchy: &Hierarchy<'_, T>) -> Vec<Lamp> {
    let mut lamps = Vec::new();
    read_kind(world, hierarchy, &mut lamps, DIRECTIONAL, |sun: &DirectionalLight| SpotLight {
        color: sun.color,
        intensity: sun.intensity,
        radius: sun.angular_radius.min(1.0),
        ..Default::default()
    });
    read_kind(
        world,
        hierarchy,
        &mut lamps,
        POINT,
        |&PointLight { color, intensity, range, radius, falloff, .. }| SpotLight {
            color,
            intensity,
            range,
            radius,
            falloff,
            ..Default::default()
        },
    );
    read_kind(world, hierarchy, &mut lamps, SPOT, |spot: &SpotLight| *spot);
    lamps.sort_by_key(|lamp| (lamp.entity.id(), lamp.mark.kind));
    lamps
}

fn read_kind<T: Placement, L: Component>(
    world: &World,
    hierarchy: &Hierarchy<'_, T>,
    lamps: &mut Vec<Lamp>,
    kind: u32,
    as_spot: impl Fn(&L) -> SpotLight,
) {
    let mut query =
        world.query::<(Entity, &L, Option<&T>, Option<&Parent>, hecs::Satisfies<&FullyBaked>)>().without::<&Hidden>();
    lamps.extend(query.iter().filter_map(|(entity, light, local, parent, is_fully_baked)| {
        let (light, mark) = (as_spot(light), LampMark::new(kind, &hierarchy.place(local, parent)?)?);
        let intensity = light.color * light.intensity;
        let falloff = match light.falloff {
            Falloff::Physical => Vec3::Z,
            Falloff::Classic { constant, linear, quadratic } => Vec3::new(constant, linear, quadratic),
        };
        let cone = [light.inner_angle, light.outer_angle].map(|angle| angle.clamp(0.0, PI).cos());
        let is_sound = [intensity, falloff].iter().all(|values| values.is_finite() && values.min_element() >= 0.0);
        let is_on = intensity != Vec3::ZERO && light.range > 0.0 && (cone[0] + cone[1]).is_finite();
        (is_sound && is_on).then(|| Lamp {
            entity,
            mark,
            is_fully_baked,
            intensity: sane(intensity),
            range: light.range,
            radius: if light.radius > 0.0 { light.radius.min(1e9) } else { 0.0 },
            falloff: falloff.into(),
            cone,
        })
    }));
}

impl LampMark {
    fn new(kind: u32, matrix: &Affine3A) -> Option<Self> {
        let position = if kind == DIRECTIONAL { Vec3::ZERO } else { matrix.translation.into() };
        let back = if kind == POINT { Vec3::ZERO } else { matrix.z_axis.try_normalize()?.into() };
        position.length().is_finite().then_some(Self { kind, position, back })
    }
}

impl Lamp {
    /// What would reach a point if nothing were in the way. The falloff and cone are KHR_lights_punctual's.
    pub fn beam(&self, point: Vec3A) -> Beam {
        let back = Vec3A::from(self.mark.back);
        if self.mark.kind == DIRECTIONAL {
            return Beam { to_light: back, distance: f32::INFINITY, irradiance: self.intensity };
        }
        let (to_light, distance) = (Vec3A::from(self.mark.position) - point).normalize_and_length();
        let mut fade = (1.0 - (distance / self.range).powi(4)).max(0.0);
        if self.mark.kind == SPOT {
            let [inner, outer] = self.cone;
            fade *= ((back.dot(to_light) - outer) / (inner - outer).max(1e-3)).clamp(0.0, 1.0);
        }
        let falloff = self.falloff.dot(Vec3A::new(1.0, distance, distance * distance)).max(1e-4);
        Beam { to_light, distance, irradiance: self.intensity * (fade * fade / falloff) }
    }

    /// Aims a beam at a random point of the source, which softens shadows, and stops it at the bulb.
    pub fn spread(&self, beam: Beam, rng: &mut Rng) -> Beam {
        if self.radius == 0.0 {
            return beam;
        }
        let width = if self.mark.kind == DIRECTIONAL { self.radius } else { (self.radius / beam.distance).min(1.0) };
        let to_light = (beam.to_light + disk(beam.to_light, square(rng)) * width).normalize();
        Beam { to_light, distance: (beam.distance - self.radius).max(0.0), ..beam }
    }
}
