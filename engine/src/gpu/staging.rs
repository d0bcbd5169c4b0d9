//! Copies to the device inside a frame's own encoder.
//!
//! The queue's writes would all land at the start of a submit, so a second frame in that submit
//! would overwrite the first one's data.

use glam::UVec2;
use wgpu::util::StagingBelt;

use super::{Gpu, Recorder, Texture};

/// The belt's unit, and the most that is copied at once, so that every chunk can be reused.
pub(super) const CHUNK: usize = 1 << 20;
/// How many frames a belt may be mostly idle before it is let go.
const PATIENCE: u32 = 120;
/// Enough for the offset of a copy from any format.
const ALIGNMENT: usize = 16;

pub(super) struct Staging {
    belt: StagingBelt,
    /// Bytes, in the frame that is being recorded and in the busiest one.
    pub staged: usize,
    peak: usize,
    idle_frames: u32,
}

impl Staging {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            belt: StagingBelt::new(device.clone(), CHUNK as u64),
            staged: 0,
            peak: 0,
            idle_frames: 0,
        }
    }

    pub fn end_frame(&mut self, device: &wgpu::Device, encoder: &wgpu::CommandEncoder) {
        self.belt.finish_and_recall_on_submit(encoder);
        let staged = std::mem::take(&mut self.staged);
        self.peak = self.peak.max(staged);
        self.idle_frames = if self.peak > 2 * staged + 4 * CHUNK {
            self.idle_frames + 1
        } else {
            0
        };
        if self.idle_frames > PATIENCE {
            *self = Self::new(device);
        }
    }
}

impl Gpu {
    /// Room in staging memory.
    fn stage(&mut self, bytes: usize) -> wgpu::BufferSlice<'_> {
        let size = |bytes: usize| wgpu::BufferSize::new(bytes as u64).expect("pieces aren't empty");
        self.ledger.uploaded += bytes as u64;
        self.staging.staged += bytes;
        self.staging.belt.allocate(size(bytes), size(ALIGNMENT))
    }
}

/// Mapping fails only on a lost device, where nothing is drawn anyway.
fn mapped(staged: wgpu::BufferSlice<'_>) -> Option<wgpu::BufferViewMut> {
    staged.get_mapped_range_mut().ok()
}

impl Recorder<'_> {
    pub fn write_buffer(&mut self, buffer: &wgpu::Buffer, offset: u64, bytes: &[u8]) {
        let mut views = Vec::new();
        for (offset, piece) in (offset..).step_by(CHUNK).zip(bytes.chunks(CHUNK)) {
            let staged = self.gpu.stage(piece.len());
            self.encoder.copy_buffer_to_buffer(
                staged.buffer(),
                staged.offset(),
                buffer,
                offset,
                piece.len() as u64,
            );
            views.extend(mapped(staged).map(|view| (view, piece)));
        }
        // On the web, a view belongs to its thread.
        let fill = |(mut view, piece): (wgpu::BufferViewMut, &[u8])| view.copy_from_slice(piece);
        #[cfg(target_family = "wasm")]
        views.into_iter().for_each(fill);
        #[cfg(not(target_family = "wasm"))]
        rayon::iter::ParallelIterator::for_each(
            rayon::iter::IntoParallelIterator::into_par_iter(views),
            fill,
        );
    }

    /// Fills rows of `width` texels, from a corner down. The last row may be given only in part.
    pub fn write_texture(&mut self, texture: &Texture, corner: UVec2, width: u32, bytes: &[u8]) {
        let row = (width * texture.image.format.block_copy_size(None).unwrap_or(1)) as usize;
        let pitch = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let rows_per_piece = (CHUNK / pitch).max(1);
        for (y, piece) in (corner.y..)
            .step_by(rows_per_piece)
            .zip(bytes.chunks(rows_per_piece * row))
        {
            let height = piece.len().div_ceil(row);
            let staged = self.gpu.stage(pitch * (height - 1) + row);
            if let Some(mut view) = mapped(staged) {
                for (start, row) in (0..).step_by(pitch).zip(piece.chunks(row)) {
                    view.slice(start..start + row.len()).copy_from_slice(row);
                }
            }
            let layout = wgpu::TexelCopyBufferLayout {
                offset: staged.offset(),
                bytes_per_row: Some(pitch as u32),
                rows_per_image: None,
            };
            let origin = wgpu::Origin3d {
                x: corner.x,
                y,
                z: 0,
            };
            self.encoder.copy_buffer_to_texture(
                wgpu::TexelCopyBufferInfo {
                    buffer: staged.buffer(),
                    layout,
                },
                wgpu::TexelCopyTextureInfo {
                    origin,
                    ..texture.view.texture().as_image_copy()
                },
                wgpu::Extent3d {
                    width,
                    height: height as u32,
                    depth_or_array_layers: 1,
                },
            );
        }
    }
}
