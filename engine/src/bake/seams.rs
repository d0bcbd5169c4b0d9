//! Makes the two sides of a cut through a smooth surface filter to the same light.
//!
//! Points along each cut ask that both sides agree. Kaczmarz's method meets each demand in turn,
//! with the least change.

use glam::{UVec2, Vec2, Vec3, Vec4, uvec2};
use rustc_hash::FxHashMap;

use super::{atlas::Atlas, pieces::Piece, sheets::Draft};

const POINTS_PER_TEXEL: f32 = 4.0;
const ROUNDS: usize = 32;

pub(super) fn stitch(atlas: &mut Atlas, pieces: &[Piece<'_>]) {
    let mut twins = Vec::new();
    for draft in &atlas.drafts {
        let points = twin_points(draft, &pieces[draft.pieces[0]]);
        twins.extend(draft.sides().flat_map(|side| {
            points
                .iter()
                .map(move |pair| pair.map(|point| side.place(point)))
        }));
    }
    for &[here, there] in (0..ROUNDS).flat_map(|_| &twins) {
        let taps = [taps(here), taps(there).map(|(at, weight)| (at, -weight))];
        let taps = taps.as_flattened();
        let gap: Vec4 = taps
            .iter()
            .map(|&(at, weight)| *atlas.texel(at) * weight)
            .sum();
        let norm: f32 = taps.iter().map(|(_, weight)| weight * weight).sum();
        taps.iter()
            .for_each(|&(at, weight)| *atlas.texel(at) -= gap * (weight / norm));
    }
}

/// The texels that bilinear filtering reads at a point, and their weights.
fn taps(point: Vec2) -> [(UVec2, f32); 4] {
    let first = (point - 0.5).floor();
    [uvec2(0, 0), uvec2(1, 0), uvec2(0, 1), uvec2(1, 1)].map(|step| {
        let at = first + step.as_vec2();
        (
            at.as_uvec2(),
            (1.0 - (at + 0.5 - point).abs()).element_product(),
        )
    })
}

/// Pairs of points of the sheet that are one point of the surface, with one normal.
fn twin_points(draft: &Draft, piece: &Piece<'_>) -> Vec<[Vec2; 2]> {
    let mesh = piece.mesh;
    // Rounded, since the two copies of a vertex on a seam are often computed apart.
    let (bounds, mut edges, mut twins) = (mesh.bounds(), FxHashMap::default(), Vec::new());
    let key = |vertex: usize| {
        ((mesh.positions[vertex] - bounds.min) / bounds.half().length() * 1e5)
            .round()
            .as_ivec3()
    };
    for (triangle, corners) in mesh.triangles().zip(draft.sheet.corners.as_chunks::<3>().0) {
        if (corners[1] - corners[0]).perp_dot(corners[2] - corners[0]) == 0.0 {
            continue;
        }
        let flat = mesh.face_normal(triangle);
        let normal = |corner: usize| {
            mesh.normals
                .get(triangle[corner])
                .unwrap_or(&flat)
                .normalize_or_zero()
        };
        for [from, to] in [[0, 1], [1, 2], [2, 0]] {
            let ends = [from, to].map(|corner| (corners[corner], normal(corner)));
            edges.insert([key(triangle[from]), key(triangle[to])], ends);
            // The triangle across the edge runs along it the other way.
            let Some(&[other_to, other_from]) =
                edges.get(&[key(triangle[to]), key(triangle[from])])
            else {
                continue;
            };
            let is_smooth = |a: (Vec2, Vec3), b: (Vec2, Vec3)| a.1.dot(b.1) > 0.999;
            let is_cut = (ends[0].0, ends[1].0) != (other_from.0, other_to.0);
            if is_cut && is_smooth(ends[0], other_from) && is_smooth(ends[1], other_to) {
                let count = (ends[0].0.distance(ends[1].0) * POINTS_PER_TEXEL).ceil();
                let along = (0..count as u32).map(|point| (point as f32 + 0.5) / count);
                twins.extend(along.map(|t| {
                    [
                        ends[0].0.lerp(ends[1].0, t),
                        other_from.0.lerp(other_to.0, t),
                    ]
                }));
            }
        }
    }
    twins
}
