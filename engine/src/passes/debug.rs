//! Draws a diagnostic in place of the picture.

use lampwick_shaders::Variant;

use super::{Canvas, GBuffer};
use crate::{
    DebugView,
    frame::{Frame, Lighting},
    gpu::{Binding, Recorder, RenderState},
};

pub(crate) fn draw(
    recorder: &mut Recorder<'_>,
    frame: &Frame<'_>,
    gbuffer: &GBuffer,
    canvas: &Canvas,
    view: DebugView,
) {
    let lighting = Lighting { atlas: frame.lighting.atlas().cloned().map(Binding::Texels), ..frame.lighting.clone() };
    let groups = [&recorder.render_group(&lighting.bindings()), &recorder.render_group(&gbuffer.bindings(None))];
    let variant = (lighting.variant - Variant::ROUNDS) | Variant::RAW_DEPTHS | frame.objects.planes;
    let state = RenderState { shader: "debug", variant, mode: Some(view as u32), ..Default::default() };
    recorder.fill("debug view", &canvas.color, state, groups);
}
