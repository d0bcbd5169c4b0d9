//! One level of detail of a mesh. All of its levels index the same vertices.

use std::{ops::Range, sync::OnceLock};

use glam::Vec3;

use crate::{
    Aabb, Error, Mesh, Topology,
    gpu::{Allocation, Gpu, Pool},
};

pub(super) const MOST_LEVELS: usize = 16;
/// A triangle is kept for occlusion culling if it has this share of the area of the mesh's box.
const LEAST_OCCLUDER_SHARE: f32 = 1.0 / 2048.0;
const MOST_OCCLUDER_TRIANGLES: usize = 1024;

pub(crate) struct Level {
    pub corners: u32,
    /// How far it may stray from the mesh, in the mesh's own units.
    pub(super) error: f32,
    /// Its largest triangles, largest first. Any of a mesh's triangles hide no more than all do.
    pub(super) occluder: Box<[[Vec3; 3]]>,
    /// It is set once it has been made.
    pub(super) coarser: OnceLock<Box<Self>>,
    indices: Option<(Allocation, wgpu::IndexFormat)>,
}

impl Level {
    /// Without `indices`, it takes the mesh's vertices in order.
    pub(super) fn new(
        gpu: &mut Gpu,
        pool: &mut Pool,
        mesh: &Mesh,
        indices: &[u32],
        error: f32,
    ) -> Result<Self, Error> {
        let (bytes, format) = match mesh.positions.len() < usize::from(u16::MAX) {
            true => (
                indices
                    .iter()
                    .flat_map(|&index| (index as u16).to_le_bytes())
                    .collect(),
                wgpu::IndexFormat::Uint16,
            ),
            false => (
                bytemuck::cast_slice(indices).to_vec(),
                wgpu::IndexFormat::Uint32,
            ),
        };
        let allocation = (!indices.is_empty())
            .then(|| pool.insert(gpu, bytes))
            .transpose()?;
        let corners = allocation
            .as_ref()
            .map_or(mesh.positions.len(), |_| indices.len());
        Ok(Self {
            corners: corners as u32,
            error,
            occluder: match mesh.topology {
                Topology::Triangles => largest_triangles(&mesh.positions, indices),
                _ => Box::default(),
            },
            coarser: OnceLock::new(),
            indices: allocation.map(|allocation| (allocation, format)),
        })
    }

    /// It, and those that are coarser.
    pub(super) fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |level| level.coarser.get().map(Box::as_ref))
    }

    pub(super) fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        if let Some((indices, format)) = &self.indices {
            let bytes = u64::from(self.corners) * u64::from(format.byte_size());
            pass.set_index_buffer(indices.slice(0..bytes), *format);
        }
    }

    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass<'_>, instances: Range<u32>) {
        match self.indices {
            Some(_) => pass.draw_indexed(0..self.corners, 0, instances),
            None => pass.draw(0..self.corners, instances),
        }
    }
}

pub(super) fn area_of([a, b, c]: [Vec3; 3]) -> f32 {
    0.5 * (b - a).cross(c - a).length()
}

fn largest_triangles(positions: &[Vec3], indices: &[u32]) -> Box<[[Vec3; 3]]> {
    let all = indices.as_chunks().0.iter();
    let all = all.map(|triangle| triangle.map(|vertex| positions[vertex as usize]));
    let half = Aabb::of(all.clone().flatten()).half();
    let least = LEAST_OCCLUDER_SHARE * 8.0 * (half.x * half.y + half.y * half.z + half.z * half.x);
    let mut large: Vec<_> = all
        .map(|triangle| (area_of(triangle), triangle))
        .filter(|&(area, _)| area > least)
        .collect();
    large.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    large.truncate(MOST_OCCLUDER_TRIANGLES);
    large.into_iter().map(|(_, triangle)| triangle).collect()
}
