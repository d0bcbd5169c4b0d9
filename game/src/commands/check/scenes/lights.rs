//! Direct light.

use std::f32::consts::{PI, TAU};

use anyhow::Result;
use fastrand::Rng;
use lampwick::{
    AmbientLight, AmbientOcclusion, Cookie, DirectionalLight, Falloff, IesProfile, Layers,
    Material, PointLight, RectLight, SpotLight, Texture, Transform, TubeLight,
    glam::{Vec3, uvec2, vec2, vec3},
};

use crate::commands::check::{
    floor::{SIDE, empty_stage, lay, white_stage},
    formulas::{Beam, decoded, steps},
    trial::Trial,
};

pub fn each_kind() -> Result<Trial> {
    let mut stage = white_stage();
    let slant = Transform::IDENTITY.looking_along(vec3(1.0, -2.0, 0.5));
    let sun = DirectionalLight {
        color: Vec3::X,
        cast_shadows: false,
        ..Default::default()
    };
    let left = Transform::from_xyz(-1.5, 1.5, 0.0);
    let point = PointLight {
        color: Vec3::Y,
        intensity: 4.0,
        range: 5.0,
        falloff: Falloff::CLASSIC,
        ..Default::default()
    };
    let right = Transform::from_xyz(2.0, 3.0, 1.0).looking_at(Vec3::X);
    let spot = SpotLight {
        color: Vec3::Z,
        ..Default::default()
    };
    let ambient = AmbientLight::default();
    stage.world.spawn((slant, sun));
    stage.world.spawn((left, point));
    stage.world.spawn((right, spot));
    stage.world.spawn((ambient,));
    stage.world.spawn((right, PointLight::default(), Layers(2)));
    Ok(Trial::new(stage, 0.01, move |at| {
        let (point, spot) = (
            Beam::of_point(&left, &point, at.ground),
            Beam::of_spot(&right, &spot, at.ground),
        );
        Some(
            Beam::of_sun(&slant, &sun).on_white()
                + point.on_white()
                + spot.on_white()
                + ambient.intensity,
        )
    }))
}

/// Each pixel has a few lights among many, so one that is culled wrongly shows.
pub fn scattered() -> Result<Trial> {
    let mut random = Rng::with_seed(1);
    let light = |_| {
        let [x, z, size, red, green] = [(); 5].map(|()| random.f32());
        let (range, color) = (0.3 + size * size, vec3(red, green, 0.5));
        let light = PointLight {
            color,
            intensity: 0.2 * range * range,
            range,
            ..Default::default()
        };
        (
            Transform::from_xyz((x - 0.5) * SIDE, 0.5 * range, (z - 0.5) * SIDE),
            light,
        )
    };
    Ok(summed((0..1000).map(light).collect(), 0.02))
}

/// Lights with no range, most of which each pixel shades in groups. Grouping alone puts the worst
/// pixel about 4.5% off.
pub fn far() -> Result<Trial> {
    let mut random = Rng::with_seed(1);
    let light = |_| {
        let [x, y, z, red] = [(); 4].map(|()| random.f32());
        let light = PointLight {
            color: vec3(red, 0.7, 0.5),
            intensity: 0.5,
            range: f32::INFINITY,
            ..Default::default()
        };
        (
            Transform::from_xyz(60.0 * (x - 0.5), 1.0 + 2.0 * y, 60.0 * (z - 0.5)),
            light,
        )
    };
    Ok(summed((0..1000).map(light).collect(), 0.06))
}

fn summed(lights: Vec<(Transform, PointLight)>, tolerance: f32) -> Trial {
    let mut stage = white_stage();
    stage.world.extend(lights.clone());
    Trial::new(stage, tolerance, move |at| {
        Some(
            lights
                .iter()
                .map(|(place, light)| Beam::of_point(place, light, at.ground).on_white())
                .sum(),
        )
    })
}

/// Every light reaches every pixel, so a driver that cuts long loops short loses some.
pub fn stacked() -> Result<Trial> {
    const COUNT: usize = 23_000;
    let (mut stage, place, whole) = (
        white_stage(),
        Transform::from_xyz(0.0, 4.0, 0.0),
        PointLight::default(),
    );
    let part = PointLight {
        intensity: whole.intensity / COUNT as f32,
        ..whole
    };
    stage
        .world
        .extend(std::iter::repeat_n((place, part), COUNT));
    stage.settings.group_far_lights = false;
    let trial = Trial::new(stage, 0.01, move |at| {
        Some(Beam::of_point(&place, &whole, at.ground).on_white())
    });
    Ok(Trial {
        size: uvec2(16, 16),
        ..trial
    })
}

/// A red rectangle, a green tube and a blue sphere, against sums over patches of their surfaces.
pub fn areas() -> Result<Trial> {
    const STEPS: u32 = 24;
    let mut stage = empty_stage();
    let material = Material {
        metallic: 0.5,
        roughness: 0.6,
        ..Default::default()
    };
    lay(&mut stage, [material.clone()]);
    let (intensity, range) = (10.0, f32::INFINITY);
    let rect = RectLight {
        color: Vec3::X,
        intensity,
        range,
        size: vec2(2.0, 1.0),
        ..Default::default()
    };
    let tube = TubeLight {
        color: Vec3::Y,
        intensity,
        range,
        length: 3.0,
        radius: 0.05,
        ..Default::default()
    };
    let ball = PointLight {
        color: Vec3::Z,
        intensity,
        range,
        radius: 0.6,
        ..Default::default()
    };
    let place = Transform::from_xyz(0.0, 2.0, -1.0).looking_along(Vec3::NEG_Y);
    stage.world.spawn((place, rect));
    stage.world.spawn((place, tube));
    stage.world.spawn((place, ball));

    let patches_at = move |u: f32, v: f32| {
        let (sine, cosine) = (TAU * v).sin_cos();
        let (around, ring) = (vec3(0.0, sine, cosine), 2.0 * (u * (1.0 - u)).sqrt());
        let outward = around * ring + Vec3::X * (2.0 * u - 1.0);
        // Each colour is multiplied by the light's whole area over the area that it shows.
        [
            Patch {
                offset: ((vec2(u, v) - 0.5) * rect.size).extend(0.0),
                normal: Vec3::NEG_Z,
                color: rect.color,
            },
            Patch {
                offset: around * tube.radius + Vec3::X * (u - 0.5) * tube.length,
                normal: around,
                color: tube.color * PI,
            },
            Patch {
                offset: outward * ball.radius,
                normal: outward,
                color: ball.color * 4.0,
            },
        ]
    };
    let patches: Vec<_> = steps(STEPS)
        .flat_map(|u| steps(STEPS).flat_map(move |v| patches_at(u, v)))
        .collect();
    let trial = Trial::new(stage, 0.05, move |at| {
        let light_of = |patch: &Patch| {
            let position = place.translation + place.rotation * patch.offset;
            let (to_light, distance) = (position - at.ground).normalize_and_length();
            let facing = (-to_light.dot(place.rotation * patch.normal)).max(0.0);
            Beam {
                to_light,
                lux: patch.color * (intensity * facing / (distance * distance)),
            }
            .on(&material, at.to_eye)
        };
        Some(patches.iter().map(light_of).sum::<Vec3>() / (STEPS * STEPS) as f32)
    });
    Ok(Trial {
        size: uvec2(32, 24),
        ..trial
    })
}

/// A piece of a light's surface, in the light's own space.
struct Patch {
    offset: Vec3,
    normal: Vec3,
    color: Vec3,
}

/// A cookie of two halves, and a profile that dims evenly with the angle. SSAO is on, as it is by
/// default.
pub fn patterns() -> Result<Trial> {
    const HALVES: [[u8; 3]; 2] = [[255, 128, 0], [64, 255, 0]];
    const PROFILE: &str =
        "IESNA:LM-63-2002\nTILT=NONE\n1 -1 1 2 1 1 2 0 0 0\n1 1 1\n0 90\n0\n100 0\n";
    let mut stage = white_stage();
    let texture = Texture::from_fn(64, 64, |x, _| {
        let [red, green, blue] = HALVES[x as usize / 32];
        [red, green, blue, 255]
    });
    let place = Transform::from_xyz(0.0, 3.0, 0.0).looking_along(Vec3::NEG_Y);
    let (spot, point) = (
        SpotLight::default(),
        PointLight {
            color: Vec3::Z,
            ..Default::default()
        },
    );
    let ambient = AmbientLight::default();
    stage
        .world
        .spawn((place, spot, Cookie::new(stage.assets.add(texture))));
    stage
        .world
        .spawn((place, point, IesProfile::from_bytes(PROFILE.as_bytes())?));
    stage.world.spawn((ambient,));
    stage.settings.effects.ambient_occlusion = Some(AmbientOcclusion::default());
    Ok(Trial::new(stage, 0.02, move |at| {
        let across = (place.rotation.inverse() * at.ground).x;
        let through_cookie = Beam::of_spot(&place, &spot, at.ground).on_white()
            * decoded(HALVES[usize::from(across > 0.0)]);
        let beam = Beam::of_point(&place, &point, at.ground);
        let through_profile = beam.on_white() * (1.0 - beam.to_light.y.acos().to_degrees() / 90.0);
        (across.abs() > 0.4).then_some(through_cookie + through_profile + ambient.intensity)
    }))
}
