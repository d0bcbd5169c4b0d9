//! Tells the mesh that shows a tube or a rectangle light. It encloses the point that shadows are cast from, and so
//! would block all of the light.

use std::f32::consts::SQRT_2;

use glam::Vec3;

use super::projector::{Bulb, Projector};
use crate::frame::{Kind, Object};

/// How far a body may stand out, as a share of the way from the light's centre to its farthest point.
const MARGIN: f32 = 0.1;

impl Projector {
    /// Whether a caster's box holds the light's centre, and fits closely around the light.
    pub fn is_own_body(&self, kind: &Kind, object: &Object) -> bool {
        let Some(Bulb { arms, radius, .. }) = self.bulb.filter(|bulb| bulb.arms[0] != Vec3::ZERO) else { return false };
        if object.bounds.distance_to(self.origin.as_vec3()) > 0.0 {
            return false;
        }
        // The mesh's own box stays tight however it is turned.
        let corners = if kind.is_deformed() || kind.material.reach > 0.0 {
            object.bounds.corners()
        } else {
            kind.mesh.bounds.corners().map(|corner| object.matrix.transform_point3(corner))
        };
        // The edges of a box around a cylinder are √2 radii from its axis.
        let allowed = SQRT_2 * radius + MARGIN * ((arms[0] + arms[1]).length() + radius);
        corners.into_iter().map(|corner| self.offset_of(corner)).all(|offset| {
            let along =
                |arm: Vec3| arm * (offset.dot(arm) / arm.length_squared().max(f32::MIN_POSITIVE)).clamp(-1.0, 1.0);
            offset.distance(along(arms[0]) + along(arms[1])) <= allowed
        })
    }
}
