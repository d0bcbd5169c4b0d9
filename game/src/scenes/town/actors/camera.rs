//! Where the town is seen from.

use lampwick::{
    Projection, Transform,
    glam::{FloatExt, Vec3, vec3},
};

use crate::{scenes::town::rules::Round, stage::Stage};

/// The seconds in which the camera covers about two thirds of the way to where it should be.
const LAG: f32 = 0.3;

#[derive(Clone, Copy)]
pub struct Shot {
    eye: Vec3,
    target: Vec3,
    fov_y: f32,
}

impl Shot {
    /// Along the canal, into the last of the sunset.
    pub const TITLE: Self = Self {
        eye: vec3(12.3, 2.9, 10.2),
        target: vec3(-12.0, 3.5, -3.3),
        fov_y: 0.86,
    };
    /// The whole town, to show what the player has done.
    pub const CLOSING: Self = Self {
        eye: vec3(-20.0, 17.0, 38.0),
        target: vec3(0.0, 2.0, -4.0),
        fov_y: 0.8,
    };

    /// From above and to the south, so that W walks up the screen.
    pub fn following(round: &Round) -> Self {
        let player = vec3(round.position.x, 0.0, round.position.y);
        Self {
            eye: player + vec3(0.0, 15.5, 17.5),
            target: player + vec3(0.0, 1.0, -2.0),
            fov_y: 0.7,
        }
    }

    pub fn glide_to(&mut self, other: Self, seconds: f32) {
        let share = 1.0 - (-seconds / LAG).exp();
        self.eye = self.eye.lerp(other.eye, share);
        self.target = self.target.lerp(other.target, share);
        self.fov_y = self.fov_y.lerp(other.fov_y, share);
    }

    pub fn apply(&self, stage: &mut Stage) {
        stage.place(
            stage.camera,
            Transform::from_translation(self.eye).looking_at(self.target),
        );
        let projection = Projection::Perspective {
            fov_y: self.fov_y,
            near: 0.5,
            far: f32::INFINITY,
        };
        stage.edit_camera(|camera| camera.projection = projection);
    }
}
