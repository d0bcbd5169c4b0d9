//! Tells the meshes that show a light. They enclose the point that shadows are cast from, and would
//! block all of it.

use std::f32::consts::SQRT_2;

use glam::{Affine3A, Vec3};

use super::projector::{Bulb, Projector};
use crate::{
    Aabb,
    render::geometry::{Drawable, Instance},
    scene::Blocking,
};

/// How far a body may stand out, as a share of the way from the light's centre to its farthest
/// point.
const MARGIN: f32 = 0.1;

impl Projector {
    pub fn blocking(&self, drawable: &Drawable, instance: &Instance) -> Blocking {
        // The mesh's own box stays tight however it is turned.
        let (bounds, matrix) = match drawable.is_deformed() || drawable.material.reach > 0.0 {
            true => (&instance.bounds, &Affine3A::IDENTITY),
            false => (&drawable.mesh.bounds, &instance.matrix),
        };
        let light = self
            .bulb
            .map(|_| self.origin.as_vec3())
            .filter(|&light| instance.bounds.contains(light));
        if light.is_some() && self.fits_around_arms(bounds, matrix) {
            return Blocking::Nothing;
        }
        drawable
            .material
            .occluder
            .with(&instance.appearance())
            .blocking(bounds, matrix, light)
    }

    /// Whether a box fits closely around a tube or a rectangle light.
    fn fits_around_arms(&self, bounds: &Aabb, matrix: &Affine3A) -> bool {
        let Some(Bulb { arms, radius, .. }) = self.bulb.filter(|bulb| bulb.arms[0] != Vec3::ZERO)
        else {
            return false;
        };
        let corners = bounds
            .corners()
            .map(|corner| matrix.transform_point3(corner));
        // The edges of a box around a cylinder are √2 radii from its axis.
        let allowed = SQRT_2 * radius + MARGIN * ((arms[0] + arms[1]).length() + radius);
        corners
            .into_iter()
            .map(|corner| self.offset_of(corner))
            .all(|offset| {
                let along = |arm: Vec3| {
                    arm * (offset.dot(arm) / arm.length_squared().max(f32::MIN_POSITIVE))
                        .clamp(-1.0, 1.0)
                };
                offset.distance(along(arms[0]) + along(arms[1])) <= allowed
            })
    }
}
