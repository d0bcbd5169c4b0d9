//! Lays the fog over the opaque surfaces and the background. Blended surfaces add their own.

use lampwick_shaders::Variant;
use wgpu::{BlendState, LoadOp};

use super::Canvas;
use crate::{
    frame::Frame,
    gpu::{Binding, Recorder, RenderState},
};

pub(crate) fn draw(recorder: &mut Recorder<'_>, frame: &Frame<'_>, canvas: &Canvas) {
    let variant = frame.lighting.variant & (Variant::FOG | Variant::SCATTERING | Variant::ROUNDS);
    if !variant.contains(Variant::FOG) {
        return;
    }
    let depths = recorder.render_group(&[Some(Binding::Texels(canvas.depth.clone()))]);
    let groups = [&recorder.render_group(&frame.lighting.bindings()), &depths];
    let blend = Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let targets = [Some(wgpu::ColorTargetState { blend, ..Canvas::COLOR_FORMAT.into() }), None, None, None];
    let mut pass = recorder.render_pass("fog", &[Some((&canvas.color, LoadOp::Load))], None);
    let state = RenderState { shader: "fog", variant, targets, ..Default::default() };
    recorder.gpu.set_render_state(&mut pass, state, &groups.map(Some));
    pass.draw(0..3, 0..1);
}
