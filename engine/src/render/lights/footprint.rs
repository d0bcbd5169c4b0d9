//! The cells of the grid that a light is listed in, as `bin.wesl` finds them.

use glam::UVec2;

use super::Grid;

#[derive(Clone, Copy)]
pub(super) struct Footprint {
    corner: u32,
    stride: u32,
    size: UVec2,
}

impl Footprint {
    pub fn new(grid: &Grid, pixels: [UVec2; 2]) -> Self {
        let [mut first, mut last] = pixels.map(|pixel| pixel / Grid::BLOCK);
        let (mut level, mut level_start) = (0, 0);
        while last.saturating_sub(first).max_element() >= grid.span {
            level_start += grid.level_size(level).element_product();
            (first, last, level) = (first / 2, last / 2, level + 1);
        }
        let (stride, size) = (grid.level_size(level).x, last.saturating_sub(first) + 1);
        Self {
            corner: level_start + first.y * stride + first.x,
            stride,
            size,
        }
    }

    pub fn cells(self) -> impl Iterator<Item = usize> {
        (0..self.size.y).flat_map(move |y| {
            (0..self.size.x).map(move |x| (self.corner + y * self.stride + x) as usize)
        })
    }
}
