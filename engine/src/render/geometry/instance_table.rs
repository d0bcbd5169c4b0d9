//! Gives each entity that has a mesh a stable slot. The world is compared with the table on all
//! cores, so no change goes unnoticed, none needs to be declared, and only what has changed is
//! worked out again.

use std::{
    collections::BTreeSet,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use bytemuck::Zeroable;
use glam::{Affine3A, Mat3A, UVec4, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    Drawable, DrawableId, Instance, Reader, Resources,
    changes::{Change, Changes},
    drawables::{Drawables, usage},
    grid::{CullData, Grid},
    merging::Merging,
    reading::{Components, Fingerprint, Reading},
    record::InstanceRecord,
};
use crate::{Aabb, Layers, render::camera::PlacedCamera, scene::DrawRange};

/// How many entities a thread takes at a time.
const CHUNK: usize = 4096;
const NO_SLOT: u32 = u32::MAX;

pub(crate) struct InstanceTable {
    // These four have an item for each slot.
    instances: Vec<Option<Instance>>,
    pub(super) records: Vec<InstanceRecord>,
    fingerprints: Vec<Fingerprint>,
    /// The update that last found it in the world.
    last_seen: Vec<AtomicU32>,
    vacant: BTreeSet<u32>,
    /// By the ids of their entities.
    slots: Vec<u32>,
    pub(super) updates: u32,
    /// The table's id, and how often any slot has changed.
    pub(super) revision: [u64; 2],
    pub grid: Grid,
    pub merging: Merging,
    /// Those of the casters that have one, by slot.
    caster_ranges: FxHashMap<u32, DrawRange>,
    /// The slots that the last update wrote.
    changed: Vec<u32>,
    pub drawables: Drawables,
    /// See `deform.wesl`. The first row is the pose of all that are at rest.
    pub poses: Vec<UVec4>,
    pub caster_changes: Changes,
    pub caster_bounds: Aabb,
}

impl InstanceTable {
    pub(super) fn new(id: u64) -> Self {
        Self {
            instances: Vec::new(),
            revision: [id, 0],
            grid: Grid::default(),
            merging: Merging::default(),
            caster_ranges: FxHashMap::default(),
            records: Vec::new(),
            fingerprints: Vec::new(),
            last_seen: Vec::new(),
            vacant: BTreeSet::new(),
            slots: Vec::new(),
            updates: 0,
            changed: Vec::new(),
            drawables: Drawables::default(),
            poses: Vec::new(),
            caster_changes: Changes::new(id),
            caster_bounds: Aabb::EMPTY,
        }
    }

    /// The instance in a slot that isn't vacant, and what it is drawn with.
    pub fn get(&self, slot: u32) -> (&Instance, &Drawable) {
        let instance = self.instances[slot as usize]
            .as_ref()
            .expect("only slots that are in use are handed out");
        (instance, &self.drawables[instance.drawable])
    }

    /// How many entities it draws.
    pub fn len(&self) -> usize {
        self.instances.len() - self.vacant.len() - self.merging.count()
    }

    /// The casters that are within their draw distance of only one of two eyes.
    pub fn casters_between(&self, [from, to]: [Vec3; 2]) -> impl Iterator<Item = Change> {
        let ranges = self.caster_ranges.iter().take_while(move |_| from != to);
        ranges
            .filter(move |(_, range)| range.holds(from) != range.holds(to))
            .filter_map(|(&slot, _)| Some((*self.get(slot).0.caster_extent()?).into()))
    }

    /// Returns whether this update loaded most of the world, and so is slow in any case.
    pub fn update(&mut self, reader: &Reader<'_>, resources: &mut Resources<'_>) -> bool {
        puffin::profile_scope!("read meshes");
        self.begin_update();
        self.drawables.mark_stale(resources);
        let (changes_before, in_use) = (self.caster_changes.end(), self.len());
        let mut query = reader.world.query::<Components<'_>>();
        let chunks: Vec<_> = query.iter_batched(CHUNK as u32).collect();
        let (found, changed): (Vec<_>, Vec<_>) = chunks
            .into_par_iter()
            .map(|chunk| self.compare(chunk, reader))
            .unzip();
        if found.iter().sum::<usize>() < in_use {
            self.remove_unseen();
        }

        let ids: Vec<Vec<_>> = changed
            .iter()
            .map(|chunk| {
                chunk
                    .iter()
                    .map(|reading| self.acquire(reading, resources))
                    .collect()
            })
            .collect();
        let build = |(reading, id): (&Reading<'_>, &Option<DrawableId>)| {
            Instance::new(reading, (*id)?, &self.drawables[(*id)?], reader.hierarchy)
        };
        let built: Vec<Vec<_>> = changed
            .par_iter()
            .zip(&ids)
            .map(|(readings, ids)| readings.iter().zip(ids).map(build).collect())
            .collect();
        for ((reading, id), built) in changed
            .iter()
            .flatten()
            .zip(ids.into_iter().flatten())
            .zip(built.into_iter().flatten())
        {
            if let (Some(id), None) = (id, &built) {
                self.drawables.release(id, usage(reading.appearance));
                resources.loader.warnings.report(format_args!(
                    "entity {:?} is not drawn: it has a value that is negative or not \
                     finite, or lacks a joint",
                    reading.entity
                ));
            }
            self.write(reading, built);
        }
        let is_loading = self.len() > 2 * in_use;
        self.drawables.settle();
        self.merge(resources, is_loading);
        self.drawables.settle();
        if self.caster_changes.end() != changes_before {
            self.caster_bounds = self.grid.caster_bounds();
        }
        is_loading
    }

    fn begin_update(&mut self) {
        self.updates = self.updates.wrapping_add(1);
        for slot in self.changed.drain(..) {
            if let Some(instance) = &mut self.instances[slot as usize] {
                instance.previous_matrix = instance.matrix;
            }
        }
        while self
            .vacant
            .last()
            .is_some_and(|&slot| slot as usize + 1 == self.instances.len())
        {
            self.vacant.pop_last();
            self.resize(self.instances.len() - 1);
        }
        self.caster_changes.trim(2 * self.instances.len() + 64);
        self.poses.clear();
        self.poses.push(UVec4::ZERO);
    }

    /// How many of these entities have a slot, and the readings of those that are new or differ.
    fn compare<'a>(
        &self,
        chunk: impl Iterator<Item = Components<'a>>,
        reader: &Reader<'a>,
    ) -> (usize, Vec<Reading<'a>>) {
        let (mut found, mut changed) = (0, Vec::new());
        let mut parents = reader.hierarchy.siblings();
        for components in chunk {
            let Some(reading) = reader.read(components, &mut parents) else {
                continue;
            };
            let slot = self.slot_of(&reading);
            if let Some(slot) = slot {
                self.last_seen[slot].store(self.updates, Relaxed);
                found += 1;
            }
            if !slot.is_some_and(|slot| self.is_current(slot, &reading)) {
                changed.push(reading);
            }
        }
        (found, changed)
    }

    #[inline(always)]
    fn slot_of(&self, reading: &Reading<'_>) -> Option<usize> {
        self.slots
            .get(reading.entity.id() as usize)
            .filter(|&&slot| slot != NO_SLOT)
            .map(|&slot| slot as usize)
    }

    #[inline(always)]
    fn is_current(&self, slot: usize, reading: &Reading<'_>) -> bool {
        let is_rest_current = |instance: &Instance| {
            !reading.is_posed()
                && instance.pose_row == 0
                && (
                    instance.appearance.as_ref(),
                    instance.range,
                    instance.lightmap_origin,
                ) == (reading.appearance, reading.range, reading.lightmap_origin)
                && !self.drawables.is_stale(instance.drawable)
        };
        self.fingerprints[slot] == reading.fingerprint()
            && (!(reading.has_extras() || self.drawables.has_stale())
                || self.instances[slot].as_ref().is_some_and(is_rest_current))
    }

    /// Moves an entity from the drawable that it had, if any, to the one that it needs now.
    fn acquire(
        &mut self,
        reading: &Reading<'_>,
        resources: &mut Resources<'_>,
    ) -> Option<DrawableId> {
        let (key, wanted) = (reading.draw_key(), usage(reading.appearance));
        let old = self
            .slot_of(reading)
            .and_then(|slot| self.instances[slot].as_ref());
        if let Some((id, held)) = old.map(|old| (old.drawable, usage(old.appearance.as_ref()))) {
            if held == wanted && self.drawables[id].key == key && !self.drawables.is_stale(id) {
                return Some(id);
            }
            self.drawables.release(id, held);
        }
        self.drawables.acquire(key, wanted, resources)
    }

    /// Puts an instance and its pose in the entity's slot or, if it can't be drawn, frees that.
    fn write(&mut self, reading: &Reading<'_>, built: Option<(Instance, Vec<UVec4>)>) {
        let (known, id) = (self.slot_of(reading), reading.entity.id() as usize);
        let Some((mut instance, pose)) = built else {
            known.and_then(|slot| self.vacate(slot));
            return;
        };
        let slot = known.unwrap_or_else(|| self.take_slot() as usize);
        self.slots.resize(self.slots.len().max(id + 1), NO_SLOT);
        self.slots[id] = slot as u32;
        if let Some(old) = self.instances[slot]
            .as_ref()
            .filter(|old| old.entity == instance.entity)
        {
            instance.previous_matrix = old.matrix;
        }
        if !pose.is_empty() {
            instance.pose_row = self.poses.len() as u32;
            self.poses.extend(pose);
        }
        instance.written = self.updates;
        self.fingerprints[slot] = reading.fingerprint();
        self.changed.push(slot as u32);
        self.replace(slot, Some(instance));
    }

    fn remove_unseen(&mut self) {
        for slot in 0..self.instances.len() {
            if *self.last_seen[slot].get_mut() != self.updates
                && !self.merging.is_merged(slot as u32)
                && let Some(gone) = self.vacate(slot)
            {
                self.drawables
                    .release(gone.drawable, usage(gone.appearance.as_ref()));
            }
        }
    }

    fn vacate(&mut self, slot: usize) -> Option<Instance> {
        let gone = self.replace(slot, None)?;
        self.slots[gone.entity.id() as usize] = NO_SLOT;
        Some(gone)
    }

    pub(super) fn take_slot(&mut self) -> u32 {
        self.vacant.pop_first().unwrap_or_else(|| {
            self.resize(self.instances.len() + 1);
            self.instances.len() as u32 - 1
        })
    }

    /// Changes an entity's slot, and all that follows from it.
    fn replace(&mut self, slot: usize, instance: Option<Instance>) -> Option<Instance> {
        let reach = instance
            .as_ref()
            .map_or(0.0, |new| self.drawables[new.drawable].material.reach);
        self.caster_changes
            .note(self.instances[slot].as_ref(), instance.as_ref(), reach);
        let slot = slot as u32;
        self.unmerge(slot);
        self.caster_ranges.remove(&slot);
        match &instance {
            None => self.grid.remove(slot),
            Some(instance) => {
                let cell = self.grid.set(CullData::of(
                    slot,
                    instance,
                    &self.drawables[instance.drawable],
                ));
                if self.may_merge(instance) {
                    self.merging.consider(cell, self.updates);
                }
                let range = instance.range.filter(|_| instance.silhouette.is_some());
                self.caster_ranges.extend(range.map(|range| (slot, range)));
            }
        }
        self.store(slot, instance)
    }

    pub(super) fn store(&mut self, slot: u32, instance: Option<Instance>) -> Option<Instance> {
        self.revision[1] += 1;
        match &instance {
            Some(new) => {
                self.records[slot as usize] =
                    InstanceRecord::new(new, &self.drawables[new.drawable])
            }
            None => _ = self.vacant.insert(slot),
        }
        std::mem::replace(&mut self.instances[slot as usize], instance)
    }

    fn resize(&mut self, slots: usize) {
        self.instances.resize_with(slots, || None);
        self.records.resize(slots, Zeroable::zeroed());
        self.fingerprints.resize_with(slots, Fingerprint::default);
        self.last_seen.resize_with(slots, AtomicU32::default);
    }

    /// For a warm-up, leaves one instance of each drawable. It is in view, but so shrunk that it
    /// covers no pixel.
    pub fn keep_stand_ins(&mut self, camera: &PlacedCamera) {
        let distance =
            (camera.near + camera.near.abs() + 1.0).min(camera.near.midpoint(camera.far));
        let (center, mut shown) = (camera.eye + camera.forward * distance, BTreeSet::new());
        self.merging = Merging::default();
        for slot in 0..self.instances.len() {
            let stand_in = self.instances[slot]
                .take()
                .filter(|instance| shown.insert(instance.drawable))
                .map(|instance| {
                    // Behind the near plane, where even lines, points and displaced vertices are
                    // clipped.
                    let behind = camera.eye
                        + camera.forward
                            * (camera.near
                                - 1.0
                                - self.drawables[instance.drawable].material.reach);
                    Instance {
                        matrix: Affine3A {
                            matrix3: Mat3A::ZERO,
                            translation: behind.into(),
                        },
                        bounds: Aabb::around(center, 1e-3 * (center.abs() + 1.0)),
                        layers: Layers::ALL,
                        // At its finest level, it is skinned in compute if it ever will be.
                        stretch: f32::INFINITY,
                        range: None,
                        silhouette: None,
                        ..instance
                    }
                });
            self.replace(slot, stand_in);
        }
        self.caster_bounds = Aabb::EMPTY;
    }
}
