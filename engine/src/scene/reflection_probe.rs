use std::hash::{BuildHasher, RandomState};

use glam::Vec3;

/// A picture of the scene from its transform's origin, which the surfaces in a box around it
/// reflect in place of the [`Environment`](crate::Environment). Reflections line up best where the
/// box fits the walls of a room.
///
/// It is captured once it is in the world, and again on request. A frame captures only
/// [a few](crate::Settings::probe_captures), the nearest first.
///
/// ```
/// use lampwick::{ReflectionProbe, Transform, glam::Vec3, hecs::World};
///
/// let mut world = World::new();
/// let hall = world.spawn((Transform::from_xyz(0.0, 1.5, 0.0), ReflectionProbe::new(Vec3::new(8.0, 3.0, 5.0))));
/// // Once the hall has changed:
/// world.get::<&mut ReflectionProbe>(hall).unwrap().recapture();
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ReflectionProbe {
    /// The box's sides, along the transform's axes.
    pub size: Vec3,
    /// The distance outside the box over which it fades out, in metres. Probes blend where they
    /// overlap.
    pub fade: f32,
    /// Random, so that two worlds never share a capture.
    pub(crate) id: u64,
    /// Counts the captures that were asked for.
    pub(crate) request: u64,
}

impl ReflectionProbe {
    /// A probe for a box with these sides.
    pub fn new(size: Vec3) -> Self {
        Self {
            size,
            fade: 0.5,
            id: RandomState::new().hash_one(()),
            request: 0,
        }
    }

    /// Has it captured again. That draws the scene six times over, at a small size.
    pub fn recapture(&mut self) {
        self.request += 1;
    }
}
