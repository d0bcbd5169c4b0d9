//! Keeps unlit surfaces and the camera's background out of automatic exposure.
//!
//! Their colour waits in a layer of its own while the picture is metered, and returns divided by the gain. Opaque ones
//! are lifted out of the picture, where an alpha of 0 marks them. The layer's alpha is their share of each pixel.

use glam::Vec3;
use lampwick_shaders::Variant;
use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState, LoadOp, TextureView};

use super::Canvas;
use crate::{
    frame::Frame,
    gpu::{Binding, Group, Recorder, RenderState},
};

const TIMES_OWN_ALPHA: BlendComponent =
    BlendComponent { src_factor: BlendFactor::Zero, dst_factor: BlendFactor::DstAlpha, operation: BlendOperation::Add };

enum Step {
    Lift,
    Erase,
}

/// Meshes that are off screen count too, so that turning the camera never calls for new pipelines.
pub(super) fn needs_layer(frame: &Frame<'_>) -> bool {
    let has_background = frame.indirect.backdrop.is_none() && frame.lens.background() != Vec3::ZERO;
    frame.settings.effects_in_use().auto_exposure.is_some()
        && (has_background || frame.objects.kinds.iter().any(|kind| kind.variant.contains(Variant::UNLIT)))
}

/// Moves the opaque ones into the layer, dimmed by the fog that is yet to be drawn.
pub(crate) fn lift(recorder: &mut Recorder<'_>, frame: &Frame<'_>, canvas: &Canvas) {
    let Some(layer) = &canvas.unlit else { return };
    let view = recorder.render_group(&[Some(frame.lighting.view.clone())]);
    let [picture, lifted] = [&canvas.color, layer]
        .map(|source| recorder.render_group(&[&canvas.depth, source].map(|it| Some(Binding::Texels(it.clone())))));
    recorder.fill("unlit layer", layer, state(Step::Lift, frame.lighting.variant & Variant::FOG), [&view, &picture]);
    let erasing = BlendState { color: TIMES_OWN_ALPHA, alpha: TIMES_OWN_ALPHA };
    blend_into(recorder, canvas, state(Step::Erase, Variant::empty()), erasing, [&view, &lifted]);
}

/// Adds the layer to the picture, such that the gain will bring it back to its own colour.
pub(crate) fn restore(recorder: &mut Recorder<'_>, canvas: &Canvas, gain: Option<&TextureView>) {
    let (Some(layer), Some(gain)) = (&canvas.unlit, gain) else { return };
    let own = [None, Some(layer), Some(gain)].map(|texture| texture.cloned().map(Binding::Texels));
    let groups = [&recorder.render_group(&[]), &recorder.render_group(&own)];
    let restoring = RenderState { shader: "unlit", variant: Variant::AUTO_EXPOSURE, ..Default::default() };
    blend_into(recorder, canvas, restoring, BlendState::PREMULTIPLIED_ALPHA_BLENDING, groups);
}

fn state(step: Step, variant: Variant) -> RenderState {
    RenderState { shader: "unlit", variant, mode: Some(step as u32), ..Default::default() }
}

fn blend_into(
    recorder: &mut Recorder<'_>,
    canvas: &Canvas,
    mut state: RenderState,
    blend: BlendState,
    groups: [&Group; 2],
) {
    state.targets[0] = Some(wgpu::ColorTargetState { blend: Some(blend), ..Canvas::COLOR_FORMAT.into() });
    let mut pass = recorder.render_pass("unlit layer", &[Some((&canvas.color, LoadOp::Load))], None);
    recorder.gpu.set_render_state(&mut pass, state, &groups.map(Some));
    pass.draw(0..3, 0..1);
}
