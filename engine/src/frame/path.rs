//! Chooses between the deferred and the forward path.

use glam::UVec4;
use lampwick_shaders::Variant;

use super::{FogUniform, Lights};
use crate::{Error, RenderPath, Settings, gpu::Gpu};

/// Up to this many lights without shadows, one forward pass is faster than filling and lighting a G-buffer.
const FEW_LIGHTS: usize = 4;

pub(super) fn choose_path(
    gpu: &Gpu,
    settings: &Settings,
    lights: &Lights,
    fog: &FogUniform,
) -> Result<RenderPath, Error> {
    let can_compute = gpu.can_compute();
    // The forward path sends only the lights in view, so it can take over from a buffer that is full.
    let lights_fit = size_of_val(lights.looks.items()).max(size_of::<UVec4>() * lights.record_rows) as u64
        <= gpu.buffer_limit(wgpu::BufferUsages::STORAGE);
    let has_shadows = !settings.shadows.kinds_in(lights.variant).is_empty();
    let needs_gbuffer =
        settings.effects_in_use().ambient_occlusion.is_some() || fog.variant().contains(Variant::SCATTERING);
    match settings.path {
        RenderPath::Auto if lights.count() <= FEW_LIGHTS && !has_shadows && !needs_gbuffer => Ok(RenderPath::Forward),
        RenderPath::Deferred if !can_compute => {
            Err(Error::Unsupported("the compute shaders that the deferred path needs"))
        }
        RenderPath::Deferred | RenderPath::Auto if can_compute && lights_fit => Ok(RenderPath::Deferred),
        _ => Ok(RenderPath::Forward),
    }
}
