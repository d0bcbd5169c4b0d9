//! Static batching. Small, still meshes that instancing can't draw together are merged with their
//! neighbours, and the result takes a slot of its own. It is dropped when any part changes.

use std::{collections::BTreeMap, sync::Arc};

use lampwick_shaders::MeshKey;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    Drawable, Instance, InstanceTable, Meshes, Resources,
    drawable::DrawKey,
    drawables::usage,
    grid::{CullData, Role},
    merge::MergedMesh,
};
use crate::{
    Aabb, Assets,
    gpu::{Binding, Bindings},
};

/// Past these, a mesh is better off with its own draw and levels of detail, or with instancing.
const MOST_TRIANGLES: u32 = 256;
const MOST_USERS: u32 = 4;
const PARTS: std::ops::RangeInclusive<usize> = 16..=128;
/// A merged mesh costs about as much to draw as one in this many of its parts.
const LEAST_SHARE: usize = 4;
/// For how many updates an instance must have been still.
const PATIENCE: u32 = 30;
/// How many parts an update merges, unless it loads most of the world.
const PARTS_PER_UPDATE: usize = 256;

#[derive(Default)]
pub(crate) struct Merging {
    /// The slots of each merged mesh's parts by its own, and the other way round.
    parts: FxHashMap<u32, Vec<u32>>,
    wholes: FxHashMap<u32, u32>,
    /// The cells that may have something to merge, and since which update.
    waiting: BTreeMap<u32, u32>,
}

impl Merging {
    pub fn count(&self) -> usize {
        self.parts.len()
    }

    pub fn is_merged(&self, slot: u32) -> bool {
        self.parts.contains_key(&slot)
    }

    /// Replaces parts among these slots with their merged meshes, where those cost less to draw.
    pub fn join_slots(&self, slots: &mut Vec<u32>) {
        let mut counts = FxHashMap::<u32, usize>::default();
        slots
            .iter()
            .filter_map(|slot| self.wholes.get(slot))
            .for_each(|&whole| *counts.entry(whole).or_default() += 1);
        counts.retain(|whole, count| *count * LEAST_SHARE >= self.parts[whole].len());
        slots.retain(|slot| {
            self.wholes
                .get(slot)
                .is_none_or(|whole| !counts.contains_key(whole))
        });
        slots.extend(counts.into_keys());
    }

    pub(super) fn consider(&mut self, cell: u32, update: u32) {
        self.waiting.entry(cell).or_insert(update);
    }
}

impl InstanceTable {
    pub(super) fn may_merge(&self, instance: &Instance) -> bool {
        let drawable = &self.drawables[instance.drawable];
        self.drawables.users(instance.drawable) <= MOST_USERS
            && drawable.occludes()
            && drawable.mesh.triangles(0) <= MOST_TRIANGLES
            && (drawable.key.flags - MeshKey::PROBED).is_empty()
            && drawable.material.shader.is_none()
            && !drawable.material.occluder.glows
            && !instance.is_billboard
            && instance.appearance.is_none()
            && instance.range.is_none()
    }

    /// Does one update's share of merging.
    pub(super) fn merge(&mut self, resources: &mut Resources<'_>, is_loading: bool) {
        let now = self.updates;
        let is_due = |since: u32| is_loading || now.wrapping_sub(since) >= PATIENCE;
        let mut budget = if is_loading {
            usize::MAX
        } else {
            PARTS_PER_UPDATE
        };
        let (mut groups, mut waiting) = (Vec::new(), std::mem::take(&mut self.merging.waiting));
        waiting.retain(|&cell, since| {
            if budget == 0 || !is_due(*since) {
                return true;
            }
            let (still, restless): (Vec<_>, Vec<_>) = self
                .candidates(cell, resources.meshes)
                .partition(|&slot| is_due(self.get(slot).0.written));
            for group in self.group(still, resources.loader.gpu.can_index_textures()) {
                if budget == 0 {
                    return true;
                }
                budget = budget.saturating_sub(group.len());
                groups.push(group);
            }
            budget = budget.saturating_sub(self.grid.cells[cell as usize].items.len() / 16);
            *since = now;
            !restless.is_empty()
        });
        self.merging.waiting = waiting;

        puffin::profile_scope_if!(!groups.is_empty(), "merge meshes");
        let assets = resources.loader.assets;
        let meshes: Vec<_> = groups
            .par_iter()
            .map(|parts| self.join(parts, assets))
            .collect();
        for (parts, mesh) in groups.into_iter().zip(meshes) {
            self.add_merged(parts, &mesh, resources);
        }
    }

    fn candidates(&self, cell: u32, meshes: &Meshes) -> impl Iterator<Item = u32> {
        let items = self.grid.cells[cell as usize].items.iter();
        let alone = items
            .filter(|item| item.role == Role::Alone)
            .map(|item| item.slot);
        alone.filter(|&slot| {
            let (instance, drawable) = self.get(slot);
            self.may_merge(instance) && !meshes.was_edited(drawable.key.mesh)
        })
    }

    /// Sorts slots into those that can share a draw, and lie together.
    fn group(&self, mut slots: Vec<u32>, may_mix_textures: bool) -> Vec<Vec<u32>> {
        let likeness = |&slot: &u32| {
            let (
                instance,
                Drawable {
                    variant, material, ..
                },
            ) = self.get(slot);
            (
                material.kinship,
                (!may_mix_textures).then_some(&material.textures),
                variant.mesh,
                variant.material,
                variant.gbuffer,
                instance.layers.0,
            )
        };
        slots.sort_by_cached_key(likeness);
        let mut groups = Vec::new();
        for alike in slots.chunk_by_mut(|a, b| likeness(a) == likeness(b)) {
            self.split(alike, &mut groups);
        }
        groups
    }

    /// Halves them along their longest side until they are few enough.
    fn split(&self, slots: &mut [u32], groups: &mut Vec<Vec<u32>>) {
        if slots.len() <= *PARTS.end() {
            return groups.extend(PARTS.contains(&slots.len()).then(|| slots.to_vec()));
        }
        let center = |&slot: &u32| self.get(slot).0.bounds.center();
        let axis = Aabb::of(slots.iter().map(center)).half().max_position();
        let middle = slots.len() / 2;
        slots.select_nth_unstable_by(middle, |a, b| center(a)[axis].total_cmp(&center(b)[axis]));
        let (low, high) = slots.split_at_mut(middle);
        self.split(low, groups);
        self.split(high, groups);
    }

    fn join(&self, parts: &[u32], assets: &Assets) -> MergedMesh {
        let (mut merged, origin) = (
            MergedMesh::default(),
            self.get(parts[0]).0.matrix.translation,
        );
        for (instance, drawable) in parts.iter().map(|&slot| self.get(slot)) {
            let mesh = assets.get(drawable.key.mesh).expect("it was just read");
            merged.add(mesh, instance, drawable, origin);
        }
        merged
    }

    /// Where the device has no room, the parts are left as they are.
    fn add_merged(
        &mut self,
        parts: Vec<u32>,
        MergedMesh {
            mesh,
            factors,
            textures,
        }: &MergedMesh,
        resources: &mut Resources<'_>,
    ) {
        let (_, first) = self.get(parts[0]);
        let (pools, gpu) = (&mut resources.meshes.pools, &mut *resources.loader.gpu);
        let Ok(mesh) = pools.insert(gpu, mesh, factors, first.mesh.stamp) else {
            return;
        };
        let own = first.material.textures.len();
        let part_maps = (textures.len() > own).then(|| {
            // Always as long, so that all such meshes share a pipeline.
            let array = textures
                .iter()
                .cycle()
                .take(own * PARTS.end())
                .cloned()
                .collect();
            gpu.group(
                wgpu::ShaderStages::FRAGMENT,
                &Bindings::of("part_maps", Binding::FilteredArray(array)),
            )
        });
        let key = DrawKey {
            flags: first.key.flags | MeshKey::MERGED | MeshKey::PART_MAPS.when(part_maps.is_some()),
            is_mirrored: false,
            ..first.key
        };
        let id = self.drawables.acquire_merged(Drawable {
            part_maps,
            ..Drawable::new(key, Arc::new(mesh), first.material.clone())
        });
        let bounds = parts
            .iter()
            .map(|&slot| self.get(slot).0.bounds)
            .fold(Aabb::EMPTY, Aabb::union);
        let instance = self.get(parts[0]).0.merged(id, bounds);
        let slot = self.take_slot();
        let data = CullData {
            role: Role::Merged,
            entities: parts.len() as u16,
            occludes: false,
            ..CullData::of(slot, &instance, &self.drawables[id])
        };
        self.grid.set(data);
        self.store(slot, Some(instance));
        for &part in &parts {
            self.grid.set_role(part, Role::Part);
            self.merging.wholes.insert(part, slot);
        }
        self.merging.parts.insert(slot, parts);
    }

    /// Drops the merged mesh that a slot is a part of, if there is one.
    pub(super) fn unmerge(&mut self, part: u32) {
        let Some(&whole) = self.merging.wholes.get(&part) else {
            return;
        };
        for part in self.merging.parts.remove(&whole).into_iter().flatten() {
            self.merging.wholes.remove(&part);
            if let Some(cell) = self.grid.set_role(part, Role::Alone) {
                self.merging.consider(cell, self.updates);
            }
        }
        self.grid.remove(whole);
        if let Some(gone) = self.store(whole, None) {
            self.drawables.release(gone.drawable, usage(None));
        }
    }

    /// Finds out which meshes are solid, and so can cast shadows for less.
    pub fn examine(&mut self, meshes: &Meshes, assets: &Assets) {
        self.drawables.examine(meshes, assets);
        for (&whole, parts) in &self.merging.parts {
            let is_solid = || parts.iter().all(|&part| self.get(part).1.casts_as_solid());
            self.get(whole).1.mesh.is_solid.get_or_init(is_solid);
        }
    }
}
