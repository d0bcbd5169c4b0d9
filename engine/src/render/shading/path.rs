//! Chooses between the deferred and the forward path.

use crate::{Error, RenderPath, gpu::Gpu, render::lights::Lights};

/// Up to this many lights without shadows, one forward pass is faster than filling and lighting a
/// G-buffer.
const FEW_LIGHTS: usize = 4;

pub(crate) struct PathNeeds<'a> {
    pub wanted: RenderPath,
    pub lights: &'a Lights,
    /// Whether there are shadows, or anything that reads a G-buffer.
    pub favours_deferred: bool,
}

pub(crate) fn choose_path(
    gpu: &Gpu,
    PathNeeds {
        wanted,
        lights,
        favours_deferred,
    }: PathNeeds<'_>,
) -> Result<RenderPath, Error> {
    let can_compute = gpu.can_compute();
    // The forward path sends only the lights in view, so it can take over from a buffer that is
    // full.
    let lights_fit =
        lights.largest_buffer() as u64 <= gpu.buffer_limit(wgpu::BufferUsages::STORAGE);
    match wanted {
        RenderPath::Auto if lights.count() <= FEW_LIGHTS && !favours_deferred => {
            Ok(RenderPath::Forward)
        }
        RenderPath::Deferred if !can_compute => Err(Error::Unsupported(
            "the compute shaders that the deferred path needs",
        )),
        RenderPath::Deferred | RenderPath::Auto if can_compute && lights_fit => {
            Ok(RenderPath::Deferred)
        }
        _ => Ok(RenderPath::Forward),
    }
}
