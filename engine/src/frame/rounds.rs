//! Mesa's older software drivers end a shader's loops after 65,535 turns in all, which would drop lights.
//! There, a crowded picture is lit in several rounds, each with a part of every list of lights.

use glam::{UVec2, uvec2};
use lampwick_shaders::Variant;
use rayon::prelude::*;

use super::{Grid, Lens, Lights, blocks::Footprint, lights::LightPlace};

/// The turns that lights may take, leaving some for the rest of a shader.
const BUDGET: u64 = 48_000;

pub(super) struct Crowd {
    pub rounds: u32,
    /// How many workgroups must share the masks of one block. Each light takes a turn and a half there.
    pub mask_workers: u32,
}

impl Crowd {
    pub const NONE: Self = Self { rounds: 1, mask_workers: 1 };

    pub fn of(lights: &Lights, lens: &Lens, variant: Variant, is_culled: bool) -> Self {
        puffin::profile_scope!("count the crowd");
        let (plain, special) = turns_per_light(variant);
        let turns = |[all, specials]: [u64; 2]| all * plain + specials * special;
        let mut counts = [lights.count(), lights.special.len()].map(|count| count as u64);
        if is_culled && turns(counts) > BUDGET {
            let (places, grid) = (lights.places.items(), Grid::new(lens, lights.count() as u32));
            let specials = lights.special.par_iter().map(|light| &places[light.slot]);
            counts = [most_over_a_block(places.par_iter(), lens, &grid), most_over_a_block(specials, lens, &grid)];
        }
        // A round takes its part of a list by count, and the costly lights may all fall to one.
        let fits = |&rounds: &u64| turns(counts.map(|count| count.min(counts[0].div_ceil(rounds)))) <= BUDGET;
        let rounds = (1..counts[0]).find(fits).unwrap_or(1);
        Self { rounds: rounds as u32, mask_workers: (2 * counts[0]).div_ceil(BUDGET) as u32 }
    }
}

/// What any light takes, and what one with a record may take besides: for its outline, its shadow and its shafts.
fn turns_per_light(variant: Variant) -> (u64, u64) {
    let turns = |flags, turns| if variant.intersects(flags) { turns } else { 0 };
    let surface = turns(Variant::SOFT_FILTER | Variant::VARIANCE_FILTER, 60) + turns(Variant::AREA_LIGHTS, 150);
    // See `MOST_STEPS` in `motes.wesl`. Fog is lit by a shader of its own.
    let steps = turns(Variant::SCATTERING, 65);
    (2 + steps, surface.max(steps * turns(Variant::AREA_LIGHTS, 10)))
}

fn most_over_a_block<'a>(places: impl IndexedParallelIterator<Item = &'a LightPlace>, lens: &Lens, grid: &Grid) -> u64 {
    let empty = || vec![0_u64; grid.cell_count as usize];
    let count = |mut cells: Vec<u64>, place: &LightPlace| {
        if place.range != 0.0 && lens.sees_sphere(place.position, place.range.abs()) {
            let footprint = Footprint::new(grid, lens.pixels_of_sphere(place.position, place.range.abs()));
            footprint.cells().for_each(|cell| cells[cell] += 1);
        }
        cells
    };
    let parts: Vec<_> = places.with_min_len(1 << 16).fold(empty, count).collect();
    let over = |block: UVec2| grid.cells_over(block).flat_map(|cell| parts.iter().map(move |cells| cells[cell])).sum();
    let blocks = (0..grid.blocks.element_product()).map(|index| uvec2(index % grid.blocks.x, index / grid.blocks.x));
    blocks.map(over).max().unwrap_or(0)
}
