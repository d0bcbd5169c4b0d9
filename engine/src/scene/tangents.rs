use std::hash::Hash;

use bevy_mikktspace::{Geometry, TangentSpace};
use glam::{Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::{Mesh, MorphTarget};

impl Mesh {
    /// Replaces the tangents with MikkTSpace's for one set of coordinates, splitting vertices where
    /// their triangles disagree. It does nothing to a mesh that is invalid or lacks that set.
    pub(crate) fn generate_tangents(&mut self, uv_set: usize) {
        let Some(uvs) = self.uvs.get(uv_set).filter(|uvs| !uvs.is_empty()) else {
            return;
        };
        if self.triangles().len() == 0 || self.validate().is_err() {
            return;
        }
        let mut corners = Corners {
            mesh: self,
            uvs,
            tangents: vec![Vec4::X + Vec4::W; 3 * self.triangles().len()],
        };
        if bevy_mikktspace::generate_tangents(&mut corners).is_err() {
            return;
        }

        let (mesh, tangents) = self.split_by(&corners.tangents, |tangent| {
            tangent.to_array().map(f32::to_bits)
        });
        *self = Self { tangents, ..mesh };
    }

    /// Takes a value for each corner of each triangle, and splits the vertices whose corners differ
    /// in its `key`. Returns that mesh, and the value of each of its vertices.
    pub(crate) fn split_by<T: Copy, K: Eq + Hash>(
        &self,
        corners: &[T],
        key: impl Fn(T) -> K,
    ) -> (Self, Vec<T>) {
        let (mut sources, mut values, mut known) = (Vec::new(), Vec::new(), FxHashMap::default());
        let indices = corners.iter().enumerate().map(|(corner, &value)| {
            let vertex = self.vertex_at(corner);
            *known.entry((vertex, key(value))).or_insert_with(|| {
                sources.push(vertex);
                values.push(value);
                sources.len() as u32 - 1
            })
        });
        let indices = indices.collect();
        (
            Self {
                indices,
                ..self.with_vertices(&sources)
            },
            values,
        )
    }

    /// A mesh of these of its vertices, with no indices.
    pub(crate) fn with_vertices(&self, sources: &[usize]) -> Self {
        fn pick<T: Copy>(values: &[T], sources: &[usize]) -> Vec<T> {
            sources
                .iter()
                .filter_map(|&source| values.get(source).copied())
                .collect()
        }
        let morph = |target: &MorphTarget| MorphTarget {
            positions: pick(&target.positions, sources),
            normals: pick(&target.normals, sources),
            tangents: pick(&target.tangents, sources),
        };
        Self {
            positions: pick(&self.positions, sources),
            normals: pick(&self.normals, sources),
            uvs: self.uvs.each_ref().map(|uvs| pick(uvs, sources)),
            tangents: pick(&self.tangents, sources),
            lightmap_uvs: pick(&self.lightmap_uvs, sources),
            colors: pick(&self.colors, sources),
            joints: pick(&self.joints, sources),
            weights: pick(&self.weights, sources),
            morph_targets: self.morph_targets.iter().map(morph).collect(),
            ..Self::default()
        }
    }
}

struct Corners<'a> {
    mesh: &'a Mesh,
    uvs: &'a [Vec2],
    tangents: Vec<Vec4>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.mesh.vertex_at(3 * face + corner)
    }
}

impl Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.tangents.len() / 3
    }

    fn num_vertices_of_face(&self, _face: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        let flat = || {
            self.mesh
                .face_normal([0, 1, 2].map(|corner| self.vertex(face, corner)))
        };
        self.mesh
            .normals
            .get(self.vertex(face, corner))
            .copied()
            .unwrap_or_else(flat)
            .normalize_or(Vec3::Y)
            .into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        // MikkTSpace's v runs up the image, like a normal map's green. glTF's runs down.
        let uv = self.uvs[self.vertex(face, corner)];
        if uv.is_finite() {
            [uv.x, 1.0 - uv.y]
        } else {
            [0.0; 2]
        }
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        if let Some(space) = space {
            self.tangents[3 * face + corner] = space.tangent_encoded().into();
        }
    }
}
