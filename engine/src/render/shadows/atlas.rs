//! Shares the atlas's pages among shadow maps. Tiles are squares whose sides are powers of two, so
//! any set that fits by area can be placed, and when there is too little room they all get smaller.

use std::collections::BTreeSet;

use glam::{UVec2, uvec2};
use rustc_hash::FxHashMap;

use super::{cells::Cells, map::MapKey};
use crate::ShadowSettings;

const SMALLEST: u32 = 16;
/// A map keeps its size while the ideal stays within these multiples of it, so that it can't
/// flicker.
const STEADY: std::ops::Range<f32> = 0.6..1.6;
/// Pressure is eased only if that leaves this much of the budget free, for the same reason.
const HEADROOM: f64 = 0.2;

/// Finer cascades would add nothing that a picture could show, at this many texels for each pixel
/// of its longer side.
const MOST_TEXELS_PER_PIXEL: u32 = 8;

/// A map that needs a tile.
pub(super) struct Request {
    pub key: MapKey,
    /// Its light's.
    pub slot: usize,
    /// `None` for a cascade.
    pub ideal_size: Option<f32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Tile {
    pub page: u32,
    pub corner: UVec2,
    pub size: u32,
}

impl Tile {
    /// Whether a map's texels may wrap round it. Only a page's edges wrap, and `packed` has room
    /// for no finer a corner than a smallest tile.
    pub(super) fn can_wrap(self, page_size: u32) -> bool {
        self.size == page_size && Cells::width(self.size) >= SMALLEST as f32
    }

    /// As `shadow_filter.wesl` reads it. It is never zero.
    pub(super) fn packed(self) -> u32 {
        (self.corner.x / SMALLEST)
            | ((self.corner.y / SMALLEST) << 9)
            | (self.size.ilog2() << 18)
            | (self.page << 22)
    }
}

#[derive(Default)]
pub(crate) struct Atlas {
    pub page_size: u32,
    /// The pages that the texture has now.
    pub pages: u32,
    most_pages: u32,
    /// The side of a cascade, where there is room.
    resolution: u32,
    /// Steps of √2 by which local lights' maps are shrunk.
    pub pressure: u32,
    /// Each map's size, and its place along a Z-order curve of smallest tiles that runs through all
    /// pages.
    placed: FxHashMap<MapKey, (u32, u32)>,
    /// The free places of each size, smallest first: a buddy allocator.
    free: Vec<BTreeSet<u32>>,
}

fn cells(size: u32) -> u32 {
    (size / SMALLEST).pow(2)
}

/// wgpu's GL backend takes a texture of one layer for a plain one, and one of 6, 12, … for cube
/// maps.
fn is_array(pages: u32) -> bool {
    pages > 1 && !pages.is_multiple_of(6)
}

impl Atlas {
    /// The share of the budget that is in use.
    pub fn used(&self) -> f32 {
        self.placed
            .values()
            .map(|&(size, _)| cells(size))
            .sum::<u32>() as f32
            / self.capacity().max(1) as f32
    }

    /// How many maps fit at their smallest.
    pub(super) fn capacity(&self) -> u64 {
        u64::from(self.most_pages * cells(self.page_size))
    }

    /// A tile for each of no more maps than fit.
    pub(super) fn place(&mut self, requests: &[Request]) -> Vec<Tile> {
        let sizes = self.sizes(requests);
        let wanted: FxHashMap<MapKey, u32> = requests
            .iter()
            .map(|request| request.key)
            .zip(sizes)
            .collect();
        let unwanted: Vec<_> = self
            .placed
            .extract_if(|key, (size, _)| wanted.get(key) != Some(size))
            .collect();
        unwanted
            .into_iter()
            .for_each(|(_, (size, place))| self.release(size, place));
        let mut missing: Vec<_> = requests
            .iter()
            .map(|Request { key, .. }| (*key, wanted[key]))
            .filter(|(key, _)| !self.placed.contains_key(key))
            .collect();
        if self.allocate_all(&mut missing).is_none() {
            // The free space is in pieces. Placed afresh, largest first, everything fits.
            self.empty();
            self.allocate_all(
                &mut requests
                    .iter()
                    .map(|Request { key, .. }| (*key, wanted[key]))
                    .collect::<Vec<_>>(),
            );
        }

        let tiles: Vec<Tile> = requests
            .iter()
            .map(|Request { key, .. }| self.tile(self.placed[key]))
            .collect();
        let needed = tiles.iter().map(|tile| tile.page + 1).max().unwrap_or(0);
        if needed.max(1) > self.pages {
            // Growing copies the contents, so it is done in strides.
            self.pages = (needed + needed / 4..self.most_pages)
                .find(|&pages| is_array(pages))
                .unwrap_or(self.most_pages);
        }
        tiles
    }

    /// A tile of the texture that no map has.
    pub(super) fn spare(&self, size: u32) -> Option<Tile> {
        let mut levels = self.free[(size / SMALLEST).ilog2() as usize..].iter();
        let &place = levels.find_map(BTreeSet::first)?;
        Some(self.tile((size, place))).filter(|tile| tile.page < self.pages)
    }

    /// Gives a map the spare tile in place of its own.
    pub(super) fn move_to_spare(&mut self, key: MapKey) {
        let (size, place) = self.placed[&key];
        self.allocate_all(&mut [(key, size)]);
        self.release(size, place);
    }

    /// Fits the pages to the settings, the device and the size of the picture.
    pub(super) fn adopt(
        &mut self,
        limits: &wgpu::Limits,
        settings: &ShadowSettings,
        picture: UVec2,
    ) {
        let texels = settings.budget / 4;
        let largest = u64::from(limits.max_texture_dimension_2d)
            .min((texels / 2).isqrt())
            .clamp(SMALLEST.into(), 8192);
        let finest = (picture.max_element().max(32) * MOST_TEXELS_PER_PIXEL).next_power_of_two();
        let resolution = settings
            .resolution
            .clamp(SMALLEST, 8192)
            .next_power_of_two()
            .min(finest);
        let page_size = resolution.max(finest.min(1024)).min(1 << largest.ilog2());
        let affordable = (texels / u64::from(page_size).pow(2))
            .min(limits.max_texture_array_layers.min(1024).into()) as u32;
        let most_pages = (2..=affordable)
            .rfind(|&pages| is_array(pages))
            .unwrap_or(2);
        if (page_size, most_pages) != (self.page_size, self.most_pages) {
            *self = Self {
                page_size,
                most_pages,
                ..Self::default()
            };
            self.empty();
        }
        self.resolution = resolution.min(page_size);
    }

    fn sizes(&mut self, requests: &[Request]) -> Vec<u32> {
        let (capacity, resolution) = (self.capacity(), self.resolution);
        // Cascades may take half of the room, or all that the faces would leave at their smallest.
        let cascades = requests
            .iter()
            .filter(|request| request.ideal_size.is_none())
            .count() as u64;
        let faces = requests.len() as u64 - cascades;
        let room = if faces == 0 {
            capacity
        } else {
            (capacity / 2).min(capacity - faces)
        };
        let mut cascade_size = resolution;
        while cascade_size > SMALLEST && cascades * u64::from(cells(cascade_size)) > room {
            cascade_size /= 2;
        }

        let current: Vec<_> = requests
            .iter()
            .map(|Request { key, .. }| self.placed.get(key).map(|&(size, _)| size))
            .collect();
        let largest_face = (resolution / 2).max(SMALLEST);
        let sizes_at = |pressure: u32| {
            let shrink = (-0.5 * pressure as f32).exp2();
            requests
                .iter()
                .zip(&current)
                .map(move |(request, current)| {
                    let Some(ideal) = request
                        .ideal_size
                        .map(|ideal| ideal.min(largest_face as f32) * shrink)
                    else {
                        return cascade_size;
                    };
                    let steady = current.filter(|&size| STEADY.contains(&(ideal / size as f32)));
                    steady
                        .unwrap_or(((ideal * 0.71) as u32).next_power_of_two())
                        .clamp(SMALLEST, largest_face)
                })
        };
        let total_at = |pressure| {
            sizes_at(pressure)
                .map(|size| u64::from(cells(size)))
                .sum::<u64>()
        };
        while self.pressure > 0
            && total_at(self.pressure - 1) as f64 <= capacity as f64 * (1.0 - HEADROOM)
        {
            self.pressure -= 1;
        }
        while total_at(self.pressure) > capacity {
            self.pressure += 1;
        }
        sizes_at(self.pressure).collect()
    }

    fn empty(&mut self) {
        self.placed.clear();
        self.free = vec![BTreeSet::new(); (self.page_size / SMALLEST).ilog2() as usize];
        self.free.push(
            (0..self.most_pages)
                .map(|page| page * cells(self.page_size))
                .collect(),
        );
    }

    fn allocate_all(&mut self, maps: &mut [(MapKey, u32)]) -> Option<()> {
        maps.sort_by_key(|&(_, size)| std::cmp::Reverse(size));
        for &mut (key, size) in maps {
            let level = (size / SMALLEST).ilog2() as usize;
            let (found, place) = (level..self.free.len())
                .find_map(|level| Some((level, self.free[level].pop_first()?)))?;
            for split in level..found {
                self.free[split].extend((1..4).map(|quarter| place + (quarter << (2 * split))));
            }
            self.placed.insert(key, (size, place));
        }
        Some(())
    }

    fn release(&mut self, size: u32, place: u32) {
        let (level, parent) = (
            (size / SMALLEST).ilog2() as usize,
            place - place % cells(2 * size),
        );
        let quarters = [0, 1, 2, 3].map(|quarter| parent + quarter * cells(size));
        self.free[level].insert(place);
        if size < self.page_size
            && quarters
                .iter()
                .all(|quarter| self.free[level].contains(quarter))
        {
            quarters
                .iter()
                .for_each(|quarter| _ = self.free[level].remove(quarter));
            self.release(2 * size, parent);
        }
    }

    fn tile(&self, (size, place): (u32, u32)) -> Tile {
        let inside = place % cells(self.page_size);
        let every_other_bit = |from: u32| {
            (0..10)
                .map(|bit| ((inside >> (2 * bit + from)) & 1) << bit)
                .sum::<u32>()
        };
        Tile {
            page: place / cells(self.page_size),
            corner: uvec2(every_other_bit(0), every_other_bit(1)) * SMALLEST,
            size,
        }
    }
}
