//! Works out ambient occlusion from the G-buffer, at half its resolution.

use lampwick_shaders::Variant;

use super::GBuffer;
use crate::{
    Error,
    frame::Frame,
    gpu::{Binding, Image, Recorder, RenderState},
};

pub(crate) fn draw(recorder: &mut Recorder<'_>, frame: &Frame<'_>, gbuffer: &GBuffer) -> Result<(), Error> {
    let Some(smooth) = &frame.indirect.occlusion else { return Ok(()) };
    let like = smooth.texture();
    let image = Image::new(glam::uvec2(like.width(), like.height()), like.format(), like.usage());
    let noisy = recorder.texture("ambient occlusion's samples", image)?;
    let surfaces = recorder.render_group(&gbuffer.bindings(None));
    // Both steps have one layout, so the first is handed a texture that it doesn't read.
    for (mode, source, target) in [(0, smooth, &noisy), (1, &noisy, smooth)] {
        let own =
            [Some(frame.lighting.view.clone()), frame.effect_numbers.clone(), Some(Binding::Texels(source.clone()))];
        let groups = [&recorder.render_group(&own), &surfaces];
        let variant = frame.objects.planes & Variant::DETAIL_PLANE;
        let state = RenderState { shader: "occlusion", variant, mode: Some(mode), ..Default::default() };
        recorder.fill("ambient occlusion", target, state, groups);
    }
    Ok(())
}
