//! Shares work among threads so that it can be repeated, watched and cancelled.

use std::ops::ControlFlow;

use fastrand::Rng;
use rayon::prelude::*;

use super::BakeError;

/// How many texels' worth of work each thread does between two reports.
const STRIDE: usize = 512;

pub(super) struct Work<'a> {
    seeds: Rng,
    progress: &'a mut dyn FnMut(f32) -> ControlFlow<()>,
    done: usize,
    total: usize,
}

impl<'a> Work<'a> {
    pub fn new(seed: u64, progress: &'a mut dyn FnMut(f32) -> ControlFlow<()>) -> Self {
        Self {
            seeds: Rng::with_seed(seed),
            progress,
            done: 0,
            total: 1,
        }
    }

    /// Sets the sum of the costs that are to come.
    pub fn expect(&mut self, total: usize) {
        self.total = total.max(1);
    }

    pub fn report(&mut self) -> Result<(), BakeError> {
        (self.progress)(self.done as f32 / self.total as f32)
            .continue_value()
            .ok_or(BakeError::Cancelled)
    }

    /// Runs a job for each index, in parallel. Each has random numbers of its own, so threads don't
    /// matter.
    pub fn map<T: Send>(
        &mut self,
        count: usize,
        cost: usize,
        job: impl Fn(usize, &mut Rng) -> T + Sync,
    ) -> Result<Vec<T>, BakeError> {
        let stride = STRIDE.div_ceil(cost.max(1)) * rayon::current_num_threads();
        let mut results = Vec::with_capacity(count);
        while results.len() < count {
            let first = results.len();
            let mut batch: Vec<Rng> = (0..stride.min(count - first))
                .map(|_| self.seeds.fork())
                .collect();
            results.par_extend(
                batch
                    .par_iter_mut()
                    .enumerate()
                    .map(|(index, rng)| job(first + index, rng)),
            );
            self.done += batch.len() * cost;
            self.report()?;
        }
        Ok(results)
    }
}
