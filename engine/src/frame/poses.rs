//! The morph weights and joint matrices that `deform.wesl` reads, and the bounds that follow from them.

use std::hash::BuildHasher;

use glam::{Affine3A, Mat3A, Mat4, UVec4, Vec3, uvec4};
use lampwick_shaders::Variant;
use rustc_hash::FxBuildHasher;

use super::Kind;
use crate::{Aabb, MorphWeights, Placement, Skin, scene::Hierarchy};

#[derive(Default)]
pub(crate) struct Poses {
    pub rows: Vec<UVec4>,
}

impl Poses {
    /// The matrix that a skinned mesh is drawn with. Its joints are stored relative to this, so that they
    /// keep their precision far from the origin. It mirrors if they do, which decides the winding.
    pub(super) fn anchor<T: Placement>(skin: &Skin, hierarchy: &Hierarchy<'_, T>) -> Affine3A {
        let first = joint_matrix(skin, hierarchy, 0).unwrap_or_default();
        let mirror = Vec3::new(first.matrix3.determinant().signum(), 1.0, 1.0);
        Affine3A { matrix3: Mat3A::from_diagonal(mirror), translation: first.translation }
    }

    /// An object's bounds in the world, and its `Object::pose`. The bounds are empty if it lacks a joint.
    pub(super) fn add<T: Placement>(
        &mut self,
        kind: &Kind,
        hierarchy: &Hierarchy<'_, T>,
        matrix: &Affine3A,
        skin: Option<&Skin>,
        weights: Option<&MorphWeights>,
    ) -> (Aabb, (u32, u64)) {
        if !kind.variant.intersects(Variant::SKINNED | Variant::MORPHED) {
            return (kind.mesh.bounds.transformed(matrix), (0, 0));
        }
        let first = self.rows.len();
        self.rows.push(UVec4::ZERO);
        let mut reach = Aabb::of([Vec3::ZERO]);
        if let Some((morphs, MorphWeights(weights))) = kind.mesh.morphs.as_ref().zip(weights) {
            for (target, (&weight, offsets)) in
                (0..).zip(weights.iter().zip(&morphs.reach)).filter(|(_, (weight, _))| weight.is_normal())
            {
                let start = target * morphs.vertices * morphs.rows_per_vertex;
                self.rows.push(uvec4(start, weight.to_bits(), morphs.rows_per_vertex, 0));
                self.rows[first].x += 1;
                reach = sum(reach, Aabb::of([offsets.min * weight, offsets.max * weight]));
            }
        }
        let bounds = match skin.filter(|_| kind.variant.contains(Variant::SKINNED)) {
            Some(skin) => self.add_joints(kind, hierarchy, matrix, skin, reach).unwrap_or(Aabb::EMPTY),
            None => sum(kind.mesh.bounds, reach).transformed(matrix),
        };
        (bounds, (first as u32, FxBuildHasher.hash_one(&self.rows[first..])))
    }

    /// A skinned vertex is a weighted mean of where its joints would put it, so their boxes together hold it.
    fn add_joints<T: Placement>(
        &mut self,
        kind: &Kind,
        hierarchy: &Hierarchy<'_, T>,
        anchor: &Affine3A,
        skin: &Skin,
        reach: Aabb,
    ) -> Option<Aabb> {
        let (mut bounds, from_world) = (Aabb::EMPTY, anchor.inverse());
        for (joint, moved) in kind.mesh.joint_bounds.iter().enumerate() {
            let matrix = joint_matrix(skin, hierarchy, joint).filter(Affine3A::is_finite)?;
            self.rows.extend(rows_of(&(from_world * matrix)).map(bytemuck::cast::<_, UVec4>));
            if !moved.is_empty() {
                bounds = bounds.union(sum(*moved, reach).transformed(&matrix));
            }
        }
        Some(bounds)
    }
}

fn joint_matrix<T: Placement>(skin: &Skin, hierarchy: &Hierarchy<'_, T>, joint: usize) -> Option<Affine3A> {
    Some(hierarchy.matrix(*skin.joints.get(joint)?)? * skin.inverse_binds.get(joint).copied().unwrap_or_default())
}

fn sum(a: Aabb, b: Aabb) -> Aabb {
    Aabb { min: a.min + b.min, max: a.max + b.max }
}

pub(super) fn rows_of(matrix: &Affine3A) -> [glam::Vec4; 3] {
    let rows = Mat4::from(*matrix).transpose();
    [rows.x_axis, rows.y_axis, rows.z_axis]
}
