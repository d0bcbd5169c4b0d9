//! Any number of coloured lights, circling among shapes.

use std::f32::consts::TAU;

use fastrand::Rng;
use lampwick::{
    AmbientLight, Appearance, DirectionalLight, Material, Mesh, PointLight, RectLight, Shading,
    Transform, TubeLight, View,
    glam::{Quat, Vec2, Vec3, vec3},
    hecs::{Component, Entity},
};

use super::scene::{LightShape, Scene, Wishes};
use crate::{
    stage::Stage,
    ui::{
        Controls,
        orbit::{self, Orbit},
    },
};

/// The default number of lights.
pub const USUAL_LIGHTS: u32 = 1000;
/// The default number of shapes. More are made smaller, to leave the same room between them.
pub const USUAL_MESHES: u32 = 140;
/// The most lights that can be asked for.
pub const MOST_LIGHTS: u32 = 10_000_000;

const RADIUS: f32 = 30.0;
/// How many lights reach each point. Ranges shrink to keep it so, which makes runs of any size
/// comparable.
const OVERLAP: f32 = 8.0;
/// The lights move in rings, each at its own speed, so a frame needs a sine for each ring and not
/// for each light.
const LANES: usize = 256;
/// Among more lights than this, their bulbs would hide the picture.
const MOST_BULBS: u32 = 4000;
/// As shares of a light's range: the radius of a sphere and of a tube, and the sides of a
/// rectangle.
const GLOBE: f32 = 0.06;
const PIPE: f32 = 0.008;
const PANEL: Vec2 = Vec2::new(0.3, 0.15);

/// Lights that circle over a field of shapes.
pub struct Swarm {
    lights: u32,
    shape: LightShape,
    orbit: Orbit,
    time: f32,
    bulb: (lampwick::Handle<Mesh>, lampwick::Handle<Material>),
}

/// A light's component: where it is at time zero.
struct Flier {
    start: Vec2,
    lane: u8,
}

impl Swarm {
    /// Spawns the shapes, and as many lights as are wished for.
    pub fn new(stage: &mut Stage, wishes: &Wishes) -> Self {
        let (lights, shape) = (wishes.lights.unwrap_or(USUAL_LIGHTS), wishes.light_shape);
        spawn_shapes(stage, wishes.meshes as usize);
        let moon = DirectionalLight {
            color: vec3(0.6, 0.7, 1.0),
            intensity: 0.6,
            ..Default::default()
        };
        stage.world.spawn((
            Transform::IDENTITY.looking_along(vec3(0.8, -0.55, 0.3)),
            moon,
        ));
        stage.world.spawn((AmbientLight {
            color: vec3(0.5, 0.6, 1.0),
            intensity: 0.04,
        },));

        if shape == LightShape::OneRect {
            let place = Transform::from_xyz(0.0, 1.5, 12.0).looking_along(Vec3::NEG_Y);
            stage.world.spawn((
                place,
                RectLight {
                    intensity: 5.0,
                    range: 5.0,
                    ..Default::default()
                },
            ));
        }
        let glow = Material {
            shading: Shading::Unlit,
            albedo: Vec3::ONE,
            ..Default::default()
        };
        let bulb = (stage.assets.add(bulb(shape)), stage.assets.add(glow));
        let orbit = Orbit::through(vec3(0.0, 20.0, 31.0), vec3(0.0, 0.0, 7.0));
        stage.place(stage.camera, orbit.transform());
        let swarm = Self {
            lights,
            shape,
            orbit,
            time: 0.0,
            bulb,
        };
        swarm.respawn_lights(stage);
        swarm
    }

    fn respawn_lights(&self, stage: &mut Stage) {
        let old: Vec<Entity> = stage
            .world
            .query_mut::<Entity>()
            .with::<&Flier>()
            .into_iter()
            .collect();
        // From the back, so that hecs has no gaps to fill.
        for entity in old.into_iter().rev() {
            stage.world.despawn(entity).ok();
        }
        match self.shape {
            LightShape::Point | LightShape::OneRect => self.spawn_lights(stage, |light| light),
            LightShape::Sphere => self.spawn_lights(stage, |light| PointLight {
                radius: GLOBE * light.range,
                ..light
            }),
            LightShape::Tube => self.spawn_lights(
                stage,
                |PointLight {
                     color,
                     intensity,
                     range,
                     ..
                 }| TubeLight {
                    color,
                    intensity,
                    range,
                    length: PANEL.x * range,
                    radius: PIPE * range,
                    cast_shadows: false,
                },
            ),
            LightShape::Rect => self.spawn_lights(
                stage,
                |PointLight {
                     color,
                     intensity,
                     range,
                     ..
                 }| RectLight {
                    color,
                    intensity,
                    range,
                    size: PANEL * range,
                    cast_shadows: false,
                },
            ),
        }
    }

    /// `shaped` makes each light from the point light that it stands for.
    fn spawn_lights<L: Component>(&self, stage: &mut Stage, shaped: impl Fn(PointLight) -> L) {
        let reach = (RADIUS * (OVERLAP / self.lights as f32).sqrt()).min(RADIUS);
        let mut random = Rng::with_seed(1);
        let lights = (0..self.lights).map(|_| {
            let (out, around) = (random.f32().sqrt(), random.f32());
            let flier = Flier {
                start: Vec2::from_angle(around * TAU) * out * RADIUS,
                lane: (out * LANES as f32) as u8,
            };
            let range = reach * (0.7 + 0.6 * random.f32());
            let color = hue(around + 1.2 * out + 0.15 * random.f32(), 0.95);
            let light = PointLight {
                color,
                intensity: 0.22 * range * range,
                range,
                ..Default::default()
            };
            let place = Transform::from_xyz(
                flier.start.x,
                range * (0.2 + 0.2 * random.f32()),
                flier.start.y,
            );
            let heading = Quat::from_rotation_y(40.0 * around) * Quat::from_rotation_x(-TAU / 4.0);
            (
                if matches!(self.shape, LightShape::Point | LightShape::OneRect) {
                    place
                } else {
                    place.with_rotation(heading)
                },
                light,
                flier,
            )
        });
        if self.lights > MOST_BULBS {
            stage
                .world
                .spawn_batch(lights.map(|(place, light, flier)| (place, shaped(light), flier)));
        } else {
            stage.world.spawn_batch(lights.map(|(place, light, flier)| {
                let look = Appearance {
                    tint: light.color.lerp(Vec3::ONE, 0.4),
                    cast_shadows: false,
                    ..Default::default()
                };
                let size = if matches!(self.shape, LightShape::Point | LightShape::OneRect) {
                    0.04 * light.range.sqrt()
                } else {
                    light.range
                };
                (
                    place.with_scale(Vec3::splat(size)),
                    shaped(light),
                    flier,
                    self.bulb.0,
                    self.bulb.1,
                    look,
                )
            }));
        }
    }
}

impl Scene for Swarm {
    fn update(&mut self, stage: &mut Stage, controls: &Controls, seconds: f32) {
        self.time += seconds;
        self.orbit.steer(stage, controls);
        let speed =
            |lane: usize| 0.09 + 0.05 * (lane as f32 * 0.11).sin() + 4.0 / (lane as f32 + 16.0);
        let turns: [Vec2; LANES] =
            std::array::from_fn(|lane| Vec2::from_angle(speed(lane) * self.time));
        stage.move_all(|flier: &Flier, transform| {
            let place = turns[usize::from(flier.lane)].rotate(flier.start);
            (transform.translation.x, transform.translation.z) = place.into();
        });
    }

    fn ui(&mut self, stage: &mut Stage, _: &mut View, ui: &egui::Context) {
        let before = self.lights;
        egui::TopBottomPanel::bottom("swarm").show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().slider_width = (ui.available_width() / 3.0).min(400.0);
                let slider = egui::Slider::new(&mut self.lights, 1..=1_000_000)
                    .logarithmic(true)
                    .text("lights");
                ui.add(slider.clamping(egui::SliderClamping::Edits));
                ui.separator();
                ui.label(orbit::HINT);
            });
        });
        if self.lights != before {
            self.respawn_lights(stage);
        }
    }
}

/// A floor, and shapes laid out as a sunflower's seeds are.
fn spawn_shapes(Stage { world, assets, .. }: &mut Stage, count: usize) {
    let floor = assets.add(Material {
        albedo: Vec3::splat(0.5),
        roughness: 0.55,
        ..Default::default()
    });
    world.spawn((
        Transform::IDENTITY,
        assets.add(Mesh::plane(Vec2::splat(20.0 * RADIUS))),
        floor,
    ));

    let shapes = [
        Mesh::sphere(0.5, 24),
        Mesh::cuboid(vec3(0.7, 1.0, 0.7)),
        Mesh::cylinder(0.25, 1.0, 20),
        Mesh::cone(0.45, 1.0, 20),
        Mesh::torus(0.5, 0.18, 24),
    ]
    .map(|mesh| (-mesh.bounds().min.y, assets.add(mesh)));
    let materials = [(0.0, 0.7), (0.0, 0.3), (0.7, 0.4)].map(|(metallic, roughness)| {
        assets.add(Material {
            metallic,
            roughness,
            ..Default::default()
        })
    });

    const GOLDEN_ANGLE: f32 = 2.399_963;
    let shrink = (USUAL_MESHES as f32 / count as f32).sqrt().min(1.0);
    let mut random = Rng::with_seed(2);
    for index in 0..count {
        let angle = index as f32 * GOLDEN_ANGLE;
        let at = Vec2::from_angle(angle) * RADIUS * (index as f32 / count as f32).sqrt();
        let ((lift, mesh), size) = (
            shapes[index % shapes.len()],
            shrink * (1.2 + 2.0 * random.f32().powi(2)),
        );
        let place = Transform::from_xyz(at.x, lift * size, at.y)
            .with_rotation(Quat::from_rotation_y(angle));
        world.spawn((
            place.with_scale(Vec3::splat(size)),
            mesh,
            materials[index % materials.len()],
        ));
    }
}

/// The mesh that shows a light, at a range of one metre.
fn bulb(shape: LightShape) -> Mesh {
    match shape {
        LightShape::Point | LightShape::OneRect => Mesh::sphere(1.0, 6),
        LightShape::Sphere => Mesh::sphere(GLOBE, 10),
        LightShape::Tube => Mesh::cuboid(vec3(PANEL.x, 2.0 * PIPE, 2.0 * PIPE)),
        LightShape::Rect => Mesh::quad(PANEL),
    }
}

/// The linear colour of a hue, which goes once round the rainbow from 0 to 1.
fn hue(hue: f32, saturation: f32) -> Vec3 {
    egui::ecolor::rgb_from_hsv((hue.rem_euclid(1.0), saturation, 1.0)).into()
}
