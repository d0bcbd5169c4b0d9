//! Turns uniform random numbers into directions and choices. See Pharr et al., "Physically Based
//! Rendering".

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Vec2, Vec3A, vec2, vec3a};

pub(super) fn square(rng: &mut Rng) -> Vec2 {
    vec2(rng.f32(), rng.f32())
}

/// A Fibonacci lattice in the unit square, shifted at random: even, and still unbiased.
pub(super) fn lattice(count: u32, rng: &mut Rng) -> impl Iterator<Item = Vec2> + use<> {
    /// The golden ratio's fraction, in 32 bits.
    const GOLDEN: u32 = 0x9e37_79b9;
    let (along, around) = (rng.f32(), rng.u32(..));
    (0..count).map(move |index| {
        let turn = index.wrapping_mul(GOLDEN).wrapping_add(around) as f32 / u32::MAX as f32;
        vec2((index as f32 + along) / count as f32, turn)
    })
}

/// From the unit square to the unit sphere, keeping areas. `x` runs from +Y to −Y.
pub(super) fn sphere(place: Vec2) -> Vec3A {
    let y = 1.0 - 2.0 * place.x;
    let ring = Vec2::from_angle(TAU * place.y) * (1.0 - y * y).max(0.0).sqrt();
    vec3a(ring.x, y, ring.y)
}

/// From the unit square to the unit disk across `axis`, keeping areas.
pub(super) fn disk(axis: Vec3A, place: Vec2) -> Vec3A {
    let ((right, up), flat) = (
        axis.any_orthonormal_pair(),
        Vec2::from_angle(TAU * place.y) * place.x.sqrt(),
    );
    right * flat.x + up * flat.y
}

/// From the unit square to directions whose density is `cos θ / π`.
pub(super) fn cosine(normal: Vec3A, place: Vec2) -> Vec3A {
    disk(normal, place) + normal * (1.0 - place.x).max(0.0).sqrt()
}

/// Picks indices in proportion to their weights.
pub(super) struct Distribution {
    sums: Vec<f64>,
}

impl Distribution {
    pub fn new(weights: impl IntoIterator<Item = f32>) -> Self {
        let add = |sum: &mut f64, weight| {
            *sum += f64::from(weight);
            Some(*sum)
        };
        Self {
            sums: weights.into_iter().scan(0.0, add).collect(),
        }
    }

    pub fn total(&self) -> f64 {
        self.sums.last().copied().unwrap_or(0.0)
    }

    /// Cuts the unit square into a strip for each index. Returns the strip of a place, and the
    /// place within that strip, so that even places stay even. `None` if nothing has any weight.
    pub fn draw(&self, place: Vec2) -> Option<(usize, Vec2)> {
        let ticket = f64::from(place.x.min(1.0_f32.next_down())) * self.total();
        let index = self.sums.partition_point(|&sum| sum <= ticket);
        let (start, end) = (
            self.sums[..index].last().unwrap_or(&0.0),
            self.sums.get(index)?,
        );
        Some((
            index,
            place.with_x(((ticket - start) / (end - start)) as f32),
        ))
    }
}

/// Makes a colour finite and not negative, whatever a scene held.
pub(super) fn sane(color: impl Into<Vec3A>) -> Vec3A {
    color.into().map(|channel| {
        if channel > 0.0 {
            channel.min(1e15)
        } else {
            0.0
        }
    })
}
