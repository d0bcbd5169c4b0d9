//! The instances of one frame's shadow draws, in as many buffers as they need.

use glam::Vec4;

use crate::{
    Error,
    gpu::{Mirror, Recorder},
};

/// Larger buffers would be no faster, and would be copied whole as they grow.
const MOST_BYTES: u64 = 1 << 26;

/// See `Caster` in `shadows.wesl`.
#[derive(Default)]
pub(crate) struct CasterRows {
    pub buffers: Vec<Mirror<Vec4>>,
    /// How many of them are filled, and the rows of the next.
    filled: usize,
    rows: Vec<Vec4>,
    most_rows: usize,
}

impl CasterRows {
    pub fn begin(&mut self, buffer_limit: u64) {
        (self.filled, self.most_rows) = (0, buffer_limit.min(MOST_BYTES) as usize / size_of::<Vec4>());
        self.rows.clear();
    }

    /// Returns the instance's buffer, and its index there. It starts at a multiple of its length.
    pub fn push(&mut self, instance: &[Vec4]) -> (usize, u32) {
        if self.rows.len() + 2 * instance.len() > self.most_rows {
            self.flush();
        }
        let index = self.rows.len().div_ceil(instance.len());
        self.rows.resize(index * instance.len(), Vec4::ZERO);
        self.rows.extend_from_slice(instance);
        (self.filled, index as u32)
    }

    pub fn finish(&mut self) {
        self.flush();
        self.buffers.truncate(self.filled);
        self.rows = Vec::new();
    }

    pub fn upload(&mut self, recorder: &mut Recorder<'_>) -> Result<(), Error> {
        self.buffers.iter_mut().try_for_each(|buffer| buffer.upload(recorder).map(drop))
    }

    fn flush(&mut self) {
        if self.filled == self.buffers.len() {
            self.buffers.push(Mirror::buffer("shadow casters", wgpu::BufferUsages::VERTEX));
        }
        self.buffers[self.filled].set(&self.rows);
        self.rows.clear();
        self.filled += 1;
    }
}
