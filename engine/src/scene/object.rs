//! Optional components of an entity that has a mesh.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use hecs::Entity;

/// How one entity differs from others with the same mesh and material. They still draw together.
///
/// An entity without one takes its nearest ancestor's, so one on a model's root covers the model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Appearance {
    /// Multiplies the albedo.
    pub tint: Vec3,
    /// Multiplies the opacity.
    pub opacity: f32,
    /// Added to the emission, in cd/m².
    pub emission: Vec3,
    /// Whether it blocks the lights that cast shadows.
    pub cast_shadows: bool,
    /// Whether shadows fall on it.
    pub receive_shadows: bool,
}

impl Default for Appearance {
    fn default() -> Self {
        Self {
            tint: Vec3::ONE,
            opacity: 1.0,
            emission: Vec3::ZERO,
            cast_shadows: true,
            receive_shadows: true,
        }
    }
}

/// Turns a mesh's +Z towards each camera, keeping its position and scale. It casts no shadow.
#[derive(Clone, Copy, Debug, Default)]
pub struct Billboard;

/// Bends a mesh by the transforms of other entities. As in glTF, its own transform is then ignored.
#[derive(Clone, Debug)]
pub struct Skin {
    /// The entities that [`Mesh::joints`](crate::Mesh::joints) refer to.
    pub joints: Arc<[Entity]>,
    /// For each joint, from the mesh's space to the joint's.
    pub inverse_binds: Arc<[Affine3A]>,
}

/// How much of each of a mesh's morph targets is added. Missing weights are zero.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MorphWeights(pub Vec<f32>);

/// Draws a mesh, and its shadow, only while the camera is this far from the entity's origin.
///
/// An entity without one takes its nearest ancestor's, which is measured from that ancestor, so a
/// model comes and goes as a whole. Models whose ranges adjoin are a game's own levels of detail.
///
/// ```
/// use lampwick::DrawDistance;
///
/// let (near, far) = (DrawDistance::up_to(30.0), DrawDistance { from: 30.0, to: 400.0 });
/// assert_eq!(near.to, far.from);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DrawDistance {
    /// The least distance, in metres.
    pub from: f32,
    /// The distance at which it is no longer drawn.
    pub to: f32,
}

impl DrawDistance {
    /// From the camera out to a distance.
    pub const fn up_to(to: f32) -> Self {
        Self { from: 0.0, to }
    }
}

/// A draw distance, and the point of the world that it is measured from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct DrawRange {
    pub distance: DrawDistance,
    pub origin: Vec3,
}

impl DrawRange {
    /// A limit that is NaN is none.
    pub fn holds(&self, eye: Vec3) -> bool {
        let distance = self.origin.distance(eye);
        !(distance < self.distance.from || distance >= self.distance.to)
    }
}
