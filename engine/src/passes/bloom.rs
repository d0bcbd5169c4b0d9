//! Spreads the picture's light into a glow. Its pyramid goes by the picture's shape alone, so it looks alike at any size.

use glam::UVec2;
use wgpu::{BlendState, LoadOp, TextureUsages, TextureView};

use super::Canvas;
use crate::{
    Error,
    frame::Frame,
    gpu::{Image, Recorder, RenderState},
};

const LEVELS: [&str; 5] = ["bloom 1", "bloom 2", "bloom 3", "bloom 4", "bloom 5"];
/// The height of the last level, in texels.
const COARSEST: f32 = 11.0;
/// In a picture that is wider than this many times its height, the width sets the size of the glow.
const WIDEST: f32 = 8.0;

enum Step {
    Resample,
    Halve,
    Double,
}

/// The glow, if bloom is on.
pub(crate) fn spread(
    recorder: &mut Recorder<'_>,
    frame: &Frame<'_>,
    canvas: &Canvas,
) -> Result<Option<TextureView>, Error> {
    (frame.settings.effects_in_use().bloom > 0.0).then(|| pyramid(recorder, frame, canvas)).transpose()
}

fn pyramid(recorder: &mut Recorder<'_>, frame: &Frame<'_>, canvas: &Canvas) -> Result<TextureView, Error> {
    let state = |step| RenderState { shader: "bloom", mode: Some(step as u32), ..Default::default() };
    let (size, bilinear) = (frame.lens.size.as_vec2(), &recorder.gpu.bilinear.clone());
    let coarsest = (size * COARSEST / size.y.max(size.x / WIDEST)).round().as_uvec2().max(UVec2::ONE);
    let mut levels = Vec::<TextureView>::new();
    for (index, name) in LEVELS.into_iter().enumerate() {
        let size = coarsest * (1 << (LEVELS.len() - 1 - index));
        let image = Image::new(size, Canvas::COLOR_FORMAT, TextureUsages::RENDER_ATTACHMENT);
        let level = recorder.texture(name, image)?;
        let (step, source) = levels.last().map_or((Step::Resample, &canvas.color), |finer| (Step::Halve, finer));
        recorder.filter("bloom", (source, bilinear), &level, state(step));
        levels.push(level);
    }
    for (index, pair) in levels.windows(2).enumerate().rev() {
        // The finest level is blocky, so it is replaced rather than mixed with.
        let blend = (index > 0).then_some(BlendState::ALPHA_BLENDING);
        let mut state = state(Step::Double);
        state.targets[0] = Some(wgpu::ColorTargetState { blend, ..Canvas::COLOR_FORMAT.into() });
        let groups = recorder.source_groups(&pair[1], bilinear);
        let mut pass = recorder.render_pass("bloom", &[Some((&pair[0], LoadOp::Load))], None);
        recorder.gpu.set_render_state(&mut pass, state, &groups.each_ref().map(Some));
        pass.draw(0..3, 0..1);
    }
    Ok(levels.swap_remove(0))
}
