//! One texture for all cookies and profiles in use. One that is new or edited is sent by itself,
//! and all are laid out afresh only when there is no room for it.

use std::{cmp::Reverse, collections::hash_map};

use glam::{UVec2, Vec4, uvec2};
use guillotiere::{Allocation, AtlasAllocator, size2};
use rustc_hash::FxHashMap;

use super::mip_chain::{MipChain, halvings};
use crate::{
    Error, Handle, IesProfile, Texture,
    error::Warnings,
    gpu::{self, Binding, Image, Recorder},
    scene::Throw,
};

/// That is 64 MiB.
const MOST_SIDE: u32 = 4096;
/// The frames for which a chain outlives its last use, since lights blink and flip through
/// pictures.
const PATIENCE: u32 = 120;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum PatternKey {
    Cookie(Handle<Texture>, Throw),
    Profile(IesProfile),
}

struct Entry {
    key: PatternKey,
    stamp: u64,
    chain: MipChain,
    idle_frames: u32,
    place: Place,
}

#[derive(Clone, Copy)]
enum Place {
    Wanted,
    /// `epoch` is that in which it was sent, if it has been.
    Given {
        block: Allocation,
        first_level: usize,
        epoch: Option<u64>,
    },
    Refused,
}

#[derive(Default)]
pub(super) struct PatternAtlas {
    entries: Vec<Entry>,
    indices: FxHashMap<PatternKey, usize>,
    texture: Option<(gpu::Texture, AtlasAllocator)>,
    /// Whether some chain had to go without its finest level.
    is_crowded: bool,
}

impl PatternAtlas {
    pub fn begin_frame(&mut self) {
        self.entries
            .iter_mut()
            .for_each(|entry| entry.idle_frames += 1);
        for gone in self
            .entries
            .extract_if(.., |entry| entry.idle_frames > PATIENCE)
        {
            release(&mut self.texture, gone.place);
        }
        if self.entries.len() != self.indices.len() {
            self.indices = self
                .entries
                .iter()
                .map(|entry| entry.key.clone())
                .zip(0..)
                .collect();
        }
        if self.entries.is_empty() {
            self.texture = None;
        }
    }

    /// Marks a chain as in use, and makes it if it is new or has another stamp. Its index holds for
    /// this frame.
    pub fn want(&mut self, key: PatternKey, stamp: u64, make: impl FnOnce() -> MipChain) -> usize {
        let index = match self.indices.entry(key) {
            hash_map::Entry::Occupied(index) => *index.get(),
            hash_map::Entry::Vacant(index) => {
                self.entries.push(Entry {
                    key: index.key().clone(),
                    stamp,
                    chain: make(),
                    idle_frames: 0,
                    place: Place::Wanted,
                });
                return *index.insert(self.entries.len() - 1);
            }
        };
        let entry = &mut self.entries[index];
        entry.idle_frames = 0;
        if std::mem::replace(&mut entry.stamp, stamp) != stamp {
            let old = std::mem::replace(&mut entry.chain, make());
            match &mut entry.place {
                Place::Given { epoch, .. } if old.0[0].size == entry.chain.0[0].size => {
                    *epoch = None
                }
                place => release(&mut self.texture, std::mem::replace(place, Place::Wanted)),
            }
        }
        index
    }

    /// A chain's corner and size in the texture. Zero if there was no room.
    pub fn tile(&self, index: Option<usize>) -> Vec4 {
        let Some(&Entry {
            ref chain,
            place: Place::Given {
                block, first_level, ..
            },
            ..
        }) = index.map(|index| &self.entries[index])
        else {
            return Vec4::ZERO;
        };
        Vec4::from((
            (corner_of(block) + 1).as_vec2(),
            chain.0[first_level].size.as_vec2(),
        ))
    }

    pub fn upload(
        &mut self,
        recorder: &mut Recorder<'_>,
        warnings: &mut Warnings,
    ) -> Result<Option<Binding>, Error> {
        let side = recorder.gpu.limits.max_texture_dimension_2d.min(MOST_SIDE);
        // While chains go without levels, none that is idle keeps a place.
        let is_wasteful = self.is_crowded
            && self
                .entries
                .iter()
                .any(|it| it.idle_frames > 0 && matches!(it.place, Place::Given { .. }));
        let texels = side * side;
        if is_wasteful
            || !self
                .texture
                .as_mut()
                .is_some_and(|(_, allocator)| place(&mut self.entries, allocator, 0, texels, side))
        {
            self.lay_out(recorder, side, warnings)?;
        }
        let Some((texture, _)) = &self.texture else {
            return Ok(None);
        };
        for Entry { chain, place, .. } in &mut self.entries {
            let Place::Given {
                block,
                first_level,
                epoch,
            } = place
            else {
                continue;
            };
            if epoch.replace(recorder.gpu.epoch) != Some(recorder.gpu.epoch) {
                let levels = &chain.0[*first_level..];
                for (level, offset) in levels.iter().zip(level_corners(levels[0].size)) {
                    recorder.write_texture(
                        texture,
                        corner_of(*block) + offset,
                        level.size.x + 2,
                        bytemuck::cast_slice(&level.texels),
                    );
                }
            }
        }
        Ok(Some(Binding::filtered(&texture.view)))
    }

    /// Finds the smallest texture that holds all the chains, or else has the largest give up levels
    /// until they fit.
    fn lay_out(
        &mut self,
        recorder: &mut Recorder<'_>,
        side: u32,
        warnings: &mut Warnings,
    ) -> Result<(), Error> {
        puffin::profile_function!();
        let texels = side * side;
        // Idle chains keep a place while there is room, so that a light which flips between two
        // sends neither again.
        let sizes = (12..=texels.ilog2()).map(|bits| {
            (
                uvec2(1 << bits.div_ceil(2), 1 << (bits / 2)),
                PATIENCE,
                texels,
            )
        });
        let budgets = (0..=texels.ilog2())
            .rev()
            .map(|bits| (UVec2::splat(side), 0, 1 << bits));
        let mut attempts = sizes.chain(budgets).peekable();
        while let Some((size, most_idle, most_texels)) = attempts.next() {
            let mut allocator = AtlasAllocator::new(size2(size.x as i32, size.y as i32));
            self.entries
                .iter_mut()
                .for_each(|entry| entry.place = Place::Wanted);
            if place(
                &mut self.entries,
                &mut allocator,
                most_idle,
                most_texels,
                side,
            ) || attempts.peek().is_none()
            {
                let image = Image::new(
                    size,
                    wgpu::TextureFormat::Rgb9e5Ufloat,
                    wgpu::TextureUsages::COPY_DST,
                );
                self.texture = Some((
                    recorder.gpu.texture("the cookies and profiles", image)?,
                    allocator,
                ));
                self.is_crowded = most_texels < texels;
                break;
            }
        }
        for entry in self
            .entries
            .iter_mut()
            .filter(|entry| entry.idle_frames == 0 && matches!(entry.place, Place::Wanted))
        {
            warnings.report(format_args!(
                "some lights shine without their cookie or profile: there are too many"
            ));
            entry.place = Place::Refused;
        }
        Ok(())
    }
}

/// Gives each chain that wants a place one, tallest first, and says whether all found room.
fn place(
    entries: &mut [Entry],
    allocator: &mut AtlasAllocator,
    most_idle: u32,
    most_texels: u32,
    side: u32,
) -> bool {
    let wanting = entries
        .iter_mut()
        .filter(|entry| entry.idle_frames <= most_idle && matches!(entry.place, Place::Wanted));
    let mut wanting: Vec<_> = wanting
        .map(|entry| (first_level_within(&entry.chain, most_texels, side), entry))
        .collect();
    wanting.sort_by_key(|(first_level, entry)| Reverse(entry.chain.0[*first_level].size.y));
    wanting.into_iter().all(|(first_level, entry)| {
        let size = block_size(entry.chain.0[first_level].size).as_ivec2();
        let block = allocator.allocate(size2(size.x, size.y));
        block
            .inspect(|&block| {
                entry.place = Place::Given {
                    block,
                    first_level,
                    epoch: None,
                }
            })
            .is_some()
    })
}

fn release(texture: &mut Option<(gpu::Texture, AtlasAllocator)>, place: Place) {
    if let (Some((_, allocator)), Place::Given { block, .. }) = (texture, place) {
        allocator.deallocate(block.id);
    }
}

fn corner_of(block: Allocation) -> UVec2 {
    uvec2(block.rectangle.min.x as u32, block.rectangle.min.y as u32)
}

/// The finest level that has at most so many texels, and that would fit an atlas by itself.
fn first_level_within(chain: &MipChain, most_texels: u32, side: u32) -> usize {
    let fits = |size: UVec2| {
        size.element_product() <= most_texels && block_size(size).max_element() <= side
    };
    chain.0.partition_point(|level| !fits(level.size))
}

/// The further levels lie in a column beside the first. `level_at` in `patterns.wesl` is the twin.
fn level_corners(size: UVec2) -> impl Iterator<Item = UVec2> {
    let further = (0..size.max_element().ilog2())
        .map(move |step| uvec2(size.x + 2, size.y - (size.y >> step) + 3 * step));
    std::iter::once(UVec2::ZERO).chain(further)
}

fn block_size(size: UVec2) -> UVec2 {
    level_corners(size)
        .zip(halvings(size))
        .map(|(corner, level)| corner + level + 2)
        .fold(UVec2::ZERO, UVec2::max)
}
