//! Lights with a surface. A sphere is a [`PointLight`] or [`SpotLight`](super::SpotLight) with a
//! radius.

use glam::{Vec2, Vec3};

use super::PointLight;

/// A glowing rectangle in its transform's XY plane, which shines along −Z: a window, a screen or a
/// softbox.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RectLight {
    /// Linear RGB.
    pub color: Vec3,
    /// In candela, straight ahead. That is its luminance times its area, so resizing it leaves it
    /// as bright.
    pub intensity: f32,
    /// The distance from its nearest point at which it has faded to nothing, in metres. May be
    /// infinite.
    pub range: f32,
    /// Along X and Y, in metres.
    pub size: Vec2,
    /// Whether meshes block it, as seen from its centre. Its own mesh doesn't: see
    /// [`TubeLight::cast_shadows`].
    pub cast_shadows: bool,
}

impl Default for RectLight {
    fn default() -> Self {
        let PointLight {
            color,
            intensity,
            range,
            cast_shadows,
            ..
        } = PointLight::default();
        Self {
            color,
            intensity,
            range,
            size: Vec2::ONE,
            cast_shadows,
        }
    }
}

/// A glowing cylinder along its transform's X, whose ends are dark: a fluorescent or neon tube.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TubeLight {
    /// Linear RGB.
    pub color: Vec3,
    /// In candela, seen from the side. That is its luminance times its length and diameter.
    pub intensity: f32,
    /// As [`RectLight::range`], from the nearest point of its axis.
    pub range: f32,
    /// In metres.
    pub length: f32,
    /// In metres. Geometry this near its centre casts no shadow.
    pub radius: f32,
    /// Whether meshes block it, as seen from its centre. Its own mesh doesn't. That is any whose
    /// box holds the centre, and stands out from the light by no more than a tenth of the way from
    /// there to its farthest point.
    pub cast_shadows: bool,
}

impl Default for TubeLight {
    fn default() -> Self {
        let PointLight {
            color,
            intensity,
            range,
            cast_shadows,
            ..
        } = PointLight::default();
        Self {
            color,
            intensity,
            range,
            length: 1.2,
            radius: 0.015,
            cast_shadows,
        }
    }
}
