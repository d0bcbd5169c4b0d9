//! Meters the picture and adapts to it, all on the device, so that nothing waits for a readback.

use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages, TextureView};

use super::UnlitLayer;
use crate::{
    AutoExposure, Error,
    gpu::{Binding, Bindings, Fullscreen, Image, Recorder, Shader, test_layout},
    render::camera::Canvas,
};

/// See `exposure.wesl`.
const ZONES: u32 = 16;
const MIDDLE_GREY: f32 = 0.18;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct ExposureUniform {
    aim: f32,
    range: f32,
    adaptation: f32,
    _padding: u32,
}

test_layout!(exposure_layout: ExposureUniform = "Exposure" in "exposure" => aim range adaptation);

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
    /// The texel that holds the gain, if automatic exposure is on. The unlit layer is then back in
    /// the picture.
    pub fn adapt(
        &mut self,
        recorder: &mut Recorder<'_>,
        settings: Option<AutoExposure>,
        seconds: f32,
        canvas: &Canvas,
        unlit: Option<&UnlitLayer>,
    ) -> Result<Option<TextureView>, Error> {
        let last = self
            .last
            .take()
            .filter(|&(_, epoch)| epoch == recorder.gpu.epoch)
            .map(|(gain, _)| gain);
        let Some(AutoExposure {
            compensation,
            range,
            half_life,
        }) = settings
        else {
            return Ok(None);
        };
        let half_lives = if half_life > 0.0 {
            seconds / half_life
        } else {
            f32::MAX
        };
        let uniform = ExposureUniform {
            aim: MIDDLE_GREY.log2() + compensation,
            range,
            adaptation: 1.0 - (-half_lives).exp2(),
            _padding: 0,
        };
        let numbers = Bindings::of("exposure", recorder.uniform("the exposure", &uniform)?);

        let image =
            |side, format| Image::new(UVec2::splat(side), format, TextureUsages::RENDER_ATTACHMENT);
        let zones = recorder.texture("the metered zones", image(ZONES, TextureFormat::Rg32Uint))?;
        let gain = image(1, TextureFormat::Rg32Uint);
        let mut gains = [
            recorder.texture("a gain", gain)?,
            recorder.texture("the other gain", gain)?,
        ];
        if last.as_ref() == Some(&gains[1]) {
            gains.reverse();
        }
        let [old, new] = gains;
        // A blank texel stands in for a missing layer, so that unlit meshes come and go without a
        // new pipeline.
        let layer = match unlit {
            Some(layer) => layer.texture.clone(),
            None => recorder.texture("no unlit layer", image(1, Canvas::COLOR_FORMAT))?,
        };
        let own = Bindings::of("picture", Binding::texels(&canvas.color))
            .with("last_gain", Binding::texels(&old))
            .with("unlit_layer", Binding::Texels(layer));
        let step = if last.is_some() {
            Step::Adapt
        } else {
            Step::Jump
        };
        // The steps have one layout, so the first is handed a texture in place of the zones that it
        // draws.
        for (step, metered, target) in [(Step::Meter, &old, &zones), (step, &zones, &new)] {
            let (shader, groups) = (
                Shader::new("exposure").in_mode(step as u32),
                &[
                    &numbers,
                    &own.clone().with("zones", Binding::texels(metered)),
                ],
            );
            recorder.draw_fullscreen(Fullscreen {
                name: "exposure",
                shader,
                groups,
                target,
                blend: None,
            });
        }
        unlit.inspect(|layer| layer.restore(recorder, canvas, &new));
        self.last = Some((new.clone(), recorder.gpu.epoch));
        Ok(Some(new))
    }
}
