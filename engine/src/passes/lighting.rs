//! Lights the whole G-buffer in one dispatch.

use super::{Canvas, GBuffer};
use crate::{
    frame::{Frame, Grid, deferred_variant},
    gpu::{Binding, Recorder},
};

pub(crate) fn shade(recorder: &mut Recorder<'_>, frame: &Frame<'_>, gbuffer: &GBuffer, canvas: &Canvas) {
    puffin::profile_scope!("lighting");
    let own = gbuffer.bindings(Some(Binding::WritableTexels(canvas.color.clone())));
    let groups = [&recorder.compute_group(&frame.lighting.bindings()), &recorder.compute_group(&own)];
    let variant = deferred_variant(frame.lighting.variant, frame.objects.planes, &recorder.gpu.driver);
    let tiles = (frame.lens.size - 1) / Grid::TILE + 1;
    let mut pass = recorder.compute_pass("lighting");
    recorder.gpu.dispatch(&mut pass, ("lighting", "main", variant), groups, tiles.extend(1));
}
