//! Casts rays against every triangle of a bake.

use glam::{Vec3A, vec3a};
use obvhs::{
    bvh2::{Bvh2, leaf_collapser::collapse, reinsertion::ReinsertionOptimizer},
    ploc::{PlocBuilder, PlocSearchDistance, SortPrecision},
    ray::{Ray, RayHit},
    rt_triangle::RtTriangle,
};

use super::{
    BakeError,
    finish::Place,
    pieces::{Piece, Spot},
};
use crate::scene::Aabb;

/// A triangle takes some 250 bytes, copies of a mesh included.
const MOST_TRIANGLES: u64 = 1 << 25;
/// Farther out than this, the square of a triangle's area may overflow.
const FARTHEST: f32 = 1e9;

pub(super) struct Face<'a> {
    pub piece: &'a Piece<'a>,
    pub triangle: [usize; 3],
    /// The geometric normal, out of its front.
    pub plane: Vec3A,
    pub area: f32,
    edges: RtTriangle,
}

impl<'a> Face<'a> {
    pub fn place(&self, weights: Vec3A) -> Place<'a> {
        Place {
            mesh: self.piece.mesh,
            triangle: self.triangle,
            weights,
        }
    }

    fn weights(&self, ray: &Ray) -> Vec3A {
        let along = self.edges.compute_barycentric(ray);
        vec3a(1.0 - along.x - along.y, along.x, along.y)
    }

    /// How far along the ray it stops light. Infinite if it doesn't.
    fn distance(&self, ray: &Ray) -> f32 {
        let (distance, finish) = (self.edges.intersect(ray), &self.piece.finish);
        let passes = finish.cutoff.is_some()
            && distance.is_finite()
            && finish.is_hole(&self.place(self.weights(ray)));
        if passes { f32::INFINITY } else { distance }
    }
}

pub(super) struct Hit<'a> {
    pub face: &'a Face<'a>,
    pub weights: Vec3A,
    pub distance: f32,
    pub is_back: bool,
}

impl Hit<'_> {
    pub fn spot(&self) -> Spot {
        let Face {
            piece,
            triangle,
            plane,
            ..
        } = *self.face;
        piece.spot(
            triangle,
            self.weights,
            if self.is_back { -plane } else { plane },
        )
    }
}

pub(super) struct Geometry<'a> {
    /// In the order of the BVH's leaves.
    pub faces: Vec<Face<'a>>,
    pub bounds: Aabb,
    tree: Bvh2,
}

impl<'a> Geometry<'a> {
    pub fn new(pieces: &'a [Piece<'a>]) -> Result<Self, BakeError> {
        if pieces
            .iter()
            .map(|piece| u64::from(piece.shape.triangles))
            .sum::<u64>()
            > MOST_TRIANGLES
        {
            return Err(BakeError::Invalid(
                "there are more than 33 million still triangles",
            ));
        }
        let (mut faces, mut boxes, mut bounds) = (Vec::new(), Vec::new(), Aabb::EMPTY);
        for (piece, triangle) in pieces
            .iter()
            .flat_map(|piece| piece.mesh.triangles().map(move |each| (piece, each)))
        {
            let corners @ [a, b, c] = piece.corners(triangle);
            if !corners
                .iter()
                .all(|corner| corner.abs().cmplt(Vec3A::splat(FARTHEST)).all())
            {
                return Err(BakeError::Invalid(
                    "a mesh lies more than a million kilometres from the origin",
                ));
            }
            let (plane, area) = piece.area_normal(triangle).normalize_and_length();
            if area > 0.0 {
                faces.push(Some(Face {
                    piece,
                    triangle,
                    plane,
                    area,
                    edges: RtTriangle::new(a, b, c),
                }));
                boxes.push(obvhs::aabb::Aabb::from_points(&corners));
                bounds = bounds.union(Aabb::of(corners.map(Into::into)));
            }
        }
        if faces.is_empty() {
            return Err(BakeError::Empty);
        }
        // These are the steps of obvhs's own builder, which reads the clock.
        let order = (0..boxes.len() as u32).collect();
        let mut tree = PlocBuilder::new().build(
            PlocSearchDistance::Medium,
            &boxes,
            order,
            SortPrecision::U64,
            0,
        );
        ReinsertionOptimizer::default().run(&mut tree, 0.1, None);
        collapse(&mut tree, 4, 1.5);
        let faces = tree
            .primitive_indices
            .iter()
            .filter_map(|&index| faces[index as usize].take())
            .collect();
        Ok(Self {
            faces,
            bounds,
            tree,
        })
    }

    /// The first surface along a unit direction.
    pub fn cast(&self, origin: Vec3A, direction: Vec3A) -> Option<Hit<'_>> {
        let (ray, mut hit) = (Ray::new_inf(origin, direction), RayHit::none());
        self.tree
            .ray_traverse(ray, &mut hit, |ray, index| self.faces[index].distance(ray))
            .then(|| {
                let face = &self.faces[hit.primitive_id as usize];
                Hit {
                    face,
                    weights: face.weights(&ray),
                    distance: hit.t,
                    is_back: face.plane.dot(direction) > 0.0,
                }
            })
    }

    /// Whether no surface lies between two points.
    pub fn is_open(&self, from: Vec3A, to: Vec3A) -> bool {
        let (direction, distance) = (to - from).normalize_and_length();
        self.is_clear(from, direction, distance, |_| true)
    }

    /// Whether none of the faces that `counts` lies within a distance along a unit direction.
    pub fn is_clear(
        &self,
        origin: Vec3A,
        direction: Vec3A,
        distance: f32,
        counts: impl Fn(&Face<'_>) -> bool,
    ) -> bool {
        self.tree
            .ray_traverse_miss(Ray::new(origin, direction, 0.0, distance), |ray, index| {
                let face = &self.faces[index];
                Some(face.distance(ray))
                    .filter(|distance| distance.is_finite() && counts(face))
                    .unwrap_or(f32::INFINITY)
            })
    }
}
