//! Sends a view's lights to the device in the form that its path walks them in.

use glam::UVec4;

use super::{Grid, LightBlocks, Lights, Source, ViewUniform};
use crate::{
    Aabb, Error,
    gpu::{Binding, Mirror, Recorder},
};

pub(super) struct Listing {
    pub blocks: LightBlocks,
    record_buffer: Mirror<UVec4>,
    record_table: Mirror<UVec4>,
}

impl Default for Listing {
    fn default() -> Self {
        Self {
            blocks: LightBlocks::default(),
            record_buffer: Mirror::buffer("the lights' records", wgpu::BufferUsages::STORAGE),
            record_table: Mirror::table("the lights' records"),
        }
    }
}

/// See the fields of `Lighting`.
pub(super) struct Listed {
    pub lights: [Option<Binding>; 2],
    pub records: Binding,
    pub grid: Binding,
}

impl Listing {
    /// All the lights, and room for the grid that the device will fill. `slice` gives that its slices of depth.
    pub fn deferred<T>(
        &mut self,
        recorder: &mut Recorder<'_>,
        &Source { lens, settings, .. }: &Source<'_, T>,
        (lights, records, mask_workers): (&mut Lights, &[UVec4], u32),
        uniform: &mut ViewUniform,
        slice: impl FnOnce(Grid) -> Grid,
    ) -> Result<Listed, Error> {
        if settings.cull_lights {
            uniform.unculled_count = uniform.sun_count;
        }
        let grid = slice(Grid::new(lens, uniform.light_count - uniform.unculled_count));
        let grid = Grid { mask_workers: grid.mask_workers.max(mask_workers), ..grid };
        uniform.grid = grid.within(recorder.gpu.buffer_limit(wgpu::BufferUsages::STORAGE));
        self.record_buffer.set(records);
        Ok(Listed {
            lights: [lights.places.upload(recorder)?, lights.looks.upload(recorder)?].map(Some),
            records: self.record_buffer.upload(recorder)?,
            grid: Binding::Storage(recorder.buffer("the light grid", uniform.grid.bytes())?),
        })
    }

    /// The lights that may reach what is `visible`, and a grid that is filled here.
    pub fn forward<T>(
        &mut self,
        recorder: &mut Recorder<'_>,
        &Source { lens, settings, .. }: &Source<'_, T>,
        (lights, records): (&Lights, &[UVec4]),
        uniform: &mut ViewUniform,
        visible: &Aabb,
    ) -> Result<Listed, Error> {
        match settings.cull_lights {
            true => uniform.grid = self.blocks.cull(lights, lens, visible),
            false => self.blocks.choose(lights, |_, _| true),
        }
        (uniform.unculled_count, uniform.light_count) = (self.blocks.unculled as u32, self.blocks.slots.len() as u32);
        uniform.first_block = self.blocks.first;
        self.record_table.set(records);
        let (lights, grid) = self.blocks.upload(recorder)?;
        Ok(Listed { lights, records: self.record_table.upload(recorder)?, grid })
    }
}
