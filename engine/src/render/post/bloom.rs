//! Spreads the picture's light into a glow. Its pyramid goes by the picture's shape alone, so it
//! looks alike at any size.

use glam::UVec2;
use wgpu::{BlendState, TextureView};

use crate::{
    Error,
    gpu::{Binding, Bindings, Fullscreen, Image, Recorder, Shader},
    render::camera::Canvas,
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

/// The glow.
pub(crate) fn spread(recorder: &mut Recorder<'_>, canvas: &Canvas) -> Result<TextureView, Error> {
    let size = canvas.size().as_vec2();
    let coarsest = (size * COARSEST / size.y.max(size.x / WIDEST))
        .round()
        .as_uvec2()
        .max(UVec2::ONE);
    let mut levels = Vec::<TextureView>::new();
    for (index, name) in LEVELS.into_iter().enumerate() {
        let size = coarsest * (1 << (LEVELS.len() - 1 - index));
        let level = recorder.texture(
            name,
            Image {
                size,
                ..canvas.image(Canvas::COLOR_FORMAT)
            },
        )?;
        let (step, source) = levels
            .last()
            .map_or((Step::Resample, &canvas.color), |finer| {
                (Step::Halve, finer)
            });
        draw(recorder, step, source, &level, None);
        levels.push(level);
    }
    for (index, pair) in levels.windows(2).enumerate().rev() {
        // The finest level is blocky, so it is replaced rather than mixed with.
        draw(
            recorder,
            Step::Double,
            &pair[1],
            &pair[0],
            (index > 0).then_some(BlendState::ALPHA_BLENDING),
        );
    }
    Ok(levels.swap_remove(0))
}

fn draw(
    recorder: &mut Recorder<'_>,
    step: Step,
    source: &TextureView,
    target: &TextureView,
    blend: Option<BlendState>,
) {
    let own = Bindings::of("source", Binding::filtered(source))
        .with("bilinear", Binding::Sampler(recorder.gpu.bilinear.clone()));
    let shader = Shader::new("bloom").in_mode(step as u32);
    recorder.draw_fullscreen(Fullscreen {
        name: "bloom",
        shader,
        groups: &[&own],
        target,
        blend,
    });
}
