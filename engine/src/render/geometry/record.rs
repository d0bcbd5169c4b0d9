//! An instance, as the vertex shader reads it.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat3A, Vec3, Vec3A};
use lampwick_shaders::MeshKey;

use super::{Drawable, Instance, rows_of};
use crate::{gpu::vertex_layout, render::camera::PlacedCamera};

/// See `Instance` in `instance.wesl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct InstanceRecord {
    rows: [[f32; 4]; 3],
    material: u16,
    level: u16,
    pose_row: u32,
    lightmap_origin: [u16; 2],
    layers: u32,
    tint: [f32; 4],
    emission: Vec3,
}

impl InstanceRecord {
    pub fn layout(key: MeshKey) -> wgpu::VertexBufferLayout<'static> {
        const ATTRIBUTES: &[wgpu::VertexAttribute] = &wgpu::vertex_attr_array![
            8 => Float32x4, 9 => Float32x4, 10 => Float32x4, 11 => Uint32x4,
            12 => Float32x4, 13 => Float32x3,
        ];
        vertex_layout::<Self>(if key.contains(MeshKey::TINTED) {
            ATTRIBUTES
        } else {
            &ATTRIBUTES[..4]
        })
    }

    pub fn new(instance: &Instance, drawable: &Drawable) -> Self {
        let appearance = instance.appearance();
        Self {
            rows: rows_of(&instance.matrix).map(Into::into),
            material: drawable.material.slot.index as u16,
            level: 0,
            pose_row: instance.pose_row,
            lightmap_origin: instance
                .lightmap_origin
                .unwrap_or_default()
                .as_u16vec2()
                .into(),
            layers: instance.layers.0,
            tint: appearance.tint.extend(appearance.opacity).into(),
            emission: appearance.emission,
        }
    }

    #[inline(always)]
    pub fn at_level(self, level: u8) -> Self {
        Self {
            level: level.into(),
            ..self
        }
    }

    pub fn tinted(self, tint: Vec3) -> Self {
        Self {
            tint: tint.extend(self.tint[3]).into(),
            ..self
        }
    }

    /// A billboard's, whose own matrix this is, turned to face a camera.
    pub fn facing(self, camera: &PlacedCamera, matrix: &Affine3A) -> Self {
        let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(Vec3A::length);
        let axes = [camera.right * x, camera.up * y, -camera.forward * z].map(Vec3A::from);
        let matrix3 = Mat3A::from_cols(axes[0], axes[1], axes[2]);
        Self {
            rows: rows_of(&Affine3A { matrix3, ..*matrix }).map(Into::into),
            ..self
        }
    }
}
