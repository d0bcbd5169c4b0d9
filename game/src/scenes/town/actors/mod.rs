//! All of the town that moves or changes. It shows the round, and has no say in it.

mod camera;
mod fireflies;
mod lamps;
mod player;
mod sky;

pub use camera::Shot;
pub use lamps::FLAME_HEIGHT;
use lampwick::{
    Transform,
    glam::{Vec2, Vec3, vec3},
    hecs::Entity,
};

use super::{
    map::{CANAL, WATER_LEVEL},
    rules::Round,
    scenery::{mason::Mason, palette::Palette},
};
use crate::stage::Stage;

/// In metres a second.
const CURRENT: f32 = 0.25;

pub struct Actors {
    shot: Shot,
    sky: sky::Sky,
    lamps: lamps::Lamps,
    player: player::Player,
    water: Entity,
    time: f32,
}

impl Actors {
    pub fn spawn(stage: &mut Stage, palette: &Palette) -> Self {
        fireflies::spawn(stage, palette);
        let (water, mut mason) = (stage.world.spawn((Transform::IDENTITY,)), Mason::default());
        let upstream = Vec2::X * Palette::RIPPLE_PERIOD;
        mason.floor(
            palette.water.tinted(vec3(0.005, 0.05, 0.07)),
            CANAL.min - upstream,
            CANAL.max,
            WATER_LEVEL,
        );
        mason.finish(stage, Some(water));
        Self {
            shot: Shot::TITLE,
            sky: sky::Sky::spawn(stage, palette),
            lamps: lamps::Lamps::spawn(stage, palette),
            player: player::Player::spawn(stage, palette),
            water,
            time: 0.0,
        }
    }

    /// Moves the camera at once, where `update` glides.
    pub fn cut_to(&mut self, shot: Shot) {
        self.shot = shot;
    }

    pub fn update(
        &mut self,
        stage: &mut Stage,
        round: &Round,
        shot: Shot,
        hour: f32,
        seconds: f32,
    ) {
        self.time += seconds;
        self.shot.glide_to(shot, seconds);
        self.shot.apply(stage);
        self.sky.update(stage, hour);
        self.lamps.update(stage, round, seconds);
        self.player.update(stage, round);
        fireflies::update(stage, self.time, hour);
        stage.place(
            self.water,
            Transform::from_translation(Vec3::X * (CURRENT * self.time % Palette::RIPPLE_PERIOD)),
        );
    }
}
