//! Reads the reflection probes.

use glam::{Affine3A, Mat3, Vec3, Vec4};
use hecs::{Entity, World};

use super::Lens;
use crate::{
    Aabb, Hidden, Parent, Placement, ReflectionProbe,
    error::Warnings,
    resident::ProbeKey,
    scene::{Hierarchy, Local},
};

/// A probe in the world.
pub(crate) struct PlacedProbe {
    pub key: ProbeKey,
    pub request: u64,
    pub center: Vec3,
    /// The box's unit axes, each with half of the box's size along it.
    pub axes: [Vec4; 3],
    pub fade: f32,
}

impl PlacedProbe {
    pub fn all<T: Placement>(world: &World, hierarchy: &Hierarchy<'_, T>, warnings: &mut Warnings) -> Vec<Self> {
        let mut query = world.query::<(Entity, &ReflectionProbe, Local<'_, T>, Option<&Parent>)>().without::<&Hidden>();
        let placed = query.iter().filter_map(|(entity, probe, local, parent)| {
            let placed = Self::new(entity, probe, hierarchy.place(local, parent)?);
            if placed.is_none() {
                warnings.report(format_args!(
                    "reflection probe {entity:?} is ignored: its box is flat, or a value is negative or not finite"
                ));
            }
            placed
        });
        placed.collect()
    }

    fn new(entity: Entity, probe: &ReflectionProbe, matrix: Affine3A) -> Option<Self> {
        let edges = Mat3::from(matrix.matrix3) * Mat3::from_diagonal(probe.size);
        let axes = [edges.x_axis, edges.y_axis, edges.z_axis].map(|edge| edge.normalize().extend(edge.length() / 2.0));
        let (center, fade) = (Vec3::from(matrix.translation), probe.fade.max(1e-3));
        let is_sound = axes.iter().all(|axis| axis.is_finite()) && center.extend(fade).is_finite() && probe.fade >= 0.0;
        is_sound.then_some(Self { key: (entity, probe.id), request: probe.request, center, axes, fade })
    }

    /// Around all that it has a say in.
    pub(super) fn bounds(&self) -> Aabb {
        let half: Vec3 = self.axes.iter().map(|axis| axis.truncate().abs() * (axis.w + self.fade)).sum();
        Aabb::around(self.center, half)
    }

    /// Orders probes by how much a camera needs them: those in view first, and of those the nearest.
    pub fn rank(&self, lens: &Lens) -> (bool, u32) {
        let radius = Vec3::from(self.axes.map(|axis| axis.w)).length() + self.fade;
        (!lens.sees_sphere(self.center, radius), (self.center.distance(lens.eye) - radius).max(0.0).to_bits())
    }
}
