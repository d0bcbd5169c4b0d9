//! Finishes the picture into the caller's target.

use glam::uvec2;
use lampwick_shaders::Variant;
use wgpu::{LoadOp, TextureFormat, TextureView};

use crate::{
    Target, ToneCurve,
    frame::Frame,
    gpu::{Binding, Recorder, RenderState},
};

/// What the output is made from.
pub(crate) struct Inputs {
    pub picture: TextureView,
    pub glow: Option<TextureView>,
    /// Automatic exposure's.
    pub gain: Option<TextureView>,
}

pub(crate) fn draw(
    recorder: &mut Recorder<'_>,
    frame: &Frame<'_>,
    Inputs { picture, glow, gain }: Inputs,
    target: &Target,
) {
    puffin::profile_scope!("output");
    let viewport = frame.lens.viewport;
    let size = uvec2(viewport.width, viewport.height);
    use TextureFormat::{R16Float, R32Float, Rg11b10Ufloat, Rg16Float, Rg32Float, Rgba16Float, Rgba32Float};
    let is_float = matches!(
        target.format,
        R16Float | Rg16Float | Rgba16Float | R32Float | Rg32Float | Rgba32Float | Rg11b10Ufloat
    );
    let has_bands = !is_float && target.format.block_copy_size(None) == Some(target.format.components().into());
    let variant = Variant::SCALED.when(size != frame.lens.size)
        | Variant::ENCODE_SRGB.when(!is_float && !target.format.is_srgb())
        | Variant::BLOOM.when(glow.is_some())
        | Variant::AUTO_EXPOSURE.when(gain.is_some())
        | Variant::DITHER.when(has_bands && frame.settings.effects_in_use().dither)
        | match frame.settings.diagnostic().map_or(frame.settings.tone_curve, |_| ToneCurve::None) {
            ToneCurve::None => Variant::empty(),
            ToneCurve::Reinhard => Variant::REINHARD,
            ToneCurve::Faithful => Variant::FAITHFUL,
            ToneCurve::Neutral => Variant::NEUTRAL,
            ToneCurve::Aces => Variant::ACES,
            ToneCurve::Agx => Variant::AGX,
        };
    let sampler = Binding::Sampler(recorder.gpu.bilinear.clone());
    let own = [Some(Binding::Filtered(picture)), Some(sampler), glow.map(Binding::Filtered), gain.map(Binding::Texels)];
    let numbers = [Some(frame.lighting.view.clone()), frame.effect_numbers.clone()];
    let groups = [&recorder.render_group(&numbers), &recorder.render_group(&own)];

    let load = if size == target.size { LoadOp::Clear(wgpu::Color::BLACK) } else { LoadOp::Load };
    let mut pass = recorder.render_pass("output", &[Some((&target.view, load))], None);
    pass.set_viewport(viewport.x as f32, viewport.y as f32, size.x as f32, size.y as f32, 0.0, 1.0);
    let state = RenderState { shader: "output", variant, ..RenderState::drawing_to(target.format) };
    recorder.gpu.set_render_state(&mut pass, state, &groups.map(Some));
    pass.draw(0..3, 0..1);
}
