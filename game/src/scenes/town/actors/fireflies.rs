//! Thousands of fireflies, each a real light.

use std::f32::consts::TAU;

use fastrand::Rng;
use lampwick::{
    Appearance, PointLight, Transform,
    glam::{Vec3, vec2, vec3},
};

use crate::{
    scenes::town::{
        map::{LAWN_EDGE, Plot},
        scenery::{mason::SHADOWLESS, palette::Palette, textures::ramp},
    },
    stage::Stage,
};

/// Where they live, and how many.
const HAUNTS: [(Plot, usize); 5] = [
    (Plot::new([-45.0, 45.0], [LAWN_EDGE, 30.0]), 1500),
    (Plot::new([-60.0, 28.0], [3.5, 10.5]), 400),
    (Plot::new([-27.0, -10.0], [-21.0, -11.0]), 400),
    (Plot::new([10.0, 27.0], [-21.0, -11.0]), 400),
    (Plot::new([-40.0, 40.0], [-26.0, 16.0]), 300),
];
const CANDELA: f32 = 0.5;

struct Firefly {
    home: Vec3,
    /// The rate of its wandering along each axis, in radians a second.
    pace: Vec3,
    phase: f32,
}

pub fn spawn(stage: &mut Stage, palette: &Palette) {
    let (mut random, (mesh, haze, billboard)) = (Rng::with_seed(3), palette.halo);
    let haunts = HAUNTS
        .into_iter()
        .flat_map(|(plot, count)| std::iter::repeat_n(plot, count));
    stage.world.spawn_batch(haunts.map(|plot| {
        let mut unit = || random.f32();
        let at = plot.min + vec2(unit(), unit()) * (plot.max - plot.min);
        let home = vec3(at.x, 0.55 + 2.0 * unit().powi(3), at.y);
        let firefly = Firefly {
            home,
            pace: 0.25 + 0.5 * vec3(unit(), unit(), unit()),
            phase: TAU * unit(),
        };
        let color = vec3(0.55, 1.0, 0.12).lerp(vec3(1.0, 0.85, 0.15), unit());
        let light = PointLight {
            color,
            range: 1.4,
            ..Default::default()
        };
        (
            Transform::IDENTITY.with_scale(Vec3::splat(0.3)),
            firefly,
            light,
            mesh,
            haze,
            billboard,
            SHADOWLESS,
        )
    }));
}

pub fn update(stage: &mut Stage, time: f32, hour: f32) {
    let awake = ramp(-0.08, 0.1, hour) * ramp(1.02, 0.88, hour);
    let fireflies = stage
        .world
        .query_mut::<(&Firefly, &mut Transform, &mut PointLight, &mut Appearance)>();
    for (Firefly { home, pace, phase }, transform, light, look) in fireflies {
        let wander = (*pace * time + vec3(1.0, 2.0, 3.0) * *phase).map(f32::sin);
        transform.translation = *home + wander * vec3(0.9, 0.25, 0.9);
        let glow =
            awake * (0.06 + 0.94 * ramp(0.3, 1.0, (2.5 * pace.y * time + 7.0 * phase).sin()));
        light.intensity = CANDELA * glow;
        look.tint = light.color * 2.0 * glow;
    }
}
