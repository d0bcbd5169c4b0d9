//! A mesh in the world, ready to be drawn.

use std::hash::BuildHasher;

use glam::{Affine3A, UVec2, UVec4, Vec3, Vec3A};
use hecs::Entity;
use rustc_hash::FxBuildHasher;

use super::{
    Drawable, DrawableId, Extent,
    poses::{self, Posed},
    reading::Reading,
};
use crate::{
    Aabb, Appearance, Layers,
    scene::{DrawRange, Hierarchy},
};

pub(crate) struct Instance {
    pub entity: Entity,
    pub drawable: DrawableId,
    pub matrix: Affine3A,
    /// As of the time before the last that the world was read. For a new entity, it is `matrix`.
    pub previous_matrix: Affine3A,
    pub bounds: Aabb,
    /// The most that any of its mesh is enlarged.
    pub stretch: f32,
    pub layers: Layers,
    pub range: Option<DrawRange>,
    pub(super) appearance: Option<Appearance>,
    pub lightmap_origin: Option<UVec2>,
    /// The first row of its pose in the table's.
    pub pose_row: u32,
    /// Each view turns it to face its camera, so its bounds allow for any turn.
    pub is_billboard: bool,
    /// `None` if it casts no shadow.
    pub(super) silhouette: Option<Silhouette>,
    /// The update that last changed it.
    pub(super) written: u32,
}

/// All that decides an instance's shadow, besides its matrix.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Silhouette {
    pub extent: Extent,
    /// Of its mesh, its pose, and whatever cuts holes in it.
    hash: u64,
    /// Its material's stamp, if an edit to that can do no more than sway it within its reach.
    sway: Option<u64>,
}

impl Silhouette {
    /// Whether they differ at most in how they sway.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.extent, self.hash) == (other.extent, other.hash)
    }
}

impl Instance {
    /// It comes with the rows of its pose. `None` if a value is negative or not finite, or it lacks
    /// a joint.
    pub(super) fn new(
        reading: &Reading<'_>,
        id: DrawableId,
        drawable: &Drawable,
        hierarchy: &Hierarchy<'_>,
    ) -> Option<(Self, Vec<UVec4>)> {
        let &Reading {
            entity,
            matrix,
            layers,
            is_billboard,
            lightmap_origin,
            ..
        } = reading;
        let Posed {
            mut bounds,
            stretch,
            rows: pose,
        } = poses::posed(reading, drawable, hierarchy)?;
        if is_billboard {
            let scale = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(Vec3A::length);
            let own = poses::morphed_bounds(reading, drawable);
            let corner = own.min.abs().max(own.max.abs());
            bounds = Aabb::around(
                matrix.translation.into(),
                Vec3::splat((corner * Vec3::from(scale)).length()),
            );
        }
        // Far from the origin, rounding could otherwise pull the box inside the mesh.
        let margin = bounds.center().abs() * (4.0 * f32::EPSILON) + drawable.material.reach;
        let bounds = Aabb::around(bounds.center(), bounds.half() + margin);

        let appearance = reading.appearance.copied();
        let look @ Appearance {
            tint,
            opacity,
            emission,
            ..
        } = appearance.unwrap_or_default();
        let is_finite =
            (bounds.half() + tint + emission + opacity).is_finite() && matrix.is_finite();
        if !is_finite || tint.min(emission).min_element().min(opacity) < 0.0 || bounds.is_empty() {
            return None;
        }
        let silhouette =
            (look.cast_shadows && !is_billboard && drawable.caster.is_some()).then(|| {
                let material = &drawable.material;
                let sways = material
                    .shader
                    .as_ref()
                    .is_some_and(|shader| !shader.declarations.shades);
                let holes = drawable.casts_by_material().then_some((
                    if sways {
                        material.kinship
                    } else {
                        material.stamp
                    },
                    material.sources_stamp,
                    opacity.to_bits(),
                ));
                let hash = FxBuildHasher.hash_one((
                    drawable.mesh.stamp,
                    &pose,
                    holes,
                    material.occluder.with(&look),
                ));
                Silhouette {
                    extent: Extent::of(drawable, stretch, bounds, layers),
                    hash,
                    sway: holes.filter(|_| sways).map(|_| material.stamp),
                }
            });
        let instance = Self {
            entity,
            drawable: id,
            matrix,
            previous_matrix: matrix,
            bounds,
            layers,
            appearance,
            lightmap_origin,
            pose_row: 0,
            is_billboard,
            silhouette,
            stretch,
            range: reading.range,
            written: 0,
        };
        Some((instance, pose))
    }

    /// One that draws a merged mesh, of which `self` is a part.
    pub(super) fn merged(&self, id: DrawableId, bounds: Aabb) -> Self {
        let matrix = Affine3A::from_translation(self.matrix.translation.into());
        let extent = Extent {
            bounds,
            radius: f32::MAX,
            layers: self.layers,
        };
        Self {
            drawable: id,
            matrix,
            previous_matrix: matrix,
            bounds,
            stretch: 1.0,
            silhouette: self.silhouette.map(|part| Silhouette { extent, ..part }),
            ..*self
        }
    }

    pub fn is_in_range(&self, eye: Vec3) -> bool {
        self.range.is_none_or(|range| range.holds(eye))
    }

    pub fn appearance(&self) -> Appearance {
        self.appearance.unwrap_or_default()
    }

    /// Where its shadow's caster may be, if it casts one.
    pub fn caster_extent(&self) -> Option<&Extent> {
        self.silhouette
            .as_ref()
            .map(|silhouette| &silhouette.extent)
    }
}
