//! Arrays that are kept on both sides, and send only what changed.
//!
//! Changes are copied in the frame's own encoder. The queue's writes would all land at the start of a
//! submit, so a second frame in that submit would overwrite the first one's data.

use std::ops::Range;

use bytemuck::Pod;
use glam::uvec2;

use super::{
    Binding, Buffer, Gpu, Image, Recorder, STAGING_CHUNK, Texture,
    memory::{suits, with_slack},
};
use crate::Error;

/// Changes nearer each other than this many bytes are sent as one.
const GRAIN: usize = 4096;

pub(crate) struct Mirror<T> {
    label: &'static str,
    items: Vec<T>,
    /// In bytes.
    dirty: Vec<Range<usize>>,
    home: Home,
    epoch: u64,
}

enum Home {
    Buffer(wgpu::BufferUsages, Option<Buffer>),
    Table(Option<Texture>),
}

impl<T: Pod> Mirror<T> {
    pub fn buffer(label: &'static str, usage: wgpu::BufferUsages) -> Self {
        Self { label, items: Vec::new(), dirty: Vec::new(), home: Home::Buffer(usage, None), epoch: 0 }
    }

    /// An array in a [`Table`].
    pub fn table(label: &'static str) -> Self {
        Self { label, items: Vec::new(), dirty: Vec::new(), home: Home::Table(None), epoch: 0 }
    }

    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// The items, at a new length. The caller must `touch` those that it changes.
    pub fn resized(&mut self, length: usize) -> &mut [T] {
        self.touch(self.items.len()..length);
        self.items.resize(length, T::zeroed());
        self.items.shrink_to(4 * length);
        &mut self.items
    }

    pub fn touch(&mut self, items: Range<usize>) {
        self.touch_bytes(items.start * size_of::<T>()..items.end * size_of::<T>());
    }

    /// Lets `change` at one item, and notes whether it did change.
    pub fn update(&mut self, index: usize, change: impl FnOnce(&mut T)) {
        let old = self.items[index];
        change(&mut self.items[index]);
        if bytemuck::bytes_of(&old) != bytemuck::bytes_of(&self.items[index]) {
            self.touch(index..index + 1);
        }
    }

    /// Replaces the items, and notes which differ.
    pub fn set(&mut self, items: &[T]) {
        self.resized(items.len());
        for (index, new) in bytemuck::cast_slice::<T, u8>(items).chunks(GRAIN).enumerate() {
            let range = index * GRAIN..index * GRAIN + new.len();
            let old = &mut bytemuck::cast_slice_mut::<T, u8>(&mut self.items)[range.clone()];
            if old != new {
                old.copy_from_slice(new);
                self.touch_bytes(range);
            }
        }
    }

    fn touch_bytes(&mut self, range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        self.dirty.push(range);
        // A mirror that is written but never sent must not pile up ranges.
        if self.dirty.len() > 64 + 2 * size_of_val(&self.items[..]) / GRAIN {
            self.merge_dirty();
        }
    }

    fn merge_dirty(&mut self) {
        self.dirty.sort_by_key(|range| range.start);
        self.dirty.dedup_by(|next, kept| {
            let joins = next.start <= kept.end + GRAIN;
            kept.end = if joins { kept.end.max(next.end) } else { kept.end };
            joins
        });
    }

    /// Brings the device's copy up to date, and says how to bind it.
    pub fn upload(&mut self, recorder: &mut Recorder<'_>) -> Result<Binding, Error> {
        let (gpu, length) = (&mut *recorder.gpu, size_of_val(&self.items[..]));
        let is_new = match &mut self.home {
            Home::Buffer(usage, slot) => gpu.reserve(slot, self.label, length as u64, *usage)?,
            Home::Table(slot) => Table::reserve(gpu, slot, self.label, length as u64)?,
        };
        if std::mem::replace(&mut self.epoch, gpu.epoch) != gpu.epoch || is_new {
            self.dirty.push(0..length);
        }
        self.merge_dirty();
        let bytes = bytemuck::cast_slice::<T, u8>(&self.items);
        let dirty =
            self.dirty.drain(..).map(|range| range.start..range.end.min(length)).filter(|range| !range.is_empty());
        Ok(match &self.home {
            Home::Buffer(usage, Some(buffer)) => {
                for piece in dirty.flat_map(pieces) {
                    let staged = stage(gpu, &bytes[piece.clone()], piece.len());
                    let (start, length) = (piece.start as u64, piece.len() as u64);
                    recorder.encoder.copy_buffer_to_buffer(
                        staged.buffer(),
                        staged.offset(),
                        &buffer.raw,
                        start,
                        length,
                    );
                }
                let bind =
                    if usage.contains(wgpu::BufferUsages::UNIFORM) { Binding::Uniform } else { Binding::Storage };
                bind(buffer.raw.clone())
            }
            Home::Table(Some(texture)) => {
                dirty.for_each(|range| Table::copy(gpu, recorder.encoder, texture, bytes, range));
                Binding::Texels(texture.view.clone())
            }
            _ => unreachable!("storage was reserved above"),
        })
    }

    /// The buffer that was last uploaded to.
    pub fn slice(&self) -> wgpu::BufferSlice<'_> {
        let Home::Buffer(_, Some(buffer)) = &self.home else { unreachable!("{} was not uploaded", self.label) };
        buffer.raw.slice(..)
    }
}

fn pieces(range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    const PIECE: usize = STAGING_CHUNK as usize;
    range.clone().step_by(PIECE).map(move |start| start..range.end.min(start + PIECE))
}

/// Puts `bytes` at the start of `room` bytes of staging memory.
fn stage<'a>(gpu: &'a mut Gpu, bytes: &[u8], room: usize) -> wgpu::BufferSlice<'a> {
    let size = |bytes: usize| wgpu::BufferSize::new(bytes as u64).expect("pieces aren't empty");
    gpu.ledger.uploaded += room as u64;
    let staged = gpu.belt.allocate(size(room), size(Table::ROW));
    // Mapping fails only on a lost device, where nothing is drawn anyway.
    if let Ok(mut mapped) = staged.get_mapped_range_mut() {
        mapped.slice(..bytes.len()).copy_from_slice(bytes);
    }
    staged
}

/// An array of 16-byte rows in a texture, which shaders can index even on WebGL2. See `table.wesl`.
pub(crate) struct Table;

impl Table {
    const ROW: usize = 16;
    const WIDTH: usize = 2048;
    const LINE: usize = Self::ROW * Self::WIDTH;

    /// A table that is filled once.
    pub fn filled(gpu: &mut Gpu, label: &'static str, mut rows: Vec<glam::Vec4>) -> Result<Texture, Error> {
        let lines = rows.len().div_ceil(Self::WIDTH).max(1);
        let texture = Self::with_lines(gpu, label, lines as u64)?;
        rows.resize(lines * Self::WIDTH, glam::Vec4::ZERO);
        gpu.fill_texture(&texture, 0, bytemuck::cast_slice(&rows));
        Ok(texture)
    }

    fn with_lines(gpu: &mut Gpu, label: &'static str, lines: u64) -> Result<Texture, Error> {
        let size = uvec2(Self::WIDTH as u32, lines.try_into().unwrap_or(u32::MAX));
        gpu.texture(label, Image::new(size, wgpu::TextureFormat::Rgba32Uint, wgpu::TextureUsages::COPY_DST))
    }

    fn reserve(gpu: &mut Gpu, slot: &mut Option<Texture>, label: &'static str, bytes: u64) -> Result<bool, Error> {
        let line = Self::LINE as u64;
        let is_new = !slot.as_ref().is_some_and(|texture| suits(u64::from(texture.image.size.y) * line, bytes));
        if is_new {
            let most = u64::from(gpu.limits.max_texture_dimension_2d);
            Error::unless_within(label, bytes, most * line, "bytes")?;
            *slot = Some(Self::with_lines(gpu, label, with_slack(bytes).div_ceil(line).min(most))?);
        }
        Ok(is_new)
    }

    fn copy(gpu: &mut Gpu, encoder: &mut wgpu::CommandEncoder, texture: &Texture, bytes: &[u8], range: Range<usize>) {
        let whole_lines =
            range.start / Self::LINE * Self::LINE..range.end.next_multiple_of(Self::LINE).min(bytes.len());
        for piece in pieces(whole_lines) {
            let (width, height) = (piece.len().div_ceil(Self::ROW).min(Self::WIDTH), piece.len().div_ceil(Self::LINE));
            let staged = stage(gpu, &bytes[piece.clone()], width * height * Self::ROW);
            let bytes_per_row = Some(Self::LINE as u32);
            let layout = wgpu::TexelCopyBufferLayout { offset: staged.offset(), bytes_per_row, rows_per_image: None };
            let origin = wgpu::Origin3d { x: 0, y: (piece.start / Self::LINE) as u32, z: 0 };
            encoder.copy_buffer_to_texture(
                wgpu::TexelCopyBufferInfo { buffer: staged.buffer(), layout },
                wgpu::TexelCopyTextureInfo { origin, ..texture.view.texture().as_image_copy() },
                wgpu::Extent3d { width: width as u32, height: height as u32, depth_or_array_layers: 1 },
            );
        }
    }
}
