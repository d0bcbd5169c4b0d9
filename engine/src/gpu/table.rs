//! An array of 16-byte rows in a texture, which shaders can index even on WebGL2. See `table.wesl`.

use std::ops::Range;

use glam::{Vec4, uvec2};

use super::{
    Gpu, Image, Recorder, Texture,
    memory::{suits, with_slack},
};
use crate::Error;

const ROW: usize = 16;
const WIDTH: usize = 2048;
const LINE: usize = ROW * WIDTH;

pub(crate) fn most_bytes(gpu: &Gpu) -> u64 {
    u64::from(gpu.limits.max_texture_dimension_2d) * LINE as u64
}

/// A table that is filled once.
pub(crate) fn filled(
    gpu: &mut Gpu,
    label: &'static str,
    mut rows: Vec<Vec4>,
) -> Result<Texture, Error> {
    let lines = rows.len().div_ceil(WIDTH).max(1);
    let texture = with_lines(gpu, label, lines as u64)?;
    rows.resize(lines * WIDTH, Vec4::ZERO);
    gpu.fill_texture(&texture, 0, 0, bytemuck::cast_slice(&rows));
    Ok(texture)
}

/// A table that a compute shader writes, with room for some rows.
pub(crate) fn writable(rows: u32) -> Image {
    let lines = rows.div_ceil(WIDTH as u32).next_power_of_two();
    Image::new(
        uvec2(WIDTH as u32, lines),
        wgpu::TextureFormat::Rgba32Uint,
        wgpu::TextureUsages::STORAGE_BINDING,
    )
}

fn with_lines(gpu: &mut Gpu, label: &'static str, lines: u64) -> Result<Texture, Error> {
    let size = uvec2(WIDTH as u32, lines.try_into().unwrap_or(u32::MAX));
    gpu.texture(
        label,
        Image::new(
            size,
            wgpu::TextureFormat::Rgba32Uint,
            wgpu::TextureUsages::COPY_DST,
        ),
    )
}

/// As [`Gpu::reserve`].
pub(super) fn reserve(
    gpu: &mut Gpu,
    slot: &mut Option<Texture>,
    label: &'static str,
    bytes: u64,
) -> Result<bool, Error> {
    let line = LINE as u64;
    let is_new = !slot
        .as_ref()
        .is_some_and(|texture| suits(u64::from(texture.image.size.y) * line, bytes));
    if is_new {
        let most = u64::from(gpu.limits.max_texture_dimension_2d);
        Error::unless_within(label, bytes, most_bytes(gpu), "bytes")?;
        *slot = Some(with_lines(
            gpu,
            label,
            with_slack(bytes).div_ceil(line).min(most),
        )?);
    }
    Ok(is_new)
}

/// Sends the lines that a range of the table's bytes lies in.
pub(super) fn write(
    recorder: &mut Recorder<'_>,
    texture: &Texture,
    bytes: &[u8],
    range: Range<usize>,
) {
    let first_line = range.start / LINE;
    let lines = &bytes[first_line * LINE..range.end.next_multiple_of(LINE).min(bytes.len())];
    recorder.write_texture(
        texture,
        uvec2(0, first_line as u32),
        lines.len().div_ceil(ROW).min(WIDTH) as u32,
        lines,
    );
}
