//! Reads the meshes that a bake takes in: those that are still, and that stop light.

use glam::{Affine3A, Mat3A, Vec3A};
use hecs::{Entity, World};
use rustc_hash::{FxHashMap, FxHashSet};

use super::finish::Finish;
use crate::scene::{
    Aabb, Animator, Appearance, Assets, Billboard, DrawDistance, Handle, Hidden, Hierarchy, Layers,
    Local, Material, Mesh, Movable, Parent, Skin,
};

pub(super) struct Piece<'a> {
    pub entity: Entity,
    /// Tells its mesh from every other.
    pub stamp: u64,
    pub mesh: &'a Mesh,
    pub shape: Shape,
    /// The mesh's bounds, in its own space.
    pub bounds: Aabb,
    pub matrix: Affine3A,
    normal_matrix: Mat3A,
    pub finish: Finish<'a>,
    pub layers: Layers,
}

/// What a mesh must share with another to take its lightmap.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub triangles: u32,
    /// The CRC-32 of the positions of its triangles' corners.
    pub checksum: u32,
    /// How many of its sides are lit: none, the front or both.
    pub sides: u32,
}

/// A point on one side of a surface.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub position: Vec3A,
    /// The interpolated shading normal.
    pub normal: Vec3A,
    /// The geometric normal.
    pub plane: Vec3A,
    pub layers: Layers,
}

/// The entities that are marked as movable or are animated, and so all that hangs under them.
pub(super) struct Movers<'w>(&'w World, FxHashSet<Entity>);

impl<'w> Movers<'w> {
    pub fn of(world: &'w World) -> Self {
        let mut movers: FxHashSet<Entity> =
            world.query::<Entity>().with::<&Movable>().iter().collect();
        world
            .query::<&Animator>()
            .iter()
            .for_each(|animator| movers.extend(animator.targets()));
        Self(world, movers)
    }

    /// The entity's parents mustn't form a cycle.
    pub fn has(&self, entity: Entity) -> bool {
        let parent_of =
            |&entity: &Entity| self.0.get::<&Parent>(entity).ok().map(|parent| parent.0);
        std::iter::successors(Some(entity), parent_of).any(|entity| self.1.contains(&entity))
    }
}

/// The pieces, in the order of their entities' ids, which doesn't change as components come and go.
pub(super) fn read<'a>(
    world: &World,
    hierarchy: &Hierarchy<'_>,
    assets: &'a Assets,
) -> Vec<Piece<'a>> {
    let movers = Movers::of(world);
    let mut measures = FxHashMap::default();
    let mut query = world
        .query::<(
            Entity,
            &Handle<Mesh>,
            Option<&Handle<Material>>,
            Option<&Appearance>,
            Local<'_>,
            Option<&Parent>,
        )>()
        .without::<hecs::Or<&Hidden, hecs::Or<&Skin, &Billboard>>>();
    let pieces =
        query
            .iter()
            .filter_map(|(entity, &handle, material, appearance, local, parent)| {
                // Parents that form a cycle have no place, so `has` comes to an end.
                let matrix = hierarchy
                    .place(local, parent)
                    .filter(|matrix| matrix.is_finite() && !movers.has(entity))?;
                // What shows only from afar stands in for something that is baked itself.
                let own = world.get::<&DrawDistance>(entity).ok();
                let range = hierarchy.range(own.as_deref(), &matrix, parent);
                if range.is_some_and(|range| range.distance.from > 0.0) {
                    return None;
                }
                let (mesh, stamp) = assets.stamped(handle).filter(|(mesh, _)| {
                    mesh.morph_targets.is_empty() && mesh.triangles().len() > 0
                })?;
                let appearance = hierarchy
                    .appearance(appearance, parent)
                    .copied()
                    .unwrap_or_default();
                let finish = Finish::new(assets, material.copied(), appearance)?;
                let measure = || {
                    mesh.validate()
                        .ok()
                        .map(|()| (checksum(mesh), mesh.bounds()))
                };
                let (checksum, bounds) = (*measures.entry(handle).or_insert_with(measure))?;
                let shape = Shape {
                    triangles: mesh.triangles().len() as u32,
                    checksum,
                    sides: finish.lit_sides,
                };
                let normal_matrix = matrix.matrix3.inverse_or_zero().transpose();
                let layers = hierarchy
                    .layers(world.get::<&Layers>(entity).ok().as_deref(), parent)
                    .unwrap_or(Layers::FIRST);
                Some(Piece {
                    entity,
                    stamp,
                    mesh,
                    shape,
                    bounds,
                    matrix,
                    normal_matrix,
                    finish,
                    layers,
                })
            });
    let mut pieces: Vec<_> = pieces.collect();
    pieces.sort_by_key(|piece| piece.entity.id());
    pieces
}

fn checksum(mesh: &Mesh) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    for vertex in mesh.triangles().flatten() {
        hasher.update(
            mesh.positions[vertex]
                .to_array()
                .map(f32::to_le_bytes)
                .as_flattened(),
        );
    }
    hasher.finalize()
}

impl Piece<'_> {
    /// A triangle's corners in world space.
    pub fn corners(&self, triangle: [usize; 3]) -> [Vec3A; 3] {
        triangle.map(|vertex| {
            self.matrix
                .transform_point3a(self.mesh.positions[vertex].into())
        })
    }

    /// Points out of a triangle's front, and is as long as its area.
    pub fn area_normal(&self, triangle: [usize; 3]) -> Vec3A {
        let [a, b, c] = self.corners(triangle);
        (b - a).cross(c - a)
            * if self.matrix.matrix3.determinant() < 0.0 {
                -0.5
            } else {
                0.5
            }
    }

    /// The point with these barycentric weights, on the side that `plane` points out of.
    pub fn spot(&self, triangle: [usize; 3], weights: Vec3A, plane: Vec3A) -> Spot {
        let blend = |values: &[glam::Vec3]| {
            let [a, b, c] = triangle.map(|vertex| {
                values
                    .get(vertex)
                    .map_or(Vec3A::ZERO, |&value| value.into())
            });
            Mat3A::from_cols(a, b, c) * weights
        };
        let normal = (self.normal_matrix * blend(&self.mesh.normals)).normalize_or(plane);
        let position = self.matrix.transform_point3a(blend(&self.mesh.positions));
        Spot {
            position,
            normal: normal * normal.dot(plane).signum(),
            plane,
            layers: self.layers,
        }
    }
}
