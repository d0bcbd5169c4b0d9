//! Keeps a cut-out as solid in each of its mipmaps as it is at full size. Averaging draws all
//! alphas towards their mean, so that distant leaves would dissolve, or close up.
//!
//! Each mipmap's texels are ranked by alpha, and given the full-sized texture's alphas in the same
//! order. The same share then passes any cutoff, at any opacity.

use glam::UVec2;

/// Texels are ranked in steps this much finer than alpha's own.
const FINENESS: usize = 16;

/// For each alpha, the share of a texture's texels that have no more.
pub(super) struct Coverage([f32; 256]);

impl Coverage {
    pub fn of(pixels: &[[u8; 4]]) -> Self {
        let (mut counts, mut sum) = ([0_usize; 256], 0);
        pixels
            .iter()
            .for_each(|&[.., alpha]| counts[usize::from(alpha)] += 1);
        Self(counts.map(|count| {
            sum += count;
            sum as f32 / pixels.len() as f32
        }))
    }

    /// The last mipmap that holes may be cut by, which has 8 texels a side. One texel is all solid
    /// or all hole.
    pub fn last_level(size: UVec2) -> u32 {
        size.max_element().ilog2().saturating_sub(3)
    }

    /// A mipmap with this coverage.
    pub fn restore(&self, pixels: &[[u8; 4]], width: u32) -> Vec<[u8; 4]> {
        let mut ranks = Vec::with_capacity(pixels.len());
        for (y, row) in (0..).zip(pixels.chunks(width as usize)) {
            ranks.extend(
                (0..)
                    .zip(row)
                    .map(|(x, &[.., alpha])| rank(alpha, UVec2::new(x, y))),
            );
        }
        let (mut counts, mut below) = ([0_usize; 256 * FINENESS], 0);
        ranks
            .iter()
            .for_each(|&rank| counts[usize::from(rank)] += 1);
        let alphas = counts.map(|count| {
            let middle = (below as f32 + 0.5 * count as f32) / pixels.len() as f32;
            below += count;
            self.0.partition_point(|&share| share < middle) as u8
        });
        pixels
            .iter()
            .zip(ranks)
            .map(|(&[r, g, b, _], rank)| [r, g, b, alphas[usize::from(rank)]])
            .collect()
    }
}

/// Alpha, dithered unless it is clear or solid. A fence averages to one alpha, and would pass or
/// fail as a whole.
fn rank(alpha: u8, at: UVec2) -> u16 {
    // The R2 sequence (Roberts 2018), from −128 to 127.
    let noise =
        at.x.wrapping_mul(0xc13f_a9a9)
            .wrapping_add(at.y.wrapping_mul(0x91e1_0da5)) as i32
            >> 24;
    let alpha = i32::from(alpha);
    // At a half, this moves it by up to a sixteenth.
    (alpha * FINENESS as i32 + alpha * (255 - alpha) * noise / 8192) as u16
}
