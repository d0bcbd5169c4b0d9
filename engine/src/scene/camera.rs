use glam::Vec3;

/// A viewpoint. It looks along its transform's −Z, and ignores the transform's scale.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Camera {
    /// How the scene is flattened.
    pub projection: Projection,
    /// The exposure value at ISO 100. Each step up halves the brightness.
    ///
    /// The default, 0, suits the lights' defaults. A sun of 100,000 lux wants about 15.
    pub ev100: f32,
    /// The linear colour where nothing is drawn. Exposure doesn't change it.
    pub background: Vec3,
}

impl Camera {
    /// What luminance is multiplied by: `1 / (1.2·2^EV100)`.
    pub fn exposure(&self) -> f32 {
        1.0 / (1.2 * self.ev100.exp2())
    }
}

/// A camera's vertical extent and depth range. The horizontal extent follows the picture's shape.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// Far things look smaller.
    Perspective {
        /// The vertical field of view, in radians.
        fov_y: f32,
        /// The nearest distance drawn. Above zero.
        near: f32,
        /// The farthest distance drawn. May be infinite.
        far: f32,
    },
    /// Size doesn't change with distance.
    Orthographic {
        /// The height of the view, in metres.
        height: f32,
        /// The nearest distance drawn.
        near: f32,
        /// The farthest distance drawn.
        far: f32,
    },
}

impl Default for Projection {
    fn default() -> Self {
        Self::Perspective {
            fov_y: 50_f32.to_radians(),
            near: 0.1,
            far: f32::INFINITY,
        }
    }
}
