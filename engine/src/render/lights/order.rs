//! Keeps lights that are near each other in the world near each other in memory. With a million of
//! them in the order in which they were spawned, nearly every light that a tile fetches misses the
//! caches.
//!
//! Each run is sorted on its own, so no change to the world costs more than a run, and any order is
//! a right one.

use glam::UVec3;

use super::LightPosition;
use crate::Aabb;

/// The lights that are sorted together. The rest of an archetype, short of a run, stays as it is.
pub(super) const RUN: usize = 1 << 15;
/// The least number of frames between two sorts of a run.
const REST: u32 = 32;
/// How much farther apart neighbours may drift before they are sorted again.
const SLACK: f32 = 4.0;
const PAIRS: usize = 32;

#[derive(Default)]
pub(super) struct Order {
    /// The place in the run of each of its lights. Empty until they have been sorted.
    slots: Vec<u16>,
    /// The other way round.
    lights: Vec<u16>,
    /// A sample of the lights that were put side by side, and their `spread` then.
    neighbours: [[u16; 2]; PAIRS],
    sorted_spread: f32,
    frames_to_rest: u32,
}

impl Order {
    #[inline(always)]
    pub fn slot_of(&self, light: usize) -> usize {
        self.slots.get(light).map_or(light, |&slot| slot.into())
    }

    /// Fills slots, from a first one on, from positions in the world's order. It says whether any
    /// has changed.
    #[inline]
    pub fn gather(
        &self,
        unordered: &[LightPosition],
        first: usize,
        slots: &mut [LightPosition],
    ) -> bool {
        let mut differs = false;
        for (slot, old) in (first..).zip(slots) {
            let new = unordered[self.lights.get(slot).map_or(slot, |&light| light.into())];
            differs |= bytemuck::cast::<_, u128>(*old) != bytemuck::cast::<_, u128>(new);
            *old = new;
        }
        differs
    }

    /// Finds a new order for a run's lights if they need one, and says whether it did. `positions` are
    /// in this order, and are those of the last frame if `is_current`.
    pub fn tidy(&mut self, positions: &[LightPosition], is_current: bool) -> bool {
        if positions.len() < RUN {
            return !std::mem::take(self).slots.is_empty();
        }
        self.frames_to_rest = self.frames_to_rest.saturating_sub(1);
        if self.frames_to_rest > 0
            || !is_current
            || (!self.slots.is_empty() && self.spread(positions) <= SLACK * self.sorted_spread)
        {
            return false;
        }
        let bounds = Aabb::of(
            positions
                .iter()
                .filter(|it| it.range != 0.0)
                .map(|it| it.position),
        );
        let scale = 65535.0 / (bounds.max - bounds.min).max_element();
        let key = |light: usize| {
            let place = positions[self.slot_of(light)].position;
            morton(((place - bounds.min) * scale).as_uvec3()) << 16 | light as u64
        };
        let mut keys: Vec<u64> = (0..RUN).map(key).collect();
        keys.sort_unstable();
        self.neighbours =
            std::array::from_fn(|pair| [0, 1].map(|next| keys[pair * RUN / PAIRS + next] as u16));
        self.sorted_spread = self.spread(positions);
        self.lights = keys.iter().map(|&key| key as u16).collect();
        self.slots = vec![0; RUN];
        (0..)
            .zip(&keys)
            .for_each(|(slot, &key)| self.slots[usize::from(key as u16)] = slot);
        // Runs that were sorted on one frame then come due on different ones.
        self.frames_to_rest = REST + u32::from(self.slots[0]) % REST;
        true
    }

    /// The median distance between the neighbours.
    fn spread(&self, positions: &[LightPosition]) -> f32 {
        let position = |light: u16| positions[self.slot_of(light.into())].position;
        let mut gaps = self
            .neighbours
            .map(|[first, second]| position(first).distance(position(second)));
        *gaps.select_nth_unstable_by(PAIRS / 2, f32::total_cmp).1
    }
}

/// Interleaves the low 16 bits of each coordinate.
fn morton(cell: UVec3) -> u64 {
    let steps = [
        (16, 0x0000_ff00_00ff),
        (8, 0x00f0_0f00_f00f),
        (4, 0x0c30_c30c_30c3),
        (2, 0x2492_4924_9249),
    ];
    let [x, y, z] = cell.to_array().map(|bits| {
        steps
            .iter()
            .fold(u64::from(bits.min(0xffff)), |bits, (shift, mask)| {
                (bits | bits << shift) & mask
            })
    });
    x | y << 1 | z << 2
}
