//! Finds the point of a surface that each texel of a lightmap stands for.
//!
//! Texels just outside a chart get the nearest point inside it, so filtering never reads one that
//! wasn't baked.

use glam::{UVec2, Vec2, Vec3A, uvec2, vec3a};
use rayon::prelude::*;

use super::{
    atlas::Atlas,
    pieces::{Piece, Spot},
    sheets::Draft,
};

/// The farthest that bilinear filtering reads from a point, in texels.
const REACH: f32 = std::f32::consts::SQRT_2;
/// How far points keep from their triangle's edges, in texels, so that none lies in the plane of
/// the next wall.
const INSET: f32 = 0.05;

pub(super) struct Texel {
    /// Its coordinates in the atlas.
    pub at: UVec2,
    pub spot: Spot,
}

#[derive(Clone, Copy)]
struct Claim {
    distance: f32,
    triangle: [usize; 3],
    weights: Vec3A,
}

pub(super) fn of(atlas: &Atlas, pieces: &[Piece<'_>]) -> Vec<Texel> {
    let of_draft = |draft: &Draft| {
        let claims = claims(draft, &pieces[draft.pieces[0]]);
        let mut texels = Vec::new();
        for side in draft.sides() {
            let piece = &pieces[side.piece];
            texels.extend((0..).zip(&claims).filter_map(|(index, claim)| {
                let Claim {
                    triangle, weights, ..
                } = (*claim)?;
                let front = piece.area_normal(triangle).try_normalize()?;
                let at = side
                    .place(uvec2(index % draft.size.x, index / draft.size.x).as_vec2() + 0.5)
                    .as_uvec2();
                Some(Texel {
                    at,
                    spot: piece.spot(triangle, weights, if side.is_back { -front } else { front }),
                })
            }));
        }
        texels
    };
    atlas.drafts.par_iter().flat_map_iter(of_draft).collect()
}

/// The nearest triangle to each texel of a sheet, row by row.
fn claims(draft: &Draft, piece: &Piece<'_>) -> Vec<Option<Claim>> {
    let mut claims: Vec<Option<Claim>> = vec![None; draft.size.element_product() as usize];
    for (triangle, &corners) in piece
        .mesh
        .triangles()
        .zip(draft.sheet.corners.as_chunks().0)
    {
        let [a, b, c] = corners;
        let double_area = (b - a).perp_dot(c - a).abs();
        if double_area == 0.0 || piece.area_normal(triangle).try_normalize().is_none() {
            continue;
        }
        // Shrinking a triangle about its incentre moves all three edges in by the same distance.
        let edges = vec3a(b.distance(c), c.distance(a), a.distance(b));
        let (incentre, shrink) = (
            edges / edges.element_sum(),
            (INSET * edges.element_sum() / double_area).min(0.5),
        );
        let first = (a.min(b).min(c) - REACH).as_uvec2();
        let last = (a.max(b).max(c) + REACH).as_uvec2().min(draft.size - 1);
        for at in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| uvec2(x, y))) {
            let (distance, weights) = nearest(corners, at.as_vec2() + 0.5);
            let claim = &mut claims[(at.y * draft.size.x + at.x) as usize];
            if distance < claim.map_or(REACH, |claim| claim.distance) {
                let is_at_an_edge = weights.cmplt(incentre * shrink).any();
                let weights = if is_at_an_edge {
                    weights.lerp(incentre, shrink)
                } else {
                    weights
                };
                *claim = Some(Claim {
                    distance,
                    triangle,
                    weights,
                });
            }
        }
    }
    claims
}

/// The distance from a point to a triangle, and the barycentric weights of the nearest point in it.
fn nearest(corners: [Vec2; 3], point: Vec2) -> (f32, Vec3A) {
    let [a, b, c] = corners.map(|corner| corner - point);
    let areas = vec3a(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
    let weights = areas / areas.element_sum();
    if weights.is_finite() && weights.min_element() >= 0.0 {
        return (0.0, weights);
    }
    let on_edge = |from: Vec2, to: Vec2, axes: [Vec3A; 2]| {
        let along = (from.dot(from - to) / from.distance_squared(to).max(f32::MIN_POSITIVE))
            .clamp(0.0, 1.0);
        (from.lerp(to, along).length(), axes[0].lerp(axes[1], along))
    };
    let [x, y, z] = Vec3A::AXES;
    let nearer = |best: (f32, Vec3A), next: (f32, Vec3A)| if next.0 < best.0 { next } else { best };
    nearer(
        nearer(on_edge(a, b, [x, y]), on_edge(b, c, [y, z])),
        on_edge(c, a, [z, x]),
    )
}
