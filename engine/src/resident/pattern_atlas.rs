//! One texture for all slides in use. When they or their set change, a new one is filled through the queue, so that
//! frames which were recorded earlier keep theirs.

use std::{cmp::Reverse, collections::hash_map};

use glam::{UVec2, Vec4, uvec2};
use rustc_hash::FxHashMap;

use super::slide::{Level, Slide, halvings};
use crate::{
    Error, Handle, IesProfile, Texture,
    error::Warnings,
    gpu::{self, Binding, Gpu, Image},
    scene::Throw,
};

/// That is 64 MiB.
const MOST_SIDE: u32 = 4096;
/// The frames for which a slide outlives its last use, since lights blink and flip through pictures.
const PATIENCE: u32 = 120;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum PatternKey {
    Cookie(Handle<Texture>, Throw),
    Profile(IesProfile),
}

struct Entry {
    key: PatternKey,
    stamp: u64,
    slide: Slide,
    idle_frames: u32,
    /// Its corner and size in the texture, if that has it. Zero if there was no room.
    tile: Option<Vec4>,
}

#[derive(Default)]
pub(crate) struct PatternAtlas {
    entries: Vec<Entry>,
    indices: FxHashMap<PatternKey, usize>,
    texture: Option<gpu::Texture>,
    /// Whether some slide had to go without its finest level.
    is_crowded: bool,
}

impl PatternAtlas {
    pub fn begin_frame(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.idle_frames += 1);
        self.entries.retain(|entry| entry.idle_frames <= PATIENCE);
        if self.entries.len() != self.indices.len() {
            self.indices = self.entries.iter().map(|entry| entry.key.clone()).zip(0..).collect();
        }
        if self.entries.is_empty() {
            self.texture = None;
        }
    }

    /// Marks a slide as in use, and makes it if it is new or has another stamp. Its index holds for this frame.
    pub fn want(&mut self, key: PatternKey, stamp: u64, make: impl FnOnce() -> Slide) -> usize {
        match self.indices.entry(key) {
            hash_map::Entry::Occupied(index) => {
                let entry = &mut self.entries[*index.get()];
                if entry.stamp != stamp {
                    (entry.stamp, entry.slide, entry.tile) = (stamp, make(), None);
                }
                entry.idle_frames = 0;
                *index.get()
            }
            hash_map::Entry::Vacant(index) => {
                self.entries.push(Entry { key: index.key().clone(), stamp, slide: make(), idle_frames: 0, tile: None });
                *index.insert(self.entries.len() - 1)
            }
        }
    }

    pub fn tile(&self, index: Option<usize>) -> Vec4 {
        index.and_then(|index| self.entries[index].tile).unwrap_or(Vec4::ZERO)
    }

    pub fn upload(&mut self, gpu: &mut Gpu, warnings: &mut Warnings) -> Result<Option<Binding>, Error> {
        let is_misplaced = |entry: &Entry| match entry.idle_frames {
            0 => entry.tile.is_none(),
            _ => entry.tile.is_some() && self.is_crowded,
        };
        if self.entries.iter().any(is_misplaced) {
            self.refill(gpu, warnings)?;
        }
        Ok(self.texture.as_ref().map(|texture| Binding::Filtered(texture.view.clone())))
    }

    fn refill(&mut self, gpu: &mut Gpu, warnings: &mut Warnings) -> Result<(), Error> {
        puffin::profile_function!();
        let side = gpu.limits.max_texture_dimension_2d.min(MOST_SIDE);
        // Idle slides keep a place while there is room, so that a light which flips between two doesn't refill this.
        let slides_of = |most_idle| {
            self.entries.iter().filter(move |entry| entry.idle_frames <= most_idle).map(|entry| &entry.slide)
        };
        let lay_out = |most_idle, most_texels| {
            let chains: Vec<&[Level]> = slides_of(most_idle).map(|slide| within(slide, most_texels, side)).collect();
            let (corners, size) =
                shelve(&chains.iter().map(|chain| block_size(chain[0].size)).collect::<Vec<_>>(), side);
            (corners.iter().all(Option::is_some) || most_texels == 1).then_some((most_idle, chains, corners, size))
        };
        // The largest slides give up levels first, until all fit.
        let budgets = std::iter::successors(Some(side * side), |texels| Some(texels.div_ceil(2)));
        let mut attempts = std::iter::once((PATIENCE, side * side)).chain(budgets.map(|texels| (0, texels)));
        let (most_idle, chains, corners, size) =
            attempts.find_map(|(most_idle, texels)| lay_out(most_idle, texels)).expect("one texel each is accepted");

        let image = Image::new(size, wgpu::TextureFormat::Rgb9e5Ufloat, wgpu::TextureUsages::COPY_DST);
        let texture = gpu.texture("the cookies and profiles", image)?;
        let mut texels = vec![0_u32; size.element_product() as usize];
        let place = |(chain, corner): (&&[Level], Option<UVec2>)| {
            let Some(corner) = corner else {
                warnings.report(format_args!("some lights shine without their cookie or profile: there are too many"));
                return Vec4::ZERO;
            };
            for (level, offset) in chain.iter().zip(level_corners(chain[0].size)) {
                let at = corner + offset;
                for (y, row) in (at.y..).zip(level.texels.chunks(level.size.x as usize + 2)) {
                    texels[(y * size.x + at.x) as usize..][..row.len()].copy_from_slice(row);
                }
            }
            Vec4::from(((corner + 1).as_vec2(), chain[0].size.as_vec2()))
        };
        let mut tiles = chains.iter().zip(corners).map(place).collect::<Vec<_>>().into_iter();
        gpu.fill_texture(&texture, 0, bytemuck::cast_slice(&texels));
        self.is_crowded =
            most_idle == 0 && chains.iter().zip(slides_of(0)).any(|(chain, slide)| chain.len() < slide.0.len());
        self.texture = Some(texture);
        for entry in &mut self.entries {
            entry.tile = if entry.idle_frames <= most_idle { tiles.next() } else { None };
        }
        Ok(())
    }
}

/// The levels from the finest that has at most so many texels, and that would fit an atlas by itself.
fn within(slide: &Slide, most_texels: u32, side: u32) -> &[Level] {
    let fits = |size: UVec2| size.element_product() <= most_texels && block_size(size).max_element() <= side;
    &slide.0[slide.0.partition_point(|level| !fits(level.size))..]
}

/// The further levels lie in a column beside the first. `level_at` in `patterns.wesl` is the twin.
fn level_corners(size: UVec2) -> impl Iterator<Item = UVec2> {
    let further =
        (0..size.max_element().ilog2()).map(move |step| uvec2(size.x + 2, size.y - (size.y >> step) + 3 * step));
    std::iter::once(UVec2::ZERO).chain(further)
}

fn block_size(size: UVec2) -> UVec2 {
    level_corners(size).zip(halvings(size)).map(|(corner, level)| corner + level + 2).fold(UVec2::ZERO, UVec2::max)
}

/// Lays blocks in rows, tallest first. Returns the corners of those that fit a square, and the size that they take.
fn shelve(blocks: &[UVec2], side: u32) -> (Vec<Option<UVec2>>, UVec2) {
    let mut order: Vec<usize> = (0..blocks.len()).collect();
    order.sort_by_key(|&index| Reverse(blocks[index].y));
    let (mut corners, mut next, mut size) = (vec![None; blocks.len()], UVec2::ZERO, UVec2::ONE);
    for index in order {
        if next.x + blocks[index].x > side {
            next = uvec2(0, size.y);
        }
        if next.y + blocks[index].y <= side {
            (corners[index], size) = (Some(next), size.max(next + blocks[index]));
            next.x += blocks[index].x;
        }
    }
    (corners, size)
}
