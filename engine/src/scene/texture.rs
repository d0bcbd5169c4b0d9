use std::sync::LazyLock;

/// An image of 8-bit RGBA pixels, with straight alpha, top row first.
///
/// The map that uses it decides its colour space: albedo, emission and specular colour are sRGB,
/// and the rest are linear. Mipmaps are made for it, and it is scaled down if the device needs
/// that.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texture {
    width: u32,
    height: u32,
    pixels: Vec<u8>,
}

impl Texture {
    /// `None` if a side is zero, or if `pixels` doesn't hold four bytes for each pixel.
    pub fn new(width: u32, height: u32, pixels: Vec<u8>) -> Option<Self> {
        let fits = !pixels.is_empty()
            && pixels.len() as u128 == 4 * u128::from(width) * u128::from(height);
        fits.then_some(Self {
            width,
            height,
            pixels,
        })
    }

    /// Calls `pixel(x, y)` for each pixel. A side of zero is taken as one.
    pub fn from_fn(width: u32, height: u32, mut pixel: impl FnMut(u32, u32) -> [u8; 4]) -> Self {
        let (width, height) = (width.max(1), height.max(1));
        let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        Self {
            width,
            height,
            pixels: places.flat_map(|(x, y)| pixel(x, y)).collect(),
        }
    }

    /// In pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// In pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The pixels, row by row.
    pub fn pixels(&self) -> &[[u8; 4]] {
        self.pixels.as_chunks().0
    }

    /// The pixels, to be changed.
    pub fn pixels_mut(&mut self) -> &mut [[u8; 4]] {
        self.pixels.as_chunks_mut().0
    }
}

/// From an sRGB value between 0 and 1 to linear light, by IEC 61966-2-1.
pub(crate) fn from_srgb(value: f32) -> f32 {
    if value <= 0.04045 {
        value / 12.92
    } else {
        ((value + 0.055) / 1.055).powf(2.4)
    }
}

/// The linear light of each 8-bit code.
pub(crate) static FROM_SRGB: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|code| from_srgb(code as f32 / 255.0)));

/// How a texture is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// What lies beyond its edges, along u and v.
    pub wrap: [Wrap; 2],
    /// The filter where it is enlarged.
    pub magnify: Filter,
    /// The filter where it is reduced.
    pub minify: Filter,
    /// The filter between mipmaps, or `None` to use none.
    pub mipmaps: Option<Filter>,
    /// The most samples taken on a slanted surface, from 1 to 16. It needs all filters to be
    /// linear.
    pub anisotropy: u16,
}

impl Default for Sampler {
    fn default() -> Self {
        let linear = Filter::Linear;
        Self {
            wrap: [Wrap::Repeat; 2],
            magnify: linear,
            minify: linear,
            mipmaps: Some(linear),
            anisotropy: 4,
        }
    }
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The texture again.
    Repeat,
    /// Its mirror image.
    Mirror,
    /// The pixels at the edge.
    Clamp,
}

/// What lies between pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    /// The nearest one.
    Nearest,
    /// A blend.
    Linear,
}
