//! The studio's lamps. A light isn't itself drawn, so each gets a mesh that glows with the light's
//! own luminance.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use anyhow::Result;
use lampwick::{
    Appearance, Cookie, Handle, IesProfile, Layers, Material, Mesh, Name, Parent, PointLight,
    RectLight, SpotLight, Texture, Transform, TubeLight,
    glam::{Quat, Vec2, Vec3, vec2, vec3},
    hecs::{DynamicBundle, Entity},
    kelvin,
};

use super::{
    layers::{HAZE, SET, SUBJECT},
    set::{FOCUS, WALL},
};
use crate::stage::Stage;

/// Where hanging things hang from, out of the picture.
const CEILING: f32 = 7.0;

pub struct Rigger<'a> {
    stage: &'a mut Stage,
    black: Handle<Material>,
}

impl<'a> Rigger<'a> {
    pub fn new(stage: &'a mut Stage) -> Self {
        let black = stage.assets.add(Material {
            albedo: Vec3::splat(0.025),
            roughness: 0.45,
            ..Default::default()
        });
        Self { stage, black }
    }

    /// A key in front, and a strip on either side behind.
    pub fn softboxes(&mut self, circuit: Entity) {
        for (at, size, temperature, lumens, cast_shadows) in [
            (vec3(-2.9, 2.5, 2.6), vec2(1.3, 1.3), 5600.0, 9000.0, true),
            (
                vec3(-2.75, 1.75, -1.3),
                vec2(0.9, 1.6),
                6500.0,
                1500.0,
                false,
            ),
            (vec3(2.9, 1.6, -1.1), vec2(0.45, 1.7), 4200.0, 1000.0, false),
        ] {
            let place = Transform::from_translation(at).looking_at(FOCUS);
            let light = RectLight {
                color: kelvin(temperature),
                size,
                range: 12.0,
                cast_shadows,
                ..Default::default()
            };
            let light = light.with_lumens(lumens);
            self.light(circuit, "softbox", place, (light,));
            let cloth = place.with_rotation(place.rotation * Quat::from_rotation_y(PI));
            self.glow(
                circuit,
                Mesh::quad(size),
                cloth,
                light.color * light.intensity / size.element_product(),
            );

            let mut hood = Mesh::cuboid((size + 0.08).extend(0.5));
            for corner in &mut hood.positions {
                *corner = (*corner
                    * if corner.z > 0.0 {
                        vec3(0.2, 0.2, 1.0)
                    } else {
                        Vec3::ONE
                    })
                    + Vec3::Z * 0.255;
            }
            hood.normals.clear();
            self.hardware(hood, place);
            self.stand(at - place.forward() * 0.5);
        }
    }

    /// A pair stands at each end of the wall.
    pub fn tubes(&mut self, circuit: Entity) {
        let (pink, cyan) = (vec3(1.0, 0.04, 0.4), vec3(0.03, 0.55, 1.0));
        for (x, color) in [(-4.9, pink), (-4.45, pink), (4.45, cyan), (4.9, cyan)] {
            let light = TubeLight {
                color,
                length: 2.0,
                radius: 0.022,
                range: 9.0,
                ..Default::default()
            };
            let light = light.with_lumens(900.0);
            let place = Transform::from_xyz(x, 1.1, WALL + 0.6);
            // The light lies along X, and the mesh along Y.
            self.light(
                circuit,
                "tube",
                place.with_rotation(Quat::from_rotation_z(FRAC_PI_2)),
                (light,),
            );
            let luminance = color * light.intensity / (2.0 * light.radius * light.length);
            self.glow(
                circuit,
                Mesh::cylinder(light.radius, light.length, 12),
                place,
                luminance,
            );
            self.hardware(
                Mesh::cone(0.12, 0.16, 16),
                Transform::from_translation(place.translation.with_y(0.08)),
            );
        }
    }

    /// A paper lantern on the floor.
    pub fn globe(&mut self, circuit: Entity) {
        let light = PointLight {
            color: kelvin(2900.0),
            radius: 0.26,
            range: 7.0,
            cast_shadows: true,
            ..Default::default()
        };
        let (light, place) = (
            light.with_lumens(800.0),
            Transform::from_xyz(2.45, 0.26, 1.0),
        );
        self.light(circuit, "globe", place, (light,));
        let luminance = light.color * light.intensity / (PI * light.radius * light.radius);
        self.glow(circuit, Mesh::sphere(light.radius, 48), place, luminance);
    }

    /// A profile spot high behind the set, whose disc of holes breaks its beam into shafts. Returns
    /// what turns the disc.
    pub fn gobo(&mut self, circuit: Entity) -> Entity {
        let place = Transform::from_xyz(1.9, 3.9, -2.2).looking_at(vec3(-0.9, 0.0, 1.0));
        let (inner_angle, outer_angle) = (0.37, 0.4);
        let light = SpotLight {
            color: kelvin(4800.0),
            inner_angle,
            outer_angle,
            range: 14.0,
            cast_shadows: true,
            ..Default::default()
        };
        self.can(circuit, place, 0.11, light.color * 2000.0);
        let yoke = self.stage.world.spawn((place, Parent(circuit)));
        let disc = self.stage.assets.add(Texture::from_fn(256, 256, |x, y| {
            holes(vec2(x as f32, y as f32) / 127.5 - 1.0)
        }));
        let parts = (
            light.with_lumens(9000.0),
            Cookie::new(disc),
            Layers(HAZE.0 | SET.0),
        );
        self.light(yoke, "gobo", Transform::IDENTITY, parts)
    }

    pub fn wall_washers(&mut self, circuit: Entity) -> Result<()> {
        let profile = IesProfile::from_bytes(include_bytes!("washer.ies"))?;
        let light = PointLight {
            color: kelvin(3000.0),
            intensity: 1.8 * profile.peak_candela(),
            range: 6.0,
            ..Default::default()
        };
        // The profile's 0°, which is +X, goes to the wall.
        let down = Quat::from_rotation_y(FRAC_PI_2) * Quat::from_rotation_x(-FRAC_PI_2);
        for x in [-3.3, -1.1, 1.1, 3.3] {
            let place = Transform::from_xyz(x, 4.0, WALL + 0.4).with_rotation(down);
            self.light(circuit, "wall washer", place, (light, profile.clone()));
            self.can(circuit, place, 0.06, light.color * 1000.0);
        }
        Ok(())
    }

    /// A light that outlines the sculpture, and leaves no pool of light on anything else.
    pub fn rim_light(&mut self, circuit: Entity) {
        let place = Transform::from_xyz(-1.7, 3.5, -2.0).looking_at(FOCUS);
        let light = SpotLight {
            color: vec3(1.0, 0.15, 0.5),
            intensity: 9000.0,
            range: 8.0,
            ..Default::default()
        };
        self.light(circuit, "rim light", place, (light, SUBJECT));
        self.can(circuit, place, 0.08, light.color * 1000.0);
    }

    fn light(
        &mut self,
        parent: Entity,
        name: &str,
        place: Transform,
        parts: impl DynamicBundle,
    ) -> Entity {
        let light = self.stage.world.spawn(parts);
        self.stage
            .world
            .insert(light, (Name(name.into()), place, Parent(parent)))
            .ok();
        light
    }

    /// What shines, in cd/m², while its circuit is on.
    fn glow(&mut self, circuit: Entity, mesh: Mesh, place: Transform, emission: Vec3) {
        let look = Appearance {
            emission,
            cast_shadows: false,
            ..Default::default()
        };
        self.stage.world.spawn((
            place,
            self.stage.assets.add(mesh),
            self.black,
            look,
            Parent(circuit),
        ));
    }

    fn hardware(&mut self, mesh: Mesh, place: Transform) {
        let look = Appearance {
            cast_shadows: false,
            ..Default::default()
        };
        self.stage
            .world
            .spawn((place, self.stage.assets.add(mesh), self.black, look, SET));
    }

    fn rod(&mut self, from: Vec3, to: Vec3, radius: f32) {
        let along = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize());
        let place = Transform::from_translation(from.midpoint(to)).with_rotation(along);
        self.hardware(Mesh::cylinder(radius, from.distance(to), 20), place);
    }

    fn stand(&mut self, top: Vec3) {
        self.rod(top.with_y(0.2), top, 0.02);
        for leg in [0.3, 1.3, 2.3] {
            let out = Vec2::from_angle(leg * TAU / 3.0) * 0.45;
            self.rod(
                top.with_y(0.5),
                vec3(top.x + out.x, 0.0, top.z + out.y),
                0.014,
            );
        }
    }

    /// A hanging housing with a lens.
    fn can(&mut self, circuit: Entity, place: Transform, radius: f32, luminance: Vec3) {
        let (front, back) = (place.translation, -place.forward() * 3.5 * radius);
        self.rod(front, front + back, radius);
        self.rod(
            front + back / 2.0,
            (front + back / 2.0).with_y(CEILING),
            0.012,
        );
        self.glow(
            circuit,
            Mesh::sphere(0.8 * radius, 16),
            place.with_scale(vec3(1.0, 1.0, 0.4)),
            luminance,
        );
    }
}

/// A gobo: a hole in the middle, and two rings of them. It runs from −1 to 1.
fn holes(at: Vec2) -> [u8; 4] {
    let ring = |count: f32, out: f32, radius: f32| {
        let nearest = Vec2::from_angle((at.to_angle() * count / TAU).round() * TAU / count) * out;
        (radius - at.distance(nearest)) / 0.015
    };
    let light = ring(1.0, 0.0, 0.11)
        .max(ring(5.0, 0.42, 0.11))
        .max(ring(9.0, 0.78, 0.11));
    [255, 255, 255, (255.0 * light) as u8]
}
