//! What happens to light between a surface and the target.

use std::f32::consts::PI;

use anyhow::Result;
use lampwick::{
    AutoExposure, Effects, Fog, Mesh, PointLight, Scattering, Settings, Transform,
    glam::{Vec2, Vec3, uvec2, vec3},
};

use crate::commands::check::{
    floor::{EYE, SIDE, add, empty_stage, glowing, hang_lamp, lay, matte},
    formulas::{Beam, steps},
    trial::Trial,
};

pub fn fog() -> Result<Trial> {
    let mut stage = empty_stage();
    lay(&mut stage, [glowing(Vec3::X)]);
    let fog = Fog {
        color: Vec3::Z,
        density: 0.03,
        ground_density: 0.2,
        thickness: 2.0,
        ..Default::default()
    };
    stage.world.spawn((fog,));
    let mean_density = fog.density
        + fog.ground_density * fog.thickness * (1.0 - (-EYE.y / fog.thickness).exp()) / EYE.y;
    Ok(Trial::new(stage, 0.01, move |at| {
        Some(
            fog.color
                .lerp(Vec3::X, (-mean_density * EYE.distance(at.ground)).exp()),
        )
    }))
}

/// A lamp's volumetric light in even fog over a black floor, against a march along each ray.
pub fn glow() -> Result<Trial> {
    const STEPS: u32 = 32;
    const DENSITY: f32 = 0.1;
    let mut stage = empty_stage();
    add(
        &mut stage,
        Mesh::plane(Vec2::splat(4.0 * SIDE)),
        matte(Vec3::ZERO),
        Transform::IDENTITY,
    );
    let scattering = Some(Scattering {
        albedo: Vec3::ONE,
        anisotropy: 0.0,
    });
    stage.world.spawn((Fog {
        color: Vec3::ZERO,
        density: DENSITY,
        ground_density: 0.0,
        scattering,
        ..Default::default()
    },));
    let place = Transform::from_xyz(1.0, 9.0, -3.0);
    let lamp = PointLight {
        intensity: 400.0,
        range: 40.0,
        ..Default::default()
    };
    stage.world.spawn((place, lamp));
    let trial = Trial::new(stage, 0.05, move |at| {
        let depth = DENSITY * EYE.distance(at.ground);
        let scattered = |part: f32| {
            Beam::of_point(&place, &lamp, EYE.lerp(at.ground, part)).lux * (-depth * part).exp()
        };
        Some(steps(STEPS).map(scattered).sum::<Vec3>() * depth / (STEPS as f32 * 4.0 * PI))
    });
    Ok(Trial {
        size: uvec2(256, 192),
        is_deferred_only: true,
        ..trial
    })
}

/// With every effect on, an even picture comes out as the tone curve's middle grey, in 8-bit sRGB.
pub fn effects() -> Result<Trial> {
    let mut stage = empty_stage();
    add(
        &mut stage,
        Mesh::plane(Vec2::splat(4.0 * SIDE)),
        glowing(Vec3::splat(3.0)),
        Transform::IDENTITY,
    );
    let effects = Effects {
        auto_exposure: Some(AutoExposure::default()),
        ..Default::default()
    };
    stage.settings = Settings {
        effects,
        ..Default::default()
    };
    let grey = stage
        .settings
        .tone_curve
        .apply(Vec3::splat(0.18))
        .map(egui::ecolor::gamma_from_linear);
    Ok(Trial {
        is_linear: false,
        ..Trial::new(stage, 0.02, move |_| Some(grey))
    })
}

/// The floor lies over others, so that its instance is neither the first nor the last.
pub fn explain() -> Result<Trial> {
    const ALBEDO: Vec3 = vec3(0.2, 0.6, 0.9);
    let mut stage = empty_stage();
    let [_, floor, _] = [-1.0, 0.0, -2.0].map(|height| {
        let albedo = if height == 0.0 { ALBEDO } else { Vec3::ONE };
        add(
            &mut stage,
            Mesh::plane(Vec2::splat(SIDE)),
            matte(albedo),
            Transform::from_xyz(0.0, height, 0.0),
        )
    });
    let lamp = hang_lamp(&mut stage);
    Ok(Trial {
        explained: Some(floor),
        ..Trial::new(stage, 0.02, move |at| {
            Some(lamp(at.ground).on_white() * ALBEDO)
        })
    })
}
