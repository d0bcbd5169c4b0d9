//! Suballocates from a few large buffers. A buffer for each asset would take 64 KiB on Direct3D 12,
//! and long to make.

use std::{
    collections::VecDeque,
    ops::Range,
    sync::{Arc, Mutex, PoisonError},
};

use offset_allocator::Allocator;

use super::{Binding, Buffer, Gpu, Recorder, readback::Receipt};
use crate::Error;

/// Pages grow with the pool, from the first of these sizes to the second.
const PAGE_BYTES: Range<u64> = 1 << 17..1 << 25;
/// What is larger gets a buffer to itself.
const LARGEST_SHARED: u64 = 1 << 22;
const MOST_PER_PAGE: u32 = 1 << 15;

pub(crate) struct Pool {
    label: &'static str,
    usage: wgpu::BufferUsages,
    /// Allocations start at multiples of this many bytes.
    unit: u64,
    pages: Vec<Arc<Page>>,
    unsent: Vec<Write>,
    /// What frames have sent that may yet be dropped with their encoders, oldest first.
    unconfirmed: VecDeque<(Receipt, Vec<Write>)>,
}

struct Page {
    buffer: Buffer,
    allocator: Mutex<Allocator>,
}

struct Write {
    buffer: wgpu::Buffer,
    offset: u64,
    bytes: Vec<u8>,
}

/// A range of a buffer. It can be reused as soon as it is dropped, because writes are in order with
/// draws.
pub(crate) struct Allocation {
    home: Home,
    offset: u64,
}

enum Home {
    Shared(Arc<Page>, offset_allocator::Allocation),
    Own(Buffer),
}

impl Pool {
    pub fn new(label: &'static str, usage: wgpu::BufferUsages, unit: u64) -> Self {
        Self {
            label,
            usage,
            unit,
            pages: Vec::new(),
            unsent: Vec::new(),
            unconfirmed: VecDeque::new(),
        }
    }

    /// Room that holds these bytes, once the pool has been uploaded.
    pub fn insert(&mut self, gpu: &mut Gpu, mut bytes: Vec<u8>) -> Result<Allocation, Error> {
        // Whole units, so that neighbours are sent as one.
        bytes.resize(bytes.len().next_multiple_of(self.unit as usize), 0);
        if bytes.len() as u64 > LARGEST_SHARED.min(gpu.buffer_limit(self.usage) / 2) {
            return Ok(Allocation {
                home: Home::Own(gpu.filled_buffer(self.label, &bytes, self.usage)?),
                offset: 0,
            });
        }
        let allocation = self.allocate(gpu, bytes.len() as u64)?;
        self.write(&allocation, 0, &bytes);
        Ok(allocation)
    }

    /// Room for no more than half of the largest buffer.
    pub fn allocate(&mut self, gpu: &mut Gpu, size: u64) -> Result<Allocation, Error> {
        let units = size.div_ceil(self.unit).max(1) as u32;
        let take = |page: &Arc<Page>| {
            let block = page
                .allocator
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .allocate(units)?;
            Some(Allocation {
                offset: u64::from(block.offset) * self.unit,
                home: Home::Shared(page.clone(), block),
            })
        };
        if let Some(allocation) = self.pages.iter().rev().find_map(take) {
            return Ok(allocation);
        }
        let total: u64 = self.pages.iter().map(|page| page.buffer.raw.size()).sum();
        // The allocator rounds sizes up by an eighth at most.
        let page_size = (total / 2)
            .clamp(PAGE_BYTES.start, PAGE_BYTES.end)
            .max(2 * size)
            .min(gpu.buffer_limit(self.usage));
        let page_units = (page_size / self.unit) as u32;
        let allocator = Allocator::with_max_allocs(page_units, (page_units + 2).min(MOST_PER_PAGE));
        let page = Arc::new(Page {
            buffer: gpu.buffer(self.label, page_size, self.usage)?,
            allocator: allocator.into(),
        });
        let allocation = take(&page).ok_or(Error::TooLarge {
            what: self.label,
            needed: size,
            limit: page_size,
            unit: "bytes",
        });
        self.pages.push(page);
        allocation
    }

    pub fn write(&mut self, allocation: &Allocation, offset: u64, bytes: &[u8]) {
        let (buffer, offset) = (allocation.buffer(), allocation.offset + offset);
        match self.unsent.last_mut() {
            Some(last)
                if last.buffer == *buffer && last.offset + last.bytes.len() as u64 == offset =>
            {
                last.bytes.extend(bytes)
            }
            _ => self.unsent.push(Write {
                buffer: buffer.clone(),
                offset,
                bytes: bytes.to_vec(),
            }),
        }
    }

    /// Sends what was written since the last call, and again what a dropped encoder took with it.
    /// Frees empty pages.
    pub fn upload(&mut self, recorder: &mut Recorder<'_>) {
        self.pages.retain(|page| Arc::strong_count(page) > 1);
        while self
            .unconfirmed
            .pop_front_if(|(receipt, _)| receipt.outcome() == Some(true))
            .is_some()
        {}
        if self
            .unconfirmed
            .iter()
            .any(|(receipt, _)| receipt.outcome() == Some(false))
        {
            self.unsent.splice(
                ..0,
                self.unconfirmed.drain(..).flat_map(|(_, writes)| writes),
            );
        }
        if !self.unsent.is_empty() {
            self.unsent
                .iter()
                .for_each(|write| recorder.write_buffer(&write.buffer, write.offset, &write.bytes));
            self.unconfirmed.push_back((
                Receipt::of(recorder.encoder),
                std::mem::take(&mut self.unsent),
            ));
        }
    }
}

impl Allocation {
    pub fn slice(&self, range: Range<u64>) -> wgpu::BufferSlice<'_> {
        self.buffer()
            .slice(self.offset + range.start..self.offset + range.end)
    }

    pub fn as_uniform(&self, size: u64) -> Binding {
        Binding::UniformRange {
            buffer: self.buffer().clone(),
            offset: self.offset,
            size,
        }
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn buffer(&self) -> &wgpu::Buffer {
        match &self.home {
            Home::Shared(page, _) => &page.buffer.raw,
            Home::Own(buffer) => &buffer.raw,
        }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if let Home::Shared(page, block) = &self.home {
            page.allocator
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .free(*block);
        }
    }
}
