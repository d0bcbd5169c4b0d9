use glam::{Mat3, Quat, Vec3};

/// Where an entity is, relative to its [`Parent`](crate::Parent) if it has one.
///
/// Metres, right-handed, +Y up. Cameras and lights face −Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// The position.
    pub translation: Vec3,
    /// The orientation, as a unit quaternion.
    pub rotation: Quat,
    /// The size along each local axis. Negative values mirror.
    pub scale: Vec3,
}

impl Transform {
    /// At the origin, unturned and unscaled.
    pub const IDENTITY: Self = Self::from_translation(Vec3::ZERO);

    /// At the given coordinates.
    pub const fn from_xyz(x: f32, y: f32, z: f32) -> Self {
        Self::from_translation(Vec3::new(x, y, z))
    }

    /// At the given position.
    pub const fn from_translation(translation: Vec3) -> Self {
        Self {
            translation,
            rotation: Quat::IDENTITY,
            scale: Vec3::ONE,
        }
    }

    /// The same, with another orientation.
    #[must_use]
    pub const fn with_rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// The same, with another scale.
    #[must_use]
    pub const fn with_scale(self, scale: Vec3) -> Self {
        Self { scale, ..self }
    }

    /// The same, turned upright towards a point.
    #[must_use]
    pub fn looking_at(self, target: Vec3) -> Self {
        self.looking_along(target - self.translation)
    }

    /// The same, turned upright along a direction, which may be vertical.
    #[must_use]
    pub fn looking_along(self, direction: Vec3) -> Self {
        let back = -direction.normalize_or(Vec3::NEG_Z);
        let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
        self.with_rotation(Quat::from_mat3(&Mat3::from_cols(
            right,
            back.cross(right),
            back,
        )))
    }

    /// The direction that a camera or light with this transform faces.
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}
