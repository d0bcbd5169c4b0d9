//! A photometric web: intensities on a grid of two angles, with its symmetries unfolded.

use anyhow::{Result, bail, ensure};
use glam::{Vec3, Vec3Swizzles};

/// How a web's angles lie around a luminaire that faces −Z.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Photometry {
    /// The poles are on Y. Horizontal angles turn towards +X, and vertical ones rise towards +Y.
    A,
    /// The same, with the poles on X.
    B,
    /// Vertical angles start at −Z. Horizontal ones start at +X, and turn towards +Y.
    C,
}

pub(crate) struct Web {
    photometry: Photometry,
    vertical: Axis,
    horizontal: Axis,
    /// The intensities, over the peak.
    shares: Vec<f32>,
    pub peak: f32,
    pub lumens: f32,
}

/// Rising angles in degrees, each with its term of an index into the intensities.
struct Axis(Vec<(f32, usize)>);

/// Files round their angles.
const SLACK: f32 = 0.011;

impl Web {
    /// `candela` has all vertical angles for one horizontal angle, then for the next.
    pub fn new(
        photometry: Photometry,
        vertical: &[f32],
        horizontal: &[f32],
        candela: &[f32],
    ) -> Result<Self> {
        let (vertical, horizontal) = (
            Axis::new(vertical, 1),
            Axis::new(horizontal, vertical.len()),
        );
        let (vertical, horizontal, limits) = match photometry {
            Photometry::A => (
                vertical.two_sided(),
                horizontal.two_sided(),
                [[-90.0, 90.0], [-180.0, 180.0]],
            ),
            Photometry::B => (
                vertical.two_sided(),
                horizontal.two_sided(),
                [[-180.0, 180.0], [-90.0, 90.0]],
            ),
            Photometry::C => (
                vertical,
                horizontal.full_turn()?,
                [[0.0, 180.0], [-360.0, 720.0]],
            ),
        };
        vertical.check("vertical", limits[0])?;
        horizontal.check("horizontal", limits[1])?;

        let peak = candela.iter().copied().fold(0.0, f32::max);
        ensure!(
            peak >= 1e-20,
            "it gives no light: none of its intensities is above zero"
        );
        ensure!(peak <= 1e20, "its intensities are too large");
        // A meter's noise leaves small negative values.
        let shares: Vec<f32> = candela.iter().map(|value| value.max(0.0) / peak).collect();
        let (down, around) = match photometry {
            Photometry::A => (vertical.weights(f64::cos), horizontal.weights(|_| 1.0)),
            Photometry::B => (vertical.weights(|_| 1.0), horizontal.weights(f64::cos)),
            Photometry::C => (vertical.weights(f64::sin), horizontal.weights(|_| 1.0)),
        };
        let plane = |first| {
            down.iter()
                .map(|&(index, weight)| weight * f64::from(shares[first + index]))
                .sum::<f64>()
        };
        let steradians: f64 = around
            .iter()
            .map(|&(first, weight)| weight * plane(first))
            .sum();
        Ok(Self {
            photometry,
            vertical,
            horizontal,
            shares,
            peak,
            lumens: steradians.max(0.0) as f32 * peak,
        })
    }

    /// Whether it is the same all around its nadir.
    pub fn is_round(&self) -> bool {
        self.photometry == Photometry::C && self.horizontal.0.iter().all(|&(_, plane)| plane == 0)
    }

    /// The intensity along a direction, over the peak. It is zero outside the angles that were
    /// measured.
    pub fn share(&self, direction: Vec3) -> f32 {
        let Vec3 { x, y, z } = direction;
        // Subtracting from zero gives no negative zero, which `atan2` would take for half a turn.
        let ahead = 0.0 - z;
        let [vertical, mut horizontal] = match self.photometry {
            Photometry::A => [y.atan2(direction.xz().length()), x.atan2(ahead)],
            Photometry::B => [y.atan2(ahead), x.atan2(direction.yz().length())],
            Photometry::C => [direction.xy().length().atan2(ahead), y.atan2(x)],
        }
        .map(f32::to_degrees);
        if self.photometry == Photometry::C {
            let [first, _] = self.horizontal.ends();
            horizontal = first + (horizontal - first).rem_euclid(360.0);
        }
        let plane = |first| {
            self.vertical
                .blend(vertical, |index| self.shares[first + index])
        };
        self.horizontal.blend(horizontal, plane)
    }
}

impl Axis {
    fn new(angles: &[f32], stride: usize) -> Self {
        Self(angles.iter().copied().zip((0..).step_by(stride)).collect())
    }

    fn ends(&self) -> [f32; 2] {
        [self.0[0].0, self.0[self.0.len() - 1].0]
    }

    fn steps(&self) -> impl Iterator<Item = &[(f32, usize); 2]> {
        self.0.array_windows()
    }

    fn mirror_image(&self, about: f32) -> impl Iterator<Item = (f32, usize)> {
        self.0
            .iter()
            .rev()
            .map(move |&(angle, index)| (about + (about - angle), index))
    }

    /// Angles of type A or B that start at zero stand for both sides.
    fn two_sided(self) -> Self {
        if self.ends()[0] != 0.0 {
            return self;
        }
        Self(
            self.mirror_image(0.0)
                .chain(self.0.iter().copied().skip(1))
                .collect(),
        )
    }

    /// Planes of type C stand for a whole turn: one plane, a quadrant, a half, or all of it.
    fn full_turn(mut self) -> Result<Self> {
        let [first, last] = self.ends();
        if first == 270.0 && last == 90.0 {
            self.0
                .iter_mut()
                .filter(|(angle, _)| *angle >= 270.0)
                .for_each(|(angle, _)| *angle -= 360.0);
        }
        let [start, end] = self.ends();
        let mirrors = match end - start {
            0.0 => 0,
            span if (span - 90.0).abs() < SLACK => 2,
            span if (span - 180.0).abs() < SLACK => 1,
            180.0..=360.0 => 0,
            _ => bail!(
                "its horizontal angles run from {first} to {last}, which is no quarter, half or whole turn"
            ),
        };
        for _ in 0..mirrors {
            let image: Vec<_> = self.mirror_image(self.ends()[1]).skip(1).collect();
            self.0.extend(image);
        }
        if self.ends()[1] < start + 360.0 {
            self.0.push((start + 360.0, 0));
        }
        Ok(self)
    }

    fn check(&self, name: &str, [least, most]: [f32; 2]) -> Result<()> {
        if let Some([(from, _), (to, _)]) = self.steps().find(|[from, to]| to.0 < from.0) {
            bail!("its {name} angles must rise, but {to} follows {from}");
        }
        let [first, last] = self.ends();
        ensure!(first < last, "it needs at least two {name} angles");
        ensure!(
            first > least - SLACK && last < most + SLACK,
            "its {name} angles run from {first} to {last}, and its photometric type allows {least} to {most}"
        );
        Ok(())
    }

    fn blend(&self, angle: f32, value: impl Fn(usize) -> f32) -> f32 {
        let [first, last] = self.ends();
        if !(first - SLACK..=last + SLACK).contains(&angle) {
            return 0.0;
        }
        let next = self
            .0
            .partition_point(|&(knot, _)| knot < angle)
            .clamp(1, self.0.len() - 1);
        let [(from, before), (to, after)] = [self.0[next - 1], self.0[next]];
        let along = ((angle - from) / (to - from).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        value(before) * (1.0 - along) + value(after) * along
    }

    /// What each value adds to the integral, over radians, of `blend` times a density.
    fn weights(&self, density: fn(f64) -> f64) -> Vec<(usize, f64)> {
        const PARTS: u8 = 32;
        let mut weights: Vec<_> = self.0.iter().map(|&(_, index)| (index, 0.0)).collect();
        for (step, ends) in self.steps().enumerate() {
            let [from, to] = ends.map(|(angle, _)| f64::from(angle).to_radians());
            for along in (0..PARTS).map(|part| (f64::from(part) + 0.5) / f64::from(PARTS)) {
                let weight = density(from + along * (to - from)) * (to - from) / f64::from(PARTS);
                weights[step].1 += weight * (1.0 - along);
                weights[step + 1].1 += weight * along;
            }
        }
        weights
    }
}
