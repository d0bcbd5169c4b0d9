//! Finds the texels of a map that are out of date.

use super::{map::ShadowMap, projector::Rect};
use crate::render::geometry::Extent;

impl ShadowMap {
    /// The texels that a caster may cover, unless none of them is ever read.
    pub(super) fn texels_of(&self, extent: &Extent) -> Option<Rect> {
        if !self.layers.meets(extent.layers) {
            return None;
        }
        let is_covered = |rect: Rect| {
            self.covered
                .is_some_and(|covered| covered.union(rect) == covered)
        };
        self.projector
            .texels_of(extent, self.tile.size)
            .filter(|&rect| !is_covered(rect))
    }
}

pub(super) fn stale_rects<'a>(
    map: &ShadowMap,
    changes: impl Iterator<Item = &'a Extent>,
) -> Vec<Rect> {
    let whole = Rect::square(map.tile.size);
    if map.is_new {
        return vec![whole];
    }
    let rects: Vec<_> = changes
        .filter_map(|change| map.texels_of(change))
        .chain(map.uncovered)
        .collect();
    let area: u64 = rects.iter().map(|rect| u64::from(rect.area())).sum();
    if area >= whole.area().into() {
        vec![whole]
    } else {
        rects
    }
}

/// A bit for each texel of a tile.
pub(super) struct Texels {
    words: Vec<u64>,
    stride: u32,
}

impl Texels {
    pub fn of(rects: &[Rect], size: u32) -> Self {
        let stride = size.div_ceil(64);
        let mut words = vec![0; (stride * size) as usize];
        rects
            .iter()
            .flat_map(|&rect| Self::masks(rect, stride))
            .for_each(|(word, mask)| words[word] |= mask);
        Self { words, stride }
    }

    pub fn any_in(&self, rect: Rect) -> bool {
        Self::masks(rect, self.stride).any(|(word, mask)| self.words[word] & mask != 0)
    }

    fn masks(rect: Rect, stride: u32) -> impl Iterator<Item = (usize, u64)> {
        (rect.start.x / 64..rect.end.x.div_ceil(64)).flat_map(move |column| {
            let (before, after) = (
                rect.start.x.saturating_sub(64 * column),
                (64 * column + 64).saturating_sub(rect.end.x),
            );
            (rect.start.y..rect.end.y).map(move |row| {
                (
                    (row * stride + column) as usize,
                    (u64::MAX << before) & (u64::MAX >> after),
                )
            })
        })
    }
}
