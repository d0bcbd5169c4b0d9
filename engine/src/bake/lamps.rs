//! The lights, as `shading.wesl` has them.

use std::f32::consts::PI;

use glam::{Affine3A, Vec2, Vec3, Vec3A};
use hecs::{Component, Entity, World};

use super::{
    sampling::{disk, sane},
    surfaces::{Ray, Surface},
};
use crate::scene::{
    Assets, Cookie, DirectionalLight, Falloff, FullyBaked, Hidden, Hierarchy, IesProfile, Layers, Parent, Placement,
    PointLight, RectLight, SpotLight, Stencil, Texture, TubeLight,
};

const DIRECTIONAL: u32 = 0;
const POINT: u32 = 1;
pub(super) const SPOT: u32 = 2;
const TUBE: u32 = 3;
pub(super) const RECTANGLE: u32 = 4;

/// The least and greatest half size of a surface. A smaller sphere is a point.
const SIZES: (f32, f32) = (1e-4, 1e6);

/// What tells a light from the others, in a file.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct LampMark {
    pub kind: u32,
    /// Zero for a directional light.
    pub position: Vec3,
    /// Its +Z, which points away from what it lights. Zero for a point light, and +X for a tube.
    pub axis: Vec3,
}

pub(super) struct Lamp<'a> {
    pub entity: Entity,
    pub mark: LampMark,
    pub is_fully_baked: bool,
    pub layers: Layers,
    intensity: Vec3A,
    range: f32,
    surface: Surface,
    /// In radians, for a directional light.
    radius: f32,
    falloff: Vec3A,
    /// The cosines of the inner and the outer angle.
    cone: [f32; 2],
    pattern: Option<Pattern<'a>>,
}

struct Pattern<'a> {
    stencil: Stencil,
    cookie: Option<&'a Texture>,
    profile: Option<IesProfile>,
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
pub(super) fn read<'a, T: Placement>(world: &World, hierarchy: &Hierarchy<'_, T>, assets: &'a Assets) -> Vec<Lamp<'a>> {
    let plain = |color, intensity, range, radius| SpotLight { color, intensity, range, radius, ..Default::default() };
    let mut reader = Reader { world, hierarchy, assets, lamps: Vec::new() };
    reader.read(DIRECTIONAL, |sun: &DirectionalLight| {
        (plain(sun.color, sun.intensity, f32::INFINITY, sun.angular_radius), Vec2::ZERO)
    });
    reader.read(POINT, |&PointLight { color, intensity, range, radius, falloff, .. }| {
        (SpotLight { falloff, ..plain(color, intensity, range, radius) }, Vec2::ZERO)
    });
    reader.read(SPOT, |spot: &SpotLight| (*spot, Vec2::ZERO));
    reader.read(TUBE, |&TubeLight { color, intensity, range, length, radius, .. }| {
        (plain(color, intensity, range, 0.0), Vec2::new(length, 2.0 * radius))
    });
    reader.read(RECTANGLE, |rect: &RectLight| (plain(rect.color, rect.intensity, rect.range, 0.0), rect.size));
    reader.lamps.sort_by_key(|lamp| (lamp.entity.id(), lamp.mark.kind));
    reader.lamps
}

struct Reader<'w, 'a, T> {
    world: &'w World,
    hierarchy: &'w Hierarchy<'w, T>,
    assets: &'a Assets,
    lamps: Vec<Lamp<'a>>,
}

impl<'a, T: Placement> Reader<'_, 'a, T> {
    /// `describe` gives a light as a spot, with its length and width if it has them.
    fn read<L: Component>(&mut self, kind: u32, describe: impl Fn(&L) -> (SpotLight, Vec2)) {
        for (entity, light) in &mut self.world.query::<(Entity, &L)>().without::<&Hidden>() {
            self.lamps.extend(self.lamp(entity, kind, describe(light)));
        }
    }

    fn lamp(&self, entity: Entity, kind: u32, (light, size): (SpotLight, Vec2)) -> Option<Lamp<'a>> {
        type Parts<'q, T> =
            (Option<&'q T>, Option<&'q Parent>, Option<&'q Layers>, Option<&'q Cookie>, Option<&'q IesProfile>);
        let mut query = self.world.query_one::<Parts<'_, T>>(entity);
        let (local, parent, layers, cookie, profile) = query.get().ok()?;
        let matrix = self.hierarchy.place(local, parent)?;
        let (mark, surface) = (LampMark::new(kind, &matrix)?, surface(kind, &matrix, light.radius, size)?);
        let intensity = light.color * light.intensity;
        let falloff = match light.falloff {
            Falloff::Physical => Vec3::Z,
            Falloff::Classic { constant, linear, quadratic } => Vec3::new(constant, linear, quadratic),
        };
        let cone = [light.inner_angle, light.outer_angle].map(|angle| angle.clamp(0.0, PI).cos());
        let is_sound = [intensity, falloff].iter().all(|values| values.is_finite() && values.min_element() >= 0.0);
        let is_on = intensity != Vec3::ZERO && light.range > 0.0 && (cone[0] + cone[1]).is_finite();

        let stencil = match kind {
            DIRECTIONAL => cookie.and_then(|cookie| Stencil::tiles(&matrix, cookie.size)),
            POINT => Some(Stencil::panorama(&matrix)),
            SPOT => Some(Stencil::cone(&matrix, light.outer_angle)),
            _ => None,
        };
        let cookie = cookie.and_then(|cookie| self.assets.get(cookie.texture));
        let profile = profile.filter(|_| kind != DIRECTIONAL).cloned();
        let stencil = stencil.filter(|_| cookie.is_some() || profile.is_some());
        (is_sound && is_on).then(|| Lamp {
            entity,
            mark,
            is_fully_baked: self.world.satisfies::<&FullyBaked>(entity),
            layers: self.hierarchy.layers(layers, parent).unwrap_or(Layers::ALL),
            intensity: sane(intensity),
            range: light.range,
            surface,
            radius: if light.radius > 0.0 { light.radius.min(1.0) } else { 0.0 },
            falloff: falloff.into(),
            cone,
            pattern: stencil.map(|stencil| Pattern { stencil, cookie, profile }),
        })
    }
}

/// `None` if it is faulty.
fn surface(kind: u32, matrix: &Affine3A, radius: f32, size: Vec2) -> Option<Surface> {
    let is_sound = size.to_array().iter().all(|side| (0.0..=SIZES.1).contains(side));
    let half_size = is_sound.then(|| (0.5 * size).max(Vec2::splat(SIZES.0)).as_dvec2())?;
    let [right, back] = [matrix.x_axis, matrix.z_axis].map(|axis| axis.as_dvec3().try_normalize());
    Some(match kind {
        POINT | SPOT if radius >= SIZES.0 => Surface::Sphere { radius: radius.min(SIZES.1).into() },
        TUBE => Surface::Tube { axis: right?, half_length: half_size.x, radius: half_size.y },
        RECTANGLE => {
            Surface::Rectangle { axis: right?.reject_from_normalized(back?).try_normalize()?, back: back?, half_size }
        }
        _ => Surface::Point,
    })
}

impl LampMark {
    fn new(kind: u32, matrix: &Affine3A) -> Option<Self> {
        let position = if kind == DIRECTIONAL { Vec3::ZERO } else { matrix.translation.into() };
        let axis = match kind {
            POINT => Vec3A::ZERO,
            TUBE => matrix.x_axis.try_normalize()?,
            _ => matrix.z_axis.try_normalize()?,
        };
        position.length().is_finite().then_some(Self { kind, position, axis: axis.into() })
    }
}

impl Lamp<'_> {
    /// What would reach a point if nothing were in the way, by a ray to the part of the source that `choice` picks
    /// from the unit square. The falloff and cone are KHR_lights_punctual's.
    pub fn beam(&self, point: Vec3A, choice: Vec2) -> Option<Beam> {
        let axis = Vec3A::from(self.mark.axis);
        if self.mark.kind == DIRECTIONAL {
            let to_light = (axis + disk(axis, choice) * self.radius).normalize();
            return Some(Beam { to_light, distance: f32::INFINITY, irradiance: self.intensity * self.tint(point) });
        }
        let offset = Vec3A::from(self.mark.position) - point;
        let (to_centre, far) = offset.normalize_and_length();
        let mut fade = 1.0 - (self.surface.gap(offset) / self.range).powi(4);
        if self.mark.kind == SPOT {
            let [inner, outer] = self.cone;
            fade *= ((axis.dot(to_centre) - outer) / (inner - outer).max(1e-3)).clamp(0.0, 1.0);
        }
        let Ray { to_light, distance, share } = (fade > 0.0).then(|| self.surface.pick(offset, choice))??;
        let falloff = self.falloff.dot(Vec3A::new(1.0, far, far * far)).max(1e-4);
        let irradiance = self.intensity * self.tint(point) * (share * fade * fade / falloff);
        Some(Beam { to_light, distance, irradiance })
    }

    fn tint(&self, point: Vec3A) -> Vec3A {
        let Some(Pattern { stencil, cookie, profile }) = &self.pattern else { return Vec3A::ONE };
        let local = stencil.local(point.into());
        let share = profile.as_ref().map_or(1.0, |profile| profile.0.share(local));
        sane(cookie.map_or(Vec3A::ONE, |cookie| stencil.tint(cookie, local)) * share)
    }
}
