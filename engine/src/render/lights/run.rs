//! A unit of parallel work: lights that lie together in an archetype, and in the device's arrays.

use std::ops::Range;

use glam::{Vec3, Vec4};
use hecs::{Entity, Or, Query, Satisfies, Without};

use super::{
    ExtendedLight, Light, LightParams, LightPosition,
    order::{Order, RUN},
};
use crate::{
    Cookie, Hidden, IesProfile, Layers, Parent, Transform,
    scene::{Hierarchy, InBake, LightSource, LightType, Luminaire, Siblings},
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
    /// Its lights' parameters as they were last read, in the world's order, so that comparing them
    /// doesn't jump about in memory. Only a type that has cones keeps those.
    powers: Vec<Power>,
    cones: Vec<Vec4>,
    pub extended: Vec<ExtendedLight>,
    pub faulty: Vec<Entity>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Power {
    intensity: Vec3,
    /// Writing a light's parameters takes its extension away.
    is_extended: bool,
}

/// A run's part of the device's arrays, which starts at the slot `first`.
pub(super) struct Part<'a> {
    pub first: usize,
    pub positions: &'a mut [LightPosition],
    pub params: &'a mut [LightParams],
}

/// How many slots are noted as written together.
const STRETCH: usize = 32;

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

    /// Brings its part of the device's arrays up to date. `unordered` is scratch space, which stays
    /// in a thread's cache from run to run.
    pub fn read<'a, L: LightSource>(
        &mut self,
        batch: impl Iterator<Item = LightComponents<'a, L>>,
        hierarchy: &Hierarchy<'_>,
        Part {
            first,
            positions,
            params,
        }: Part<'_>,
        unordered: &mut Vec<LightPosition>,
    ) -> Written {
        let length = positions.len();
        let old = std::mem::replace(&mut self.slots, first..first + length);
        let is_in_place = old.start == first && self.cones.is_empty() != L::HAS_CONE;
        let is_reordered = self
            .order
            .tidy(positions, is_in_place && old.len() == length);
        let kept = if is_in_place && !is_reordered {
            old.len()
        } else {
            0
        };
        self.powers.resize(length, Power::default());
        self.cones
            .resize(if L::HAS_CONE { length } else { 0 }, Vec4::ZERO);
        unordered.resize(length, Light::OFF.position);
        let (mut changed, mut parents) = ([false; RUN / STRETCH], hierarchy.siblings());
        for ((index, components), position) in batch.enumerate().zip(&mut *unordered) {
            let before = self.extended.len();
            let light = self
                .read_one(index, components, &mut parents)
                .unwrap_or(Light::OFF);
            *position = light.position;
            let power = Power {
                intensity: light.params.intensity,
                is_extended: self.extended.len() > before,
            };
            if index >= kept
                || self.powers[index] != power
                || (L::HAS_CONE && self.cones[index] != light.params.cone)
            {
                let slot = self.order.slot_of(index);
                (self.powers[index], params[slot], changed[slot / STRETCH]) =
                    (power, light.params, true);
                if L::HAS_CONE {
                    self.cones[index] = light.params.cone;
                }
            }
        }
        self.longest_range = unordered
            .iter()
            .map(|light| light.range.abs().to_bits())
            .max()
            .map_or(0.0, f32::from_bits);
        let stretches = positions.chunks_mut(STRETCH).enumerate();
        let moved = stretches
            .map(|(stretch, slots)| self.order.gather(unordered, stretch * STRETCH, slots));
        let moved: Vec<_> = moved.collect();
        Written {
            positions: self.spans(&moved),
            params: self.spans(&changed),
        }
    }

    /// The slots of the stretches that are marked.
    fn spans(&self, marks: &[bool]) -> Vec<Range<usize>> {
        let mut end = self.slots.start;
        let spans = marks.chunk_by(bool::eq).map(|alike| {
            let start = end;
            end = self.slots.end.min(start + alike.len() * STRETCH);
            alike[0].then_some(start..end)
        });
        spans.flatten().collect()
    }

    /// `None` if it is hidden, off or faulty.
    #[inline(always)]
    fn read_one<L: LightSource>(
        &mut self,
        index: usize,
        components: LightComponents<'_, L>,
        parents: &mut Siblings<'_>,
    ) -> Option<Light> {
        let (entity, light, transform, parent, layers, has_pattern) = components;
        // A point has no axes to pay for.
        let matrix = match L::TYPE {
            LightType::Point => parents.place((entity, transform), parent),
            _ => parents.aim((entity, transform), parent),
        }?;
        let Some(luminaire) = Luminaire::of(light, &matrix) else {
            self.faulty.push(entity);
            return None;
        };
        if !luminaire.is_on() {
            return None;
        }
        let layers = parents
            .hierarchy
            .layers(layers, parent)
            .unwrap_or(Layers::ALL);
        if let Some(extended) = ExtendedLight::of(&luminaire, 0, entity, layers, has_pattern) {
            let slot = self.slots.start + self.order.slot_of(index);
            self.extended.push(ExtendedLight { slot, ..extended });
        }
        Some(Light::new(&luminaire))
    }
}
