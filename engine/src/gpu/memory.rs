//! Buffers and textures that are counted while they live.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use glam::UVec2;

use super::Gpu;
use crate::Error;

#[derive(Default)]
pub(crate) struct Ledger {
    live_bytes: Arc<AtomicU64>,
    /// Bytes, since the last frame's were counted.
    pub uploaded: u64,
    /// Resources, likewise.
    pub created: u32,
}

impl Ledger {
    pub fn live_bytes(&self) -> u64 {
        self.live_bytes.load(Ordering::Relaxed)
    }

    /// Whether the entry is one of this ledger's, and so its resource is on this renderer's device.
    pub fn owns(&self, entry: &Entry) -> bool {
        Arc::ptr_eq(&self.live_bytes, &entry.live_bytes)
    }

    pub fn enter(&self, bytes: u64) -> Entry {
        self.live_bytes.fetch_add(bytes, Ordering::Relaxed);
        Entry {
            live_bytes: self.live_bytes.clone(),
            bytes,
        }
    }
}

pub(crate) struct Entry {
    live_bytes: Arc<AtomicU64>,
    bytes: u64,
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.live_bytes.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

pub(crate) struct Buffer {
    pub raw: wgpu::Buffer,
    _entry: Entry,
}

pub(crate) struct Texture {
    pub view: wgpu::TextureView,
    pub image: Image,
    _entry: Entry,
}

/// The shape and purpose of a texture. It can always be bound.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Image {
    pub size: UVec2,
    pub layers: u32,
    pub levels: u32,
    pub format: wgpu::TextureFormat,
    pub usage: wgpu::TextureUsages,
}

impl Image {
    pub const fn new(size: UVec2, format: wgpu::TextureFormat, usage: wgpu::TextureUsages) -> Self {
        Self {
            size,
            layers: 1,
            levels: 1,
            format,
            usage,
        }
    }
}

impl Gpu {
    /// The largest buffer that can be made and bound for this use.
    pub fn buffer_limit(&self, usage: wgpu::BufferUsages) -> u64 {
        let is_storage = usage.contains(wgpu::BufferUsages::STORAGE);
        let bindable = if is_storage {
            self.limits.max_storage_buffer_binding_size
        } else {
            u64::MAX
        };
        self.limits.max_buffer_size.min(bindable) & !15
    }

    /// A buffer of at least `size` bytes that can be copied to.
    pub fn buffer(
        &mut self,
        label: &'static str,
        size: u64,
        usage: wgpu::BufferUsages,
    ) -> Result<Buffer, Error> {
        let size = size.max(16).next_multiple_of(16);
        Error::unless_within(label, size, self.buffer_limit(usage), "bytes")?;
        let raw = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage: usage | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        self.ledger.created += 1;
        Ok(Buffer {
            raw,
            _entry: self.ledger.enter(size),
        })
    }

    /// Makes sure that `slot` holds a buffer of `size` bytes, with some slack. Says whether it is a
    /// new one.
    pub fn reserve(
        &mut self,
        slot: &mut Option<Buffer>,
        label: &'static str,
        size: u64,
        usage: wgpu::BufferUsages,
    ) -> Result<bool, Error> {
        let is_new = !slot
            .as_ref()
            .is_some_and(|buffer| suits(buffer.raw.size(), size));
        if is_new {
            let roomy = with_slack(size).min(self.buffer_limit(usage)).max(size);
            *slot = Some(self.buffer(label, roomy, usage)?);
        }
        Ok(is_new)
    }

    /// A buffer that is filled once. That goes through the queue, so it holds even if an encoder is
    /// dropped.
    pub fn filled_buffer(
        &mut self,
        label: &'static str,
        bytes: &[u8],
        usage: wgpu::BufferUsages,
    ) -> Result<Buffer, Error> {
        let buffer = self.buffer(label, bytes.len() as u64, usage)?;
        self.queue.write_buffer(&buffer.raw, 0, bytes);
        self.ledger.uploaded += bytes.len() as u64;
        Ok(buffer)
    }

    pub fn texture(&mut self, label: &'static str, image: Image) -> Result<Texture, Error> {
        let most = self.limits.max_texture_dimension_2d;
        Error::unless_within(
            label,
            image.size.max_element().into(),
            most.into(),
            "pixels a side",
        )?;
        let raw = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d {
                width: image.size.x,
                height: image.size.y,
                depth_or_array_layers: image.layers,
            },
            mip_level_count: image.levels,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: image.format,
            usage: image.usage | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let level_bytes = |level| {
            image
                .format
                .theoretical_memory_footprint(raw.size().mip_level_size(level, raw.dimension()))
        };
        let entry = self.ledger.enter((0..image.levels).map(level_bytes).sum());
        self.ledger.created += 1;
        Ok(Texture {
            view: raw.create_view(&wgpu::TextureViewDescriptor::default()),
            image,
            _entry: entry,
        })
    }

    /// Fills rows of one mip level through the queue, from a first one down.
    pub fn fill_texture(
        &mut self,
        texture: &Texture,
        mip_level: u32,
        first_row: u32,
        bytes: &[u8],
    ) {
        let raw = texture.view.texture();
        let size = raw.size().mip_level_size(mip_level, raw.dimension());
        let row = size.width * raw.format().block_copy_size(None).unwrap_or(1);
        let origin = wgpu::Origin3d {
            x: 0,
            y: first_row,
            z: 0,
        };
        self.queue.write_texture(
            wgpu::TexelCopyTextureInfo {
                mip_level,
                origin,
                ..raw.as_image_copy()
            },
            bytes,
            wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(row),
                rows_per_image: None,
            },
            wgpu::Extent3d {
                height: (bytes.len() / row as usize) as u32,
                ..size
            },
        );
        self.ledger.uploaded += bytes.len() as u64;
    }
}

/// Whether storage of this capacity is neither too small nor wasteful.
pub(super) fn suits(capacity: u64, needed: u64) -> bool {
    (needed..=4 * needed + (1 << 18)).contains(&capacity)
}

pub(super) fn with_slack(needed: u64) -> u64 {
    needed + needed / 8 + 1024
}
