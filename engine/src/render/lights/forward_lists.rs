//! The forward path's lights: a uniform block of eight, and further blocks that pixels find by
//! screen region. The regions are the deferred path's grid, filled here because there is no compute
//! shader.

use rayon::prelude::*;

use super::{Grid, Light, Lights, Listing, forward_cells::ForwardCells};
use crate::{
    Error,
    gpu::{Bindings, Mirror, Recorder},
};

pub(crate) const BLOCK_LIGHTS: usize = 8;

pub(crate) struct ForwardLists {
    /// It is sent with the view's uniform.
    pub(super) first: [Light; BLOCK_LIGHTS],
    further: Mirror<Light>,
    cells: Mirror<u32>,
    /// The slot in `Lights` of each light here.
    pub slots: Vec<usize>,
    /// How many of them every pixel walks.
    pub(super) unculled: usize,
    pub(super) lights_per_pixel: f32,
}

impl Default for ForwardLists {
    fn default() -> Self {
        Self {
            first: bytemuck::Zeroable::zeroed(),
            further: Mirror::table("the further blocks of lights"),
            cells: Mirror::table("the regions' lists of lights"),
            slots: Vec::new(),
            unculled: 0,
            lights_per_pixel: 0.0,
        }
    }
}

impl ForwardLists {
    /// Takes the directional lights, and the others that are on and pass a test of their position
    /// and range, but for those that are left to the tree.
    pub fn choose(
        &mut self,
        lights: &Lights,
        uses_tree: bool,
        test: impl Fn(glam::Vec3, f32) -> bool + Sync,
    ) {
        let (positions, suns) = (lights.positions.items(), lights.suns.len());
        let is_chosen = |&slot: &usize| {
            slot < suns
                || (positions[slot].range != 0.0
                    && !(uses_tree && lights.far.holds(slot))
                    && test(positions[slot].position, positions[slot].range))
        };
        self.slots = (0..positions.len())
            .into_par_iter()
            .with_min_len(4096)
            .filter(is_chosen)
            .collect();
        self.unculled = self.slots.len();
        self.lights_per_pixel = self.unculled as f32;

        let mut chosen: Vec<Light> = self.slots.iter().map(|&slot| lights.get(slot)).collect();
        chosen.resize(chosen.len().max(BLOCK_LIGHTS), bytemuck::Zeroable::zeroed());
        self.first.copy_from_slice(&chosen[..BLOCK_LIGHTS]);
        self.further.set(&chosen[BLOCK_LIGHTS..]);
    }

    /// The index here of the first light from a slot on.
    pub fn index_from(&self, slot: usize) -> usize {
        self.slots.partition_point(|&chosen| chosen < slot)
    }

    /// Takes the lights that may reach what is visible, and lists those past the first block by
    /// region.
    pub fn cull(&mut self, lights: &Lights, listing: &Listing<'_>) -> Grid {
        let (camera, visible) = (listing.camera, listing.receivers);
        puffin::profile_scope!("cull lights");
        self.choose(lights, listing.uses_tree, |center, range| {
            camera.sees_sphere(center, range) && visible.distance_to(center) < range
        });
        self.unculled = self.unculled.min(BLOCK_LIGHTS).max(lights.suns.len());
        let grid = Grid::new(camera, (self.slots.len() - self.unculled) as u32);
        let listed = self.slots[self.unculled..]
            .iter()
            .map(|&slot| lights.positions.items()[slot]);
        let cells = ForwardCells::new(grid, camera, &visible, self.slots.len());
        let (words, per_pixel) = cells.fill(self.unculled as u32, &listed.collect::<Vec<_>>());
        self.cells.set(&words);
        self.lights_per_pixel = self.unculled as f32 + per_pixel;
        cells.grid
    }

    pub fn upload(&mut self, recorder: &mut Recorder<'_>) -> Result<Bindings, Error> {
        Ok(
            Bindings::of("further_blocks", self.further.upload(recorder)?)
                .with("grid", self.cells.upload(recorder)?),
        )
    }
}
