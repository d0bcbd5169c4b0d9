//! The benchmark's motion. On frame `f`, each node whose name starts with "moving" is at
//! `rest + 0.5·(sin a, 0, cos a)`, where `a = 0.1·f + rest.x + rest.z`.

use lampwick::{
    Name, Transform,
    glam::Vec2,
    hecs::{Entity, World},
};

use crate::stage::Stage;

/// Both as (z, x), in which order a growing `a` is a plain rotation. A frame then needs one sine in all.
struct Moving {
    rest: Vec2,
    first_offset: Vec2,
}

pub fn mark(world: &mut World) {
    let nodes = world.query_mut::<(Entity, &Name, &Transform)>().into_iter();
    let moving = nodes.filter(|(_, name, _)| name.0.starts_with("moving"));
    let rests: Vec<_> =
        moving.map(|(entity, _, place)| (entity, Vec2::new(place.translation.z, place.translation.x))).collect();
    for (entity, rest) in rests {
        world.insert_one(entity, Moving { rest, first_offset: 0.5 * Vec2::from_angle(rest.x + rest.y) }).ok();
    }
}

pub fn place(stage: &mut Stage, frame: u32) {
    let turn = Vec2::from_angle(0.1 * frame as f32);
    stage.move_all(|moving: &Moving, transform| {
        (transform.translation.z, transform.translation.x) = (moving.rest + turn.rotate(moving.first_offset)).into();
    });
}
