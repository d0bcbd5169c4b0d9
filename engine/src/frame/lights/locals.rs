//! Reads the lights that have a place, a run to each thread.

use hecs::{Archetype, Entity, World};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Lights, order::RUN, patterns, report_faulty, run::Run};
use crate::{
    Hidden, Layers, Parent, Placement, PointLight, RectLight, SpotLight, Transform, TubeLight,
    error::Warnings,
    scene::{Hierarchy, InBake, Lamp, Shape},
};

/// Where the next archetype's lights go.
struct Cursor {
    slot: usize,
    run: usize,
}

impl Lights {
    /// Fills the slots after the suns'.
    pub(super) fn read_locals<T: Placement>(
        &mut self,
        world: &World,
        hierarchy: &Hierarchy<'_, T>,
        warnings: &mut Warnings,
    ) {
        let runs = all_live(world).map(|archetype| (archetype.len() as usize).div_ceil(RUN)).sum();
        self.runs.resize_with(runs, Run::default);
        let next = &mut Cursor { slot: self.suns.len(), run: 0 };
        live::<PointLight>(world).for_each(|all| self.read_archetype::<T, PointLight>(all, hierarchy, next, warnings));
        live::<SpotLight>(world).for_each(|all| self.read_archetype::<T, SpotLight>(all, hierarchy, next, warnings));
        live::<TubeLight>(world).for_each(|all| self.read_archetype::<T, TubeLight>(all, hierarchy, next, warnings));
        live::<RectLight>(world).for_each(|all| self.read_archetype::<T, RectLight>(all, hierarchy, next, warnings));
    }

    fn read_archetype<T: Placement, L: Lamp>(
        &mut self,
        archetype: &Archetype,
        hierarchy: &Hierarchy<'_, T>,
        next: &mut Cursor,
        warnings: &mut Warnings,
    ) {
        let (lamps, locals) = (archetype.get::<&L>(), archetype.get::<&T>());
        let (parents, masks) = (archetype.get::<&Parent>(), archetype.get::<&Layers>());
        let (lamps, locals) = (lamps.as_deref().unwrap_or_default(), locals.as_deref());
        let (parents, masks) = (parents.as_deref(), masks.as_deref());
        let transforms = archetype.get::<&Transform>();
        let transforms = transforms.as_deref();
        let (ids, has_pattern) = (archetype.ids(), patterns::are_on(archetype, L::SHAPE));

        let (slots, count) = (next.slot..next.slot + lamps.len(), self.count());
        let runs = &mut self.runs[next.run..][..lamps.len().div_ceil(RUN)];
        (next.slot, next.run) = (slots.end, next.run + runs.len());
        let places = self.places.resized(count)[slots.clone()].par_chunks_mut(RUN);
        let looks = self.looks.resized(count)[slots.clone()].par_chunks_mut(RUN);
        let written = runs.par_iter_mut().zip(places.zip(looks)).enumerate().map(|(number, (run, (places, looks)))| {
            run.begin(places.len());
            for (light, index) in (number * RUN..).take(places.len()).enumerate() {
                let parent = parents.map(|all| &all[index]);
                let local = (locals.map(|all| &all[index]), transforms.map(|all| &all[index]));
                // A point has no axes to pay for.
                let matrix = match L::SHAPE {
                    Shape::Point => hierarchy.place(local, parent),
                    _ => hierarchy.aim(local, parent),
                };
                let layers = hierarchy.layers(masks.map(|all| &all[index]), parent).unwrap_or(Layers::ALL);
                run.read(&lamps[index], (matrix, layers, has_pattern), (light, ids[index]));
            }
            run.write(slots.start + number * RUN, places, looks)
        });
        for ([moved, changed], run) in written.collect::<Vec<_>>().into_iter().zip(runs) {
            moved.into_iter().for_each(|range| self.places.touch(range));
            changed.into_iter().for_each(|range| self.looks.touch(range));
            self.special.append(&mut run.special);
            run.faulty.drain(..).for_each(|id| report_faulty(warnings, id));
        }
    }

    /// The slot of a local light, given how many lights come before it in the world.
    pub(super) fn slot_of(&self, index: usize) -> usize {
        let run = &self.runs[self.runs.partition_point(|run| run.slots.start <= index) - 1];
        run.slot_of(index - run.slots.start)
    }

    /// The entities of some slots.
    pub fn entities(&self, world: &World, slots: &[usize]) -> Vec<Entity> {
        let mut ids: Vec<u32> = self.suns.iter().map(|sun| sun.id()).collect();
        ids.resize(self.count(), 0);
        for (index, &id) in (self.suns.len()..).zip(all_live(world).flat_map(Archetype::ids)) {
            ids[self.slot_of(index)] = id;
        }
        let mut found: FxHashMap<u32, Entity> = slots.iter().map(|&slot| (ids[slot], Entity::DANGLING)).collect();
        for entity in &mut world.query::<Entity>() {
            found.entry(entity.id()).and_modify(|found| *found = entity);
        }
        slots.iter().map(|&slot| found[&ids[slot]]).collect()
    }
}

pub(super) fn count(world: &World) -> usize {
    all_live(world).map(|archetype| archetype.len() as usize).sum()
}

/// The archetypes of the lights of one kind that aren't left out.
pub(super) fn live<L: Lamp>(world: &World) -> impl Iterator<Item = &Archetype> {
    world
        .archetypes()
        .filter(|archetype| archetype.has::<L>() && !archetype.has::<Hidden>() && !archetype.has::<InBake>())
}

/// Those of every kind, in the order in which they are read.
fn all_live(world: &World) -> impl Iterator<Item = &Archetype> {
    let punctual = live::<PointLight>(world).chain(live::<SpotLight>(world));
    punctual.chain(live::<TubeLight>(world)).chain(live::<RectLight>(world))
}
