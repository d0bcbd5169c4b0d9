//! A camera that circles a point.

use lampwick::{
    Projection, Transform,
    glam::{EulerRot, Quat, Vec2, Vec3},
};

use super::controls::Controls;
use crate::stage::Stage;

/// What the mouse does, for a scene to show.
pub const HINT: &str = "Drag to turn · right-drag to pan · scroll to zoom";

#[derive(Clone, Copy, Debug)]
pub struct Orbit {
    pub target: Vec3,
    /// In radians around Y. At zero the camera is on the target's +Z side.
    pub yaw: f32,
    /// In radians above the horizon.
    pub pitch: f32,
    pub distance: f32,
}

impl Orbit {
    /// The orbit on which a camera at `eye` looks at `target`.
    pub fn through(eye: Vec3, target: Vec3) -> Self {
        let back = (eye - target).normalize_or(Vec3::Z);
        Self {
            target,
            yaw: back.x.atan2(back.z),
            pitch: back.y.clamp(-1.0, 1.0).asin(),
            distance: eye.distance(target),
        }
    }

    pub fn transform(&self) -> Transform {
        let rotation = Quat::from_euler(EulerRot::YXZ, self.yaw, -self.pitch, 0.0);
        Transform::from_translation(self.target + rotation * Vec3::Z * self.distance)
            .with_rotation(rotation)
    }

    pub fn is_steered_by(controls: &Controls) -> bool {
        controls.turn != Vec2::ZERO || controls.pan != Vec2::ZERO || controls.zoom != 0.0
    }

    /// Follows the mouse, and moves the stage's camera.
    pub fn steer(&mut self, stage: &mut Stage, controls: &Controls) {
        self.yaw -= 4.0 * controls.turn.x;
        self.pitch = (self.pitch + 4.0 * controls.turn.y).clamp(-1.57, 1.57);
        self.target += self.transform().rotation
            * Vec3::new(-controls.pan.x, controls.pan.y, 0.0)
            * self.distance;
        let zoom = (-2.0 * controls.zoom).exp();
        if (1e-6..1e9).contains(&(self.distance * zoom)) {
            self.distance *= zoom;
            stage.edit_camera(|camera| match &mut camera.projection {
                Projection::Perspective { near, .. } => *near *= zoom,
                Projection::Orthographic { height, .. } => *height *= zoom,
                _ => {}
            });
        }
        stage.place(stage.camera, self.transform());
    }
}
