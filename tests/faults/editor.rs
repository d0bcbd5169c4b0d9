//! Changes a world at random, in every way that a game might.

use fastrand::Rng;
use lampwick::{
    AlphaMode, Appearance, Cookie, CustomSurface, DirectionalLight, Fog, Handle, Hidden,
    IesProfile, Layers, Maps, Material, Mesh, Parent, PointLight, RectLight, Scattering, SpotLight,
    SurfaceShader, Texture, Transform, TubeLight, despawn_tree,
    glam::{Vec3, uvec2, vec3},
    hecs::{Component, Entity},
};

use crate::render::{rig::*, scenery::*};

/// Past this many things, more are despawned than spawned.
const CROWD: usize = 24;

/// A custom surface with one parameter.
pub fn sway(rig: &mut Rig) -> Handle<SurfaceShader> {
    const SOURCE: &str = "
        var<uniform> sway: f32;
        fn displace(vertex: Vertex) -> Vertex {
            var out = vertex;
            out.position.x += sway * vertex.local.y;
            return out;
        }";
    rig.assets
        .add(SurfaceShader::new("sway.wgsl", SOURCE).unwrap())
}

pub struct Editor {
    rng: Rng,
    /// What may be moved, hidden and despawned. Some are gone already, along with a parent.
    things: Vec<Entity>,
    models: Vec<(Handle<Mesh>, Handle<Material>, Handle<Texture>)>,
    shader: Handle<SurfaceShader>,
    fog: Entity,
    /// These keep the costly features in use, so that there are few pipelines to compile.
    anchors: Vec<Entity>,
}

impl Editor {
    /// Adds the first things and assets. The shader is one from [`sway`].
    pub fn new(rig: &mut Rig, shader: Handle<SurfaceShader>, seed: u64) -> Self {
        let (fog, high) = (
            rig.world.spawn((Fog::default(), Hidden)),
            Transform::from_xyz(0.0, 6.0, 0.0),
        );
        let lamp = PointLight {
            intensity: 9.0,
            radius: 0.1,
            cast_shadows: true,
            ..Default::default()
        };
        let anchors = vec![
            rig.sun(vec3(0.3, -1.0, 0.2)),
            rig.world.spawn((high, lamp, profile(1), Layers(3))),
            rig.world.spawn((
                high,
                RectLight::default(),
                TubeLight {
                    intensity: 1.0,
                    ..Default::default()
                },
            )),
        ];
        let (things, models) = Default::default();
        let mut editor = Self {
            rng: Rng::with_seed(seed),
            things,
            models,
            shader,
            fog,
            anchors,
        };
        (0..3).for_each(|_| editor.load(rig));
        (0..CROWD / 2).for_each(|_| editor.spawn(rig));
        editor
    }

    /// Makes one change, and names it.
    pub fn edit(&mut self, rig: &mut Rig) -> &'static str {
        type Edit = fn(&mut Editor, &mut Rig);
        const EDITS: &[(&str, Edit)] = &[
            ("spawn", Editor::spawn),
            ("spawn or despawn", Editor::balance),
            ("despawn", Editor::despawn),
            ("move", Editor::shift),
            ("hide or show", Editor::hide),
            ("reparent", Editor::reparent),
            ("change a component", Editor::tune),
            (
                "add or remove a cookie, a profile or layers",
                Editor::accessorise,
            ),
            ("change the fog", Editor::change_fog),
            ("load or unload", Editor::reload),
            ("change an asset", Editor::retouch),
            ("move the camera", Editor::fly),
            ("resize", Editor::resize),
            ("drop an encoder", Editor::drop_encoder),
        ];
        let (name, edit) = EDITS[self.rng.usize(..EDITS.len())];
        edit(self, rig);
        self.things.retain(|&thing| rig.world.contains(thing));
        if self.things.is_empty() {
            self.spawn(rig);
        }
        name
    }

    /// Takes out all that it put in.
    pub fn clear(mut self, rig: &mut Rig) {
        self.things
            .iter()
            .chain(&self.anchors)
            .chain([&self.fog])
            .for_each(|&thing| rig.world.despawn(thing).unwrap());
        (0..self.models.len()).for_each(|_| self.unload(rig));
    }

    fn thing(&mut self) -> Entity {
        self.things[self.rng.usize(..self.things.len())]
    }

    fn spawn(&mut self, rig: &mut Rig) {
        let rng = &mut self.rng;
        let (mesh, material, _) = self.models[rng.usize(..self.models.len())];
        let (transform, cast_shadows) = (spot_above_ground(rng), rng.bool());
        let (intensity, range) = (4.0, between(rng, 1.0, 8.0));
        let sun = DirectionalLight {
            intensity: 0.5,
            ..Default::default()
        };
        self.things.push(match rng.u8(..16) {
            0 => rig.world.spawn((transform.looking_at(Vec3::NEG_Y), sun)),
            1 => rig.world.spawn((
                transform,
                RectLight {
                    intensity,
                    range,
                    cast_shadows,
                    ..Default::default()
                },
            )),
            2 => rig.world.spawn((
                transform,
                TubeLight {
                    intensity,
                    range,
                    cast_shadows,
                    ..Default::default()
                },
            )),
            3..8 => rig.random_lamp(rng, cast_shadows),
            _ => rig.world.spawn((
                transform,
                mesh,
                material,
                Appearance {
                    cast_shadows,
                    ..Default::default()
                },
            )),
        });
    }

    fn despawn(&mut self, rig: &mut Rig) {
        despawn_tree(&mut rig.world, self.thing());
    }

    fn balance(&mut self, rig: &mut Rig) {
        if self.things.len() < CROWD {
            self.spawn(rig)
        } else {
            self.despawn(rig)
        }
    }

    fn shift(&mut self, rig: &mut Rig) {
        let mirror = Vec3::ONE.with_x(if self.rng.u8(..4) == 0 { -1.0 } else { 1.0 });
        *rig.get(self.thing()) = spot_above_ground(&mut self.rng).with_scale(mirror);
    }

    fn hide(&mut self, rig: &mut Rig) {
        toggle(rig, self.thing(), Hidden);
    }

    /// A parent is older than its child, so no cycle forms.
    fn reparent(&mut self, rig: &mut Rig) {
        let child = self.rng.usize(..self.things.len());
        if child > 0 {
            toggle(
                rig,
                self.things[child],
                Parent(self.things[self.rng.usize(..child)]),
            );
        }
    }

    fn tune(&mut self, rig: &mut Rig) {
        let (thing, rng) = (rig.world.entity(self.thing()).unwrap(), &mut self.rng);
        let (color, range, cast_shadows) = (
            vector(rng, 0.0, 1.0),
            between(rng, -2.0, 9.0).max(0.0),
            rng.bool(),
        );
        if let Some(mut light) = thing.get::<&mut PointLight>() {
            *light = PointLight {
                color,
                range,
                cast_shadows,
                radius: between(rng, -0.3, 0.3).max(0.0),
                ..*light
            };
        }
        if let Some(mut light) = thing.get::<&mut RectLight>() {
            *light = RectLight {
                color,
                range,
                cast_shadows,
                size: vector(rng, 0.0, 3.0).truncate(),
                ..*light
            };
        }
        if let Some(mut light) = thing.get::<&mut TubeLight>() {
            *light = TubeLight {
                color,
                range,
                cast_shadows,
                length: between(rng, 0.0, 3.0),
                ..*light
            };
        }
        if let Some(mut light) = thing.get::<&mut SpotLight>() {
            *light = SpotLight {
                color,
                range,
                cast_shadows,
                outer_angle: between(rng, 0.1, 2.0),
                ..*light
            };
        }
        if let Some(mut look) = thing.get::<&mut Appearance>() {
            *look = Appearance {
                tint: color,
                opacity: rng.f32(),
                cast_shadows,
                ..*look
            };
        }
    }

    fn accessorise(&mut self, rig: &mut Rig) {
        let (thing, (.., texture)) = (
            self.thing(),
            self.models[self.rng.usize(..self.models.len())],
        );
        match self.rng.u8(..3) {
            0 => toggle(rig, thing, Cookie::new(texture)),
            1 => toggle(rig, thing, profile(self.rng.u8(..))),
            _ => toggle(rig, thing, Layers(self.rng.u32(..4))),
        }
    }

    fn change_fog(&mut self, rig: &mut Rig) {
        let (ground_density, scattering) = (0.1 * self.rng.f32(), Some(Scattering::default()));
        *rig.get(self.fog) = Fog {
            ground_density,
            scattering,
            ..Default::default()
        };
        if self.rng.u8(..4) == 0 || !rig.world.satisfies::<&Hidden>(self.fog) {
            toggle(rig, self.fog, Hidden);
        }
    }

    fn load(&mut self, rig: &mut Rig) {
        let (texture, mesh) = (rig.assets.add(self.texture()), rig.assets.add(self.mesh()));
        let material = rig.assets.add(self.material(texture));
        self.models.push((mesh, material, texture));
    }

    fn reload(&mut self, rig: &mut Rig) {
        if self.rng.usize(1..6) >= self.models.len() {
            self.load(rig)
        } else {
            self.unload(rig)
        }
    }

    /// Entities keep its handles.
    fn unload(&mut self, rig: &mut Rig) {
        let (mesh, material, texture) =
            self.models.swap_remove(self.rng.usize(..self.models.len()));
        _ = (
            rig.assets.remove(mesh),
            rig.assets.remove(material),
            rig.assets.remove(texture),
        );
    }

    fn retouch(&mut self, rig: &mut Rig) {
        let (mesh, material, texture) = self.models[self.rng.usize(..self.models.len())];
        match self.rng.u8(..3) {
            0 => *rig.assets.get_mut(mesh).unwrap() = self.mesh(),
            1 => *rig.assets.get_mut(material).unwrap() = self.material(texture),
            _ => *rig.assets.get_mut(texture).unwrap() = self.texture(),
        }
    }

    fn mesh(&mut self) -> Mesh {
        let rng = &mut self.rng;
        if rng.bool() {
            Mesh::sphere(0.9, rng.u32(4..10))
        } else {
            Mesh::cuboid(vector(rng, 0.5, 2.5))
        }
    }

    fn material(&mut self, texture: Handle<Texture>) -> Material {
        let alpha_mode =
            [AlphaMode::Mask(0.5), AlphaMode::Mask(0.0), AlphaMode::Blend][self.rng.usize(..3)];
        let maps = Maps {
            albedo: Some(texture.into()),
            ..Default::default()
        };
        let mut sway = CustomSurface::new(self.shader);
        sway.set("sway", self.rng.f32());
        let custom = (alpha_mode == AlphaMode::Mask(0.0)).then_some(sway);
        Material {
            alpha_mode,
            maps,
            custom,
            metallic: self.rng.f32(),
            ..Default::default()
        }
    }

    fn texture(&mut self) -> Texture {
        let rng = &mut self.rng;
        Texture::from_fn(rng.u32(1..20), rng.u32(1..20), |_, _| {
            [(); 4].map(|()| rng.u8(40..))
        })
    }

    fn fly(&mut self, rig: &mut Rig) {
        let eye = vector(&mut self.rng, -9.0, 9.0).with_y(between(&mut self.rng, 2.0, 9.0));
        rig.aim(Transform::from_translation(eye).looking_at(Vec3::ZERO));
    }

    fn resize(&mut self, rig: &mut Rig) {
        rig.size = uvec2(self.rng.u32(8..70), self.rng.u32(8..50));
        rig.view.settings.path = PATHS[self.rng.usize(..2)];
    }

    /// The renderer takes note of a change, in a frame that never runs.
    fn drop_encoder(&mut self, rig: &mut Rig) {
        self.shift(rig);
        drop(rig.record());
    }
}

/// One that gives 100 cd straight down, and this many sideways.
fn profile(sideways: u8) -> IesProfile {
    let text = format!(
        "IESNA91\nTILT=NONE\n1 -1 1 3 1 1 2 0 0 0\n1 1 9\n0 90 180\n0\n100 {sideways} 20\n"
    );
    IesProfile::from_bytes(text.as_bytes()).unwrap()
}

fn toggle<T: Component>(rig: &mut Rig, entity: Entity, component: T) {
    if rig.world.remove_one::<T>(entity).is_err() {
        rig.world.insert_one(entity, component).unwrap();
    }
}
