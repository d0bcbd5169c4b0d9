//! The head of the report: what it was run on.

use std::env::consts::{ARCH, OS};

use crate::gpu::Gpu;

pub fn describe(gpu: &Gpu) -> String {
    let (info, limits) = (gpu.adapter.get_info(), gpu.device.limits());
    macro_rules! listed {
        ($($name:ident),*) => { [$(format!("{} = {}", stringify!($name), limits.$name)),*].join("\n          ") };
    }
    let limits = listed!(
        max_texture_dimension_2d,
        max_texture_array_layers,
        max_sampled_textures_per_shader_stage,
        max_samplers_per_shader_stage,
        max_storage_buffers_per_shader_stage,
        max_storage_buffer_binding_size,
        max_buffer_size,
        max_color_attachment_bytes_per_sample,
        max_compute_invocations_per_workgroup
    );
    let features: Vec<_> = gpu
        .device
        .features()
        .iter_names()
        .map(|(name, _)| name)
        .collect();
    [
        format!("lampwick  {} on {OS} {ARCH}", env!("CARGO_PKG_VERSION")),
        format!(
            "adapter   {} ({:?}, {:04x}:{:04x})",
            info.name, info.device_type, info.vendor, info.device
        ),
        format!(
            "driver    {:?}, {}",
            info.backend,
            format!("{} {}", info.driver, info.driver_info).trim()
        ),
        format!(
            "features  {}",
            if features.is_empty() {
                "none".into()
            } else {
                features.join(", ")
            }
        ),
        format!("limits    {limits}\n"),
    ]
    .join("\n")
}
