//! Finishes the picture into the caller's target.

use glam::{Vec4, uvec2};
use lampwick_shaders::PostKey;
use wgpu::{LoadOp, TextureFormat, TextureView};

use crate::{
    Effects, Error, Target, ToneCurve,
    gpu::{Binding, Bindings, Recorder, RenderState, Shader},
    render::camera::PlacedCamera,
};

/// What the output is made from.
pub(crate) struct Output<'a> {
    pub picture: TextureView,
    /// Bloom's.
    pub glow: Option<TextureView>,
    /// Automatic exposure's.
    pub gain: Option<TextureView>,
    pub effects: &'a Effects,
    pub tone_curve: ToneCurve,
}

impl Output<'_> {
    /// `view` has the view's uniform.
    pub fn draw(
        self,
        recorder: &mut Recorder<'_>,
        camera: &PlacedCamera,
        view: &Bindings,
        target: &Target,
    ) -> Result<(), Error> {
        puffin::profile_scope!("output");
        let viewport = camera.viewport;
        let size = uvec2(viewport.width, viewport.height);
        let shader = Shader::new("output")
            .with(self.key(target.format) | PostKey::SCALED.when(size != camera.size));
        let bloom = self
            .glow
            .as_ref()
            .map(|_| recorder.uniform("the bloom", &(Vec4::X * self.effects.bloom)))
            .transpose()?;
        let own = Bindings::of("picture", Binding::Filtered(self.picture))
            .with("glow", self.glow.map(Binding::Filtered))
            .with("gain", self.gain.map(Binding::Texels));

        let load = if size == target.size {
            LoadOp::Clear(wgpu::Color::BLACK)
        } else {
            LoadOp::Load
        };
        let mut pass = recorder.render_pass("output", &[Some((&target.view, load))], None);
        pass.set_viewport(
            viewport.x as f32,
            viewport.y as f32,
            size.x as f32,
            size.y as f32,
            0.0,
            1.0,
        );
        recorder.set_state(
            &mut pass,
            RenderState::new(shader, target.format, None),
            &[&view.clone().with("bloom", bloom), &own],
        );
        pass.draw(0..3, 0..1);
        Ok(())
    }

    fn key(&self, format: TextureFormat) -> PostKey {
        use TextureFormat::{
            R16Float, R32Float, Rg11b10Ufloat, Rg16Float, Rg32Float, Rgba16Float, Rgba32Float,
        };
        let is_float = matches!(
            format,
            R16Float | Rg16Float | Rgba16Float | R32Float | Rg32Float | Rgba32Float | Rg11b10Ufloat
        );
        let has_bands =
            !is_float && format.block_copy_size(None) == Some(format.components().into());
        let curve = match self.tone_curve {
            ToneCurve::None => PostKey::empty(),
            ToneCurve::Reinhard => PostKey::REINHARD,
            ToneCurve::Faithful => PostKey::FAITHFUL,
            ToneCurve::Neutral => PostKey::NEUTRAL,
            ToneCurve::Aces => PostKey::ACES,
            ToneCurve::Agx => PostKey::AGX,
        };
        curve
            | PostKey::ENCODE_SRGB.when(!is_float && !format.is_srgb())
            | PostKey::BLOOM.when(self.glow.is_some())
            | PostKey::AUTO_EXPOSURE.when(self.gain.is_some())
            | PostKey::DITHER.when(has_bands && self.effects.dither)
    }
}
