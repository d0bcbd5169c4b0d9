//! Joins placed meshes into one, with their materials' own factors in its vertices.

use std::borrow::Cow;

use glam::{Vec3, Vec3A, Vec4};
use lampwick_shaders::MeshKey;

use super::{Drawable, Instance};
use crate::{Mesh, render::materials::VertexFactors};

#[derive(Default)]
pub(super) struct MergedMesh {
    pub mesh: Mesh,
    pub factors: Vec<VertexFactors>,
    /// Each part's textures, but for those that are the same as the last part's.
    pub textures: Vec<wgpu::TextureView>,
}

impl MergedMesh {
    /// Adds a part, relative to `origin`, with the attributes that its drawable reads.
    pub fn add(&mut self, part: &Mesh, instance: &Instance, drawable: &Drawable, origin: Vec3A) {
        let (mesh, key) = (&mut self.mesh, drawable.variant.mesh);
        let mut part = Cow::Borrowed(part);
        if let Some(set) = drawable
            .material
            .tangent_set
            .filter(|_| part.tangents.is_empty())
        {
            part.to_mut().generate_tangents(set);
        }
        let first = mesh.positions.len();
        let mirror = if drawable.is_mirrored() { -1.0 } else { 1.0 };
        let corners = part
            .triangles()
            .flat_map(|triangle| drawable.wound(triangle));
        mesh.indices
            .extend(corners.map(|vertex| (first + vertex) as u32));
        let (axes, offset) = (
            instance.matrix.matrix3,
            Vec3::from(instance.matrix.translation - origin),
        );
        mesh.positions.extend(
            part.positions
                .iter()
                .map(|&position| axes * position + offset),
        );
        if key.contains(MeshKey::NORMALS) {
            // As `moved` in `deform.wesl` does it.
            let [x, y, z] = [axes.x_axis, axes.y_axis, axes.z_axis];
            let cofactors = glam::Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
            let turned = |&normal: &Vec3| (cofactors * normal).normalize_or_zero() * mirror;
            mesh.normals.extend(part.normals.iter().map(turned));
        }
        if key.contains(MeshKey::TANGENTS) {
            let turned = |tangent: &Vec4| {
                (axes * tangent.truncate())
                    .normalize_or_zero()
                    .extend(tangent.w * mirror)
            };
            mesh.tangents.extend(part.tangents.iter().map(turned));
        }
        for (set, flag) in [MeshKey::UV0, MeshKey::UV1].into_iter().enumerate() {
            if key.contains(flag) {
                mesh.uvs[set].extend(&part.uvs[set]);
            }
        }
        if key.contains(MeshKey::COLORS) {
            mesh.colors.extend(&part.colors);
        }
        let (textures, mut factors) = (
            &drawable.material.textures,
            drawable.material.vertex_factors,
        );
        if !self.textures.ends_with(textures) {
            self.textures.extend_from_slice(textures);
        }
        factors.first_map = (self.textures.len() - textures.len()) as f32;
        self.factors.resize(mesh.positions.len(), factors);
    }
}
