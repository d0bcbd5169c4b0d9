//! Finds the texels of a map that are out of date.

use super::{cells::Cells, map::ShadowMap, projector::Rect};
use crate::render::geometry::{Change, Extent};

/// A caster that sways by less than this many texels is left as it was drawn.
const LEAST_SWAY: f32 = 0.5;

/// What to draw again in one map.
pub(super) struct Stale {
    /// Whether nothing in the tile is worth keeping.
    pub is_whole: bool,
    pub rects: Vec<Rect>,
}

impl ShadowMap {
    /// The texels that a caster may cover.
    #[inline]
    pub(super) fn texels_of(&self, extent: &Extent) -> Option<Rect> {
        if !self.layers.meets(extent.layers) {
            return None;
        }
        self.projector.texels_of(extent, self.tile.size)
    }

    /// What is stale and is read, which the caller must then draw. What isn't read is left stale.
    pub(super) fn take_stale<'a>(&mut self, changes: impl Iterator<Item = &'a Change>) -> Stale {
        let (size, whole) = (self.tile.size, Rect::square(self.tile.size));
        let changes = changes.take_while(|_| !self.is_new);
        let shows = |change: &&Change| {
            change.sway >= LEAST_SWAY * self.projector.texel_at(&change.extent.bounds, size)
        };
        let mut rects: Vec<_> = changes
            .filter(shows)
            .filter_map(|change| self.texels_of(&change.extent))
            .collect();
        if let Some(coverage) = &mut self.coverage {
            for unread in rects.extract_if(.., |&mut rect| !coverage.needed.touches(rect, size)) {
                coverage.valid.remove(unread, size);
            }
        }
        let area: u64 = rects.iter().map(|rect| u64::from(rect.area())).sum();
        let is_whole = self.is_new || area >= whole.area().into();
        match (&mut self.coverage, is_whole) {
            (None, false) => {}
            (None, true) => rects = vec![whole],
            (Some(coverage), true) => {
                coverage.valid = coverage.needed;
                rects = coverage.needed.rects(size);
            }
            (Some(coverage), false) => {
                if !coverage.valid.contains(&coverage.needed) {
                    rects.extend(
                        coverage
                            .valid
                            .extend(&coverage.needed.padded(size))
                            .rects(size),
                    );
                }
            }
        }
        Stale { is_whole, rects }
    }
}

/// Tells quickly whether a rectangle meets any of some others.
pub(super) struct Texels {
    size: u32,
    pub bounds: Rect,
    cells: Cells,
    /// A bit for each texel in the rows of `bounds`, unless they are all of that.
    words: Vec<u64>,
}

impl Texels {
    /// There must be at least one rectangle.
    pub fn of(rects: &[Rect], size: u32) -> Self {
        let (stride, mut cells) = (size.div_ceil(64), Cells::default());
        rects.iter().for_each(|&rect| cells.insert(rect, size));
        let (bounds, mut words) = (
            rects.iter().copied().fold(rects[0], Rect::union),
            Vec::new(),
        );
        if rects.len() > 1 {
            words = vec![0; (stride * (bounds.end.y - bounds.start.y)) as usize];
            let masks = rects
                .iter()
                .flat_map(|&rect| Self::masks(rect, stride, bounds.start.y));
            masks.for_each(|(word, mask)| words[word] |= mask);
        }
        Self {
            size,
            bounds,
            cells,
            words,
        }
    }

    /// It may say so of a rectangle that is only near them.
    #[inline]
    pub fn may_meet(&self, rect: Rect) -> bool {
        self.cells.touches(rect, self.size)
    }

    #[inline]
    pub fn meet(&self, rect: Rect) -> bool {
        let has_bit = |rect| {
            Self::masks(rect, self.size.div_ceil(64), self.bounds.start.y)
                .any(|(word, mask)| self.words[word] & mask != 0)
        };
        rect.intersection(self.bounds)
            .is_some_and(|rect| self.words.is_empty() || (self.may_meet(rect) && has_bit(rect)))
    }

    fn masks(rect: Rect, stride: u32, first_row: u32) -> impl Iterator<Item = (usize, u64)> {
        (rect.start.x / 64..rect.end.x.div_ceil(64)).flat_map(move |column| {
            let (before, after) = (
                rect.start.x.saturating_sub(64 * column),
                (64 * column + 64).saturating_sub(rect.end.x),
            );
            (rect.start.y..rect.end.y).map(move |row| {
                (
                    ((row - first_row) * stride + column) as usize,
                    (u64::MAX << before) & (u64::MAX >> after),
                )
            })
        })
    }
}
