//! A view's records of any length, in one array of 16-byte rows. See `records.wesl`.

use bytemuck::Pod;
use glam::UVec4;

/// Each room adds a section of its own.
#[derive(Default)]
pub(crate) struct Records(Vec<UVec4>);

impl Records {
    /// Adds records that are each a whole number of rows, and returns the first row.
    pub fn append<T: Pod>(&mut self, section: &[T]) -> u32 {
        const { assert!(size_of::<T>().is_multiple_of(size_of::<UVec4>())) };
        let first = self.next_row();
        self.0.extend_from_slice(bytemuck::cast_slice(section));
        first
    }

    pub fn next_row(&self) -> u32 {
        self.0.len() as u32
    }

    pub fn rows(&self) -> &[UVec4] {
        &self.0
    }
}
