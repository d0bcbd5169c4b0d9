//! Saving pictures.

use std::{
    io::Cursor,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use image::{DynamicImage, ImageFormat, codecs::jpeg::JpegEncoder};

use super::files::cant_write;

const JPEG_QUALITY: u8 = 90;

/// Where a picture goes, in a format that can be written.
#[derive(Clone, Debug)]
pub struct PictureFile {
    path: PathBuf,
    format: ImageFormat,
}

impl PictureFile {
    pub fn new(path: PathBuf) -> Result<Self, &'static str> {
        match ImageFormat::from_path(&path) {
            Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::OpenExr)) => {
                Ok(Self { path, format })
            }
            _ => Err("expected a name that ends in .png, .jpg or .exr"),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_linear(&self) -> bool {
        self.format == ImageFormat::OpenExr
    }

    pub fn save(&self, picture: &DynamicImage) -> Result<()> {
        let mut bytes = Cursor::new(Vec::new());
        match self.format {
            ImageFormat::OpenExr => picture.to_rgb32f().write_to(&mut bytes, self.format),
            ImageFormat::Jpeg => picture
                .to_rgb8()
                .write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY)),
            _ => picture.to_rgb8().write_to(&mut bytes, self.format),
        }?;
        std::fs::write(&self.path, bytes.into_inner()).with_context(|| cant_write(&self.path))
    }
}
