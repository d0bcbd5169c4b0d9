//! Decodes images of high dynamic range.

use std::{io::Cursor, path::Path};

use anyhow::{Context, Result, bail};
use glam::Vec3;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::{
    ImportError,
    budget::Budget,
    error::{guarded, missing_feature},
};
use crate::Panorama;

impl Panorama {
    /// Reads a Radiance `.hdr` file or, with the `exr` feature, an OpenEXR one.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ImportError> {
        let path = path.as_ref();
        let decoded = super::files::read(path).and_then(|bytes| decode(&bytes));
        decoded.map_err(|cause| ImportError::new(Some(path), &cause))
    }

    /// As [`Panorama::load`], from a file's bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ImportError> {
        decode(bytes).map_err(|cause| ImportError::new(Some(Path::new("panorama in memory")), &cause))
    }
}

fn decode(bytes: &[u8]) -> Result<Panorama> {
    let format = match image::guess_format(bytes) {
        Ok(ImageFormat::OpenExr) if !cfg!(feature = "exr") => return Err(missing_feature("OpenEXR", "exr")),
        Ok(format @ (ImageFormat::Hdr | ImageFormat::OpenExr)) => format,
        _ => bail!("it is not a Radiance HDR or OpenEXR image"),
    };
    guarded(|| {
        let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?;
        let (width, height) = decoder.dimensions();
        let row = (width as usize).saturating_mul(decoder.color_type().bytes_per_pixel().into());
        Budget::for_input(bytes.len() as u64).spend(height as usize, row)?;
        let image = DynamicImage::from_decoder(decoder)?.into_rgb32f();
        Panorama::new(width, height, image.pixels().map(|pixel| Vec3::from(pixel.0))).context("it has no pixels")
    })
}
