//! A crowded picture is lit in several rounds, each with a part of the lights, and is their sum.
//!
//! That keeps a dispatch short enough for the system's watchdog, and a shader's loops within what
//! the driver allows. It also lets lights whose shadow maps can't all fit the atlas take turns with
//! it.

use bytemuck::{Pod, Zeroable};
use lampwick_shaders::{FogKey, LightKey, ShadingKey, ShadowKey, Variant};

use crate::{
    gpu::{Gpu, Shader, test_layout},
    render::{
        camera::PlacedCamera,
        lights::{BLOCK_LIGHTS, Clustering, Crowd, FarLights, Lights},
    },
};

/// The turns that are set aside for the loops of a user's surface shader, and for the levels of the
/// grid.
const SPARE_TURNS: u64 = 8192;
/// However few pixels a crowd covers, it takes as long as if it kept this many invocations busy.
const LEAST_INVOCATIONS: u64 = 8192;
/// How many point lights cost as much as a light with a surface or a wide shadow filter.
const COSTLY_LIGHT: u64 = 8;

/// About the most nodes that a pixel visits under one root of the light tree, and on its way to any one.
const MOST_NODES_WALKED: u64 = 2048;
const TREE_DEPTH: u64 = 128;

/// See `rounds.wesl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Round {
    pub index: u32,
    pub count: u32,
    pub first_light: u32,
    pub end_light: u32,
}

test_layout!(round_layout: Round = "Round" in "forward" => index count first_light end_light);

impl Round {
    pub fn is_first(&self) -> bool {
        (self.index, self.first_light) == (0, 0)
    }

    /// For each part of the shadow maps, `count` rounds. `starts` has each part's first light.
    pub fn all(starts: impl Iterator<Item = usize> + Clone, count: u32) -> Vec<Self> {
        let starts = starts.map(|start| start as u32);
        let parts = starts.clone().zip(starts.skip(1).chain([u32::MAX]));
        let rounds = |(first_light, end_light)| {
            (0..count).map(move |index| Self {
                index,
                count,
                first_light,
                end_light,
            })
        };
        parts.flat_map(rounds).collect()
    }
}

/// What decides how long a picture's shaders run.
pub(crate) struct Workload<'a> {
    pub lights: &'a Lights,
    pub camera: &'a PlacedCamera,
    pub is_culled: bool,
    pub tree: Option<&'a FarLights>,
    pub probes: u64,
    /// The shaders that walk lights.
    pub shaders: &'a [Shader],
}

pub(crate) struct Split {
    pub rounds: u32,
    /// How many workgroups must share the masks of one block.
    pub mask_workers: u32,
}

impl Workload<'_> {
    pub fn split(&self, gpu: &mut Gpu) -> Split {
        let (suns, locals) = (self.lights.sun_count(), self.lights.local_positions().len());
        let (everywhere, suns) = (Crowd::everywhere(locals, self.camera), suns as u64);
        let at_worst = self.split_for(gpu, &everywhere, suns, everywhere.most);
        if !self.is_culled || (at_worst.rounds, at_worst.mask_workers) == (1, 1) {
            return at_worst;
        }
        let positions = &*self.lights.listed_positions(self.tree.is_some());
        // A watchdog leaves a wide margin, so an estimate will do for it. A limit on loops leaves
        // none.
        let crowd = match gpu.driver.loop_turns {
            Some(_) => Crowd::counted(positions, self.camera),
            None => Crowd::estimated(positions, self.camera),
        };
        let surfaces = gpu
            .driver
            .loop_turns
            .map_or(0, |_| Crowd::of_area_lights(self.lights, self.camera).most);
        self.split_for(gpu, &crowd, suns, surfaces)
    }

    /// `surfaces` is the most area lights over any block.
    fn split_for(&self, gpu: &mut Gpu, crowd: &Crowd, suns: u64, surfaces: u64) -> Split {
        let costly = Variant::from(LightKey::AREA_LIGHTS)
            | ShadowKey::SOFT_FILTER
            | ShadowKey::VARIANCE_FILTER
            | FogKey::SCATTERING;
        let cost = if self.shaders.iter().any(|shader| shader.variant.has(costly)) {
            COSTLY_LIGHT
        } else {
            1
        };
        let (nodes, roots) = self.tree.map_or((0, 0), |far| {
            (
                far.tree.nodes.len() as u64,
                far.tree.branches().count() as u64,
            )
        });
        let everywhere = suns + nodes.min(roots * MOST_NODES_WALKED);
        let pairs = crowd.pairs + everywhere * u64::from(self.camera.size.element_product());
        let work = pairs.max((crowd.most + everywhere) * LEAST_INVOCATIONS) * cost;
        let rounds = work
            .div_ceil(gpu.driver.work_per_round)
            .clamp(1, gpu.driver.most_rounds.into());
        let Some(limit) = gpu.driver.loop_turns else {
            return Split {
                rounds: rounds as u32,
                mask_workers: 1,
            };
        };

        let (budget, locals) = (
            u64::from(limit).saturating_sub(SPARE_TURNS).max(1),
            crowd.most + BLOCK_LIGHTS as u64,
        );
        let mut fits = |rounds: u64| {
            self.shaders.iter().all(|shader| {
                let turns = gpu.loop_turns(shader.with(ShadingKey::ROUNDS.when(rounds > 1)));
                let walked = locals.div_ceil(rounds);
                // Invocations that run in step meet an area light on the same turn: see `walk_key`.
                let costly = walked.min(surfaces + BLOCK_LIGHTS as u64);
                let lights = turns.per_sun * suns.div_ceil(rounds)
                    + turns.per_light * costly
                    + turns.per_punctual_light * (walked - costly);
                // On its way to its own nodes, a round passes roots, and goes down one branch.
                let tree =
                    turns.per_node * (nodes.div_ceil(rounds) + (roots + TREE_DEPTH).min(nodes));
                turns.fixed + turns.per_probe * self.probes + lights + tree <= budget
            })
        };
        let most = suns.max(locals).max(nodes).max(rounds);
        let rounds = (rounds..most).find(|&rounds| fits(rounds)).unwrap_or(most);
        let masks = gpu.loop_turns(Clustering::shader("cluster")).per_light * crowd.most;
        Split {
            rounds: rounds as u32,
            mask_workers: masks.div_ceil(budget).max(1) as u32,
        }
    }
}
