//! Draws a diagnostic in place of the picture.

use lampwick_shaders::Variant;

use super::{Canvas, GBuffer};
use crate::{
    DebugView,
    frame::Frame,
    gpu::{Recorder, RenderState},
};

pub(crate) fn draw(
    recorder: &mut Recorder<'_>,
    frame: &Frame<'_>,
    gbuffer: &GBuffer,
    canvas: &Canvas,
    view: DebugView,
) {
    let lighting = &frame.lighting;
    let groups = [&recorder.render_group(&lighting.bindings()), &recorder.render_group(&gbuffer.bindings(None))];
    let variant = (lighting.variant - Variant::ROUNDS) | frame.objects.planes;
    let state = RenderState { shader: "debug", variant, mode: Some(view as u32), ..Default::default() };
    recorder.fill("debug view", &canvas.color, state, groups);
}
