//! Decodes images of high dynamic range.

use std::{
    io::{Cursor, Read},
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use glam::Vec3;
use image::{
    DynamicImage, ImageDecoder, ImageFormat, ImageReader,
    codecs::hdr::{self, HdrDecoder},
};

use super::{
    ImportError,
    budget::Budget,
    error::{guarded, missing_feature},
    files,
};
use crate::Panorama;

impl Panorama {
    /// Reads a Radiance `.hdr` file or, with the `exr` feature, an OpenEXR one.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ImportError> {
        let path = path.as_ref();
        let decoded = files::read(path).and_then(|bytes| decode(&bytes));
        decoded.map_err(|cause| ImportError::new(Some(path), &cause))
    }

    /// As [`Panorama::load`], from a file's bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ImportError> {
        decode(bytes)
            .map_err(|cause| ImportError::new(Some(Path::new("panorama in memory")), &cause))
    }
}

fn decode(bytes: &[u8]) -> Result<Panorama> {
    files::check_has_content(bytes)?;
    let budget = &Budget::for_input(bytes.len() as u64);
    guarded(|| match image::guess_format(bytes) {
        _ if bytes.starts_with(b"#?") => decode_radiance(bytes, budget),
        Ok(ImageFormat::OpenExr) if !cfg!(feature = "exr") => {
            Err(missing_feature("OpenEXR", "exr"))
        }
        Ok(format @ ImageFormat::OpenExr) => read_pixels(
            ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?,
            Vec3::ONE,
            budget,
        ),
        _ => bail!("it is not a Radiance HDR or OpenEXR image"),
    })
}

fn decode_radiance(bytes: &[u8], budget: &Budget) -> Result<Panorama> {
    // The first line names the program that wrote the file, such as "#?RGBE". The decoder knows
    // only one.
    let first_line = bytes.iter().take_while(|&&byte| byte != b'\n').count();
    ensure!(
        !bytes[..first_line].contains(&b'\r'),
        "its line ends were converted as if it were text, which damages its pixels: copy it again as binary"
    );
    let decoder = HdrDecoder::new(hdr::SIGNATURE.chain(&bytes[first_line..]))?;
    // The pixels were multiplied by these. A writer that leaves one at zero has multiplied by
    // nothing.
    let header = decoder.metadata();
    let factors = [
        header.exposure.map(Vec3::splat),
        header.color_correction.map(Vec3::from),
    ];
    let gain: Vec3 = factors
        .into_iter()
        .flatten()
        .filter(|&factor| factor != Vec3::ZERO)
        .product();
    ensure!(
        gain.is_finite() && gain.min_element() > 0.0,
        "its EXPOSURE and COLORCORR come to {gain}, and must be above zero"
    );
    read_pixels(decoder, gain, budget)
}

fn read_pixels(decoder: impl ImageDecoder, gain: Vec3, budget: &Budget) -> Result<Panorama> {
    let (width, height) = decoder.dimensions();
    let row = (width as usize).saturating_mul(decoder.color_type().bytes_per_pixel().into());
    budget.spend(height as usize, row)?;
    let image = DynamicImage::from_decoder(decoder)?.into_rgb32f();
    Panorama::new(
        width,
        height,
        image.pixels().map(|pixel| Vec3::from(pixel.0) / gain),
    )
    .context("it has no pixels")
}
