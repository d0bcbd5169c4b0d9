use std::{array, ops::Range, sync::LazyLock};

use glam::{UVec2, Vec4};
use rayon::prelude::*;

use crate::scene::from_srgb;

/// What a map reads from a texture, which decides how its mipmaps are made.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Content {
    /// Four linear numbers.
    Data,
    /// An sRGB colour. Alpha has nothing to do with it.
    Color,
    /// An sRGB colour, and how much of it there is.
    Translucent,
    /// The same, but that is all or nothing.
    CutOut,
}

impl Content {
    pub fn is_srgb(self) -> bool {
        self != Self::Data
    }
}

/// Halves images, averaging light and not its encoding.
pub(super) struct Halver {
    weighs_by_alpha: bool,
    decoded: [f32; 256],
    /// The code for each of evenly spaced linear values.
    encoded: Vec<u8>,
}

impl Halver {
    const STEPS: usize = 1 << 13;

    pub fn of(content: Content) -> &'static Self {
        static ALL: LazyLock<[Halver; 3]> = LazyLock::new(|| {
            [Content::Data, Content::Color, Content::Translucent].map(Halver::new)
        });
        match content {
            Content::Data => &ALL[0],
            Content::Color => &ALL[1],
            Content::Translucent | Content::CutOut => &ALL[2],
        }
    }

    fn new(content: Content) -> Self {
        let decode = |code: f32| {
            if content.is_srgb() {
                from_srgb(code / 255.0)
            } else {
                code / 255.0
            }
        };
        let boundaries: [f32; 255] = array::from_fn(|code| decode(code as f32 + 0.5));
        let encode = |step| {
            boundaries.partition_point(|&boundary| boundary < step as f32 / Self::STEPS as f32)
                as u8
        };
        Self {
            weighs_by_alpha: content == Content::Translucent,
            decoded: array::from_fn(|code| decode(code as f32)),
            encoded: (0..=Self::STEPS).map(encode).collect(),
        }
    }

    /// Rows of the next mip level. Along an odd side, each texel averages three so that none is left out.
    pub fn halve(&self, pixels: &[[u8; 4]], size: UVec2, rows: Range<usize>) -> Vec<[u8; 4]> {
        let half = (size / 2).max(UVec2::ONE);
        let (width, taps) = (size.x as usize, (size % 2 + 2).min(size).as_usizevec2());
        let mut halved = vec![[0; 4]; half.x as usize * rows.len()];
        halved
            .par_chunks_mut(half.x as usize)
            .zip(rows)
            .with_min_len(16)
            .for_each(|(row, y)| {
                for (x, texel) in row.iter_mut().enumerate() {
                    let mut sum = Vec4::ZERO;
                    let mut alpha = 0;
                    for source_y in 2 * y..2 * y + taps.y {
                        for &[r, g, b, a] in &pixels[source_y * width + 2 * x..][..taps.x] {
                            // The colour of a transparent texel is often junk, which must not
                            // fringe its neighbours.
                            let weight = if self.weighs_by_alpha {
                                f32::from(a) + 0.01
                            } else {
                                1.0
                            };
                            let [r, g, b] = [r, g, b].map(|code| self.decoded[usize::from(code)]);
                            sum += Vec4::new(r, g, b, 1.0) * weight;
                            alpha += usize::from(a);
                        }
                    }
                    let steps = (sum * (Self::STEPS as f32 / sum.w) + 0.5)
                        .truncate()
                        .to_array();
                    let [r, g, b] =
                        steps.map(|step| self.encoded[(step as u32 as usize).min(Self::STEPS)]);
                    *texel = [
                        r,
                        g,
                        b,
                        (alpha as f32 / taps.element_product() as f32 + 0.5) as u8,
                    ];
                }
            });
        halved
    }
}
