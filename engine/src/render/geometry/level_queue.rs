//! Makes meshes' levels of detail a few patches at a time, so that no frame stalls for them.

use std::{
    borrow::Cow,
    cmp::Reverse,
    collections::VecDeque,
    ops::Range,
    sync::{Arc, Weak},
};

use optimesh::spatialorder::spatial_sort_triangles;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    ResidentMesh,
    level::{Level, MOST_LEVELS},
    simplify::{halve, typical_width},
};
use crate::{
    Assets, Handle, Mesh, Topology,
    gpu::{Gpu, Pool},
};

/// In corners, as all sizes here are. A patch takes a core 2 to 3 ms.
const PATCH: usize = 3 * 2048;
/// How many patches a core takes on in a frame that loads most of its world.
const LOADING_PATCHES: usize = 256;
/// Fewer than this cost less to draw than their instance does.
const LEAST_CORNERS: usize = 3 * 40;
/// A level must get down to this share of the one before.
const LEAST_GAIN: f32 = 0.7;
/// The error that the first pass over a mesh may add, in triangles' widths, and how much more each
/// further pass may. Without a limit, one stubborn patch would spoil a whole level.
const FIRST_ERROR: f32 = 0.1;
const ERROR_GROWTH: f32 = 2.5;
/// How many passes may go by without making a level.
const PATIENCE: u32 = 4;

#[derive(Default)]
pub(super) struct LevelQueue {
    jobs: VecDeque<Job>,
    has_new: bool,
    /// How many levels it has ever made.
    pub made: u64,
}

struct Job {
    resident: Weak<ResidentMesh>,
    handle: Handle<Mesh>,
    /// The device's mesh, if its vertices aren't the asset's.
    own: Option<Box<Mesh>>,
    /// What the last pass left, with its error, and how much of that this pass has taken.
    finer: Vec<u32>,
    error: f32,
    taken: usize,
    /// What this pass has made of it, with the greatest error that it has added and may add.
    coarser: Vec<u32>,
    added_error: f32,
    most_error: f32,
    passes: u32,
    fruitless_passes: u32,
}

impl LevelQueue {
    /// `mesh` is what `resident` was made from.
    pub fn add(&mut self, resident: &Arc<ResidentMesh>, handle: Handle<Mesh>, mesh: Cow<'_, Mesh>) {
        let indices = mesh.indices.as_chunks::<3>().0.as_flattened();
        if indices.len() < LEAST_CORNERS || mesh.topology != Topology::Triangles {
            return;
        }
        let mut finer = indices.to_vec();
        if indices.len() > PATCH {
            let positions = bytemuck::cast_slice(&mesh.positions);
            spatial_sort_triangles(&mut finer, indices, positions, mesh.positions.len(), 12);
        }
        self.has_new = true;
        self.jobs.push_back(Job {
            resident: Arc::downgrade(resident),
            most_error: FIRST_ERROR * typical_width(indices, |vertex| Some(mesh.positions[vertex])),
            handle,
            own: match mesh {
                Cow::Owned(own) => Some(Box::new(own)),
                Cow::Borrowed(_) => None,
            },
            finer,
            taken: 0,
            coarser: Vec::new(),
            error: 0.0,
            added_error: 0.0,
            passes: 0,
            fruitless_passes: 0,
        });
    }

    pub fn len(&self) -> usize {
        self.jobs.len()
    }

    /// Puts first the meshes that most instances use, if any were added since the last call.
    pub fn prioritise<'a>(&mut self, meshes: impl Iterator<Item = (&'a Arc<ResidentMesh>, u32)>) {
        if std::mem::take(&mut self.has_new) {
            let mut users = FxHashMap::<_, u32>::default();
            meshes.for_each(|(mesh, count)| *users.entry(Arc::as_ptr(mesh)).or_default() += count);
            let users_of = |job: &Job| Reverse(users.get(&job.resident.as_ptr()).copied());
            self.jobs.make_contiguous().sort_by_cached_key(users_of);
        }
    }

    /// Does one frame's share of the work.
    pub fn advance(&mut self, gpu: &mut Gpu, pool: &mut Pool, assets: &Assets, is_loading: bool) {
        puffin::profile_scope_if!(!self.jobs.is_empty(), "simplify meshes");
        let patches = if is_loading { LOADING_PATCHES } else { 1 };
        let mut budget = patches * PATCH * rayon::current_num_threads();
        while budget > 0 && !self.jobs.is_empty() {
            let mut turns = Vec::new();
            // Half is left for the next levels of these, which matter more than the first of
            // others.
            let floor = if is_loading { budget / 2 } else { 0 };
            while let Some(mut job) = self.jobs.pop_front_if(|_| budget > floor) {
                let resident = job.resident.upgrade();
                if let Some(resident) =
                    resident.filter(|mesh| assets.stamp_of(job.handle) == Some(mesh.stamp))
                {
                    let patches = job.take_patches(&mut budget);
                    turns.push((job, resident, patches));
                }
            }
            turns
                .par_iter_mut()
                .for_each(|(job, resident, patches)| job.simplify(resident, assets, patches));
            for (mut job, resident, _) in turns.into_iter().rev() {
                if job.taken == job.finer.len() {
                    self.made += u64::from(job.finish_pass(gpu, pool, &resident, assets).is_some());
                }
                if job.finer.len() >= LEAST_CORNERS
                    && job.fruitless_passes < PATIENCE
                    && resident.finest.chain().count() < MOST_LEVELS
                {
                    self.jobs.push_front(job);
                }
            }
        }
    }
}

impl Job {
    fn mesh<'a>(&'a self, assets: &'a Assets) -> &'a Mesh {
        (self.own.as_deref().or(assets.get(self.handle))).expect("its stamp was checked")
    }

    fn take_patches(&mut self, budget: &mut usize) -> Vec<Range<usize>> {
        let mut patches = Vec::new();
        while *budget > 0 && self.taken < self.finer.len() {
            // Borders between patches are locked, so those of one pass must not be the next one's.
            let is_shifted = self.taken == 0 && self.passes % 2 == 1;
            let size = if is_shifted { PATCH / 4 * 3 } else { PATCH };
            let left = self.finer.len() - self.taken;
            let size = if left < PATCH + PATCH / 4 { left } else { size };
            patches.push(self.taken..self.taken + size);
            self.taken += size;
            *budget = budget.saturating_sub(size);
        }
        patches
    }

    fn simplify(&mut self, resident: &ResidentMesh, assets: &Assets, patches: &[Range<usize>]) {
        let mesh = self.mesh(assets);
        let halve = |patch: &Range<usize>| {
            halve(
                mesh,
                &resident.bounds,
                &self.finer[patch.clone()],
                self.most_error,
            )
        };
        for half in patches.par_iter().map(halve).collect::<Vec<_>>() {
            self.coarser.extend(half.indices);
            self.added_error = self.added_error.max(half.error);
        }
    }

    /// Makes a level of what the pass left. `None` if that isn't worth having yet, or has no room.
    fn finish_pass(
        &mut self,
        gpu: &mut Gpu,
        pool: &mut Pool,
        resident: &ResidentMesh,
        assets: &Assets,
    ) -> Option<()> {
        (self.finer, self.taken) = (std::mem::take(&mut self.coarser), 0);
        // Errors are root mean squares, and those of two passes seldom line up.
        self.error = self.error.hypot(std::mem::take(&mut self.added_error));
        self.most_error *= ERROR_GROWTH;
        self.passes += 1;
        self.fruitless_passes += 1;
        let last = resident.finest.chain().last()?;
        if self.finer.is_empty() || self.finer.len() as f32 > LEAST_GAIN * last.corners as f32 {
            return None;
        }
        let level = Level::new(gpu, pool, self.mesh(assets), &self.finer, self.error).ok()?;
        self.fruitless_passes = 0;
        last.coarser.set(Box::new(level)).ok()
    }
}
