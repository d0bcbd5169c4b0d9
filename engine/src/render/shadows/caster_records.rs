//! The instances of one frame's shadow draws, in as many buffers as they need.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec2};
use lampwick_shaders::{MaterialKey, UserShader, Variant};

use super::projector::Projector;
use crate::{
    Error,
    gpu::{Mirror, Recorder, RenderState, Shader, vertex_layout},
    render::geometry::{Drawable, Instance, ResidentMesh, rows_of},
};

/// Larger buffers would be no faster, and would be copied whole as they grow.
const MOST_BYTES: u64 = 1 << 26;

/// See `Caster` in `casters.wesl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct CasterRecord {
    clip_rows: [[f32; 4]; 4],
    to_radius: Vec2,
    opacity: f32,
    material: u32,
    pose_row: u32,
}

/// A user's code works in the world, and gets the world matrix as well.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct CustomCasterRecord {
    plain: CasterRecord,
    world_rows: [[f32; 4]; 3],
}

pub(super) fn layout(variant: Variant) -> wgpu::VertexBufferLayout<'static> {
    const ATTRIBUTES: &[wgpu::VertexAttribute] = &wgpu::vertex_attr_array![
        8 => Float32x4, 9 => Float32x4, 10 => Float32x4, 11 => Float32x4, 12 => Float32x3, 2 => Uint32x2,
        13 => Float32x4, 14 => Float32x4, 15 => Float32x4
    ];
    match variant {
        _ if variant.has(MaterialKey::CUSTOM) => vertex_layout::<CustomCasterRecord>(ATTRIBUTES),
        _ => vertex_layout::<CasterRecord>(&ATTRIBUTES[..6]),
    }
}

/// A draw that runs all of a user's code, and little of ours.
pub(crate) fn shader_trial() -> RenderState {
    RenderState {
        shader: Shader::new("casters").with(UserShader::TRIAL),
        buffers: ResidentMesh::layouts(UserShader::TRIAL.mesh, layout(UserShader::TRIAL)),
        depth: Some((wgpu::CompareFunction::Greater, true)),
        ..Default::default()
    }
}

/// Where an instance lies.
pub(super) struct CasterIndex {
    pub buffer: usize,
    pub instance: u32,
}

#[derive(Default)]
pub(super) struct CasterRecords {
    pub buffers: Vec<Mirror<u32>>,
    /// How many of them are filled, and the words of the next.
    filled: usize,
    words: Vec<u32>,
    most_words: usize,
}

impl CasterRecords {
    pub fn begin(&mut self, buffer_limit: u64) {
        (self.filled, self.most_words) = (
            0,
            (buffer_limit.min(MOST_BYTES) as usize & !15) / size_of::<u32>(),
        );
        self.words.clear();
    }

    pub fn push(
        &mut self,
        projector: &Projector,
        instance: &Instance,
        drawable: &Drawable,
        variant: Variant,
    ) -> CasterIndex {
        let record = |matrix: &Affine3A| CasterRecord {
            clip_rows: projector.rows_for(matrix).map(Into::into),
            to_radius: projector.bulb.map_or(Vec2::ZERO, |bulb| {
                Vec2::new(bulb.tangent, 1.0) / bulb.radius.max(1e-9)
            }),
            opacity: instance.appearance().opacity,
            material: drawable.material.slot.index,
            pose_row: instance.pose_row,
        };
        if !variant.has(MaterialKey::CUSTOM) {
            return self.push_record(&record(&instance.matrix));
        }
        let plain = record(&Affine3A::from_translation(
            instance.matrix.translation.into(),
        ));
        self.push_record(&CustomCasterRecord {
            plain,
            world_rows: rows_of(&instance.matrix).map(Into::into),
        })
    }

    /// One that covers nothing, and will do for any variant.
    pub fn push_stand_in(&mut self) {
        self.push_record(&CustomCasterRecord::zeroed());
    }

    /// It starts at a multiple of its size.
    fn push_record<T: Pod>(&mut self, record: &T) -> CasterIndex {
        let words: &[u32] = bytemuck::cast_slice(std::slice::from_ref(record));
        if self.words.len() + 2 * words.len() > self.most_words {
            self.flush();
        }
        let index = self.words.len().div_ceil(words.len());
        self.words.resize(index * words.len(), 0);
        self.words.extend_from_slice(words);
        CasterIndex {
            buffer: self.filled,
            instance: index as u32,
        }
    }

    pub fn finish(&mut self) {
        self.flush();
        self.buffers.truncate(self.filled);
        self.words = Vec::new();
    }

    pub fn upload(&mut self, recorder: &mut Recorder<'_>) -> Result<(), Error> {
        self.buffers
            .iter_mut()
            .try_for_each(|buffer| buffer.upload(recorder).map(drop))
    }

    fn flush(&mut self) {
        if self.filled == self.buffers.len() {
            self.buffers
                .push(Mirror::buffer("shadow casters", wgpu::BufferUsages::VERTEX));
        }
        self.buffers[self.filled].set(&self.words);
        self.words.clear();
        self.filled += 1;
    }
}
