//! A unit of parallel work: lights that lie together in an archetype, and in the device's arrays.

use std::ops::Range;

use bytemuck::Zeroable;
use glam::Affine3A;

use super::{Light, LightLook, LightPlace, Special, order::Order};
use crate::{
    Layers,
    scene::{Lamp, Luminaire},
};

#[derive(Default)]
pub(super) struct Run {
    /// Its slots, as of the last frame.
    pub slots: Range<usize>,
    order: Order,
    /// As they were last read, in the world's order, so that comparing them doesn't jump about in memory.
    /// A look's `record` says only whether it has one.
    places: Vec<LightPlace>,
    looks: Vec<LightLook>,
    /// The lights that differ from that.
    moved: Vec<u16>,
    changed: Vec<u16>,
    /// With their index in the run for a slot, until it is written.
    pub special: Vec<Special>,
    pub faulty: Vec<u32>,
}

/// The ranges of slots in which places were written, and those in which looks were.
pub(super) type Written = [Vec<Range<usize>>; 2];

impl Run {
    pub fn slot_of(&self, light: usize) -> usize {
        self.slots.start + self.order.slot_of(light)
    }

    pub fn begin(&mut self, length: usize) {
        self.places.resize(length, Zeroable::zeroed());
        self.looks.resize(length, Zeroable::zeroed());
    }

    /// `matrix` is `None` if an ancestor hides it.
    #[inline(always)]
    pub fn read<L: Lamp>(
        &mut self,
        lamp: &L,
        (matrix, layers, has_pattern): (Option<Affine3A>, Layers, bool),
        (index, id): (usize, u32),
    ) {
        let mut light = Light::zeroed();
        match matrix.map(|matrix| Luminaire::of(lamp, &matrix)) {
            Some(Some(luminaire)) if luminaire.is_on() => {
                let special = Special::of(&luminaire, (index, id), layers, has_pattern);
                light = Light::new(&luminaire, special.is_some());
                if let Some(special) = special {
                    self.special.push(special);
                }
            }
            Some(None) => self.faulty.push(id),
            _ => {}
        }
        if self.places[index] != light.place {
            self.places[index] = light.place;
            self.moved.push(index as u16);
        }
        if self.looks[index] != light.look {
            self.looks[index] = light.look;
            self.changed.push(index as u16);
        }
    }

    /// Brings its part of the device's arrays up to date. They start at the slot `first`.
    pub fn write(&mut self, first: usize, places: &mut [LightPlace], looks: &mut [LightLook]) -> Written {
        let old = std::mem::replace(&mut self.slots, first..first + places.len());
        let kept = if self.order.tidy(&self.places) || old.start != first { 0 } else { old.len() };
        self.moved.extend((kept..places.len()).map(|index| index as u16));
        self.changed.extend((kept..places.len()).map(|index| index as u16));
        for special in &mut self.special {
            special.slot = first + self.order.slot_of(special.slot);
        }
        [
            scatter(&self.order, self.moved.drain(..), &self.places, places, first),
            scatter(&self.order, self.changed.drain(..), &self.looks, looks, first),
        ]
    }
}

fn scatter<T: Copy>(
    order: &Order,
    lights: impl Iterator<Item = u16>,
    from: &[T],
    to: &mut [T],
    first: usize,
) -> Vec<Range<usize>> {
    const STRETCH: usize = 32;
    let mut is_written = vec![false; to.len().div_ceil(STRETCH)];
    for light in lights.map(usize::from) {
        let slot = order.slot_of(light);
        (to[slot], is_written[slot / STRETCH]) = (from[light], true);
    }
    let mut end = 0;
    let spans = is_written.chunk_by(bool::eq).map(|alike| {
        let start = end;
        end = to.len().min(start + alike.len() * STRETCH);
        (first + start..first + end, alike[0])
    });
    spans.filter_map(|(span, is_written)| is_written.then_some(span)).collect()
}
