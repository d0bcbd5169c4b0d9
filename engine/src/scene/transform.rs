use glam::{Affine3A, Mat3, Quat, Vec3};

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
        Self { translation, rotation: Quat::IDENTITY, scale: Vec3::ONE }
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
        self.with_rotation(Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back)))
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

/// A component that places an entity. Implement it for a game's own transform type, and draw with
/// [`Renderer::render_with`](crate::Renderer::render_with). Entities without one are then placed by their [`Transform`].
pub trait Placement: hecs::Component {
    /// From the entity's space to its parent's, or to the world's if it has no parent.
    fn matrix(&self) -> Affine3A;

    /// Its rotation alone. Lights and cameras go by this where a scale of zero has flattened the matrix.
    ///
    /// By default it is worked out from the axes that are left, which is exact while there are two.
    fn orientation(&self) -> Quat {
        let Mat3 { x_axis, y_axis, z_axis } = self.matrix().matrix3.into();
        let [x, y, z] = [x_axis, y_axis, z_axis].map(Vec3::normalize_or_zero);
        let back = z.try_normalize().or(x.cross(y).try_normalize());
        let back = back.or((x + y).try_normalize().map(|left| left.any_orthonormal_vector())).unwrap_or(Vec3::Z);
        let right = x.reject_from_normalized(back).try_normalize().or(y.cross(back).try_normalize());
        let right = right.unwrap_or(Quat::from_rotation_arc(Vec3::Z, back) * Vec3::X);
        Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back))
    }
}

impl Placement for Transform {
    #[inline]
    fn matrix(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    #[inline]
    fn orientation(&self) -> Quat {
        self.rotation
    }
}
