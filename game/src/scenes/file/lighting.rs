//! Lights for a file that has none, and shadows for one that has a few.

use lampwick::{
    AmbientLight, DirectionalLight, Parent, PointLight, SpotLight, Transform,
    glam::{Vec3, vec3},
    hecs::{Component, World},
};

use crate::{look::Shadows, stage::Stage};

/// glTF doesn't say which lights cast shadows. Up to this many all do.
const MOST_SHADOWED: u32 = 16;

pub fn complete(stage: &mut Stage) {
    let world = &mut stage.world;
    let lights = count::<DirectionalLight>(world) + count::<PointLight>(world) + count::<SpotLight>(world);
    stage.needs_metering = lights > 0;
    match lights {
        0 => spawn_studio(stage),
        1..=MOST_SHADOWED => Shadows::All.mark_lights(world),
        _ => {}
    }
}

fn count<T: Component>(world: &World) -> u32 {
    world.archetypes().filter(|archetype| archetype.has::<T>()).map(|archetype| archetype.len()).sum()
}

/// A photographer's key, fill and rim lights, placed around the first view. They stay put as the camera orbits.
fn spawn_studio(Stage { world, camera, .. }: &mut Stage) {
    let view = lampwick::world_matrix(world, *camera).unwrap_or_default().to_scale_rotation_translation().1;
    let rig = world.spawn((Transform::IDENTITY.with_rotation(view),));
    for (direction, color, intensity, cast_shadows) in [
        (vec3(0.5, -0.5, -0.7), vec3(1.0, 0.96, 0.9), 2.8, true),
        (vec3(-0.7, 0.1, -0.7), vec3(0.85, 0.92, 1.0), 0.9, false),
        (vec3(-0.4, -0.6, 0.7), Vec3::ONE, 1.6, false),
    ] {
        let light = DirectionalLight { color, intensity, cast_shadows, ..Default::default() };
        world.spawn((Transform::IDENTITY.looking_along(direction), Parent(rig), light));
    }
    world.spawn((AmbientLight { intensity: 0.3, ..Default::default() },));
}
