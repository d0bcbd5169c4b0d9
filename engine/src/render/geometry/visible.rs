//! Culls the instance table against one view's frustum, sorts what is left, and joins it into
//! instanced draws.

use std::ops::Range;

use glam::UVec4;
use lampwick_shaders::{MaterialKey, MeshKey, Variant};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    Drawable, DrawableId, Instance, InstanceTable, instance_table::CHUNK, record::InstanceRecord,
};
use crate::{
    Aabb, Error,
    gpu::{Binding, Mirror, Recorder},
    render::camera::{Frustum, PlacedCamera},
};

pub(crate) struct Batch {
    pub drawable: DrawableId,
    pub instances: Range<u32>,
}

pub(crate) struct Visible {
    /// By pipeline, and then roughly front to back, so that hidden pixels aren't shaded.
    pub opaque: Vec<Batch>,
    /// Back to front.
    pub blended: Vec<Batch>,
    /// The slot of each instance that is drawn. The opaque ones come first.
    slots: Vec<u32>,
    pub bounds: Aabb,
    seen: Vec<Seen>,
    keys: Vec<SortKey>,
}

/// The device's copy of one view's instances.
pub(crate) struct InstanceBuffers {
    records: Mirror<InstanceRecord>,
    poses: Mirror<UVec4>,
}

impl Default for InstanceBuffers {
    fn default() -> Self {
        Self {
            records: Mirror::buffer("the visible instances", wgpu::BufferUsages::VERTEX),
            poses: Mirror::table("the poses"),
        }
    }
}

impl Default for Visible {
    fn default() -> Self {
        Self {
            opaque: Vec::new(),
            blended: Vec::new(),
            slots: Vec::new(),
            bounds: Aabb::EMPTY,
            seen: Vec::new(),
            keys: Vec::new(),
        }
    }
}

/// Sorts opaque instances by drawable, then by distance in sixteenths of a doubling, and then by
/// slot. So coarse a distance keeps the order steady as the camera moves, and near that of memory.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SortKey(u64);

impl SortKey {
    const SLOT_BITS: u32 = 26;
    const DISTANCE_BITS: u32 = 12;

    fn new(drawable: u32, distance: f32, slot: u32) -> Self {
        let band = distance.max(0.0).to_bits() << 1 >> (32 - Self::DISTANCE_BITS);
        let major = u64::from(drawable) << Self::DISTANCE_BITS | u64::from(band);
        Self(major << Self::SLOT_BITS | u64::from(slot))
    }

    fn drawable(self) -> u64 {
        self.0 >> (Self::SLOT_BITS + Self::DISTANCE_BITS)
    }

    fn band(self) -> u64 {
        (self.0 >> Self::SLOT_BITS) % (1 << Self::DISTANCE_BITS)
    }

    fn slot(self) -> u32 {
        self.0 as u32 % (1 << Self::SLOT_BITS)
    }
}

/// What one thread has found in view. It is kept for its memory.
#[derive(Default)]
struct Seen {
    opaque: Vec<SortKey>,
    /// Each one's distance and slot.
    blended: Vec<(f32, u32)>,
}

impl Visible {
    pub fn find<'a>(
        &'a mut self,
        table: &'a InstanceTable,
        camera: &PlacedCamera,
        shading: ViewShading,
    ) -> Geometry<'a> {
        puffin::profile_scope!("batch meshes");
        self.cull(table, camera);
        self.slots.clear();
        self.batch_opaque(table);
        self.batch_blended(table);
        Geometry {
            table,
            visible: self,
            records: None,
            poses: None,
            shading,
        }
    }

    fn cull(&mut self, table: &InstanceTable, camera: &PlacedCamera) {
        const SHARE: usize = 4 * CHUNK;
        let frustum = Frustum::of(camera);
        self.seen
            .resize_with(table.cull_data.len().div_ceil(SHARE), Seen::default);
        let shares = table
            .cull_data
            .par_chunks(SHARE)
            .zip(&mut self.seen)
            .enumerate();
        let bounds = shares.map(|(share, (all, seen))| {
            let mut bounds = Aabb::EMPTY;
            seen.opaque.clear();
            seen.blended.clear();
            for (slot, data) in ((share * SHARE) as u32..).zip(all) {
                if camera.layers.meets(data.layers) && frustum.sees(&data.bounds) {
                    let (nearest, farthest) = camera.distances_of(&data.bounds);
                    // Opaque ones go by their far side, so that floors and walls come after what
                    // stands before them.
                    match data.is_opaque {
                        true => seen
                            .opaque
                            .push(SortKey::new(data.drawable, farthest, slot)),
                        false => seen.blended.push((nearest.midpoint(farthest), slot)),
                    }
                    bounds = bounds.union(data.bounds);
                }
            }
            bounds
        });
        self.bounds = bounds.reduce(|| Aabb::EMPTY, Aabb::union);
    }

    fn batch_opaque(&mut self, table: &InstanceTable) {
        self.keys.clear();
        self.seen
            .iter()
            .for_each(|seen| self.keys.extend(&seen.opaque));
        self.keys.par_sort_unstable();
        let runs = self.keys.chunk_by(|a, b| a.drawable() == b.drawable());
        let mut runs: Vec<_> = runs
            .map(|run| (table.get(run[0].slot()).0.drawable, run))
            .collect();
        // An edit gives a drawable a new index, which mustn't change the order.
        runs.sort_unstable_by_key(|(_, run)| (run[0].band(), run[0].slot()));
        // Pipelines take their turns in the order of their nearest draws.
        let mut turns = FxHashMap::default();
        runs.sort_by_cached_key(|&(drawable, _)| {
            let next = turns.len();
            *turns
                .entry(table.drawables[drawable].pipeline)
                .or_insert(next)
        });
        let batch = |(drawable, run): (DrawableId, &[SortKey])| {
            Batch::append(&mut self.slots, drawable, run.iter().map(|key| key.slot()))
        };
        self.opaque = runs.into_iter().map(batch).collect();
    }

    fn batch_blended(&mut self, table: &InstanceTable) {
        let mut all: Vec<_> = self.seen.iter().flat_map(|seen| &seen.blended).collect();
        all.sort_by(|a, b| b.0.total_cmp(&a.0));
        let drawable_of = |&(_, slot): &(f32, u32)| table.get(slot).0.drawable;
        let runs = all.chunk_by(|a, b| {
            drawable_of(a) == drawable_of(b) && table.drawables[drawable_of(a)].blends_in_one_draw()
        });
        let batch = |run: &[&(f32, u32)]| {
            Batch::append(
                &mut self.slots,
                drawable_of(run[0]),
                run.iter().map(|seen| seen.1),
            )
        };
        self.blended = runs.map(batch).collect();
    }
}

impl Batch {
    fn append(slots: &mut Vec<u32>, drawable: DrawableId, more: impl Iterator<Item = u32>) -> Self {
        let first = slots.len() as u32;
        slots.extend(more);
        Self {
            drawable,
            instances: first..slots.len() as u32,
        }
    }
}

/// What a view changes in how every surface is worked out.
#[derive(Clone, Copy)]
pub(crate) struct ViewShading {
    pub has_shadows: bool,
    pub smooths_highlights: bool,
}

/// One view's meshes.
pub(crate) struct Geometry<'a> {
    pub table: &'a InstanceTable,
    pub visible: &'a Visible,
    records: Option<wgpu::BufferSlice<'a>>,
    pub(super) poses: Option<Binding>,
    shading: ViewShading,
}

impl<'a> Geometry<'a> {
    pub fn upload(
        &mut self,
        recorder: &mut Recorder<'_>,
        buffers: &'a mut InstanceBuffers,
        camera: &PlacedCamera,
    ) -> Result<(), Error> {
        let (table, slots) = (self.table, &self.visible.slots);
        buffers
            .records
            .set_each(slots.len(), |index| table.record(slots[index], camera));
        buffers.records.upload(recorder)?;
        if table
            .drawables
            .flags
            .has(MeshKey::SKINNED | MeshKey::MORPHED)
        {
            self.poses = Some(buffers.poses.send(recorder, &table.poses)?);
        }
        self.records = Some(buffers.records.slice());
        Ok(())
    }

    pub fn drawable(&self, batch: &Batch) -> &Drawable {
        &self.table.drawables[batch.drawable]
    }

    pub fn variant_of(&self, drawable: &Drawable) -> Variant {
        (drawable.variant - MeshKey::CURVED.when(!self.shading.has_shadows))
            | MaterialKey::SMOOTH_HIGHLIGHTS.when(self.shading.smooths_highlights)
    }

    /// One that is drawn, by its index among the records.
    pub fn instance(&self, index: u32) -> (&Instance, &Drawable) {
        self.table.get(self.visible.slots[index as usize])
    }

    /// All that are drawn.
    pub fn instances(&self) -> impl Iterator<Item = (&Instance, &Drawable)> {
        self.visible.slots.iter().map(|&slot| self.table.get(slot))
    }

    pub fn blended_bounds(&self) -> impl Iterator<Item = &Aabb> {
        self.visible
            .blended
            .iter()
            .flat_map(|batch| batch.instances.clone())
            .map(|index| &self.instance(index).0.bounds)
    }

    pub(super) fn records(&self) -> wgpu::BufferSlice<'_> {
        self.records.expect("a view is uploaded before it is drawn")
    }
}
