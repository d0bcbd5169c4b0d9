//! Measures how thickly lights lie on the screen, before any of them is culled by depth.

use glam::{UVec2, uvec2};
use rayon::prelude::*;

use super::{Grid, LightPosition, Lights, footprint::Footprint};
use crate::render::camera::PlacedCamera;

/// How many lights an estimate looks at.
const SAMPLES: usize = 2048;

pub(crate) struct Crowd {
    /// The most lights that are listed over any block of the grid.
    pub most: u64,
    /// The pairs of a light and a pixel of a tile that it may touch.
    pub pairs: u64,
}

impl Crowd {
    pub fn everywhere(lights: usize, camera: &PlacedCamera) -> Self {
        Self {
            most: lights as u64,
            pairs: lights as u64 * u64::from(camera.size.element_product()),
        }
    }

    pub fn counted(positions: &[LightPosition], camera: &PlacedCamera) -> Self {
        Self::of(
            positions.par_iter(),
            camera,
            &Grid::new(camera, positions.len() as u32),
        )
    }

    /// As they lie in the grid of all the lights.
    pub fn of_area_lights(lights: &Lights, camera: &PlacedCamera) -> Self {
        let areas = lights
            .extended
            .iter()
            .filter(|light| light.has_surface && !light.is_sun());
        let positions: Vec<_> = areas.map(|light| lights.get(light.slot).position).collect();
        let grid = Grid::new(camera, lights.local_positions().len() as u32);
        Self::of(positions.par_iter(), camera, &grid)
    }

    pub fn estimated(positions: &[LightPosition], camera: &PlacedCamera) -> Self {
        let stride = positions.len().div_ceil(SAMPLES).max(1);
        // One from each stretch, by chance, so that no pattern in the lights' order is missed.
        let pick = |(seed, stretch): (usize, &[LightPosition])| {
            stretch[fastrand::Rng::with_seed(seed as u64).usize(..stretch.len())]
        };
        let samples: Vec<_> = positions.chunks(stride).enumerate().map(pick).collect();
        let Self { most, pairs } = Self::of(
            samples.par_iter(),
            camera,
            &Grid::new(camera, positions.len() as u32),
        );
        Self {
            most: most * stride as u64,
            pairs: pairs * stride as u64,
        }
    }

    fn of<'a>(
        positions: impl IndexedParallelIterator<Item = &'a LightPosition>,
        camera: &PlacedCamera,
        grid: &Grid,
    ) -> Self {
        puffin::profile_scope!("count the crowd");
        let empty = || (vec![0_u64; grid.cell_count as usize], 0);
        let count = |(mut cells, mut pairs): (Vec<u64>, u64), light: &LightPosition| {
            if light.range != 0.0 && camera.sees_sphere(light.position, light.range) {
                // A pixel wider, since the device may round the other way.
                let [first, last] = camera.pixels_of_sphere(light.position, light.range);
                let [first, last] = [
                    first.saturating_sub(UVec2::ONE),
                    (last + 1).min(camera.size - 1),
                ];
                Footprint::new(grid, [first, last])
                    .cells()
                    .for_each(|cell| cells[cell] += 1);
                pairs += u64::from((last.saturating_sub(first) + Grid::TILE).element_product());
            }
            (cells, pairs)
        };
        let parts: Vec<_> = positions.with_min_len(1 << 16).fold(empty, count).collect();
        let over = |block| {
            grid.cells_over(block)
                .flat_map(|cell| parts.iter().map(move |(cells, _)| cells[cell]))
                .sum()
        };
        let blocks = (0..grid.blocks.element_product())
            .map(|index| uvec2(index % grid.blocks.x, index / grid.blocks.x));
        Self {
            most: blocks.map(over).max().unwrap_or(0),
            pairs: parts.iter().map(|(_, pairs)| pairs).sum(),
        }
    }
}
