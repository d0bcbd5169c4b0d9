//! The street lamps.

use lampwick::{
    Appearance, Hidden, Mesh, Name, PointLight, Transform,
    glam::{Vec3, vec3},
    hecs::Entity,
};

use crate::{
    scenes::town::{
        map::{self, CANAL, LAMPS},
        rules::Round,
        scenery::{
            mason::{Mason, SHADOWLESS, reflection},
            palette::{IRON, Palette},
        },
    },
    stage::Stage,
};

pub const FLAME_HEIGHT: f32 = 3.45;
const FLAME: Vec3 = vec3(1.0, 0.55, 0.2);
/// A dark lamp has a cold glimmer, so that it can be found.
const GLIMMER: Vec3 = vec3(0.06, 0.16, 0.45);
const CANDELA: f32 = 95.0;
/// A lamp flares as it catches, and settles over about this many seconds.
const FLARE: f32 = 0.4;

pub struct Lamps(Vec<Lamp>);

struct Lamp {
    /// The lamp's own, and its reflection's if it stands by the water.
    flames: Vec<Flame>,
    /// 0 is dark, and 1 is a steady flame.
    brightness: f32,
    lit: bool,
}

struct Flame {
    light: Entity,
    glass: Entity,
    halo: Entity,
}

impl Lamps {
    pub fn spawn(stage: &mut Stage, palette: &Palette) -> Self {
        let glass = stage.assets.add(Mesh::cylinder(0.15, 0.42, 6));
        let (quad, haze, billboard) = palette.halo;
        let lamps = LAMPS.into_iter().zip(1..).map(|(at, number)| {
            let (foot, mut mason) = (map::on_ground(at), Mason::default());
            mason.at(foot, 0.0, |mason| post(mason, palette));
            let head = Transform::from_translation(foot + Vec3::Y * FLAME_HEIGHT);
            let mut places = vec![(head, true)];
            if CANAL.nearest(at, 0.0).distance(at) < 1.0 {
                places.push((reflection(head), false));
                mason.finish_reflected(stage);
            } else {
                mason.finish(stage, None);
            }
            let flames = places.into_iter().map(|(place, cast_shadows)| {
                // The radius keeps the lamp's own frame from shadowing the street.
                let light = PointLight {
                    color: FLAME,
                    range: 12.0,
                    radius: 0.6,
                    cast_shadows,
                    ..Default::default()
                };
                let name = Name(
                    format!(
                        "{} {number}",
                        if cast_shadows {
                            "lamp"
                        } else {
                            "reflected lamp"
                        }
                    )
                    .into(),
                );
                Flame {
                    light: stage.world.spawn((place, light, name, Hidden)),
                    glass: stage.world.spawn((place, glass, palette.glass, SHADOWLESS)),
                    halo: stage.world.spawn((
                        place.with_scale(Vec3::splat(3.2)),
                        quad,
                        haze,
                        billboard,
                        SHADOWLESS,
                    )),
                }
            });
            // As if it had been lit long ago, which is how the title shows it.
            Lamp {
                flames: flames.collect(),
                brightness: 1.0,
                lit: true,
            }
        });
        Self(lamps.collect())
    }

    pub fn update(&mut self, stage: &mut Stage, round: &Round, seconds: f32) {
        for (lamp, warmth) in self.0.iter_mut().zip(round.warmth) {
            let was_lit = std::mem::replace(&mut lamp.lit, warmth == 1.0);
            lamp.brightness = match (was_lit, lamp.lit) {
                (_, false) => 0.15 * warmth,
                (false, true) => 2.5,
                (true, true) => 1.0 + (lamp.brightness - 1.0) * (-seconds / FLARE).exp(),
            };
            for flame in &lamp.flames {
                flame.show(stage, lamp.brightness);
            }
        }
    }
}

impl Flame {
    fn show(&self, stage: &mut Stage, brightness: f32) {
        // A hidden light costs nothing, and gives up its shadow maps.
        if brightness == 0.0 {
            stage.world.insert_one(self.light, Hidden).ok();
        } else {
            stage.world.remove_one::<Hidden>(self.light).ok();
        }
        let glimmer = GLIMMER * (1.0 - 7.0 * brightness).max(0.0);
        stage.edit(self.light, |light: &mut PointLight| {
            light.intensity = CANDELA * brightness
        });
        stage.edit(self.glass, |look: &mut Appearance| {
            look.emission = FLAME * 6.0 * brightness + glimmer * 1.5
        });
        stage.edit(self.halo, |look: &mut Appearance| {
            look.tint = FLAME * 1.6 * brightness + glimmer
        });
    }
}

fn post(mason: &mut Mason, palette: &Palette) {
    let iron = palette.iron.tinted(IRON);
    let column = [
        (0.2, 0.0),
        (0.17, 0.25),
        (0.1, 0.35),
        (0.09, 0.9),
        (0.12, 0.95),
        (0.055, 1.05),
        (0.04, 3.05),
        (0.19, 3.2),
        (0.0, 3.22),
    ];
    mason.turn(iron, Vec3::ZERO, 6, &column);
    mason.turn(
        iron,
        Vec3::Y * (FLAME_HEIGHT + 0.22),
        4,
        &[
            (0.0, 0.0),
            (0.4, 0.0),
            (0.12, 0.22),
            (0.03, 0.26),
            (0.0, 0.48),
        ],
    );
    for corner in 0..4 {
        mason.at(
            Vec3::ZERO,
            (corner as f32 + 0.5) * std::f32::consts::FRAC_PI_2,
            |mason| {
                let bar = [
                    vec3(0.16, 3.2, 0.015),
                    vec3(0.19, 3.2, 0.015),
                    vec3(0.32, 3.68, 0.015),
                    vec3(0.29, 3.68, 0.015),
                ];
                mason.solid(iron, &bar, Vec3::NEG_Z * 0.03);
            },
        );
    }
}
