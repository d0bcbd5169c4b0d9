//! Halves a patch of a mesh's triangles by quadric edge collapses (Garland and Heckbert 1997).
//!
//! No vertex is moved or made, and borders stay. So patches still meet, as do modular pieces, and a
//! leaf keeps its outline. A seam or a hard edge may go, at the price of its attributes' error.

use bytemuck::cast_slice;
use glam::{Vec2, Vec3, Vec4};
use optimesh::{
    indexgenerator::generate_vertex_remap,
    simplifier::{
        Attributes, SIMPLIFY_ERROR_ABSOLUTE, SIMPLIFY_LOCK_BORDER, SIMPLIFY_PERMISSIVE,
        SimplifyTarget, VertexData, simplify_with_attributes,
    },
    vcacheoptimizer::optimize_vertex_cache,
};

use super::level::area_of;
use crate::{Aabb, Mesh};

/// An attribute's error counts as this many triangles' widths for each unit that it is off by.
const NORMAL_WEIGHT: f32 = 0.5;
const COLOR_WEIGHT: f32 = 4.0;
const JOINT_WEIGHT: f32 = 0.3;
/// Exporters leave a seam's two sides a rounding error apart, so values are rounded to this many
/// steps: positions across the mesh, and attributes for each unit of their weight.
const POSITION_STEPS: f32 = (1 << 20) as f32;
const ATTRIBUTE_STEPS: f32 = 1024.0;

pub(super) struct Simplified {
    pub indices: Vec<u32>,
    /// How far it strays from the patch, in the mesh's units.
    pub error: f32,
}

/// It stops short where it would stray by more than `most_error`.
pub(super) fn halve(mesh: &Mesh, bounds: &Aabb, patch: &[u32], most_error: f32) -> Simplified {
    let (rows, width) = rows_of(mesh, bounds, patch);
    let mut corners = vec![0; patch.len()];
    let count = generate_vertex_remap(&mut corners, None, cast_slice(&rows), 4 * width);
    let (mut vertices, mut sources) = (vec![0.0; count * width], vec![0; count]);
    for ((&local, &source), row) in corners.iter().zip(patch).zip(rows.chunks(width)) {
        vertices[local as usize * width..][..width].copy_from_slice(row);
        sources[local as usize] = source;
    }
    let position = |local: u32| &vertices[local as usize * width..][..3];
    let has_area = |triangle: &&[u32; 3]| {
        let [a, b, c] = triangle.map(position);
        a != b && b != c && c != a
    };
    let corners: Vec<u32> = corners
        .as_chunks()
        .0
        .iter()
        .filter(has_area)
        .flatten()
        .copied()
        .collect();

    let mut kept = vec![0; corners.len()];
    let (length, error) = simplify_with_attributes(
        &mut kept,
        &corners,
        &VertexData {
            positions: &vertices,
            count,
            stride: 4 * width,
        },
        &Attributes {
            data: &vertices[3..],
            stride: 4 * width,
            weights: &vec![1.0; width - 3],
            count: width - 3,
        },
        None,
        &SimplifyTarget {
            target_index_count: corners.len() / 6 * 3,
            target_error: most_error,
            options: SIMPLIFY_LOCK_BORDER | SIMPLIFY_PERMISSIVE | SIMPLIFY_ERROR_ABSOLUTE,
        },
    );
    let mut ordered = vec![0; length];
    optimize_vertex_cache(&mut ordered, &kept[..length], count);
    Simplified {
        indices: ordered
            .into_iter()
            .map(|local| sources[local as usize])
            .collect(),
        error,
    }
}

/// For each corner, its position and its weighted attributes; and how many numbers that is.
fn rows_of(mesh: &Mesh, bounds: &Aabb, patch: &[u32]) -> (Vec<f32>, usize) {
    let coordinates = [&mesh.uvs[0], &mesh.uvs[1], &mesh.lightmap_uvs].map(|set| {
        (
            set,
            per_width(patch, |vertex| set.get(vertex).map(|uv| uv.extend(0.0))),
        )
    });
    let morph_weight = per_width(patch, |vertex| Some(mesh.positions[vertex]));
    let step = (bounds.half().max_element() / POSITION_STEPS).max(f32::MIN_POSITIVE);
    let mut rows = Vec::new();
    for vertex in patch.iter().map(|&vertex| vertex as usize) {
        // Adding zero clears the sign of a zero.
        let position = ((mesh.positions[vertex] - bounds.center()) / step).round() * step + 0.0;
        rows.extend(position.to_array());
        let first = rows.len();
        rows.extend(
            mesh.normals
                .get(vertex)
                .iter()
                .flat_map(|&&normal| (normal * NORMAL_WEIGHT).to_array()),
        );
        rows.extend(mesh.tangents.get(vertex).map(|tangent| tangent.w));
        rows.extend(
            mesh.colors
                .get(vertex)
                .iter()
                .flat_map(|&&color| (color * COLOR_WEIGHT).to_array()),
        );
        for (set, weight) in coordinates {
            rows.extend(
                set.get(vertex)
                    .iter()
                    .flat_map(|&&uv: &&Vec2| (uv * weight).to_array()),
            );
        }
        if let Some((joints, weights)) = mesh.joints.get(vertex).zip(mesh.weights.get(vertex)) {
            rows.extend((joint_signature(joints, *weights) * JOINT_WEIGHT).to_array());
        }
        if !mesh.morph_targets.is_empty() {
            rows.extend((morph_signature(mesh, vertex) * morph_weight).to_array());
        }
        for value in &mut rows[first..] {
            let rounded = (*value * ATTRIBUTE_STEPS).round() / ATTRIBUTE_STEPS + 0.0;
            *value = if rounded.is_finite() { rounded } else { 0.0 };
        }
    }
    let width = rows.len() / patch.len();
    (rows, width)
}

/// With this for a weight, a texture that slides counts about as much as a surface that moves as
/// far.
fn per_width(patch: &[u32], point: impl Fn(usize) -> Option<Vec3>) -> f32 {
    (0.5 / typical_width(patch, point)).min(4096.0)
}

/// That of a sample of some triangles, where their corners are at these points.
pub(super) fn typical_width(indices: &[u32], point: impl Fn(usize) -> Option<Vec3>) -> f32 {
    let triangles = indices.as_chunks::<3>().0;
    let sample = triangles.iter().step_by(triangles.len() / 256 + 1);
    let count = sample.len() as f32;
    let areas = sample.map_while(|triangle| {
        let [a, b, c] = triangle.map(|vertex| point(vertex as usize));
        Some(area_of([a?, b?, c?]))
    });
    (areas.sum::<f32>() / count).sqrt()
}

/// A few numbers that differ between vertices that joints move differently.
fn joint_signature(joints: &[u16; 4], weights: Vec4) -> Vec3 {
    let parts = joints.iter().zip(weights.to_array());
    parts
        .map(|(&joint, weight)| scattered(joint.into()) * weight)
        .sum()
}

/// The same, for morph targets.
fn morph_signature(mesh: &Mesh, vertex: usize) -> Vec3 {
    let targets = mesh.morph_targets.iter().enumerate();
    targets
        .filter_map(|(index, target)| {
            Some(target.positions.get(vertex)? * scattered(index).signum())
        })
        .sum()
}

/// A point of the cube from −1 to 1, far from those of nearby numbers (Roberts 2018).
fn scattered(number: usize) -> Vec3 {
    (Vec3::new(0.819_172_5, 0.671_043_6, 0.549_700_5) * number as f32).fract() * 2.0 - 1.0
}
