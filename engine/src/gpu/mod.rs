//! Plumbing over wgpu. Nothing here knows about lighting.

mod bindings;
mod compile;
mod device;
mod driver;
#[cfg(test)]
pub(crate) mod layout;
mod memory;
mod mirror;
mod pipelines;
mod pool;
mod readback;
mod recorder;
mod records;
mod staging;
pub(crate) mod table;
mod timer;
mod workspace;

pub(crate) use bindings::{Binding, Bindings, Group, ShaderInputs};
pub use driver::DriverProfile;
pub(crate) use memory::{Buffer, Image, Texture};
pub(crate) use mirror::Mirror;
pub(crate) use pipelines::{RenderState, Shader, vertex_layout};
pub(crate) use pool::{Allocation, Pool};
pub(crate) use readback::Readbacks;
pub(crate) use recorder::{Fullscreen, Recorder};
pub(crate) use records::Records;
pub use timer::PassTime;
pub(crate) use workspace::Workspace;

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
    /// It repeats.
    pub nearest: wgpu::Sampler,
    /// Changes when recorded work may not have run. Whatever was cached in another epoch is stale.
    pub epoch: u64,
    pub ledger: memory::Ledger,
    layouts: bindings::Layouts,
    pipelines: pipelines::Pipelines,
    staging: staging::Staging,
    unfinished: Vec<readback::Receipt>,
    /// All views time their passes with this one set, since Metal allows only 32.
    timestamps: Option<wgpu::QuerySet>,
}

impl Gpu {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, driver: DriverProfile) -> Self {
        let linear = wgpu::FilterMode::Linear;
        let bilinear = wgpu::SamplerDescriptor {
            mag_filter: linear,
            min_filter: linear,
            ..Default::default()
        };
        let trilinear = wgpu::SamplerDescriptor {
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..bilinear.clone()
        };
        let panoramic = wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            ..bilinear.clone()
        };
        Self {
            device: device.clone(),
            queue: queue.clone(),
            limits: device.limits(),
            driver,
            bilinear: device.create_sampler(&bilinear),
            trilinear: device.create_sampler(&trilinear),
            panoramic: device.create_sampler(&panoramic),
            nearest: device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: wgpu::AddressMode::Repeat,
                address_mode_v: wgpu::AddressMode::Repeat,
                ..Default::default()
            }),
            epoch: 0,
            ledger: memory::Ledger::default(),
            layouts: bindings::Layouts::default(),
            pipelines: pipelines::Pipelines::default(),
            staging: staging::Staging::new(device),
            unfinished: Vec::new(),
            timestamps: None,
        }
    }

    fn begin_frame(&mut self) {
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
        if has_passes || self.staging.staged > 0 {
            self.unfinished.push(readback::Receipt::of(encoder));
        }
        self.staging.end_frame(&self.device, encoder);
    }
}

/// Declares a test that a Rust struct lies as a WGSL one does, in a variant of a pass.
macro_rules! test_layout {
    ($test:ident: $rust:ty = $wgsl:literal in $pass:literal $(with $flags:expr)? => $($field:ident)*) => {
        #[test]
        fn $test() {
            let source = lampwick_shaders::compile($pass, lampwick_shaders::Variant::EMPTY $(| $flags)?).unwrap();
            let fields = [$((stringify!($field), std::mem::offset_of!($rust, $field))),*];
            crate::gpu::layout::assert_members(&source, $wgsl, size_of::<$rust>(), &fields);
        }
    };
}
pub(crate) use test_layout;
