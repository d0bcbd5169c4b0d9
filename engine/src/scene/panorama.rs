use std::{
    f32::consts::{PI, TAU},
    fmt,
    sync::Arc,
};

use glam::{UVec2, Vec2, Vec3, uvec2, vec2, vec3};

/// An equirectangular image of linear light: +Y along its top row, −Z in its middle and +X to the
/// right of that.
///
/// Clones share their pixels, and only clones are equal.
#[derive(Clone)]
pub struct Panorama {
    size: UVec2,
    pixels: Arc<[Vec3]>,
}

impl Panorama {
    /// From pixels row by row, top first. Channels that are negative or not finite are taken as
    /// zero.
    ///
    /// `None` if a side is zero, or if there aren't `width × height` pixels.
    pub fn new(width: u32, height: u32, pixels: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        let sound =
            |pixel: Vec3| Vec3::select(pixel.is_finite_mask(), pixel, Vec3::ZERO).max(Vec3::ZERO);
        let pixels: Arc<[Vec3]> = pixels.into_iter().map(sound).collect();
        let fits =
            !pixels.is_empty() && pixels.len() as u64 == u64::from(width) * u64::from(height);
        fits.then_some(Self {
            size: uvec2(width, height),
            pixels,
        })
    }

    /// Calls `radiance(direction)` for each pixel of an image that is twice as wide as `height`.
    pub fn from_fn(height: u16, radiance: impl FnMut(Vec3) -> Vec3) -> Self {
        let height = u32::from(height.max(1));
        let turn = |step: u32| Vec2::from_angle((step as f32 + 0.5) * PI / height as f32);
        let bearings: Vec<_> = (0..2 * height).map(turn).collect();
        let row = |down: Vec2| {
            bearings
                .iter()
                .map(move |around| vec3(-around.y * down.y, down.x, around.x * down.y))
        };
        Self::new(
            2 * height,
            height,
            (0..height).map(turn).flat_map(row).map(radiance),
        )
        .expect("the sides fit")
    }

    /// The same light from every direction.
    pub fn uniform(radiance: Vec3) -> Self {
        Self::from_fn(1, |_| radiance)
    }

    /// In pixels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The pixels, row by row.
    pub fn pixels(&self) -> &[Vec3] {
        &self.pixels
    }

    /// The light that comes from a unit direction, blended from the four nearest pixels.
    pub fn radiance(&self, direction: Vec3) -> Vec3 {
        let place = vec2(
            0.5 + direction.x.atan2(-direction.z) / TAU,
            direction.y.clamp(-1.0, 1.0).acos() / PI,
        );
        let place = place * self.size.as_vec2() - 0.5;
        let (first, share, size) = (
            place.floor().as_i64vec2(),
            place - place.floor(),
            self.size.as_i64vec2(),
        );
        let pixel = |x: i64, y: i64| {
            self.pixels[(y.clamp(0, size.y - 1) * size.x + x.rem_euclid(size.x)) as usize]
        };
        let row = |y| pixel(first.x, y).lerp(pixel(first.x + 1, y), share.x);
        row(first.y).lerp(row(first.y + 1), share.y)
    }

    /// At half the size, rounded up.
    pub(crate) fn halved(&self) -> Self {
        let size = (self.size + 1) / 2;
        let pixel = |at: UVec2| {
            let at = at.min(self.size - 1).as_usizevec2();
            self.pixels[at.y * self.size.x as usize + at.x] / 4.0
        };
        let mean = |at: UVec2| {
            [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE]
                .map(|step| pixel(2 * at + step))
                .iter()
                .sum()
        };
        Self {
            size,
            pixels: (0..size.y)
                .flat_map(|y| (0..size.x).map(move |x| uvec2(x, y)))
                .map(mean)
                .collect(),
        }
    }
}

impl PartialEq for Panorama {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.pixels, &other.pixels)
    }
}

impl fmt::Debug for Panorama {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Panorama({} × {})", self.size.x, self.size.y)
    }
}
