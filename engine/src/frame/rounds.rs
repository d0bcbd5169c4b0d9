//! A crowded picture is lit in several rounds, each with a part of the lights, and is their sum.
//!
//! That keeps a dispatch short enough for the system's watchdog, and a shader's loops within what the driver allows.
//! It also lets lights whose shadow maps can't all fit the atlas take turns with it.

use bytemuck::{Pod, Zeroable};
use lampwick_shaders::{LoopTurns, Variant};

use super::{Lens, Lights, blocks::BLOCK_LIGHTS, crowd::Crowd};
use crate::gpu::Gpu;

/// The turns that are set aside for the loops of a user's surface shader, and for the levels of the grid.
const SPARE_TURNS: u64 = 8192;
/// However few pixels a crowd covers, it takes as long as if it kept this many invocations busy.
const LEAST_INVOCATIONS: u64 = 8192;
/// How many point lights cost as much as a light with a surface or a wide shadow filter.
const COSTLY_LIGHT: u64 = 8;

/// See `rounds.wesl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Round {
    pub index: u32,
    pub count: u32,
    pub first_light: u32,
    pub end_light: u32,
}

impl Round {
    pub fn is_first(&self) -> bool {
        (self.index, self.first_light) == (0, 0)
    }

    /// For each part of the shadow maps, `count` rounds. `starts` has each part's first light.
    pub fn all(starts: impl Iterator<Item = usize> + Clone, count: u32) -> Vec<Self> {
        let starts = starts.map(|start| start as u32);
        let parts = starts.clone().zip(starts.skip(1).chain([u32::MAX]));
        let rounds =
            |(first_light, end_light)| (0..count).map(move |index| Self { index, count, first_light, end_light });
        parts.flat_map(rounds).collect()
    }
}

/// What decides how long a picture's shaders run.
pub(super) struct Workload<'a> {
    pub lights: &'a Lights,
    pub lens: &'a Lens,
    pub is_culled: bool,
    pub probes: u64,
    /// The shaders that walk lights.
    pub shaders: &'a [(&'static str, Variant)],
}

pub(super) struct Split {
    pub rounds: u32,
    /// How many workgroups must share the masks of one block.
    pub mask_workers: u32,
}

impl Workload<'_> {
    pub fn split(&self, gpu: &mut Gpu) -> Split {
        let (suns, locals) = (self.lights.suns.len(), self.lights.count() - self.lights.suns.len());
        let at_worst = self.split_for(gpu, &Crowd::everywhere(locals, self.lens), suns as u64);
        if !self.is_culled || (at_worst.rounds, at_worst.mask_workers) == (1, 1) {
            return at_worst;
        }
        let places = &self.lights.places.items()[suns..];
        // A watchdog leaves a wide margin, so an estimate will do for it. A limit on loops leaves none.
        let crowd = match gpu.driver.loop_turns {
            Some(_) => Crowd::counted(places, self.lens),
            None => Crowd::estimated(places, self.lens),
        };
        self.split_for(gpu, &crowd, suns as u64)
    }

    fn split_for(&self, gpu: &mut Gpu, crowd: &Crowd, suns: u64) -> Split {
        let costly = Variant::AREA_LIGHTS | Variant::SOFT_FILTER | Variant::VARIANCE_FILTER | Variant::SCATTERING;
        let cost = if self.shaders.iter().any(|(_, variant)| variant.intersects(costly)) { COSTLY_LIGHT } else { 1 };
        let pairs = crowd.pairs + suns * u64::from(self.lens.size.element_product());
        let work = pairs.max((crowd.most + suns) * LEAST_INVOCATIONS) * cost;
        let rounds = work.div_ceil(gpu.driver.work_per_round).clamp(1, gpu.driver.most_rounds.into());
        let Some(limit) = gpu.driver.loop_turns else { return Split { rounds: rounds as u32, mask_workers: 1 } };

        let (budget, locals) = (u64::from(limit).saturating_sub(SPARE_TURNS).max(1), crowd.most + BLOCK_LIGHTS as u64);
        let mut fits = |rounds: u64| {
            self.shaders.iter().all(|&(shader, variant)| {
                let turns: LoopTurns = gpu.loop_turns(shader, variant | Variant::ROUNDS.when(rounds > 1));
                let lights = turns.per_sun * suns.div_ceil(rounds) + turns.per_light * locals.div_ceil(rounds);
                turns.fixed + turns.per_probe * self.probes + lights <= budget
            })
        };
        let most = suns.max(locals).max(rounds);
        let rounds = (rounds..most).find(|&rounds| fits(rounds)).unwrap_or(most);
        let masks = gpu.loop_turns("cluster", Variant::STORAGE | Variant::CULLING).per_light * crowd.most;
        Split { rounds: rounds as u32, mask_workers: masks.div_ceil(budget).max(1) as u32 }
    }
}
