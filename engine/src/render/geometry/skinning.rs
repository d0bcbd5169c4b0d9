//! Skins vertices once in compute, for the instances that a view's passes would skin several times.

use bytemuck::{Pod, Zeroable};
use glam::{UVec4, uvec3};
use lampwick_shaders::MeshKey;
use wgpu::BufferUsages;

use super::{Drawable, DrawableId, Geometry, Instance, InstanceTable, ResidentMesh};
use crate::{
    Error,
    gpu::{Binding, Bindings, Mirror, Recorder, Shader, table},
};

const WORKGROUP: u32 = 64;
const MOST_WORKGROUPS: u32 = 65_535;
/// Instances that don't fit in this many rows, which take 64 MiB, are skinned by each pass.
const MOST_ROWS: u64 = 1 << 22;

/// One instance in one draw.
#[derive(Clone, Copy)]
pub(crate) struct SkinnedDraw {
    drawable: DrawableId,
    pose_row: u32,
    /// How many vertices it skins: about one for each triangle of its level of detail.
    vertices: u32,
}

impl SkinnedDraw {
    /// `None` unless it can be skinned in compute.
    pub fn of(instance: &Instance, drawable: &Drawable, level: u8) -> Option<Self> {
        let mesh = &drawable.mesh;
        (drawable.variant.has(MeshKey::SKINNED) && mesh.is_storage).then(|| Self {
            drawable: instance.drawable,
            pose_row: instance.pose_row,
            vertices: if level == 0 {
                mesh.vertex_count
            } else {
                mesh.triangles(level).min(mesh.vertex_count)
            },
        })
    }
}

/// See `skin.wesl`. Each is bound by itself, so it is as long as any device's alignment.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct MeshRecord {
    attributes: [u32; 4],
    vertices: u32,
    first_job: u32,
    _padding: [[u32; 29]; 2],
}

/// The instances of one drawable.
struct Run {
    drawable: DrawableId,
    jobs: u32,
}

pub(super) struct Skinning {
    runs: Vec<Run>,
    meshes: Mirror<MeshRecord>,
    jobs: Mirror<u32>,
    /// Of the results: in this frame, and in any.
    rows: u32,
    most_rows: u32,
    /// The meshes' records, the jobs and the results, on the device.
    buffers: Option<(wgpu::Buffer, Binding, wgpu::TextureView)>,
}

impl Default for Skinning {
    fn default() -> Self {
        Self {
            runs: Vec::new(),
            meshes: Mirror::buffer("the skinned meshes", BufferUsages::UNIFORM),
            jobs: Mirror::buffer("the poses to skin", BufferUsages::STORAGE),
            rows: 0,
            most_rows: 0,
            buffers: None,
        }
    }
}

impl Skinning {
    /// Chooses the instances, and says in the header of each one's pose where its vertices will be.
    pub fn plan(
        &mut self,
        table: &InstanceTable,
        mut draws: Vec<SkinnedDraw>,
        poses: &mut [UVec4],
    ) {
        draws.sort_unstable_by_key(|draw| (draw.drawable, draw.pose_row));
        let (mut meshes, mut jobs) = (Vec::new(), Vec::new());
        (self.runs, self.rows) = (Vec::new(), 0);
        for alike in draws.chunk_by(|a, b| a.drawable == b.drawable) {
            let (drawable, first_job) = (alike[0].drawable, jobs.len() as u32);
            let mesh = &table.drawables[drawable].mesh;
            let width = 1
                + (mesh.attributes & (MeshKey::NORMALS | MeshKey::TANGENTS))
                    .bits()
                    .count_ones();
            let rows = u64::from(mesh.vertex_count) * u64::from(width);
            for draws in alike.chunk_by(|a, b| a.pose_row == b.pose_row) {
                let spared: u64 = draws.iter().map(|draw| u64::from(draw.vertices)).sum();
                let fits = u64::from(self.rows) + rows <= MOST_ROWS
                    && jobs.len() as u32 - first_job < MOST_WORKGROUPS;
                if fits
                    && mesh.vertex_count / WORKGROUP < MOST_WORKGROUPS
                    && spared >= 2 * u64::from(mesh.vertex_count)
                {
                    let header = &mut poses[draws[0].pose_row as usize];
                    (header.y, header.z) = (self.rows, width);
                    self.rows += rows as u32;
                    jobs.push(draws[0].pose_row);
                }
            }
            if let count @ 1.. = jobs.len() as u32 - first_job {
                self.runs.push(Run {
                    drawable,
                    jobs: count,
                });
                meshes.push(MeshRecord::new(mesh, first_job));
            }
        }
        self.meshes.set(&meshes);
        self.jobs.set(&jobs);
    }

    /// Returns the binding of the results.
    pub fn upload(&mut self, recorder: &mut Recorder<'_>) -> Result<Binding, Error> {
        self.most_rows = self.most_rows.max(self.rows);
        let results = recorder.texture("the skinned vertices", table::writable(self.most_rows))?;
        self.meshes.upload(recorder)?;
        let meshes = self.meshes.slice().buffer().clone();
        self.buffers = Some((meshes, self.jobs.upload(recorder)?, results.clone()));
        Ok(Binding::Texels(results))
    }

    pub fn run(&self, recorder: &mut Recorder<'_>, geometry: &Geometry<'_>) {
        let Some((meshes, jobs, results)) = self.buffers.as_ref().filter(|_| !self.runs.is_empty())
        else {
            return;
        };
        puffin::profile_scope!("skinning");
        let (mut pass, size) = (
            recorder.compute_pass("skinning"),
            size_of::<MeshRecord>() as u64,
        );
        for (index, run) in (0..).zip(&self.runs) {
            let mesh = &geometry.table.drawables[run.drawable].mesh;
            let own = Bindings::of(
                "skinned_mesh",
                Binding::UniformRange {
                    buffer: meshes.clone(),
                    offset: index * size,
                    size,
                },
            )
            .with("mesh_words", Binding::Storage(mesh.buffer().clone()))
            .with("skinning_jobs", jobs.clone())
            .with("skinning_results", Binding::WritableTexels(results.clone()));
            let groups = [
                &recorder.compute_group(&own),
                &recorder.compute_group(&geometry.pose_bindings(mesh)),
            ];
            let read = MeshKey::NORMALS | MeshKey::TANGENTS | MeshKey::MORPHED | MeshKey::SKINNED;
            let shader = Shader::new("skin").with((mesh.attributes & read) | MeshKey::SKINNING);
            let workgroups = uvec3(mesh.vertex_count.div_ceil(WORKGROUP), run.jobs, 1);
            recorder
                .gpu
                .dispatch(&mut pass, shader, "main", groups, workgroups);
        }
    }
}

impl MeshRecord {
    fn new(mesh: &ResidentMesh, first_job: u32) -> Self {
        let attributes = [
            MeshKey::empty(),
            MeshKey::NORMALS,
            MeshKey::TANGENTS,
            MeshKey::SKINNED,
        ];
        Self {
            attributes: attributes.map(|attribute| (mesh.offset_of(attribute) / 4) as u32),
            vertices: mesh.vertex_count,
            first_job,
            ..Zeroable::zeroed()
        }
    }
}
