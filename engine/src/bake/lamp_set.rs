//! Chooses which lamps a point sends its few shadow rays to.

use fastrand::Rng;
use glam::Vec3A;

use super::lamps::{Beam, Lamp};
use crate::trace::{Emitter, LightTree};

/// Lamps are dealt into this many groups, each with one shadow ray.
const GROUPS: usize = 4;
/// Up to this many are all weighed against each other for those rays.
const FEW: usize = 64;
/// Of more, the tree picks this many for each ray.
const CANDIDATES: usize = 4;

/// Indices of lamps.
pub(super) struct LampSet {
    listed: Vec<usize>,
    tree: LightTree,
}

impl LampSet {
    pub fn of(lamps: &[Lamp<'_>]) -> Self {
        let (mut listed, mut emitters, mut tree) = (Vec::new(), Vec::new(), LightTree::default());
        for (index, lamp) in lamps.iter().enumerate() {
            match lamp.emitter().filter(|_| lamps.len() > FEW) {
                Some(emitter) => emitters.push(Emitter {
                    id: index as u32,
                    ..emitter
                }),
                None => listed.push(index),
            }
        }
        tree.build(vec![&mut emitters]);
        Self { listed, tree }
    }

    pub fn is_empty(&self) -> bool {
        self.listed.is_empty() && self.tree.nodes.is_empty()
    }

    /// Calls `aim` with a few lamps, whose beams stand for those of all. `weigh` gives a lamp's
    /// beam, and what that is worth to the point.
    pub fn choose(
        &self,
        point: Vec3A,
        weigh: impl Fn(usize) -> Option<(Beam, f32)>,
        rng: &mut Rng,
        mut aim: impl FnMut(usize, Beam),
    ) {
        let mut aim_at_one = |candidates: &mut dyn Iterator<Item = (usize, f32)>, rng: &mut Rng| {
            if let Some((lamp, beam)) = resample(candidates, &weigh, rng) {
                aim(lamp, beam);
            }
        };
        for group in self
            .listed
            .chunks(self.listed.len().div_ceil(GROUPS).max(1))
        {
            aim_at_one(&mut group.iter().map(|&lamp| (lamp, 1.0)), rng);
        }
        let picks = (GROUPS * CANDIDATES) as f64;
        for group in (0..GROUPS).filter(|_| !self.tree.nodes.is_empty()) {
            let first = (group * CANDIDATES) as f64 + rng.f64();
            let picked = (0..CANDIDATES)
                .filter_map(|step| self.tree.pick(point.into(), (first + step as f64) / picks));
            aim_at_one(
                &mut picked.map(|(lamp, chance)| (lamp as usize, 1.0 / (chance * picks as f32))),
                rng,
            );
        }
    }
}

/// One beam that stands for those of some lamps, each times a number, by resampled importance
/// sampling (Talbot et al. 2005).
fn resample(
    candidates: impl Iterator<Item = (usize, f32)>,
    weigh: impl Fn(usize) -> Option<(Beam, f32)>,
    rng: &mut Rng,
) -> Option<(usize, Beam)> {
    let (mut chosen, mut total) = (None, 0.0);
    for (lamp, times) in candidates {
        let Some((beam, worth)) = weigh(lamp) else {
            continue;
        };
        total += worth * times;
        if worth > 0.0 && rng.f32() * total <= worth * times {
            chosen = Some((lamp, beam, worth));
        }
    }
    let (lamp, beam, worth) = chosen?;
    Some((
        lamp,
        Beam {
            irradiance: beam.irradiance * (total / worth),
            ..beam
        },
    ))
}
