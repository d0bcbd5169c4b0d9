//! Light that comes from no lamp.

use std::ops::ControlFlow;

use anyhow::Result;
use lampwick::{
    AlphaMode, AmbientLight, AmbientOcclusion, Bake, BakeSettings, DirectionalLight, Environment,
    FullyBaked, Material, Mesh, Movable, Panorama, ProbeVolume, ReflectionProbe, Transform,
    glam::{Vec2, Vec3, uvec2, vec3},
};

use crate::commands::check::{
    floor::{SIDE, add, empty_stage, glowing, lay, matte, white_stage},
    formulas::Beam,
    trial::Trial,
};

fn mirror() -> Material {
    Material {
        albedo: Vec3::ONE,
        metallic: 1.0,
        roughness: 0.0,
        ..Default::default()
    }
}

/// A mirror, a matte strip, and one that is masked away to show the background.
pub fn environment() -> Result<Trial> {
    let radiance = |direction: Vec3| 0.6 + 0.4 * direction;
    let mut stage = empty_stage();
    let hole = Material {
        alpha_mode: AlphaMode::Mask(0.5),
        opacity: 0.0,
        ..Default::default()
    };
    lay(&mut stage, [mirror(), matte(Vec3::ONE), hole]);
    stage
        .world
        .spawn((Environment::from(Panorama::from_fn(64, radiance)),));
    // The radiance is linear, and a hemisphere's directions, weighted by their cosines, average ⅔
    // of its normal.
    Ok(Trial::new(stage, 0.03, move |at| {
        at.strip([at.reflected(), Vec3::Y * (2.0 / 3.0), -at.to_eye])
            .map(radiance)
    }))
}

/// A mirror under a ceiling that is red on the left and green on the right.
pub fn reflection_probe() -> Result<Trial> {
    const HEIGHT: f32 = 7.0;
    const WIDTH: f32 = 60.0;
    let color = |x: f32| {
        if x < 0.0 {
            vec3(0.9, 0.2, 0.1)
        } else {
            vec3(0.1, 0.8, 0.3)
        }
    };
    let mut stage = empty_stage();
    lay(&mut stage, [mirror()]);
    for x in [-WIDTH / 2.0, WIDTH / 2.0] {
        let place = Transform::from_xyz(x, HEIGHT, 0.0).looking_along(Vec3::Y);
        add(
            &mut stage,
            Mesh::quad(Vec2::splat(WIDTH)),
            glowing(color(x)),
            place,
        );
    }
    stage.world.spawn((
        Transform::from_xyz(3.0, 3.0, 0.0),
        ReflectionProbe::new(vec3(WIDTH, 2.0 * (HEIGHT - 3.0), WIDTH)),
    ));
    stage.settings.effects.reflection_probes = true;
    Ok(Trial::new(stage, 0.03, move |at| {
        let x = at.crossing(at.reflected(), HEIGHT).x;
        (x.abs() > 1.0).then(|| color(x))
    }))
}

/// A sun that is only in the bake, on a strip with a lightmap and on one that probes light.
pub fn bake() -> Result<Trial> {
    let mut stage = empty_stage();
    let [_, movable] = lay(&mut stage, [matte(Vec3::ONE), matte(Vec3::ONE)]);
    stage.world.insert_one(movable, Movable)?;
    let place = Transform::IDENTITY.looking_along(vec3(0.2, -1.0, 0.1));
    let sun = DirectionalLight {
        color: vec3(1.0, 0.6, 0.3),
        ..Default::default()
    };
    stage.world.spawn((place, sun, FullyBaked));
    let volume = ProbeVolume {
        size: vec3(SIDE, 2.0, SIDE),
        spacing: 3.0,
    };
    stage
        .world
        .spawn((Transform::from_xyz(0.0, 0.5, 0.0), volume));
    let settings = BakeSettings {
        texel_size: Some(0.5),
        samples: 16,
        ..Default::default()
    };
    let bake = Bake::new(&stage.world, &stage.assets, &settings, |_| {
        ControlFlow::Continue(())
    })?;
    bake.apply(&mut stage.world, &mut stage.assets)?;
    Ok(Trial::new(stage, 0.03, move |at| {
        at.strip([Beam::of_sun(&place, &sun).on_white(); 2])
    }))
}

/// A wall hides half of the sky from its foot. SSAO finds that only roughly.
pub fn occlusion() -> Result<Trial> {
    const RADIUS: f32 = 0.6;
    let mut stage = white_stage();
    add(
        &mut stage,
        Mesh::quad(Vec2::splat(SIDE)),
        matte(Vec3::ONE),
        Transform::IDENTITY,
    );
    stage.world.spawn((AmbientLight {
        color: Vec3::ONE,
        intensity: 1.0,
    },));
    stage.settings.effects.ambient_occlusion = Some(AmbientOcclusion {
        radius: RADIUS,
        strength: 1.0,
    });
    let trial = Trial::new(stage, 0.4, |at| match at.ground.z {
        _ if at.ground.x.abs() > SIDE / 2.0 - 2.0 * RADIUS => None,
        0.01..0.05 => Some(Vec3::splat(0.5)),
        gap => (gap > 2.0 * RADIUS).then_some(Vec3::ONE),
    });
    Ok(Trial {
        size: uvec2(320, 240),
        ..trial
    })
}
