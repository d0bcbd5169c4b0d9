//! A coarse mask over a shadow map's texels.

use glam::{IVec2, UVec2, uvec2};

use super::projector::Rect;

const SIDE: u32 = 32;
/// In texels.
const LEAST_STRIP: u32 = 16;

/// A bit for each of 32 by 32 equal parts of a tile.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Cells([u32; SIDE as usize]);

impl Cells {
    pub const ALL: Self = Self([u32::MAX; SIDE as usize]);

    /// Of a tile's side, that a cell's is.
    pub const SHARE: f64 = 1.0 / SIDE as f64;

    /// Those that are left of them, once the tile has moved by less than its side.
    pub fn scrolled(&self, by: IVec2) -> Self {
        Self(std::array::from_fn(|row| {
            let bits = self
                .0
                .get(row.wrapping_add_signed(by.y as isize))
                .unwrap_or(&0);
            if by.x < 0 {
                bits << -by.x
            } else {
                bits >> by.x
            }
        }))
    }

    /// In texels, for a tile of this size.
    pub fn width(size: u32) -> f32 {
        size as f32 / SIDE as f32
    }

    /// Sets those that texels lie in, of a tile of this size.
    #[inline]
    pub fn insert(&mut self, texels: Rect, size: u32) {
        let (rows, bits) = under(texels, size);
        self.0[rows].iter_mut().for_each(|row| *row |= bits);
    }

    pub fn remove(&mut self, texels: Rect, size: u32) {
        let (rows, bits) = under(texels, size);
        self.0[rows].iter_mut().for_each(|row| *row &= !bits);
    }

    #[inline]
    pub fn touches(&self, texels: Rect, size: u32) -> bool {
        let (rows, bits) = under(texels, size);
        self.0[rows].iter().any(|row| row & bits != 0)
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.0
            .iter()
            .zip(other.0)
            .all(|(own, other)| other & !own == 0)
    }

    /// These and, in a small tile, their neighbours, since a strip of a few texels isn't worth a pass.
    pub fn padded(self, size: u32) -> Self {
        (0..LEAST_STRIP * SIDE / size).fold(self, |Self(rows), _| {
            Self(std::array::from_fn(|row| {
                let near = &rows[row.saturating_sub(1)..(row + 2).min(SIDE as usize)];
                near.iter()
                    .fold(0, |all, bits| all | bits | bits << 1 | bits >> 1)
            }))
        })
    }

    /// Those of the first rows that hold this share of them.
    pub fn first(mut self, share: f32) -> Self {
        let all: u32 = self.0.iter().map(|row| row.count_ones()).sum();
        let mut left = (share * all as f32).ceil() as u32;
        for row in &mut self.0 {
            *row *= u32::from(left > 0);
            left = left.saturating_sub(row.count_ones());
        }
        self
    }

    /// Sets those that are set in `other`, and returns the ones that weren't before.
    pub fn extend(&mut self, other: &Self) -> Self {
        Self(std::array::from_fn(|row| {
            let added = other.0[row] & !self.0[row];
            self.0[row] |= added;
            added
        }))
    }

    /// The texels of those that are set, in few rectangles.
    pub fn rects(mut self, size: u32) -> Vec<Rect> {
        let mut rects = Vec::new();
        for top in 0..SIDE {
            while let row @ 1.. = self.0[top as usize] {
                let left = row.trailing_zeros();
                let width = (row >> left).trailing_ones();
                let bits = u32::MAX >> (SIDE - width) << left;
                let below = self.0[top as usize..]
                    .iter_mut()
                    .take_while(|row| **row & bits == bits);
                let height = below.map(|row| *row &= !bits).count() as u32;
                rects.push(Rect {
                    start: uvec2(left, top) * size / SIDE,
                    end: (uvec2(left + width, top + height) * size + (SIDE - 1)) / SIDE,
                });
            }
        }
        rects
    }
}

#[inline]
fn under(Rect { start, end }: Rect, size: u32) -> (std::ops::Range<usize>, u32) {
    let first: UVec2 = (start * SIDE) >> size.ilog2();
    let last: UVec2 = (end * SIDE - 1) >> size.ilog2();
    (
        first.y as usize..last.y as usize + 1,
        (u32::MAX << first.x) & (u32::MAX >> (SIDE - 1 - last.x)),
    )
}
