//! Builds things from flat faces, and merges them into one mesh for each material.

use lampwick::{
    Appearance, Mesh, Parent, Transform,
    glam::{Affine3A, Quat, Vec2, Vec3, vec2, vec3},
    hecs::Entity,
};

use super::{
    palette::{Paint, Surface},
    textures::ramp,
};
use crate::{scenes::town::map::WATER_LEVEL, stage::Stage};

#[derive(Default)]
pub struct Mason {
    meshes: Vec<(Surface, Mesh)>,
    /// From the coordinates that are being given to those of the meshes.
    frame: Affine3A,
}

impl Mason {
    /// Builds with the origin moved to `at` and turned by `angle` around Y.
    pub fn at(&mut self, at: Vec3, angle: f32, build: impl FnOnce(&mut Self)) {
        let outer = self.frame;
        self.frame *= Affine3A::from_rotation_translation(Quat::from_rotation_y(angle), at);
        build(self);
        self.frame = outer;
    }

    /// Where a point that is given now ends up.
    pub fn locate(&self, point: Vec3) -> Vec3 {
        self.frame.transform_point3(point)
    }

    /// A convex face, counter-clockwise from its front. Its texture is upright, and measured in
    /// metres.
    pub fn face(&mut self, Paint { surface, color }: Paint, corners: &[Vec3]) {
        let corners: Vec<Vec3> = corners.iter().map(|&corner| self.locate(corner)).collect();
        let Some(normal) = (corners[1] - corners[0])
            .cross(corners[2] - corners[0])
            .try_normalize()
        else {
            return;
        };
        let right = Vec3::Y.cross(normal).normalize_or(Vec3::X);
        let up = normal.cross(right);
        let mesh = self.mesh(surface);
        let first = mesh.positions.len() as u32;
        mesh.indices.extend(
            (2..corners.len() as u32).flat_map(|last| [first, first + last - 1, first + last]),
        );
        for corner in corners {
            // Walls darken towards the street, where less of the sky reaches them.
            let openness = 1.0 - 0.4 * (1.0 - normal.y.abs()) * ramp(2.0, 0.0, corner.y);
            mesh.positions.push(corner);
            mesh.normals.push(normal);
            mesh.tangents.push(right.extend(1.0));
            mesh.uvs[0].push(vec2(corner.dot(right), -corner.dot(up)));
            mesh.colors.push((color * openness).extend(1.0));
        }
    }

    /// A rectangle that faces +Z, and shows its texture once.
    pub fn panel(&mut self, paint: Paint, center: Vec3, size: Vec2) {
        const UVS: [Vec2; 4] = [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO];
        self.face(
            paint,
            &UVS.map(|uv| center + (vec2(uv.x - 0.5, 0.5 - uv.y) * size).extend(0.0)),
        );
        if let Some(uvs) = self.mesh(paint.surface).uvs[0].last_chunk_mut() {
            *uvs = UVS;
        }
    }

    /// A level rectangle between two corners, given as (x, z).
    pub fn floor(&mut self, paint: Paint, min: Vec2, max: Vec2, height: f32) {
        self.face(
            paint,
            &[min, vec2(min.x, max.y), max, vec2(max.x, min.y)].map(|at| vec3(at.x, height, at.y)),
        );
    }

    /// A convex outline, counter-clockwise from its front, and the solid that it sweeps out along
    /// `back`.
    pub fn solid(&mut self, paint: Paint, outline: &[Vec3], back: Vec3) {
        self.face(paint, outline);
        self.face(
            paint,
            &outline
                .iter()
                .rev()
                .map(|&corner| corner + back)
                .collect::<Vec<_>>(),
        );
        for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
            self.face(paint, &[from, from + back, to + back, to]);
        }
    }

    /// A box that stands on `base`.
    pub fn block(&mut self, paint: Paint, base: Vec3, size: Vec3) {
        let front = [(-0.5, 0.0), (0.5, 0.0), (0.5, 1.0), (-0.5, 1.0)]
            .map(|(x, y)| base + vec3(x, y, 0.5) * size);
        self.solid(paint, &front, Vec3::NEG_Z * size);
    }

    /// A flat strip on a wall that faces +Z.
    pub fn strip(&mut self, paint: Paint, from: Vec3, to: Vec3, width: f32) {
        let left = Vec3::Z.cross(to - from).normalize() * width / 2.0;
        self.face(paint, &[from - left, to - left, to + left, from + left]);
    }

    /// Spins an outline of (radius, height) pairs, given from the bottom up, around a vertical
    /// axis.
    pub fn turn(&mut self, paint: Paint, base: Vec3, sides: u32, outline: &[(f32, f32)]) {
        let point = |side: u32, (radius, height): (f32, f32)| {
            let (sin, cos) = (std::f32::consts::TAU * (side as f32 + 0.5) / sides as f32).sin_cos();
            base + vec3(radius * sin, height, radius * cos)
        };
        for (side, edge) in
            (0..sides).flat_map(|side| outline.windows(2).map(move |edge| (side, edge)))
        {
            let mut corners = vec![
                point(side, edge[0]),
                point(side + 1, edge[0]),
                point(side + 1, edge[1]),
                point(side, edge[1]),
            ];
            corners.dedup();
            self.face(paint, &corners);
        }
    }

    /// Any mesh, faceted, with each vertex moved by `place`.
    pub fn shape(&mut self, paint: Paint, mesh: &Mesh, place: impl Fn(Vec3) -> Vec3) {
        for triangle in mesh.triangles() {
            self.face(paint, &triangle.map(|vertex| place(mesh.positions[vertex])));
        }
    }

    /// Puts what was built on the stage, under a parent if it has one.
    pub fn finish(self, stage: &mut Stage, parent: Option<Entity>) {
        self.spawn(stage, parent, false);
    }

    /// As `finish`, and once more upside down beneath the street, where it shows only through the
    /// canal. That is all there is to the water's reflections.
    pub fn finish_reflected(self, stage: &mut Stage) {
        self.spawn(stage, None, true);
    }

    fn spawn(
        self,
        Stage { world, assets, .. }: &mut Stage,
        parent: Option<Entity>,
        reflected: bool,
    ) {
        for (
            Surface {
                material,
                cast_shadows,
            },
            mesh,
        ) in self.meshes
        {
            let (mesh, look) = (
                assets.add(mesh),
                Appearance {
                    cast_shadows,
                    ..Default::default()
                },
            );
            match parent {
                Some(parent) => {
                    world.spawn((Transform::IDENTITY, mesh, material, look, Parent(parent)))
                }
                None => world.spawn((Transform::IDENTITY, mesh, material, look)),
            };
            if reflected {
                world.spawn((reflection(Transform::IDENTITY), mesh, material, SHADOWLESS));
            }
        }
    }

    fn mesh(&mut self, surface: Surface) -> &mut Mesh {
        let index = self
            .meshes
            .iter()
            .position(|&(known, _)| known == surface)
            .unwrap_or_else(|| {
                self.meshes.push((surface, Mesh::default()));
                self.meshes.len() - 1
            });
        &mut self.meshes[index].1
    }
}

/// For what neither casts a shadow nor takes one.
pub const SHADOWLESS: Appearance = Appearance {
    tint: Vec3::ONE,
    opacity: 1.0,
    emission: Vec3::ZERO,
    cast_shadows: false,
    receive_shadows: false,
};

/// Where the water shows something that stands upright.
pub fn reflection(of: Transform) -> Transform {
    let translation = of.translation.with_y(2.0 * WATER_LEVEL - of.translation.y);
    Transform {
        translation,
        scale: of.scale * vec3(1.0, -1.0, 1.0),
        ..of
    }
}
