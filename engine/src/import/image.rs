//! Decodes images to RGBA8. Their bytes say what they are, since names and MIME types often lie.

use std::io::Cursor;

use anyhow::{Context, Result, bail};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::{
    budget::Budget,
    error::{guarded, missing_feature},
};
use crate::scene::Texture;

pub(super) fn decode(bytes: &[u8], budget: &Budget) -> Result<Texture> {
    let (width, height, pixels) = guarded(|| match image::guess_format(bytes) {
        _ if bytes.starts_with(b"\xABKTX 20\xBB") => decode_ktx2(bytes, budget),
        Ok(ImageFormat::WebP) if !cfg!(feature = "webp") => Err(missing_feature("WebP", "webp")),
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) => {
            decode_as(format, bytes, budget)
        }
        _ => bail!("it is not a PNG, JPEG, WebP or KTX2 image"),
    })?;
    Texture::new(width, height, pixels).context("it has no pixels")
}

fn decode_as(format: ImageFormat, bytes: &[u8], budget: &Budget) -> Result<(u32, u32, Vec<u8>)> {
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?;
    let (width, height) = decoder.dimensions();
    pay(
        budget,
        width,
        height,
        decoder.color_type().bytes_per_pixel().max(4),
    )?;
    Ok((
        width,
        height,
        DynamicImage::from_decoder(decoder)?.into_rgba8().into_raw(),
    ))
}

#[cfg(feature = "ktx2")]
fn decode_ktx2(bytes: &[u8], budget: &Budget) -> Result<(u32, u32, Vec<u8>)> {
    use basisu::{DecodeFlags, TargetFormat, Transcoder};

    let unreadable =
        |error| anyhow::anyhow!("it is not a KTX2 image of Basis Universal data ({error:?})");
    let transcoder = Transcoder::new(bytes).map_err(unreadable)?;
    let (width, height) = transcoder.base_dimensions();
    pay(budget, width, height, 4)?;
    // The transcoder allocates what the first level claims to inflate to, which its index keeps at
    // byte 96.
    let inflated = bytes
        .get(96..)
        .and_then(<[u8]>::first_chunk)
        .map_or(0, |&claim| u64::from_le_bytes(claim));
    budget.spend(inflated.try_into().unwrap_or(usize::MAX), 1)?;
    Ok((
        width,
        height,
        transcoder
            .transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE)
            .map_err(unreadable)?,
    ))
}

#[cfg(not(feature = "ktx2"))]
fn decode_ktx2(_: &[u8], _: &Budget) -> Result<(u32, u32, Vec<u8>)> {
    Err(missing_feature("KTX2", "ktx2"))
}

fn pay(budget: &Budget, width: u32, height: u32, pixel_size: u8) -> Result<()> {
    let row = (width as usize).saturating_mul(pixel_size.into());
    budget
        .spend(height as usize, row)
        .with_context(|| format!("{width} × {height} pixels"))
}
