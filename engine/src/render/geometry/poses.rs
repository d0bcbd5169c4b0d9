//! The morph weights and joint matrices that `deform.wesl` reads, and the bounds that follow from
//! them.

use glam::{Affine3A, Mat3A, Mat4, UVec4, Vec3, Vec4, uvec4};
use lampwick_shaders::MeshKey;

use super::{Drawable, mesh::Morphs, reading::Reading};
use crate::{Aabb, Skin, scene::Hierarchy};

/// The matrix that a skinned mesh is drawn with. Its joints are stored relative to this, so that
/// they keep their precision far from the origin. It mirrors if they do, which decides the winding.
pub(super) fn anchor(skin: &Skin, hierarchy: &Hierarchy<'_>) -> Affine3A {
    let first = joint_matrix(skin, hierarchy, 0).unwrap_or_default();
    let mirror = Vec3::new(first.matrix3.determinant().signum(), 1.0, 1.0);
    Affine3A {
        matrix3: Mat3A::from_diagonal(mirror),
        translation: first.translation,
    }
}

pub(super) struct Posed {
    /// In the world.
    pub bounds: Aabb,
    /// The most that any of the mesh is enlarged.
    pub stretch: f32,
    /// It has none if it is at rest.
    pub rows: Vec<UVec4>,
}

/// `None` if it lacks a joint.
pub(super) fn posed(
    reading: &Reading<'_>,
    drawable: &Drawable,
    hierarchy: &Hierarchy<'_>,
) -> Option<Posed> {
    let unskinned = |bounds: Aabb, rows| Posed {
        bounds: bounds.transformed(&reading.matrix),
        stretch: stretch_of(&reading.matrix),
        rows,
    };
    if !(drawable.is_deformed() && reading.is_posed()) {
        return Some(unskinned(drawable.mesh.bounds, Vec::new()));
    }
    let mut rows = vec![UVec4::ZERO];
    for (morphs, target, weight) in active_targets(reading, drawable) {
        let start = target as u32 * morphs.vertices * morphs.rows_per_vertex;
        rows.push(uvec4(start, weight.to_bits(), morphs.rows_per_vertex, 0));
        rows[0].x += 1;
    }
    let reach = morph_reach(reading, drawable);
    let Some(skin) = reading
        .skin
        .filter(|_| drawable.variant.has(MeshKey::SKINNED))
    else {
        return Some(unskinned(sum(drawable.mesh.bounds, reach), rows));
    };
    // A skinned vertex is a weighted mean of where its joints would put it, so their boxes together
    // hold it.
    let (mut bounds, mut stretch, from_world) = (Aabb::EMPTY, 0.0, reading.matrix.inverse());
    rows.reserve(3 * drawable.mesh.joint_bounds.len());
    for (joint, moved) in drawable.mesh.joint_bounds.iter().enumerate() {
        let matrix = joint_matrix(skin, hierarchy, joint).filter(Affine3A::is_finite)?;
        rows.extend(rows_of(&(from_world * matrix)).map(bytemuck::cast::<_, UVec4>));
        if !moved.is_empty() {
            bounds = bounds.union(sum(*moved, reach).transformed(&matrix));
            stretch = stretch_of(&matrix).max(stretch);
        }
    }
    Some(Posed {
        bounds,
        stretch,
        rows,
    })
}

/// No direction is stretched more than this, by Gershgorin's theorem.
fn stretch_of(matrix: &Affine3A) -> f32 {
    ((matrix.matrix3.transpose() * matrix.matrix3).abs() * Vec3::ONE)
        .max_element()
        .sqrt()
}

/// The mesh's own bounds, with what its morph targets add.
pub(super) fn morphed_bounds(reading: &Reading<'_>, drawable: &Drawable) -> Aabb {
    sum(drawable.mesh.bounds, morph_reach(reading, drawable))
}

fn active_targets<'a>(
    reading: &Reading<'a>,
    drawable: &'a Drawable,
) -> impl Iterator<Item = (&'a Morphs, usize, f32)> + use<'a> {
    drawable
        .mesh
        .morphs
        .as_ref()
        .zip(reading.weights)
        .into_iter()
        .flat_map(|(morphs, weights)| {
            let weights = weights.0.iter().take(morphs.reach.len()).enumerate();
            weights
                .filter(|(_, weight)| weight.is_normal())
                .map(move |(target, &weight)| (morphs, target, weight))
        })
}

/// The bounds of the offsets that the morph targets add together.
fn morph_reach(reading: &Reading<'_>, drawable: &Drawable) -> Aabb {
    active_targets(reading, drawable).fold(
        Aabb::of([Vec3::ZERO]),
        |reach, (morphs, target, weight)| {
            sum(
                reach,
                Aabb::of([
                    morphs.reach[target].min * weight,
                    morphs.reach[target].max * weight,
                ]),
            )
        },
    )
}

fn joint_matrix(skin: &Skin, hierarchy: &Hierarchy<'_>, joint: usize) -> Option<Affine3A> {
    Some(
        hierarchy.matrix(*skin.joints.get(joint)?)?
            * skin.inverse_binds.get(joint).copied().unwrap_or_default(),
    )
}

fn sum(a: Aabb, b: Aabb) -> Aabb {
    Aabb {
        min: a.min + b.min,
        max: a.max + b.max,
    }
}

pub(crate) fn rows_of(matrix: &Affine3A) -> [Vec4; 3] {
    let rows = Mat4::from(*matrix).transpose();
    [rows.x_axis, rows.y_axis, rows.z_axis]
}
