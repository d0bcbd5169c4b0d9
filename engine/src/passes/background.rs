//! Draws the environment where no opaque surface is.

use wgpu::{CompareFunction, LoadOp};

use super::Canvas;
use crate::{
    frame::Frame,
    gpu::{Binding, Recorder, RenderState},
};

pub(crate) fn draw(recorder: &mut Recorder<'_>, frame: &Frame<'_>, canvas: &Canvas) {
    let Some(backdrop) = &frame.indirect.backdrop else { return };
    let own = [Binding::Filtered(backdrop.texture.clone()), Binding::Sampler(recorder.gpu.panoramic.clone())];
    let groups = [&recorder.render_group(&frame.lighting.bindings()), &recorder.render_group(&own.map(Some))];
    let state = RenderState {
        shader: "background",
        depth: Some((CompareFunction::GreaterEqual, false)),
        ..RenderState::drawing_to(Canvas::COLOR_FORMAT)
    };
    let color = Some((&canvas.color, LoadOp::Load));
    let mut pass = recorder.render_pass("background", &[color], Some((&canvas.depth, LoadOp::Load)));
    recorder.gpu.set_render_state(&mut pass, state, &groups.map(Some));
    pass.draw(0..3, 0..1);
}
