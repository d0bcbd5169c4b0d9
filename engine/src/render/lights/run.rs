//! A unit of parallel work: lights that lie together in an archetype, and in the device's arrays.

use std::ops::Range;

use bytemuck::Zeroable;
use hecs::{Entity, Or, Query, Satisfies, Without};

use super::{ExtendedLight, Light, LightParams, LightPosition, order::Order};
use crate::{
    Cookie, Hidden, IesProfile, Layers, Parent, Transform,
    scene::{Hierarchy, InBake, LightSource, LightType, Luminaire},
};

type Components<'a, L> = (
    Entity,
    &'a L,
    Option<&'a Transform>,
    Option<&'a Parent>,
    Option<&'a Layers>,
    Satisfies<Or<&'a Cookie, &'a IesProfile>>,
);

/// What a query gives for one light. The last says whether it has a cookie or a profile.
type LightComponents<'a, L> = <Components<'a, L> as Query>::Item<'a>;

/// The lights of one type that aren't left out.
pub(super) type Shown<'a, L> = Without<Components<'a, L>, Or<&'a Hidden, &'a InBake>>;

#[derive(Default)]
pub(super) struct Run {
    /// Its slots, as of the last frame.
    pub slots: Range<usize>,
    pub longest_range: f32,
    order: Order,
    /// As they were last read, in the world's order, so that comparing them doesn't jump about in
    /// memory.
    positions: Vec<LightPosition>,
    params: Vec<LightParams>,
    is_extended: Vec<bool>,
    /// The lights that differ from that.
    moved: Vec<u16>,
    changed: Vec<u16>,
    /// Their slots count from the run's start, in the world's order, until it is written.
    pub extended: Vec<ExtendedLight>,
    pub faulty: Vec<Entity>,
}

/// The ranges of slots that were written.
pub(super) struct Written {
    pub positions: Vec<Range<usize>>,
    pub params: Vec<Range<usize>>,
}

impl Run {
    /// Those of its lights, in the world's order.
    pub fn slots(&self) -> impl Iterator<Item = usize> {
        (0..self.slots.len()).map(|light| self.slots.start + self.order.slot_of(light))
    }

    pub fn read<'a, L: LightSource>(
        &mut self,
        length: usize,
        batch: impl Iterator<Item = LightComponents<'a, L>>,
        hierarchy: &Hierarchy<'_>,
    ) {
        self.positions.resize(length, Zeroable::zeroed());
        self.params.resize(length, Zeroable::zeroed());
        self.is_extended.resize(length, false);
        let mut longest = 0.0;
        for (index, components) in batch.enumerate() {
            let before = self.extended.len();
            let Light { position, params } = self
                .read_one(index, components, hierarchy)
                .unwrap_or(Light::zeroed());
            longest = if position.range > longest {
                position.range
            } else {
                longest
            };
            if self.positions[index] != position {
                self.positions[index] = position;
                self.moved.push(index as u16);
            }
            // Writing a light's parameters takes its extension away.
            let is_extended = self.extended.len() > before;
            if (self.params[index], self.is_extended[index]) != (params, is_extended) {
                (self.params[index], self.is_extended[index]) = (params, is_extended);
                self.changed.push(index as u16);
            }
        }
        self.longest_range = longest;
    }

    /// `None` if it is hidden, off or faulty.
    #[inline(always)]
    fn read_one<L: LightSource>(
        &mut self,
        index: usize,
        components: LightComponents<'_, L>,
        hierarchy: &Hierarchy<'_>,
    ) -> Option<Light> {
        let (entity, light, transform, parent, layers, has_pattern) = components;
        // A point has no axes to pay for.
        let matrix = match L::TYPE {
            LightType::Point => hierarchy.place((entity, transform), parent),
            _ => hierarchy.aim((entity, transform), parent),
        }?;
        let Some(luminaire) = Luminaire::of(light, &matrix) else {
            self.faulty.push(entity);
            return None;
        };
        if !luminaire.is_on() {
            return None;
        }
        let layers = hierarchy.layers(layers, parent).unwrap_or(Layers::ALL);
        if let Some(extended) = ExtendedLight::of(&luminaire, index, entity, layers, has_pattern) {
            self.extended.push(extended);
        }
        Some(Light::new(&luminaire))
    }

    /// Brings its part of the device's arrays up to date. They start at the slot `first`.
    pub fn write(
        &mut self,
        first: usize,
        positions: &mut [LightPosition],
        params: &mut [LightParams],
    ) -> Written {
        let old = std::mem::replace(&mut self.slots, first..first + positions.len());
        let kept = if self.order.tidy(&self.positions) || old.start != first {
            0
        } else {
            old.len()
        };
        self.moved
            .extend((kept..positions.len()).map(|index| index as u16));
        self.changed
            .extend((kept..positions.len()).map(|index| index as u16));
        for light in &mut self.extended {
            light.slot = first + self.order.slot_of(light.slot);
        }
        Written {
            positions: scatter(
                &self.order,
                self.moved.drain(..),
                &self.positions,
                positions,
                first,
            ),
            params: scatter(
                &self.order,
                self.changed.drain(..),
                &self.params,
                params,
                first,
            ),
        }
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
    spans
        .filter_map(|(span, is_written)| is_written.then_some(span))
        .collect()
}
