//! One mesh on the device, in ranges of buffers that all meshes share.

use std::{ops::Range, sync::OnceLock};

use bytemuck::{Pod, Zeroable, cast_slice};
use glam::{Vec3, Vec4};
use lampwick_shaders::MeshKey;
use wgpu::{VertexAttribute, vertex_attr_array};

use super::level::Level;
use crate::{
    Aabb, Error, Mesh, Topology,
    gpu::{Allocation, Gpu, Pool, Recorder, Texture, table},
    render::materials::VertexFactors,
};

/// Each attribute has a slot of its own, so that a pass fetches only those it uses. Positions need
/// no flag.
const SLOTS: [(MeshKey, u64, &[VertexAttribute]); 9] = [
    (MeshKey::empty(), 12, &vertex_attr_array![0 => Float32x3]),
    (MeshKey::NORMALS, 12, &vertex_attr_array![1 => Float32x3]),
    (MeshKey::TANGENTS, 16, &vertex_attr_array![2 => Float32x4]),
    (MeshKey::UV0, 8, &vertex_attr_array![3 => Float32x2]),
    (MeshKey::UV1, 8, &vertex_attr_array![4 => Float32x2]),
    (MeshKey::COLORS, 16, &vertex_attr_array![5 => Float32x4]),
    (
        MeshKey::SKINNED,
        24,
        &vertex_attr_array![6 => Uint16x4, 7 => Float32x4],
    ),
    (
        MeshKey::LIGHTMAPPED,
        8,
        &vertex_attr_array![15 => Float32x2],
    ),
    (
        MeshKey::MERGED,
        24,
        &vertex_attr_array![6 => Float32x4, 7 => Float32x2],
    ),
];

const STORAGE: wgpu::BufferUsages = wgpu::BufferUsages::VERTEX.union(wgpu::BufferUsages::STORAGE);

pub(crate) const INSTANCE_SLOT: usize = 7;

/// The attributes that a key reads, each with its slot. There are only eight, so the last three
/// share one: no mesh is more than one of skinned, lightmapped and merged.
fn slots_of(key: MeshKey) -> impl Iterator<Item = (usize, usize)> {
    (0..SLOTS.len())
        .filter(move |&index| key.contains(SLOTS[index].0))
        .map(|index| (index, index.min(INSTANCE_SLOT - 1)))
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Influence {
    joints: [u16; 4],
    weights: [f32; 4],
}

pub(crate) struct ResidentMesh {
    pub stamp: u64,
    pub topology: Topology,
    /// The attributes that it has.
    pub attributes: MeshKey,
    pub(super) finest: Level,
    pub bounds: Aabb,
    /// From the middle of the bounds to the farthest vertex.
    pub radius: f32,
    /// Whether, from outside, its front faces hide all of its back ones. Unknown until it casts a
    /// shadow.
    pub is_solid: OnceLock<bool>,
    /// The bounds, at rest, of the vertices that each joint moves.
    pub joint_bounds: Vec<Aabb>,
    pub morphs: Option<Morphs>,
    pub(super) vertex_count: u32,
    /// Whether a compute shader can read its vertices.
    pub(super) is_storage: bool,
    vertices: Allocation,
    sections: [Range<u64>; SLOTS.len()],
}

pub(crate) struct Morphs {
    /// For each target, for each vertex: a position, and maybe a normal and a tangent.
    pub offsets: Texture,
    pub rows_per_vertex: u32,
    pub vertices: u32,
    /// The bounds of each target's offsets to the positions.
    pub reach: Vec<Aabb>,
}

/// WebGL2 allows no buffer to hold both vertices and indices.
pub(super) struct MeshPools {
    vertices: Pool,
    /// Those of skinned meshes, where there are compute shaders.
    storage: Pool,
    pub indices: Pool,
}

impl Default for MeshPools {
    fn default() -> Self {
        Self {
            vertices: Pool::new("a mesh's vertices", wgpu::BufferUsages::VERTEX, 64),
            storage: Pool::new("a skinned mesh's vertices", STORAGE, 64),
            indices: Pool::new("a mesh's indices", wgpu::BufferUsages::INDEX, 16),
        }
    }
}

impl MeshPools {
    /// `mesh` must be valid. Only a merged one has `factors`.
    pub fn insert(
        &mut self,
        gpu: &mut Gpu,
        mesh: &Mesh,
        factors: &[VertexFactors],
        stamp: u64,
    ) -> Result<ResidentMesh, Error> {
        puffin::profile_function!();
        let influences: Vec<Influence> = mesh
            .joints
            .iter()
            .zip(&mesh.weights)
            .map(influence)
            .collect();
        let attributes: [&[u8]; SLOTS.len()] = [
            cast_slice(&mesh.positions),
            cast_slice(&mesh.normals),
            cast_slice(&mesh.tangents),
            cast_slice(&mesh.uvs[0]),
            cast_slice(&mesh.uvs[1]),
            cast_slice(&mesh.colors),
            cast_slice(&influences),
            cast_slice(&mesh.lightmap_uvs),
            cast_slice(factors),
        ];
        let mut end = 0;
        let sections = attributes.map(|bytes| {
            end += bytes.len() as u64;
            end - bytes.len() as u64..end
        });
        let present = SLOTS
            .iter()
            .zip(attributes)
            .map(|((flag, ..), bytes)| flag.when(!bytes.is_empty()));
        let morphs = (!mesh.morph_targets.is_empty())
            .then(|| Morphs::upload(gpu, mesh))
            .transpose()?;
        let bounds = mesh.bounds();
        let is_storage =
            !influences.is_empty() && gpu.can_compute() && end < gpu.buffer_limit(STORAGE) / 2;
        let pool = if is_storage {
            &mut self.storage
        } else {
            &mut self.vertices
        };
        Ok(ResidentMesh {
            stamp,
            topology: mesh.topology,
            attributes: present.collect::<MeshKey>()
                | MeshKey::MORPHED.when(morphs.is_some())
                | MeshKey::CURVED.when(mesh.is_curved()),
            finest: Level::new(gpu, &mut self.indices, mesh, &mesh.indices, 0.0)?,
            bounds,
            radius: mesh
                .positions
                .iter()
                .map(|position| position.distance(bounds.center()))
                .fold(0.0, f32::max),
            is_solid: OnceLock::new(),
            joint_bounds: joint_bounds(&mesh.positions, &influences),
            morphs,
            vertex_count: mesh.positions.len() as u32,
            is_storage,
            vertices: pool.insert(gpu, attributes.concat())?,
            sections,
        })
    }

    pub fn upload(&mut self, recorder: &mut Recorder<'_>) {
        self.vertices.upload(recorder);
        self.storage.upload(recorder);
        self.indices.upload(recorder);
    }
}

impl ResidentMesh {
    /// The vertex buffers that a key reads, with `instances` in the last slot.
    pub fn layouts(
        key: MeshKey,
        instances: wgpu::VertexBufferLayout<'static>,
    ) -> [Option<wgpu::VertexBufferLayout<'static>>; 8] {
        let mut layouts: [_; 8] = Default::default();
        for (index, slot) in slots_of(key) {
            let ((_, array_stride, attributes), step_mode) =
                (SLOTS[index], wgpu::VertexStepMode::Vertex);
            layouts[slot] = Some(wgpu::VertexBufferLayout {
                array_stride,
                step_mode,
                attributes,
            });
        }
        layouts[INSTANCE_SLOT] = Some(instances);
        layouts
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>, key: MeshKey) {
        for (index, slot) in slots_of(key) {
            pass.set_vertex_buffer(
                slot as u32,
                self.vertices.slice(self.sections[index].clone()),
            );
        }
    }

    /// The buffer that holds its vertices.
    pub(super) fn buffer(&self) -> &wgpu::Buffer {
        self.vertices.buffer()
    }

    /// Where an attribute starts in that, in bytes.
    pub(super) fn offset_of(&self, attribute: MeshKey) -> u64 {
        let slot = SLOTS.iter().position(|(flag, ..)| *flag == attribute);
        self.vertices.offset() + self.sections[slot.expect("it is an attribute")].start
    }

    /// Level 0 is the mesh itself.
    pub fn level(&self, number: u8) -> &Level {
        (self.finest.chain().nth(number.into())).expect("only levels that exist are chosen")
    }

    /// The same for one mesh all through a frame, and different for any other.
    pub fn id(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    pub fn triangles(&self, level: u8) -> u32 {
        if self.topology == Topology::Triangles {
            self.level(level).corners / 3
        } else {
            0
        }
    }
}

/// Makes the weights sum to one, and points unused joints at one that is sure to exist.
fn influence((joints, weights): (&[u16; 4], &Vec4)) -> Influence {
    let weights = weights.max(Vec4::ZERO) / weights.max(Vec4::ZERO).element_sum();
    let weights = if weights.is_finite() {
        weights
    } else {
        Vec4::X
    }
    .to_array();
    Influence {
        joints: std::array::from_fn(|i| if weights[i] > 0.0 { joints[i] } else { 0 }),
        weights,
    }
}

fn joint_bounds(positions: &[Vec3], influences: &[Influence]) -> Vec<Aabb> {
    let mut bounds = Vec::new();
    for (&position, influence) in positions.iter().zip(influences) {
        for (joint, _) in influence
            .joints
            .into_iter()
            .map(usize::from)
            .zip(influence.weights)
            .filter(|&(_, weight)| weight > 0.0)
        {
            bounds.resize(bounds.len().max(joint + 1), Aabb::EMPTY);
            bounds[joint] = bounds[joint].union(Aabb::of([position]));
        }
    }
    bounds
}

impl Morphs {
    fn upload(gpu: &mut Gpu, mesh: &Mesh) -> Result<Self, Error> {
        let targets = mesh
            .morph_targets
            .iter()
            .map(|target| [&target.positions, &target.normals, &target.tangents]);
        let last_used = targets
            .clone()
            .filter_map(|lists| lists.iter().rposition(|list| !list.is_empty()))
            .max();
        let (rows_per_vertex, vertices) = (last_used.unwrap_or(0) + 1, mesh.positions.len());
        let rows = targets.flat_map(|lists| {
            let offset = move |row: usize| {
                lists[row % rows_per_vertex]
                    .get(row / rows_per_vertex)
                    .copied()
                    .unwrap_or_default()
            };
            (0..vertices * rows_per_vertex).map(move |row| offset(row).extend(0.0))
        });
        let reach = |target: &crate::MorphTarget| {
            Aabb::of(target.positions.iter().copied().chain([Vec3::ZERO]))
        };
        Ok(Self {
            offsets: table::filled(gpu, "its morph targets", rows.collect())?,
            rows_per_vertex: rows_per_vertex as u32,
            vertices: vertices as u32,
            reach: mesh.morph_targets.iter().map(reach).collect(),
        })
    }
}
