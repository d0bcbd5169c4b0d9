//! Meshes made from formulas. Each is centred on the origin, with normals and texture coordinates.

use std::f32::consts::{PI, TAU};

use glam::{UVec2, Vec2, Vec3, vec2, vec3};

use super::{Mesh, Topology};

impl Mesh {
    /// A rectangle that faces +Y, `size.x` by `size.y` along X and Z.
    pub fn plane(size: Vec2) -> Self {
        Self::subdivided_plane(size, UVec2::ONE)
    }

    /// A [`plane`](Self::plane) with this many cells along X and Z, for waves or terrain to move.
    pub fn subdivided_plane(size: Vec2, cells: UVec2) -> Self {
        Self::default().with_sheet(cells.x.max(1), cells.y.max(1), |uv| {
            let place = (uv - 0.5) * size;
            (vec3(place.x, 0.0, place.y), Vec3::Y)
        })
    }

    /// A rectangle that faces +Z, as a [`Billboard`](crate::Billboard) wants.
    pub fn quad(size: Vec2) -> Self {
        Self::default().with_rectangle(Vec3::ZERO, Vec3::X * size.x, Vec3::NEG_Y * size.y, Vec3::Z)
    }

    /// A box with sides of these lengths.
    pub fn cuboid(size: Vec3) -> Self {
        let sides =
            [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(|normal| (normal, Vec3::NEG_Y));
        let ends = [(Vec3::Y, Vec3::Z), (Vec3::NEG_Y, Vec3::NEG_Z)];
        sides
            .into_iter()
            .chain(ends)
            .fold(Self::default(), |mesh, (normal, down)| {
                mesh.with_rectangle(
                    normal * size * 0.5,
                    normal.cross(down) * size,
                    down * size,
                    normal,
                )
            })
    }

    /// A sphere with `segments` sides around its equator.
    pub fn sphere(radius: f32, segments: u32) -> Self {
        Self::default().with_lathe(segments, (segments / 2).max(2), |v| {
            let normal = vec2((PI * v).sin().max(0.0), (PI * v).cos());
            (normal * radius, normal)
        })
    }

    /// A closed cylinder along Y.
    pub fn cylinder(radius: f32, height: f32, segments: u32) -> Self {
        let (rim, top) = (vec2(radius, 0.0), vec2(0.0, height / 2.0));
        Self::default().with_straight_lathe(segments, &[top, top + rim, rim - top, -top])
    }

    /// A closed cone that points along +Y.
    pub fn cone(radius: f32, height: f32, segments: u32) -> Self {
        let (rim, top) = (vec2(radius, 0.0), vec2(0.0, height / 2.0));
        Self::default().with_straight_lathe(segments, &[top, rim - top, -top])
    }

    /// A ring around Y: a tube of `tube_radius` whose middle lies `radius` from the centre.
    pub fn torus(radius: f32, tube_radius: f32, segments: u32) -> Self {
        Self::default().with_lathe(segments, (segments / 2).max(3), |v| {
            let normal = Vec2::from((TAU * v).sin_cos());
            (vec2(radius, 0.0) + normal * tube_radius, normal)
        })
    }

    /// Unlit lines in the XZ plane, `size` metres and `cells` cells along each side.
    pub fn grid(size: f32, cells: u32) -> Self {
        let (cells, half) = (cells.max(1), size / 2.0);
        let offsets = (0..=cells).map(|line| line as f32 / cells as f32 * size - half);
        let lines = |at: f32| {
            [
                vec3(at, 0.0, -half),
                vec3(at, 0.0, half),
                vec3(-half, 0.0, at),
                vec3(half, 0.0, at),
            ]
        };
        Self {
            topology: Topology::Lines,
            positions: offsets.flat_map(lines).collect(),
            ..Self::default()
        }
    }

    fn with_rectangle(self, center: Vec3, right: Vec3, down: Vec3, normal: Vec3) -> Self {
        self.with_sheet(1, 1, |uv| {
            (center + right * (uv.x - 0.5) + down * (uv.y - 0.5), normal)
        })
    }

    /// Spins an outline of straight edges, given from top to bottom, around Y.
    fn with_straight_lathe(self, segments: u32, outline: &[Vec2]) -> Self {
        outline.windows(2).fold(self, |mesh, edge| {
            let normal = (edge[1] - edge[0]).perp().normalize_or(Vec2::Y);
            mesh.with_lathe(segments, 1, |v| (edge[0].lerp(edge[1], v), normal))
        })
    }

    /// Spins a profile around Y. It gives a position and a normal, each as (outward, up).
    fn with_lathe(self, segments: u32, rings: u32, profile: impl Fn(f32) -> (Vec2, Vec2)) -> Self {
        self.with_sheet(segments.max(3), rings, |uv| {
            // `fract` closes the seam exactly.
            let (sin, cos) = (TAU * uv.x.fract()).sin_cos();
            let spin = |flat: Vec2| vec3(flat.x * sin, flat.y, flat.x * cos);
            let (position, normal) = profile(uv.y);
            (spin(position), spin(normal))
        })
    }

    /// Adds a lattice of vertices. Seen from the front, u runs right and v runs down.
    fn with_sheet(
        mut self,
        columns: u32,
        rows: u32,
        vertex: impl Fn(Vec2) -> (Vec3, Vec3),
    ) -> Self {
        let lattice = |columns: u32, rows: u32| {
            (0..rows).flat_map(move |y| (0..columns).map(move |x| (x, y)))
        };
        let first = self.positions.len() as u32;
        for (x, y) in lattice(columns + 1, rows + 1) {
            let uv = vec2(x as f32 / columns as f32, y as f32 / rows as f32);
            let (position, normal) = vertex(uv);
            self.positions.push(position);
            self.normals.push(normal);
            self.uvs[0].push(uv);
        }
        for (x, y) in lattice(columns, rows) {
            let top = first + y * (columns + 1) + x;
            let bottom = top + columns + 1;
            for triangle in [[top, bottom, top + 1], [top + 1, bottom, bottom + 1]] {
                // Where the sheet is pinched, as at a pole, one of the two has no area.
                if self.face_normal(triangle.map(|index| index as usize)) != Vec3::ZERO {
                    self.indices.extend(triangle);
                }
            }
        }
        self
    }
}
