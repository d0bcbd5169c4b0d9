//! Which faces of a mesh block a light, in frames and in bakes alike.

use glam::{Affine3A, Vec3};

use super::{Aabb, Appearance, Material, Shading};

/// From its middle to a corner, in metres, the largest glowing mesh that is taken for a lamp's
/// fixture as a whole.
const LARGEST_FIXTURE: f32 = 1.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Blocking {
    AllFaces,
    /// Only those whose front is towards the light.
    FrontFaces,
    Nothing,
}

/// What a mesh's looks say of its shadow.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Occluder {
    /// It is emissive or unlit, as the mesh that shows a light is.
    pub glows: bool,
    /// It is unlit and one-sided, as a sky dome is.
    pub is_backdrop: bool,
}

impl Occluder {
    pub fn of(material: &Material) -> Self {
        let is_unlit = material.shading == Shading::Unlit;
        Self {
            glows: is_unlit || material.emission.max_element() > 0.0,
            is_backdrop: is_unlit && !material.double_sided,
        }
    }

    #[must_use]
    pub fn with(self, appearance: &Appearance) -> Self {
        Self {
            glows: self.glows || appearance.emission.max_element() > 0.0,
            ..self
        }
    }

    /// For a mesh that `matrix` places and that has these bounds of its own. A directional light
    /// has no position.
    pub fn blocking(self, bounds: &Aabb, matrix: &Affine3A, light: Option<Vec3>) -> Blocking {
        let holds = |light: Vec3| {
            bounds.contains(matrix.matrix3.inverse() * (light - Vec3::from(matrix.translation)))
        };
        if !(self.glows && light.is_some_and(holds)) {
            return if self.is_backdrop {
                Blocking::FrontFaces
            } else {
                Blocking::AllFaces
            };
        }
        // A larger mesh may be a whole room with a glowing sign in it. Its walls face the light,
        // and a globe's don't.
        let is_fixture = (matrix.matrix3 * bounds.half()).length() <= LARGEST_FIXTURE;
        if is_fixture {
            Blocking::Nothing
        } else {
            Blocking::FrontFaces
        }
    }
}
