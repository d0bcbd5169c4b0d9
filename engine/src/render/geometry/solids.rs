//! Tells whether a mesh is the skin of solids. From outside, its back faces are then all hidden,
//! and needn't cast shadows.

use glam::IVec3;
use rustc_hash::FxHashMap;

use crate::{Aabb, Mesh};

/// A larger mesh isn't looked at, because that would delay its first frame.
const MOST_TRIANGLES: usize = 1 << 16;

/// Whether each connected part of a valid triangle mesh is closed, and wound so that it faces
/// outwards.
pub(super) fn is_solid(mesh: &Mesh, bounds: &Aabb) -> bool {
    puffin::profile_function!();
    if mesh.triangles().len() > MOST_TRIANGLES {
        return false;
    }
    // Seams split vertices, and leave them a rounding error apart.
    let scale = 2_f32.powi(20) / bounds.half().max_element();
    let mut welded = FxHashMap::<IVec3, usize>::default();
    let mut weld = |vertex: usize| {
        *welded
            .entry(
                ((mesh.positions[vertex] - bounds.center()) * scale)
                    .round()
                    .as_ivec3(),
            )
            .or_insert(vertex)
    };
    let triangles: Vec<[usize; 3]> = mesh
        .triangles()
        .map(|triangle| triangle.map(&mut weld))
        .collect();

    // A seam whose sides follow different joints may open.
    let influence = |vertex: usize| (mesh.joints.get(vertex), mesh.weights.get(vertex));
    let mut corners = mesh.triangles().flatten().zip(triangles.iter().flatten());
    if !mesh.joints.is_empty() && corners.any(|(own, &welded)| influence(own) != influence(welded))
    {
        return false;
    }

    // Each edge of a closed surface is run along as often one way as the other.
    let edges = triangles
        .iter()
        .flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)])
        .filter(|(from, to)| from != to);
    let (mut onwards, mut back): (Vec<_>, Vec<_>) = edges.partition(|(from, to)| from < to);
    back.iter_mut()
        .for_each(|(from, to)| std::mem::swap(from, to));
    onwards.sort_unstable();
    back.sort_unstable();
    if onwards != back {
        return false;
    }

    let mut parts = Parts((0..mesh.positions.len()).collect());
    onwards.iter().for_each(|&(from, to)| parts.join(from, to));
    let mut volumes = FxHashMap::<usize, f32>::default();
    for triangle in triangles {
        let part = parts.root(triangle[0]);
        *volumes.entry(part).or_default() += mesh
            .face_normal(triangle)
            .dot(mesh.positions[triangle[0]] - mesh.positions[part]);
    }
    volumes.values().all(|&volume| volume > 0.0)
}

/// For each vertex, another of the same part, on the way to the one that stands for it.
struct Parts(Vec<usize>);

impl Parts {
    fn root(&mut self, mut vertex: usize) -> usize {
        while self.0[vertex] != vertex {
            self.0[vertex] = self.0[self.0[vertex]];
            vertex = self.0[vertex];
        }
        vertex
    }

    fn join(&mut self, first: usize, second: usize) {
        let root = self.root(first);
        self.0[root] = self.root(second);
    }
}
