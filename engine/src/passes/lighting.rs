//! Lights the whole G-buffer in one dispatch.

use lampwick_shaders::Variant;

use super::{Canvas, GBuffer};
use crate::{
    frame::{Frame, Grid},
    gpu::{Binding, Recorder},
};

pub(crate) fn shade(recorder: &mut Recorder<'_>, frame: &Frame<'_>, gbuffer: &GBuffer, canvas: &Canvas) {
    puffin::profile_scope!("lighting");
    let own = gbuffer.bindings(Some(Binding::WritableTexels(canvas.color.clone())));
    let groups = [&recorder.compute_group(&frame.lighting.bindings()), &recorder.compute_group(&own)];
    // Loops inside a filter or over a light's outline would keep a driver from unrolling the loop over pixels.
    let looping = Variant::SOFT_FILTER | Variant::VARIANCE_FILTER | Variant::AREA_LIGHTS;
    let is_wide = recorder.gpu.is_software && !frame.lighting.variant.intersects(looping);
    let variant = frame.lighting.variant | frame.objects.planes | Variant::EIGHT_PIXELS.when(is_wide);
    let tiles = (frame.lens.size - 1) / Grid::TILE + 1;
    let mut pass = recorder.compute_pass("lighting");
    recorder.gpu.dispatch(&mut pass, ("lighting", "main", variant), groups, tiles.extend(1));
}
