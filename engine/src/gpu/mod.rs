//! Plumbing over wgpu. Nothing here knows about lighting.

mod bindings;
mod compile;
mod device;
mod driver;
mod memory;
mod mirror;
mod pipelines;
mod readback;
mod recorder;
mod timer;

pub(crate) use bindings::{Binding, Group};
pub use driver::DriverProfile;
pub(crate) use memory::{Buffer, Image, Texture};
pub(crate) use mirror::{Mirror, Table};
pub(crate) use pipelines::{RenderState, instance_rows};
pub(crate) use readback::Readbacks;
pub(crate) use recorder::{Recorder, Workspace};
pub use timer::PassTime;
use wgpu::util::StagingBelt;

/// The staging belt's unit, and the most that is copied at once, so that every chunk can be reused.
const STAGING_CHUNK: u64 = 1 << 20;
/// How many frames a belt may be mostly idle before it is let go.
const STAGING_PATIENCE: u32 = 120;

/// A device, and what is kept for it from frame to frame.
pub(crate) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub limits: wgpu::Limits,
    pub driver: DriverProfile,
    pub bilinear: wgpu::Sampler,
    pub trilinear: wgpu::Sampler,
    /// Bilinear, and repeats across.
    pub panoramic: wgpu::Sampler,
    pub nearest: wgpu::Sampler,
    /// Changes when recorded work may not have run. Whatever was cached in another epoch is stale.
    pub epoch: u64,
    pub ledger: memory::Ledger,
    layouts: bindings::Layouts,
    pipelines: pipelines::Pipelines,
    belt: StagingBelt,
    belt_peak: u64,
    belt_idle_frames: u32,
    unfinished: Vec<readback::Receipt>,
    /// All views time their passes with this one set, since Metal allows only 32.
    timestamps: Option<wgpu::QuerySet>,
}

impl Gpu {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, driver: DriverProfile) -> Self {
        let linear = wgpu::FilterMode::Linear;
        let bilinear = wgpu::SamplerDescriptor { mag_filter: linear, min_filter: linear, ..Default::default() };
        let trilinear = wgpu::SamplerDescriptor { mipmap_filter: wgpu::MipmapFilterMode::Linear, ..bilinear.clone() };
        let panoramic = wgpu::SamplerDescriptor { address_mode_u: wgpu::AddressMode::Repeat, ..bilinear.clone() };
        Self {
            device: device.clone(),
            queue: queue.clone(),
            limits: device.limits(),
            driver,
            bilinear: device.create_sampler(&bilinear),
            trilinear: device.create_sampler(&trilinear),
            panoramic: device.create_sampler(&panoramic),
            nearest: device.create_sampler(&Default::default()),
            epoch: 0,
            ledger: memory::Ledger::default(),
            layouts: bindings::Layouts::default(),
            pipelines: pipelines::Pipelines::default(),
            belt: StagingBelt::new(device.clone(), STAGING_CHUNK),
            belt_peak: 0,
            belt_idle_frames: 0,
            unfinished: Vec::new(),
            timestamps: None,
        }
    }

    fn begin_frame(&mut self) {
        (self.ledger.uploaded, self.ledger.created) = (0, 0);
        self.pipelines.forget_unused();
        self.notice_dropped_frames();
    }

    /// Brings the epoch up to date.
    pub fn notice_dropped_frames(&mut self) {
        self.unfinished.retain(|receipt| match receipt.outcome() {
            Some(ran) => {
                self.epoch += u64::from(!ran);
                false
            }
            None => true,
        });
    }

    fn end_frame(&mut self, encoder: &wgpu::CommandEncoder, has_passes: bool) {
        self.belt.finish_and_recall_on_submit(encoder);
        if !has_passes && self.ledger.uploaded == 0 {
            return;
        }
        let (receipt, sign) = readback::Receipt::new();
        encoder.on_submitted_work_done(move || sign(true));
        self.unfinished.push(receipt);

        self.belt_peak = self.belt_peak.max(self.ledger.uploaded);
        let is_idle = self.belt_peak > 2 * self.ledger.uploaded + 4 * STAGING_CHUNK;
        self.belt_idle_frames = if is_idle { self.belt_idle_frames + 1 } else { 0 };
        if self.belt_idle_frames > STAGING_PATIENCE {
            (self.belt, self.belt_peak) = (StagingBelt::new(self.device.clone(), STAGING_CHUNK), 0);
        }
    }
}
