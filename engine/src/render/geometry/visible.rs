//! Sorts what one view sees, and joins it into instanced draws.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    DrawableId, InstanceTable, OcclusionBuffer,
    culling::{CullCounts, Culler, Seen, Shortcuts},
    sort_key::SortKey,
};
use crate::{Aabb, render::camera::PlacedCamera};

/// One draw.
pub(crate) struct Batch {
    pub drawable: DrawableId,
    pub level: u8,
    pub instances: Range<u32>,
}

pub(crate) struct Visible {
    /// By pipeline, and then roughly front to back, so that hidden pixels aren't shaded.
    pub opaque: Vec<Batch>,
    /// Back to front.
    pub blended: Vec<Batch>,
    /// Each instance that is drawn. The opaque ones come first.
    pub(super) drawn: Vec<SortKey>,
    pub bounds: Aabb,
    pub counts: CullCounts,
    pub occlusion: Option<OcclusionBuffer>,
    pub(super) has_billboards: bool,
    /// It changes whenever `drawn` does, or any of those instances may have.
    pub(super) stamp: u64,
    /// The opaque ones as they were found when they were last sorted, and the table's revision.
    unsorted: Vec<SortKey>,
    revision: [u64; 2],
}

impl Default for Visible {
    fn default() -> Self {
        Self {
            opaque: Vec::new(),
            blended: Vec::new(),
            drawn: Vec::new(),
            bounds: Aabb::EMPTY,
            counts: CullCounts::default(),
            occlusion: None,
            has_billboards: false,
            stamp: 0,
            unsorted: Vec::new(),
            revision: [0; 2],
        }
    }
}

impl Visible {
    /// With `is_inverted`, it finds what is occluded in place of what isn't.
    pub fn find(
        &mut self,
        table: &InstanceTable,
        camera: &PlacedCamera,
        shortcuts: Shortcuts,
        is_inverted: bool,
    ) {
        puffin::profile_scope!("batch meshes");
        let culler = Culler::new(table, camera, shortcuts);
        let occlusion = culler.occlusion();
        let seen = culler.cull(occlusion.as_ref(), is_inverted);
        self.occlusion = occlusion.filter(|_| !is_inverted);
        self.bounds = seen
            .iter()
            .map(|seen| seen.bounds)
            .fold(Aabb::EMPTY, Aabb::union);
        self.has_billboards = seen.iter().any(|seen| seen.has_billboards);
        let total =
            |count: fn(&CullCounts) -> u32| seen.iter().map(|seen| count(&seen.counts)).sum();
        self.counts = CullCounts {
            drawn: total(|counts| counts.drawn),
            occluded: total(|counts| counts.occluded),
            simplified: total(|counts| counts.simplified),
        };

        if std::mem::replace(&mut self.revision, table.revision) != table.revision
            || !self.is_still_in_order(&seen)
        {
            self.batch_opaque(table, &seen);
            self.stamp += 1;
        }
        let before = self.drawn.split_off(self.unsorted.len());
        self.batch_blended(table, &seen);
        self.stamp += u64::from(before != self.drawn[self.unsorted.len()..]);
    }

    fn is_still_in_order(&self, seen: &[Seen]) -> bool {
        let mut old = &self.unsorted[..];
        let is_like = |seen: &Seen| {
            let old = old.split_off(..seen.opaque.len());
            old.is_some_and(|old| {
                old.iter()
                    .zip(&seen.opaque)
                    .all(|(old, &new)| old.is_like(new))
            })
        };
        seen.iter().all(is_like) && old.is_empty()
    }

    fn batch_opaque(&mut self, table: &InstanceTable, seen: &[Seen]) {
        self.unsorted.clear();
        seen.iter()
            .for_each(|seen| self.unsorted.extend(&seen.opaque));
        let mut keys = self.unsorted.clone();
        keys.par_sort_unstable();
        let mut runs: Vec<_> = keys.chunk_by(|a, b| a.batch() == b.batch()).collect();
        // An edit gives a drawable a new index, which mustn't change the order.
        runs.sort_unstable_by_key(|run| (run[0].band(), run[0].slot()));
        // Pipelines take their turns in the order of their nearest draws.
        let mut turns = FxHashMap::default();
        runs.sort_by_cached_key(|run| {
            let next = turns.len();
            *turns
                .entry(table.get(run[0].slot()).1.pipeline)
                .or_insert(next)
        });
        self.drawn.clear();
        self.opaque = runs
            .into_iter()
            .map(|run| self.append(table, run))
            .collect();
    }

    fn batch_blended(&mut self, table: &InstanceTable, seen: &[Seen]) {
        let mut all: Vec<_> = seen.iter().flat_map(|seen| &seen.blended).collect();
        all.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.slot().cmp(&b.1.slot())));
        let keys: Vec<_> = all.into_iter().map(|&(_, key)| key).collect();
        let runs = keys
            .chunk_by(|a, b| a.batch() == b.batch() && table.get(a.slot()).1.blends_in_one_draw());
        self.blended = runs.map(|run| self.append(table, run)).collect();
    }

    fn append(&mut self, table: &InstanceTable, run: &[SortKey]) -> Batch {
        let first = self.drawn.len() as u32;
        self.drawn.extend(run);
        Batch {
            drawable: table.get(run[0].slot()).0.drawable,
            level: run[0].level(),
            instances: first..self.drawn.len() as u32,
        }
    }
}

impl Batch {
    /// A batch for each of its instances.
    pub fn singly(&self) -> impl Iterator<Item = Self> {
        self.instances.clone().map(|index| Self {
            instances: index..index + 1,
            ..*self
        })
    }
}
