//! Measures how thickly lights lie on the screen, before any of them is culled by depth.

use glam::{UVec2, uvec2};
use rayon::prelude::*;

use super::{Grid, Lens, blocks::Footprint, lights::LightPlace};

/// How many lights an estimate looks at.
const SAMPLES: usize = 2048;

pub(super) struct Crowd {
    /// The most lights that are listed over any block of the grid.
    pub most: u64,
    /// The pairs of a light and a pixel of a tile that it may touch.
    pub pairs: u64,
}

impl Crowd {
    pub fn everywhere(lights: usize, lens: &Lens) -> Self {
        Self { most: lights as u64, pairs: lights as u64 * u64::from(lens.size.element_product()) }
    }

    pub fn counted(places: &[LightPlace], lens: &Lens) -> Self {
        Self::of(places.par_iter(), lens, &Grid::new(lens, places.len() as u32))
    }

    pub fn estimated(places: &[LightPlace], lens: &Lens) -> Self {
        let stride = places.len().div_ceil(SAMPLES).max(1);
        // One from each stretch, by chance, so that no pattern in the lights' order is missed.
        let pick = |(seed, stretch): (usize, &[LightPlace])| {
            stretch[fastrand::Rng::with_seed(seed as u64).usize(..stretch.len())]
        };
        let samples: Vec<_> = places.chunks(stride).enumerate().map(pick).collect();
        let Self { most, pairs } = Self::of(samples.par_iter(), lens, &Grid::new(lens, places.len() as u32));
        Self { most: most * stride as u64, pairs: pairs * stride as u64 }
    }

    fn of<'a>(places: impl IndexedParallelIterator<Item = &'a LightPlace>, lens: &Lens, grid: &Grid) -> Self {
        puffin::profile_scope!("count the crowd");
        let empty = || (vec![0_u64; grid.cell_count as usize], 0);
        let count = |(mut cells, mut pairs): (Vec<u64>, u64), place: &LightPlace| {
            if place.range != 0.0 && lens.sees_sphere(place.position, place.range.abs()) {
                // A pixel wider, since the device may round the other way.
                let [first, last] = lens.pixels_of_sphere(place.position, place.range.abs());
                let [first, last] = [first.saturating_sub(UVec2::ONE), (last + 1).min(lens.size - 1)];
                Footprint::new(grid, [first, last]).cells().for_each(|cell| cells[cell] += 1);
                pairs += u64::from((last.saturating_sub(first) + Grid::TILE).element_product());
            }
            (cells, pairs)
        };
        let parts: Vec<_> = places.with_min_len(1 << 16).fold(empty, count).collect();
        let over =
            |block| grid.cells_over(block).flat_map(|cell| parts.iter().map(move |(cells, _)| cells[cell])).sum();
        let blocks =
            (0..grid.blocks.element_product()).map(|index| uvec2(index % grid.blocks.x, index / grid.blocks.x));
        Self { most: blocks.map(over).max().unwrap_or(0), pairs: parts.iter().map(|(_, pairs)| pairs).sum() }
    }
}
