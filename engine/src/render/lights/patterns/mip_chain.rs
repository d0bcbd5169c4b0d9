//! A cookie or a profile as the atlas holds it: a chain of levels, each with a border of one texel.

use std::f32::consts::{PI, TAU};

use glam::{UVec2, Vec2, Vec3A, uvec2};
use rayon::prelude::*;

use crate::scene::{IesProfile, Texture, Throw};

/// A larger cookie would leave no room in the atlas for its own levels.
const MOST_SIDE: u32 = 2048;

/// Its levels, finest first and down to one texel.
pub(crate) struct MipChain(pub Vec<Level>);

pub(crate) struct Level {
    /// Without the border.
    pub size: UVec2,
    /// With the border, in the atlas's format.
    pub texels: Vec<u32>,
}

impl MipChain {
    pub fn of_cookie(texture: &Texture, throw: Throw) -> Self {
        let source = uvec2(texture.width(), texture.height());
        let size = halvings(source)
            .find(|size| size.max_element() <= MOST_SIDE)
            .unwrap_or(UVec2::ONE);
        Self::new(
            Picture::shrunk(source, size, |at| texture.filter_at(at)),
            throw,
        )
    }

    /// A panorama whose top is the nadir, and whose middle is the light's +X.
    pub fn of_profile(profile: &IesProfile) -> Self {
        let size = if profile.0.is_round() {
            uvec2(1, 1024)
        } else {
            uvec2(256, 512)
        };
        let share = |at: UVec2| {
            let place = (at.as_vec2() + 0.5) / size.as_vec2();
            let (around, down) = (
                Vec2::from_angle(TAU * (place.x - 0.5)),
                Vec2::from_angle(PI * place.y),
            );
            Vec3A::splat(profile.0.share((around * down.y).extend(-down.x)))
        };
        Self::new(Picture::from_fn(size, share), Throw::Panorama)
    }

    fn new(finest: Picture, throw: Throw) -> Self {
        puffin::profile_function!();
        let halved = |image: &Picture| {
            halvings(image.size)
                .nth(1)
                .map(|half| Picture::shrunk(image.size, half, |at| image.at(at)))
        };
        let level = |image: Picture| {
            if throw == Throw::Panorama {
                image.evened()
            } else {
                image
            }
            .bordered(throw)
        };
        Self(
            std::iter::successors(Some(finest), halved)
                .map(level)
                .collect(),
        )
    }
}

/// A size, and those of its further levels.
pub(super) fn halvings(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..=size.max_element().ilog2()).map(move |level| (size >> level).max(UVec2::ONE))
}

struct Picture {
    size: UVec2,
    texels: Vec<Vec3A>,
}

impl Picture {
    fn from_fn(size: UVec2, texel: impl Fn(UVec2) -> Vec3A + Sync) -> Self {
        Self {
            size,
            texels: grid(size, texel),
        }
    }

    fn at(&self, at: UVec2) -> Vec3A {
        self.texels[(at.y * self.size.x + at.x) as usize]
    }

    /// Each texel is the mean of the area that it covers, so no light is lost or moved along an odd
    /// side.
    fn shrunk(from: UVec2, size: UVec2, texel: impl Fn(UVec2) -> Vec3A + Sync) -> Self {
        let taps = |axis: usize| -> Vec<Vec<(u32, f32)>> {
            let (from, to) = (u64::from(from[axis]), u64::from(size[axis]));
            let covered = |index: u64| {
                let (start, end) = (index * from, (index + 1) * from);
                let share =
                    |tap: u64| (end.min((tap + 1) * to) - start.max(tap * to)) as f32 / from as f32;
                (start / to..end.div_ceil(to))
                    .map(|tap| (tap as u32, share(tap)))
                    .collect()
            };
            (0..to).map(covered).collect()
        };
        let (across, down) = (taps(0), taps(1));
        Self::from_fn(size, |at| {
            let row = |y| {
                across[at.x as usize]
                    .iter()
                    .map(|&(x, share)| texel(uvec2(x, y)) * share)
                    .sum::<Vec3A>()
            };
            down[at.y as usize]
                .iter()
                .map(|&(y, share)| row(y) * share)
                .sum()
        })
    }

    /// A panorama's texels narrow towards its poles, where they would shimmer. This blurs them back
    /// to its finest angle elsewhere, which is what the level is chosen by.
    fn evened(&self) -> Self {
        let (width, size) = (self.size.x, self.size.as_vec2());
        let finest = (PI / size.y).min(TAU / size.x);
        let reach = |y: u32| {
            (0.5 * finest * size.x / (TAU * (PI * (y as f32 + 0.5) / size.y).sin())) as u32
        };
        let reaches: Vec<u32> = (0..self.size.y).map(|y| reach(y).min(width / 2)).collect();
        Self::from_fn(self.size, |at| {
            let reach = reaches[at.y as usize];
            let taps = (2 * reach + 1).min(width);
            (0..taps)
                .map(|tap| self.at(at.with_x((at.x + width + tap - reach) % width)))
                .sum::<Vec3A>()
                / taps as f32
        })
    }

    fn bordered(&self, throw: Throw) -> Level {
        let texels = grid(self.size + 2, |at| {
            rgb9e5(self.at(throw.wrapped(at.as_ivec2() - 1, self.size)))
        });
        Level {
            size: self.size,
            texels,
        }
    }
}

fn grid<T: Send>(size: UVec2, item: impl Fn(UVec2) -> T + Sync) -> Vec<T> {
    let indices = (0..size.element_product())
        .into_par_iter()
        .with_min_len(1 << 14);
    indices
        .map(|index| item(uvec2(index % size.x, index / size.x)))
        .collect()
}

/// Three 9-bit mantissas and their exponent (`EXT_texture_shared_exponent`), for channels from 0 to
/// about 1. It is as small as sRGB, and keeps the faint spill around a luminaire's beam.
fn rgb9e5(color: Vec3A) -> u32 {
    // The nudge allows for a mantissa that rounds up to 512.
    let exponent =
        ((color.max_element() * (1.0 + 1.0 / 1000.0)).to_bits() >> 23).saturating_sub(111);
    let [r, g, b] = (color * (1 << (24 - exponent)) as f32 + 0.5)
        .as_uvec3()
        .to_array();
    r | g << 9 | b << 18 | exponent << 27
}
