//! The shape of the light grid, which `grid.wesl` describes.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, UVec4, Vec2, Vec3Swizzles, Vec4, uvec4, vec4};

use crate::{Aabb, gpu::test_layout, render::camera::PlacedCamera};

/// The most entries that lights may make between them, while a span of two would make fewer.
const ENTRY_BUDGET: u32 = 1 << 21;
/// Mask words that every cluster may use, over and above its share by light count.
const SPARE_MASK_WORDS: u32 = 48;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Grid {
    pub blocks: UVec2,
    pub levels: u32,
    pub span: u32,
    pub cell_count: u32,
    pub clusters_per_block: u32,
    pub shards: u32,
    pub lights_per_invocation: u32,
    pub entries_start: u32,
    pub masks_start: u32,
    pub mask_capacity: u32,
    pub mask_workers: u32,
    pub sliced_blocks: UVec4,
    pub slicing: Vec4,
    pub level_right: Vec2,
    pub slice_bits: u32,
    pub slice_shift: u32,
}

test_layout!(grid_layout: Grid = "Grid" in "forward" => blocks levels span cell_count clusters_per_block shards
    lights_per_invocation entries_start masks_start mask_capacity mask_workers sliced_blocks slicing level_right slice_bits slice_shift);

/// Where blended surfaces and fog may be. They aren't in the depth buffer, so they get slices of
/// depth for clusters.
pub(crate) struct Slicing {
    /// The first and the last.
    pixels: [UVec2; 2],
    /// The slices are spread between the first two distances, and the last one runs on to the
    /// third.
    near: f32,
    far: f32,
    end: f32,
}

impl Slicing {
    /// `None` if there are no boxes.
    pub fn over<'a>(camera: &PlacedCamera, boxes: impl Iterator<Item = &'a Aabb>) -> Option<Self> {
        let (mut first, mut last, mut near, mut far) =
            (UVec2::MAX, UVec2::ZERO, f32::INFINITY, f32::NEG_INFINITY);
        for bounds in boxes {
            let ([low, high], (nearest, farthest)) =
                (camera.pixels_of_box(bounds), camera.distances_of(bounds));
            (first, last) = (
                first.min(low.saturating_sub(UVec2::ONE)),
                last.max(high + 1),
            );
            (near, far) = (near.min(nearest), far.max(farthest));
        }
        let margin = 1e-3 * (far.abs() + 1e-3);
        let end = (far + margin).min(camera.far);
        (near <= far).then_some(Self {
            pixels: [first, last],
            near: (near - margin).max(camera.near),
            far: end,
            end,
        })
    }

    /// Over the whole view.
    pub fn throughout(camera: &PlacedCamera, far: f32, end: f32) -> Self {
        Self {
            pixels: [UVec2::ZERO, camera.size],
            near: camera.near,
            far,
            end,
        }
    }
}

impl Grid {
    pub const BLOCK: u32 = 32;
    pub const TILE: u32 = 8;
    pub const TILE_CLUSTERS: u32 = 16;
    pub const CELL_WORDS: u32 = 3;
    pub const SLICES: u32 = 32;

    /// A grid for this many lights. With none it has no levels.
    pub fn new(camera: &PlacedCamera, lights: u32) -> Self {
        // The fewer the lights, the more cells each may be listed in, and the closer those fit it.
        let span = (ENTRY_BUDGET / lights.max(1)).isqrt().clamp(2, 8);
        let mut grid = Self {
            blocks: (camera.size - 1) / Self::BLOCK + 1,
            span,
            clusters_per_block: Self::TILE_CLUSTERS,
            shards: (lights / 4096).clamp(1, 16),
            lights_per_invocation: (lights / 65536).clamp(1, 16),
            mask_workers: (lights / 262_144).clamp(1, 16),
            sliced_blocks: uvec4(1, 1, 0, 0),
            slicing: Vec4::ONE,
            level_right: camera.right.xz().normalize_or(Vec2::X),
            ..Self::zeroed()
        };
        while lights > 0
            && (grid.levels == 0 || grid.level_size(grid.levels - 1).max_element() > span)
        {
            grid.cell_count += grid.level_size(grid.levels).element_product();
            grid.levels += 1;
        }
        grid.entries_start = Self::CELL_WORDS * grid.cell_count;
        grid.masks_start = grid
            .entries_start
            .saturating_add(lights.saturating_mul(span * span));
        grid.mask_capacity = grid.spare_masks() + lights.min(1 << 24) * 2;
        grid
    }

    /// The same, with slices of depth.
    pub fn sliced(
        self,
        camera: &PlacedCamera,
        &Slicing {
            pixels: [first, last],
            near,
            far,
            end,
        }: &Slicing,
    ) -> Self {
        // Slices are equally deep up to about this distance beyond the first, and then grow with
        // it.
        let even = if camera.is_perspective {
            near.max(far / 64.0)
        } else {
            far - near
        };
        let (first, last) = (
            first / Self::BLOCK,
            (last / Self::BLOCK).min(self.blocks - 1),
        );
        Self {
            clusters_per_block: Self::TILE_CLUSTERS + Self::SLICES,
            mask_capacity: 2 * self.mask_capacity,
            sliced_blocks: uvec4(first.x, first.y, last.x, last.y),
            slicing: vec4(
                near,
                even,
                Self::SLICES as f32 / ((far - near) / even + 1.0).log2(),
                end,
            ),
            ..self
        }
    }

    /// The same, with no more room for masks than a buffer of this many bytes leaves. They can be
    /// done without.
    pub fn within(self, bytes: u64) -> Self {
        let room = (bytes / 4)
            .min(1 << 30)
            .saturating_sub(self.masks_start.into());
        Self {
            mask_capacity: self.mask_capacity.min(room as u32),
            ..self
        }
    }

    fn spare_masks(&self) -> u32 {
        self.blocks.element_product() * Self::TILE_CLUSTERS * SPARE_MASK_WORDS
    }

    pub fn level_size(&self, level: u32) -> UVec2 {
        ((self.blocks - 1) >> level) + 1
    }

    /// The cell of each level that lies over a block.
    pub fn cells_over(&self, block: UVec2) -> impl Iterator<Item = usize> {
        (0..self.levels).scan(0, move |start, level| {
            let (size, cell) = (self.level_size(level), block >> level);
            *start += size.element_product();
            Some((*start - size.element_product() + cell.y * size.x + cell.x) as usize)
        })
    }

    /// The size of the device's grid buffer.
    pub fn bytes(&self) -> u64 {
        if self.levels == 0 {
            0
        } else {
            4 * (u64::from(self.masks_start) + u64::from(self.mask_capacity))
        }
    }
}
