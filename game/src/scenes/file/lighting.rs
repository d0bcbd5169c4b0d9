//! Lights for a file that has none, and shadows for one that has some.

use lampwick::{
    AutoExposure, DirectionalLight, Environment, Panorama, PointLight, SpotLight, Transform,
    glam::{Vec3, vec3},
    hecs::{Component, World},
};

use crate::stage::{Shadows, Stage};

pub fn complete(stage: &mut Stage, has_panorama: bool) {
    let world = &mut stage.world;
    let lights =
        count::<DirectionalLight>(world) + count::<PointLight>(world) + count::<SpotLight>(world);
    stage.needs_metering = lights > 0 || has_panorama;
    // The measured exposure suits the first view. This follows the camera from there.
    let adapting = AutoExposure {
        compensation: -1.0,
        range: 1.0,
        ..Default::default()
    };
    stage.settings.effects.auto_exposure = (lights > 0).then_some(adapting);
    // glTF doesn't say which lights cast shadows, and real ones all do.
    Shadows::All.mark_lights(world);
    if lights == 0 && !has_panorama {
        spawn_studio(stage);
    }
}

fn count<T: Component>(world: &World) -> u32 {
    world
        .archetypes()
        .filter(|archetype| archetype.has::<T>())
        .map(|archetype| archetype.len())
        .sum()
}

/// A photographer's key, fill and rim lights, placed around the first view. They stay put as the
/// camera orbits.
fn spawn_studio(Stage { world, camera, .. }: &mut Stage) {
    let view = lampwick::world_matrix(world, *camera)
        .unwrap_or_default()
        .to_scale_rotation_translation()
        .1;
    let key = DirectionalLight {
        color: vec3(1.0, 0.96, 0.9),
        intensity: 2.2,
        ..Default::default()
    };
    world.spawn((
        Transform::IDENTITY.looking_along(view * vec3(0.5, -0.5, -0.7)),
        key,
    ));

    // The others are soft boxes in a grey room, which gives metal something to reflect.
    let boxes = [
        (vec3(-0.5, 0.5, 0.7), vec3(3.0, 2.9, 2.7)),
        (vec3(0.8, 0.05, 0.6), vec3(2.6, 2.8, 3.1)),
        (vec3(0.4, 0.6, -0.7), Vec3::splat(5.0)),
    ]
    .map(|(towards, light)| (view * towards.normalize(), light));
    let room = Panorama::from_fn(128, |direction| {
        let glow = |&(towards, light): &(Vec3, Vec3)| {
            light * ((0.35 - direction.distance(towards)) * 15.0).clamp(0.0, 1.0)
        };
        boxes.iter().map(glow).sum::<Vec3>() + 0.26 + 0.16 * (4.0 * direction.y).tanh()
    });
    world.spawn((Environment {
        is_background: false,
        ..room.into()
    },));
}
