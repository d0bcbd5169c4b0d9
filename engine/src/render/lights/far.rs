//! Chooses the lights that reach too many others for culling to help, and keeps a tree over them.
//! `tree.wesl` walks it.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::{LightPosition, Lights};
use crate::{
    Layers,
    gpu::Records,
    trace::{Emitter, LightNode, LightTree},
};

/// Where fewer lights than this overlap, it is faster to shade each.
const CROWD: usize = 384;
/// The fewest of one kind that are worth a root.
const LEAST_KIND: usize = 16;
/// The most kinds that have one. Every pixel visits each root.
const MOST_KINDS: usize = 256;
/// A group is shaded from one place, so it counts as wider by this multiple of how far any colour of
/// it is centred from there.
const LEAN_WEIGHT: f32 = 2.0;
/// How many lights a crowd's density is judged by, and around how many of those.
const SAMPLES: usize = 256;
const PROBES: usize = 7;

/// Lights that share all of this differ so little that their mean can stand for them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Kind {
    layers: u32,
    range: u32,
    cone: [i32; 4],
}

/// See `node_at`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct NodeRecord {
    position: Vec3,
    radius: f32,
    /// Its box, and its variance over the square of that, as the upper halves of floats, rounded up.
    half: [u16; 4],
    end: u32,
    nearness: f32,
    intensity: Vec3,
    layers: u32,
    cone: Vec4,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct LightTreeUniform {
    first_row: u32,
    nodes: u32,
    members_row: u32,
    _padding: u32,
}

#[derive(Default)]
pub(crate) struct FarLights {
    /// All that reach far enough, in the order of their slots, which are their ids.
    candidates: Vec<(Emitter, Layers)>,
    pub tree: LightTree,
    records: Vec<NodeRecord>,
    /// A bit for each slot that is in the tree.
    members: Vec<[u32; 4]>,
    pub has_cones: bool,
}

impl FarLights {
    /// How many lights are in the tree.
    pub fn count(&self) -> usize {
        self.tree
            .branches()
            .map(|nodes| nodes.len().div_ceil(2))
            .sum()
    }

    #[inline]
    pub fn holds(&self, slot: usize) -> bool {
        let row = self.members.get(slot / 128);
        row.is_some_and(|row| row[slot / 32 % 4] >> (slot % 32) & 1 == 1)
    }

    pub fn bytes(&self) -> u64 {
        (size_of_val(&self.records[..]) + size_of_val(&self.members[..])) as u64
    }

    pub fn append_to(&self, records: &mut Records) -> LightTreeUniform {
        LightTreeUniform {
            first_row: records.append(&self.records),
            nodes: self.records.len() as u32,
            members_row: records.append(&self.members),
            _padding: 0,
        }
    }

    fn rebuild(&mut self) {
        puffin::profile_scope!("build the light tree");
        let mut sorted: Vec<_> = self
            .candidates
            .iter()
            .map(|(light, layers)| (Kind::of(light, *layers), *light))
            .collect();
        sorted.par_sort_by_key(|&(kind, _)| kind);
        let kinds = sorted
            .chunk_by(|a, b| a.0 == b.0)
            .filter(|kind| kind.len() >= LEAST_KIND.max(sorted.len().div_ceil(MOST_KINDS)));
        let (layers, mut sets): (Vec<_>, Vec<Vec<_>>) = kinds
            .map(|kind| {
                (
                    kind[0].0.layers,
                    kind.iter().map(|&(_, light)| light).collect(),
                )
            })
            .unzip();
        self.members.as_flattened_mut().fill(0);
        self.has_cones = false;
        for light in sets.iter().flatten() {
            self.members.as_flattened_mut()[light.id as usize / 32] |= 1 << (light.id % 32);
            self.has_cones |= light.cone != Vec4::W;
        }
        self.tree
            .build(sets.iter_mut().map(Vec::as_mut_slice).collect());
        self.records.clear();
        for (nodes, layers) in self.tree.branches().zip(layers) {
            self.records
                .extend(nodes.map(|index| NodeRecord::new(&self.tree.nodes[index], index, layers)));
        }
    }
}

impl Lights {
    /// Builds the tree again, if any of its lights has changed.
    pub(super) fn update_tree(&mut self) {
        let candidates = self.far_reaching();
        if candidates.is_empty() {
            self.far = FarLights::default();
            return;
        }
        let rows = self.count().div_ceil(128);
        self.far.members.resize(rows, [0; 4]);
        if candidates != self.far.candidates {
            self.far.candidates = candidates;
            self.far.rebuild();
        }
    }

    /// The plain points and spots whose ranges each hold a crowd of them.
    fn far_reaching(&self) -> Vec<(Emitter, Layers)> {
        let (positions, locals) = (self.positions.items(), self.local_positions());
        let Some(mut least) = crowded_range(locals.len(), |index| locals[index]) else {
            return Vec::new();
        };
        let runs = self.runs.iter().filter(|run| run.longest_range >= least);
        let slots = runs
            .flat_map(|run| run.slots.clone())
            .filter(|&slot| positions[slot].range >= least);
        let mut far: Vec<_> = slots.filter_map(|slot| self.as_emitter(slot)).collect();
        // Those that were left out may have been most of the crowd.
        for _ in 0..3 {
            least = crowded_range(far.len(), |index| positions[far[index].0.id as usize])
                .unwrap_or(f32::INFINITY);
            let before = far.len();
            far.retain(|(light, _)| light.range >= least);
            if far.len() == before {
                break;
            }
        }
        far
    }

    fn as_emitter(&self, slot: usize) -> Option<(Emitter, Layers)> {
        let (LightPosition { position, range }, params) =
            (self.positions.items()[slot], self.params.items()[slot]);
        let layers = match params.extension.checked_sub(1) {
            Some(index) => self.extended[index as usize].only_layers()?,
            None => Layers::ALL,
        };
        Some((
            Emitter {
                position,
                range,
                intensity: params.intensity,
                id: slot as u32,
                cone: params.cone,
            },
            layers,
        ))
    }
}

/// About the distance within which one of some lights has a crowd of the others. `None` if they are
/// too few.
fn crowded_range(count: usize, light: impl Fn(usize) -> LightPosition) -> Option<f32> {
    if count < CROWD {
        return None;
    }
    let samples = (0..SAMPLES).map(|sample| light(sample * count / SAMPLES));
    let samples: Vec<_> = samples
        .filter(|light| light.range > 0.0)
        .map(|light| light.position)
        .collect();
    let wanted = (CROWD * SAMPLES) as f32 / count as f32;
    let rank =
        Some((wanted.ceil() as usize).min(SAMPLES - 1)).filter(|&rank| rank < samples.len())?;
    let mut ranges: [f32; PROBES] = std::array::from_fn(|probe| {
        let center = samples[probe * samples.len() / PROBES];
        let mut distances: Vec<_> = samples
            .iter()
            .map(|sample| sample.distance(center))
            .collect();
        *distances.select_nth_unstable_by(rank, f32::total_cmp).1 * (wanted / rank as f32).cbrt()
    });
    Some(
        ranges
            .select_nth_unstable_by(PROBES / 2, f32::total_cmp)
            .1
            .max(f32::MIN_POSITIVE),
    )
}

impl Kind {
    fn of(light: &Emitter, layers: Layers) -> Self {
        Self {
            layers: layers.0,
            // Eight steps to each doubling.
            range: light.range.to_bits() >> 20,
            cone: (8.0 * light.cone).round().as_ivec4().to_array(),
        }
    }
}

impl NodeRecord {
    fn new(node: &LightNode, index: usize, layers: u32) -> Self {
        let Emitter {
            position,
            range,
            intensity,
            cone,
            ..
        } = node.emitter;
        Self {
            position,
            radius: node.radius + LEAN_WEIGHT * node.lean,
            half: node
                .half
                .extend((node.variance / node.half.length_squared()).min(1.0))
                .to_array()
                .map(|side| side.to_bits().div_ceil(1 << 16) as u16),
            end: (index + node.size()) as u32,
            layers,
            intensity,
            nearness: (range * range).max(1e-30).recip(),
            cone,
        }
    }
}
