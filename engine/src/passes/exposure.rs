//! Meters the picture and adapts to it, all on the device, so that nothing waits for a readback.

use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages, TextureView};

use super::Canvas;
use crate::{
    Error,
    frame::Frame,
    gpu::{Binding, Image, Recorder, RenderState},
};

/// See `exposure.wesl`.
const ZONES: u32 = 16;

enum Step {
    Meter,
    Jump,
    Adapt,
}

#[derive(Default)]
pub(crate) struct Exposure {
    /// The last frame's gain, and its epoch.
    last: Option<(TextureView, u64)>,
}

impl Exposure {
    /// The texel that holds the gain, if automatic exposure is on.
    pub fn adapt(
        &mut self,
        recorder: &mut Recorder<'_>,
        frame: &Frame<'_>,
        canvas: &Canvas,
    ) -> Result<Option<TextureView>, Error> {
        let last = self.last.take().filter(|&(_, epoch)| epoch == recorder.gpu.epoch).map(|(gain, _)| gain);
        if frame.settings.effects_in_use().auto_exposure.is_none() {
            return Ok(None);
        }
        let image = |side| Image::new(UVec2::splat(side), TextureFormat::Rg32Uint, TextureUsages::RENDER_ATTACHMENT);
        let zones = recorder.texture("the metered zones", image(ZONES))?;
        let mut gains = [recorder.texture("a gain", image(1))?, recorder.texture("the other gain", image(1))?];
        if last.as_ref() == Some(&gains[1]) {
            gains.reverse();
        }
        let [old, new] = gains;

        // A blank texel stands in for a missing layer, so that unlit meshes come and go without a new pipeline.
        let blank = Image::new(UVec2::ONE, Canvas::COLOR_FORMAT, TextureUsages::RENDER_ATTACHMENT);
        let unlit = canvas.unlit.clone().map_or_else(|| recorder.texture("no unlit layer", blank), Ok)?;
        let numbers = recorder.render_group(&[None, frame.effect_numbers.clone()]);
        let step = if last.is_some() { Step::Adapt } else { Step::Jump };
        // The steps have one layout, so the first is handed a texture in place of the zones that it draws.
        for (step, metered, target) in [(Step::Meter, &old, &zones), (step, &zones, &new)] {
            let own = recorder
                .render_group(&[&canvas.color, metered, &old, &unlit].map(|view| Some(Binding::Texels(view.clone()))));
            let state = RenderState { shader: "exposure", mode: Some(step as u32), ..Default::default() };
            recorder.fill("exposure", target, state, [&numbers, &own]);
        }
        self.last = Some((new.clone(), recorder.gpu.epoch));
        Ok(Some(new))
    }
}
