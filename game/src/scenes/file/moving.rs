//! The benchmark's motion. On frame `f`, each node whose name starts with "moving" is at
//! `rest + 0.5·(sin a, 0, cos a)`, where `a = 0.1·f + rest.x + rest.z`.

use lampwick::{
    Movable, Name, Transform,
    glam::Vec3,
    hecs::{Entity, World},
};

use crate::stage::Stage;

struct Moving {
    rest: Vec3,
}

fn is_moving(name: &Name) -> bool {
    name.0.starts_with("moving")
}

/// Keeps the nodes that a benchmark moves out of a bake.
pub fn mark_movable(world: &mut World) {
    let nodes = world.query_mut::<(Entity, &Name)>().into_iter();
    let moving: Vec<Entity> = nodes
        .filter(|(_, name)| is_moving(name))
        .map(|(entity, _)| entity)
        .collect();
    moving
        .into_iter()
        .for_each(|entity| _ = world.insert_one(entity, Movable));
}

pub fn mark(world: &mut World) {
    let nodes = world.query_mut::<(Entity, &Name, &Transform)>().into_iter();
    let moving = nodes.filter(|(_, name, _)| is_moving(name));
    let rests: Vec<_> = moving
        .map(|(entity, _, place)| (entity, place.translation))
        .collect();
    for (entity, rest) in rests {
        world.insert_one(entity, Moving { rest }).ok();
    }
}

pub fn place(stage: &mut Stage, frame: u32) {
    stage.move_all(|&Moving { rest }: &Moving, transform| {
        let (sin, cos) = (0.1 * frame as f32 + rest.x + rest.z).sin_cos();
        transform.translation = rest + 0.5 * Vec3::new(sin, 0.0, cos);
    });
}
