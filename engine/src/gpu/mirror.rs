//! Arrays that are kept on both sides, and send only what changed.

use std::ops::Range;

use bytemuck::Pod;
use rayon::prelude::*;

use super::{Binding, Buffer, Recorder, Texture, table};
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
        Self {
            label,
            items: Vec::new(),
            dirty: Vec::new(),
            home: Home::Buffer(usage, None),
            epoch: 0,
        }
    }

    /// An array in a texture. See `table.rs`.
    pub fn table(label: &'static str) -> Self {
        Self {
            label,
            items: Vec::new(),
            dirty: Vec::new(),
            home: Home::Table(None),
            epoch: 0,
        }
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
        for (index, new) in bytemuck::cast_slice::<T, u8>(items)
            .chunks(GRAIN)
            .enumerate()
        {
            let range = index * GRAIN..index * GRAIN + new.len();
            let old = &mut bytemuck::cast_slice_mut::<T, u8>(&mut self.items)[range.clone()];
            if old != new {
                old.copy_from_slice(new);
                self.touch_bytes(range);
            }
        }
    }

    /// The same, on all cores, from a function of each item's index.
    pub fn set_each(&mut self, length: usize, item: impl Fn(usize) -> T + Sync)
    where
        T: Send,
    {
        let grain = GRAIN / size_of::<T>();
        let pieces = self
            .resized(length)
            .par_chunks_mut(grain)
            .with_min_len(64)
            .enumerate();
        let changed = pieces.filter_map(|(piece, olds)| {
            let (range, mut differs) = (piece * grain..piece * grain + olds.len(), false);
            for (index, old) in range.clone().zip(olds) {
                let new = item(index);
                differs = differs || bytemuck::bytes_of(old) != bytemuck::bytes_of(&new);
                *old = new;
            }
            differs.then_some(range)
        });
        changed
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|range| self.touch(range));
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
            kept.end = if joins {
                kept.end.max(next.end)
            } else {
                kept.end
            };
            joins
        });
    }

    /// Brings the device's copy up to date, and says how to bind it.
    pub fn upload(&mut self, recorder: &mut Recorder<'_>) -> Result<Binding, Error> {
        let (gpu, length) = (&mut *recorder.gpu, size_of_val(&self.items[..]));
        let is_new = match &mut self.home {
            Home::Buffer(usage, slot) => gpu.reserve(slot, self.label, length as u64, *usage)?,
            Home::Table(slot) => table::reserve(gpu, slot, self.label, length as u64)?,
        };
        if std::mem::replace(&mut self.epoch, gpu.epoch) != gpu.epoch || is_new {
            self.dirty.push(0..length);
        }
        self.merge_dirty();
        let bytes = bytemuck::cast_slice::<T, u8>(&self.items);
        let dirty = self
            .dirty
            .drain(..)
            .map(|range| range.start..range.end.min(length))
            .filter(|range| !range.is_empty());
        Ok(match &self.home {
            Home::Buffer(usage, Some(buffer)) => {
                dirty.for_each(|range| {
                    recorder.write_buffer(&buffer.raw, range.start as u64, &bytes[range])
                });
                let bind = if usage.contains(wgpu::BufferUsages::UNIFORM) {
                    Binding::Uniform
                } else {
                    Binding::Storage
                };
                bind(buffer.raw.clone())
            }
            Home::Table(Some(texture)) => {
                dirty.for_each(|range| table::write(recorder, texture, bytes, range));
                Binding::Texels(texture.view.clone())
            }
            _ => unreachable!("storage was reserved above"),
        })
    }

    /// Replaces the items, and sends those that differ.
    pub fn send(&mut self, recorder: &mut Recorder<'_>, items: &[T]) -> Result<Binding, Error> {
        self.set(items);
        self.upload(recorder)
    }

    /// The buffer that was last uploaded to.
    pub fn slice(&self) -> wgpu::BufferSlice<'_> {
        let Home::Buffer(_, Some(buffer)) = &self.home else {
            unreachable!("{} was not uploaded", self.label)
        };
        buffer.raw.slice(..)
    }
}
