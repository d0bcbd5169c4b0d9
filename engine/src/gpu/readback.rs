//! Getting answers from the device without waiting for it.

use std::{
    collections::VecDeque,
    sync::{Arc, OnceLock},
};

use super::{Buffer, Gpu};
use crate::Error;

/// Tells whether a callback that was left with an encoder has run, or was dropped along with it.
pub(super) struct Receipt(Arc<OnceLock<bool>>);

impl Receipt {
    pub fn new() -> (Self, impl FnOnce(bool) + Send + 'static) {
        let outcome = Arc::<OnceLock<bool>>::default();
        (Self(outcome.clone()), move |succeeded| {
            _ = outcome.set(succeeded)
        })
    }

    /// One that says whether the device has run an encoder.
    pub fn of(encoder: &wgpu::CommandEncoder) -> Self {
        let (receipt, sign) = Self::new();
        encoder.on_submitted_work_done(move || sign(true));
        receipt
    }

    /// `None` while the callback may still run.
    pub fn outcome(&self) -> Option<bool> {
        let is_gone = Arc::strong_count(&self.0) == 1;
        std::sync::atomic::fence(std::sync::atomic::Ordering::Acquire);
        self.0.get().copied().or(is_gone.then_some(false))
    }
}

/// A queue of copies from the device, each with a note of what it is about.
pub(crate) struct Readbacks<Note> {
    pending: VecDeque<(Buffer, Receipt, Note)>,
    spare: Vec<Buffer>,
}

impl<Note> Default for Readbacks<Note> {
    fn default() -> Self {
        Self {
            pending: VecDeque::new(),
            spare: Vec::new(),
        }
    }
}

impl<Note> Readbacks<Note> {
    /// Reads back the `size` bytes that `copy` puts in a buffer.
    pub fn request(
        &mut self,
        gpu: &mut Gpu,
        encoder: &mut wgpu::CommandEncoder,
        size: u64,
        note: Note,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<(), Error> {
        let mut slot = self.spare.pop();
        gpu.reserve(&mut slot, "a readback", size, wgpu::BufferUsages::MAP_READ)?;
        let buffer = slot.expect("it was just reserved");
        copy(encoder, &buffer.raw);
        let (receipt, sign) = Receipt::new();
        encoder.map_buffer_on_submit(&buffer.raw, wgpu::MapMode::Read, .., move |result| {
            sign(result.is_ok())
        });
        self.pending.push_back((buffer, receipt, note));
        Ok(())
    }

    /// Hands over those that have arrived, oldest first. The words may run on past what was copied.
    pub fn collect(&mut self, mut receive: impl FnMut(&[u32], Note)) {
        while let Some(arrived) = self
            .pending
            .front()
            .and_then(|(_, receipt, _)| receipt.outcome())
        {
            let Some((buffer, _, note)) = self.pending.pop_front().filter(|_| arrived) else {
                continue;
            };
            let Ok(words) = buffer
                .raw
                .get_mapped_range(..)
                .map(|bytes| bytemuck::pod_collect_to_vec(&bytes))
            else {
                continue;
            };
            receive(&words, note);
            buffer.raw.unmap();
            self.spare.push(buffer);
        }
    }
}
