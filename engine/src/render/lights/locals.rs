//! Reads the lights that have a place, a run to each thread.

use hecs::{Entity, World};
use rayon::prelude::*;

use super::{
    Lights,
    order::RUN,
    run::{Part, Shown},
    store::report_faulty,
};
use crate::{
    render::loader::Loader,
    scene::{Hierarchy, LightSource, LightVisitor, for_each_local_type},
};

/// The lengths of the runs that one type's lights are read in. As with hecs's batches, none spans
/// two archetypes.
fn run_lengths<L: LightSource>(world: &World) -> impl Iterator<Item = usize> {
    let archetypes = world
        .archetypes()
        .filter(|archetype| archetype.satisfies::<Shown<'_, L>>());
    archetypes.flat_map(|all| {
        (1..=all.len() as usize)
            .rev()
            .step_by(RUN)
            .map(|left| left.min(RUN))
    })
}

/// How many local lights a world has, and how many runs they make.
pub(super) fn count(world: &World) -> (usize, usize) {
    struct Counter<'a>(&'a World, Vec<usize>);
    impl LightVisitor for Counter<'_> {
        fn visit<L: LightSource>(&mut self) {
            self.1.extend(run_lengths::<L>(self.0));
        }
    }
    let mut counter = Counter(world, Vec::new());
    for_each_local_type(&mut counter);
    (counter.1.iter().sum(), counter.1.len())
}

/// Fills the slots after the suns'.
pub(super) struct LocalsReader<'a, 'b> {
    pub lights: &'a mut Lights,
    pub world: &'a World,
    pub hierarchy: &'a Hierarchy<'a>,
    pub loader: &'a mut Loader<'b>,
    pub next_slot: usize,
    pub next_run: usize,
}

impl LightVisitor for LocalsReader<'_, '_> {
    fn visit<L: LightSource>(&mut self) {
        let (count, lights, hierarchy) = (self.lights.count(), &mut *self.lights, self.hierarchy);
        if L::HAS_CONE {
            lights.first_cone = lights.first_cone.min(self.next_slot);
        }
        let mut positions = &mut lights.positions.resized(count)[self.next_slot..];
        let mut params = &mut lights.params.resized(count)[self.next_slot..];
        let mut query = self.world.query::<Shown<'_, L>>();
        let (first_run, mut jobs) = (self.next_run, Vec::new());
        let batches = run_lengths::<L>(self.world).zip(query.iter_batched(RUN as u32));
        for ((length, batch), run) in batches.zip(&mut lights.runs[first_run..]) {
            let slices = positions
                .split_off_mut(..length)
                .zip(params.split_off_mut(..length));
            let (positions, params) = slices.expect("they were counted in the same way");
            jobs.push((
                run,
                batch,
                Part {
                    first: self.next_slot,
                    positions,
                    params,
                },
            ));
            (self.next_slot, self.next_run) = (self.next_slot + length, self.next_run + 1);
        }
        let written = jobs
            .into_par_iter()
            .map_init(Vec::new, |scratch, (run, batch, part)| {
                run.read(batch, hierarchy, part, scratch)
            });
        let first_extended = lights.extended.len();
        for (written, run) in written
            .collect::<Vec<_>>()
            .into_iter()
            .zip(&mut lights.runs[first_run..])
        {
            written
                .positions
                .into_iter()
                .for_each(|range| lights.positions.touch(range));
            written
                .params
                .into_iter()
                .for_each(|range| lights.params.touch(range));
            lights.extended.append(&mut run.extended);
            run.faulty
                .drain(..)
                .for_each(|entity| report_faulty(self.loader.warnings, entity));
        }
        lights.patterns.read::<L>(
            &mut lights.extended[first_extended..],
            self.world,
            hierarchy,
            self.loader,
        );
    }
}

impl Lights {
    /// The entities of some slots, in the world that they were read from.
    pub fn entities(&self, world: &World, slots: &[usize]) -> Vec<Entity> {
        struct Lister<'a>(&'a World, Vec<Entity>);
        impl LightVisitor for Lister<'_> {
            fn visit<L: LightSource>(&mut self) {
                self.1
                    .extend(self.0.query::<Entity>().with::<Shown<'_, L>>().iter());
            }
        }
        let mut locals = Lister(world, Vec::new());
        for_each_local_type(&mut locals);
        let mut by_slot = self.suns.clone();
        by_slot.resize(self.count(), Entity::DANGLING);
        self.runs
            .iter()
            .flat_map(|run| run.slots())
            .zip(locals.1)
            .for_each(|(slot, entity)| by_slot[slot] = entity);
        slots.iter().map(|&slot| by_slot[slot]).collect()
    }
}
