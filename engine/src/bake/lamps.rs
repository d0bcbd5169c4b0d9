//! The lights, as `share.wesl` has them.

use glam::{Affine3A, Vec2, Vec3, Vec3A};
use hecs::{Entity, World};

use super::{
    geometry::Face,
    pieces::Movers,
    sampling::{disk, sane},
    surfaces::{Ray, Surface},
};
use crate::scene::{
    Assets, Blocking, Cookie, FullyBaked, Gobo, Hidden, Hierarchy, IesProfile, Layers, LightSource,
    LightType, LightVisitor, Local, Luminaire, Parent, Texture, for_each_light_type,
};
use crate::trace::Emitter;

/// What tells a light from the others, in a file.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct LampMark {
    /// The light's type, as its number in the file.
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
    light: Luminaire,
    surface: Surface,
    pattern: Option<Pattern<'a>>,
}

struct Pattern<'a> {
    gobo: Gobo,
    cookie: Option<&'a Texture>,
    profile: Option<IesProfile>,
}

/// Light on its way to a point.
#[derive(Clone, Copy)]
pub(super) struct Beam {
    pub to_light: Vec3A,
    /// How far a surface may lie and still block it.
    pub distance: f32,
    /// On a surface that faces the light.
    pub irradiance: Vec3A,
}

/// The lights that are shown, are on, and have sound values.
pub(super) fn read<'a>(
    world: &World,
    hierarchy: &Hierarchy<'_>,
    assets: &'a Assets,
) -> Vec<Lamp<'a>> {
    let mut reader = Reader {
        world,
        hierarchy,
        assets,
        movers: Movers::of(world),
        lamps: Vec::new(),
    };
    for_each_light_type(&mut reader);
    reader
        .lamps
        .sort_by_key(|lamp| (lamp.entity.id(), lamp.mark.kind));
    reader.lamps
}

struct Reader<'w, 'a> {
    world: &'w World,
    hierarchy: &'w Hierarchy<'w>,
    assets: &'a Assets,
    movers: Movers<'w>,
    lamps: Vec<Lamp<'a>>,
}

impl LightVisitor for Reader<'_, '_> {
    fn visit<L: LightSource>(&mut self) {
        for (entity, light) in &mut self.world.query::<(Entity, &L)>().without::<&Hidden>() {
            self.lamps.extend(self.lamp(entity, light));
        }
    }
}

impl<'a> Reader<'_, 'a> {
    fn lamp<L: LightSource>(&self, entity: Entity, component: &L) -> Option<Lamp<'a>> {
        type Parts<'q> = (
            Local<'q>,
            Option<&'q Parent>,
            Option<&'q Layers>,
            Option<&'q Cookie>,
            Option<&'q IesProfile>,
        );
        let mut query = self.world.query_one::<Parts<'_>>(entity);
        let (local, parent, layers, cookie, profile) = query.get().ok()?;
        let matrix = self.hierarchy.aim(local, parent)?;
        let light = Luminaire::of(component, &matrix).filter(Luminaire::is_on)?;
        let gobo = component.gobo(&matrix, cookie);
        let cookie = cookie.and_then(|cookie| self.assets.get(cookie.texture));
        let profile = profile
            .filter(|_| L::TYPE != LightType::Directional)
            .cloned();
        let gobo = gobo.filter(|_| cookie.is_some() || profile.is_some());
        Some(Lamp {
            entity,
            mark: LampMark::new(L::TYPE, &matrix)?,
            is_fully_baked: self.world.satisfies::<&FullyBaked>(entity) && !self.movers.has(entity),
            layers: self.hierarchy.layers(layers, parent).unwrap_or(Layers::ALL),
            light,
            surface: surface(&light),
            pattern: gobo.map(|gobo| Pattern {
                gobo,
                cookie,
                profile,
            }),
        })
    }
}

fn surface(light: &Luminaire) -> Surface {
    let [(axis, half_length), (_, half_width)] =
        light.arms.map(|arm| arm.as_dvec3().normalize_and_length());
    let (radius, half_size) = (light.radius.into(), glam::dvec2(half_length, half_width));
    match light.kind {
        LightType::Tube => Surface::Tube {
            axis,
            half_length,
            radius,
        },
        LightType::Rectangle => Surface::Rectangle {
            axis,
            back: light.cone.truncate().as_dvec3().normalize(),
            half_size,
        },
        _ if light.has_surface() => Surface::Sphere { radius },
        _ => Surface::Point,
    }
}

impl LampMark {
    fn new(kind: LightType, matrix: &Affine3A) -> Option<Self> {
        let position = if kind == LightType::Directional {
            Vec3::ZERO
        } else {
            matrix.translation.into()
        };
        let axis = match kind {
            LightType::Point => Vec3A::ZERO,
            LightType::Tube => matrix.x_axis.try_normalize()?,
            _ => matrix.z_axis.try_normalize()?,
        };
        position.length().is_finite().then_some(Self {
            kind: kind as u32,
            position,
            axis: axis.into(),
        })
    }
}

impl Lamp<'_> {
    /// `None` for a directional light.
    pub fn emitter(&self) -> Option<Emitter> {
        let light @ Luminaire {
            position,
            intensity,
            cone,
            ..
        } = self.light;
        (light.kind != LightType::Directional).then(|| Emitter {
            position,
            range: light.range + light.span() + light.radius,
            intensity,
            id: 0,
            cone,
        })
    }

    /// Whether a face stops a ray on its way to this light.
    pub fn is_blocked_by(&self, Face { piece, plane, .. }: &Face<'_>, to_light: Vec3A) -> bool {
        let position = (self.light.kind != LightType::Directional).then_some(self.light.position);
        let blocks =
            || match piece
                .finish
                .occluder()
                .blocking(&piece.bounds, &piece.matrix, position)
            {
                Blocking::AllFaces => true,
                Blocking::FrontFaces => plane.dot(to_light) > 0.0,
                Blocking::Nothing => false,
            };
        piece.finish.appearance.cast_shadows && piece.layers.meets(self.layers) && blocks()
    }

    /// What would reach a point if nothing were in the way, by a ray to the part of the source that
    /// `choice` picks from the unit square. The falloff and cone are KHR_lights_punctual's.
    pub fn beam(&self, point: Vec3A, choice: Vec2) -> Option<Beam> {
        let axis = Vec3A::from(self.mark.axis);
        let (
            Luminaire {
                kind,
                range,
                radius,
                cone,
                falloff,
                ..
            },
            intensity,
        ) = (self.light, sane(self.light.intensity));
        if kind == LightType::Directional {
            let to_light = (axis + disk(axis, choice) * radius).normalize();
            return Some(Beam {
                to_light,
                distance: f32::INFINITY,
                irradiance: intensity * self.tint(point),
            });
        }
        let offset = Vec3A::from(self.mark.position) - point;
        let (to_centre, far) = offset.normalize_and_length();
        let mut fade = 1.0 - (self.surface.gap(offset) / range).powi(4);
        if kind == LightType::Spot {
            fade *= cone.dot(to_centre.extend(1.0)).clamp(0.0, 1.0);
        }
        let Ray {
            to_light,
            distance,
            share,
        } = (fade > 0.0).then(|| self.surface.pick(offset, choice))??;
        let falloff = falloff.dot(Vec3::new(1.0, far, far * far)).max(1e-4);
        let irradiance = intensity * self.tint(point) * (share * fade * fade / falloff);
        Some(Beam {
            to_light,
            distance,
            irradiance,
        })
    }

    fn tint(&self, point: Vec3A) -> Vec3A {
        let Some(Pattern {
            gobo,
            cookie,
            profile,
        }) = &self.pattern
        else {
            return Vec3A::ONE;
        };
        let local = gobo.local(point.into());
        let share = profile
            .as_ref()
            .map_or(1.0, |profile| profile.0.share(local));
        sane(cookie.map_or(Vec3A::ONE, |cookie| gobo.tint(cookie, local)) * share)
    }
}
