//! Culls objects against the frustum, sorts them, and joins those of a kind into instanced draws.

use std::ops::Range;

use glam::{Vec4, vec4};
use lampwick_shaders::Variant;

use super::{Lens, Object, Objects, poses::rows_of};
use crate::{Aabb, gpu::Mirror, resident::Blending};

pub(crate) struct Batch {
    pub kind: u32,
    pub instances: Range<u32>,
}

pub(crate) struct Batches {
    /// Roughly front to back, so that hidden pixels aren't shaded.
    pub opaque: Vec<Batch>,
    /// Back to front.
    pub blended: Vec<Batch>,
    /// The index of each instance's object. The opaque ones come first.
    pub visible: Vec<u32>,
    /// See `Instance` in `mesh.wesl`.
    pub instances: Mirror<Vec4>,
    /// How many of those rows each instance takes.
    pub rows: usize,
    /// Around all that is visible, `air` included.
    pub bounds: Aabb,
    /// Around the fog that scatters light, if any does.
    pub air: Option<Aabb>,
}

impl Default for Batches {
    fn default() -> Self {
        let instances = Mirror::buffer("the visible instances", wgpu::BufferUsages::VERTEX);
        Self {
            opaque: Vec::new(),
            blended: Vec::new(),
            visible: Vec::new(),
            instances,
            rows: 0,
            bounds: Aabb::EMPTY,
            air: None,
        }
    }
}

impl Batches {
    pub fn build(&mut self, objects: &Objects, lens: &Lens, air: Option<Aabb>) {
        puffin::profile_scope!("batch meshes");
        let (mut opaque, mut blended) = (Vec::new(), Vec::new());
        let mut nearest = vec![f32::INFINITY; objects.kinds.len()];
        (self.bounds, self.air) = (air.unwrap_or(Aabb::EMPTY), air);
        let is_seen = |object: &Object| lens.layers.meets(object.layers) && lens.sees_box(&object.bounds);
        for (index, object) in (0..).zip(&objects.all).filter(|(_, object)| is_seen(object)) {
            self.bounds = self.bounds.union(object.bounds);
            if objects.kind(object).material.blending == Blending::Opaque {
                // By the far side, so that floors and walls come after what stands in front of them.
                let farthest = lens.distances_of(&object.bounds).1;
                nearest[object.kind as usize] = nearest[object.kind as usize].min(farthest);
                opaque.push((object.kind, farthest, index));
            } else {
                blended.push((object.kind, (object.bounds.center() - lens.eye).dot(lens.forward), index));
            }
        }
        opaque.sort_unstable_by_key(|&(kind, distance, index)| {
            u128::from(kind) << 64 | u128::from(distance.to_bits()) << 32 | u128::from(index)
        });
        blended.sort_by(|a, b| b.1.total_cmp(&a.1));

        self.visible.clear();
        let mut batch = |run: &[(u32, f32, u32)]| {
            let first = self.visible.len() as u32;
            self.visible.extend(run.iter().map(|&(.., index)| index));
            Batch { kind: run[0].0, instances: first..self.visible.len() as u32 }
        };
        self.opaque = opaque.chunk_by(|a, b| a.0 == b.0).map(&mut batch).collect();
        self.opaque.sort_by(|a, b| nearest[a.kind as usize].total_cmp(&nearest[b.kind as usize]));
        self.blended = blended
            .chunk_by(|a, b| a.0 == b.0 && objects.kinds[a.0 as usize].blends_in_one_draw())
            .map(&mut batch)
            .collect();

        self.rows = 5 + usize::from(objects.planes.contains(Variant::LAYERS));
        let mut instances = Vec::with_capacity(self.rows * self.visible.len());
        self.objects(objects).for_each(|object| instances.extend_from_slice(&instance(object)[..self.rows]));
        self.instances.set(&instances);
    }

    /// The visible objects, in the order of their instances.
    pub fn objects<'a>(&'a self, objects: &'a Objects) -> impl Iterator<Item = &'a Object> {
        self.visible.iter().map(|&index| &objects.all[index as usize])
    }

    pub fn blended_objects<'a>(&'a self, objects: &'a Objects) -> impl Iterator<Item = &'a Object> {
        self.objects(objects).skip(self.blended.first().map_or(usize::MAX, |batch| batch.instances.start as usize))
    }
}

fn instance(object: &Object) -> [Vec4; 6] {
    let ([x, y, z], look) = (rows_of(&object.matrix), &object.appearance);
    let layers = vec4((object.layers.0 & 0xffff) as f32, (object.layers.0 >> 16) as f32, 0.0, 0.0);
    [x, y, z, look.tint.extend(look.opacity), look.emission.extend(object.pose.0 as f32), layers]
}
