//! The environment as a table of equal cells, from which bright directions are picked most often.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use glam::{UVec2, Vec2, Vec3A, uvec2, vec2};
use rayon::prelude::*;

use super::{
    emitters::LightSample,
    sampling::{Distribution, lattice, sane, sphere},
};
use crate::scene::Environment;

/// How many cells the table has from pole to pole, and around.
const CELLS: UVec2 = uvec2(128, 256);
const COUNT: u32 = CELLS.x * CELLS.y;
/// The points averaged in a cell. They lie about a sixth of a degree apart, so that the sun isn't
/// missed.
const POINTS: u32 = 48;

pub(super) struct SkyTable {
    cells: Vec<Vec3A>,
    distribution: Distribution,
}

impl SkyTable {
    pub fn new(environment: &Environment) -> Self {
        let average = |cell: u32| {
            let points = lattice(POINTS, &mut Rng::with_seed(0));
            points
                .map(|point| sane(environment.radiance(direction(cell, point).into())))
                .sum::<Vec3A>()
                / POINTS as f32
        };
        let cells: Vec<Vec3A> = (0..COUNT).into_par_iter().map(average).collect();
        Self {
            distribution: Distribution::new(cells.iter().map(|cell| cell.element_sum())),
            cells,
        }
    }

    pub fn pick(&self, choice: Vec2) -> Option<LightSample> {
        let (cell, within) = self.distribution.draw(choice)?;
        Some(self.sample(cell as u32, direction(cell as u32, within)))
    }

    /// What `pick` would say of this direction.
    pub fn towards(&self, direction: Vec3A) -> LightSample {
        let place = vec2(
            0.5 - 0.5 * direction.y,
            (direction.z.atan2(direction.x) / TAU).rem_euclid(1.0),
        );
        let cell = (place * CELLS.as_vec2()).as_uvec2().min(CELLS - 1);
        self.sample(cell.x * CELLS.y + cell.y, direction)
    }

    fn sample(&self, cell: u32, to_light: Vec3A) -> LightSample {
        let radiance = self.cells[cell as usize];
        let share =
            f64::from(radiance.element_sum()) / self.distribution.total().max(f64::MIN_POSITIVE);
        LightSample {
            to_light,
            distance: f32::INFINITY,
            radiance,
            density: share as f32 * COUNT as f32 / (4.0 * PI),
        }
    }
}

fn direction(cell: u32, within: Vec2) -> Vec3A {
    sphere((uvec2(cell / CELLS.y, cell % CELLS.y).as_vec2() + within) / CELLS.as_vec2())
}
