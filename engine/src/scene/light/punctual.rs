use glam::Vec3;

/// Light from everywhere. It multiplies albedo and occlusion, and several add up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AmbientLight {
    /// Linear RGB.
    pub color: Vec3,
    /// The luminance of a white surface under it, in cd/m².
    pub intensity: f32,
}

impl Default for AmbientLight {
    fn default() -> Self {
        Self {
            color: Vec3::ONE,
            intensity: 0.1,
        }
    }
}

/// Parallel light, such as the sun's, that travels along its transform's −Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DirectionalLight {
    /// Linear RGB.
    pub color: Vec3,
    /// In lux.
    pub intensity: f32,
    /// Half the angle that the source fills, in radians. It sets the width of soft shadows.
    pub angular_radius: f32,
    /// Whether meshes block it.
    pub cast_shadows: bool,
}

impl Default for DirectionalLight {
    fn default() -> Self {
        Self {
            color: Vec3::ONE,
            intensity: 3.0,
            angular_radius: 0.01,
            cast_shadows: true,
        }
    }
}

/// Light from a point, in all directions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PointLight {
    /// Linear RGB.
    pub color: Vec3,
    /// In candela.
    pub intensity: f32,
    /// The distance at which it has faded to nothing, in metres. May be infinite; shorter is
    /// faster.
    pub range: f32,
    /// Above zero, the light is a glowing ball of this radius, with wider highlights and softer
    /// edges. Geometry inside it casts no shadow, and it sets the width of soft shadows.
    pub radius: f32,
    /// How it dims with distance.
    pub falloff: Falloff,
    /// Whether meshes block it.
    pub cast_shadows: bool,
}

impl Default for PointLight {
    fn default() -> Self {
        Self {
            color: Vec3::ONE,
            intensity: 40.0,
            range: 20.0,
            radius: 0.0,
            falloff: Falloff::Physical,
            cast_shadows: false,
        }
    }
}

/// A cone of light from a point, along its transform's −Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpotLight {
    /// Linear RGB.
    pub color: Vec3,
    /// In candela, inside the inner cone.
    pub intensity: f32,
    /// As [`PointLight::range`].
    pub range: f32,
    /// As [`PointLight::radius`].
    pub radius: f32,
    /// How it dims with distance.
    pub falloff: Falloff,
    /// The angle from the axis at which it starts to fade, in radians.
    pub inner_angle: f32,
    /// The angle from the axis at which it has faded to nothing, in radians.
    pub outer_angle: f32,
    /// Whether meshes block it.
    pub cast_shadows: bool,
}

impl Default for SpotLight {
    fn default() -> Self {
        let PointLight {
            color,
            intensity,
            range,
            radius,
            falloff,
            cast_shadows,
        } = PointLight::default();
        let (inner_angle, outer_angle) = (30_f32.to_radians(), 45_f32.to_radians());
        Self {
            color,
            intensity,
            range,
            radius,
            falloff,
            inner_angle,
            outer_angle,
            cast_shadows,
        }
    }
}

/// How a light dims over a distance `d`. Either way it is also multiplied by
/// `saturate(1 − (d/range)⁴)²`, so that it fades to nothing at its range.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Falloff {
    /// `1 / d²`.
    #[default]
    Physical,
    /// `1 / (constant + linear·d + quadratic·d²)`.
    #[expect(missing_docs, reason = "the formula says it all")]
    Classic {
        constant: f32,
        linear: f32,
        quadratic: f32,
    },
}

impl Falloff {
    /// The classic falloff with its customary coefficients.
    pub const CLASSIC: Self = Self::Classic {
        constant: 1.0,
        linear: 0.09,
        quadratic: 0.032,
    };
}
