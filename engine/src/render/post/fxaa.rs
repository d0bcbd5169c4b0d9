//! Fast approximate anti-aliasing (FXAA), which smooths the stairs along the picture's edges.

use wgpu::TextureView;

use crate::{
    Error,
    gpu::{Binding, Bindings, Fullscreen, Recorder, Shader},
    render::camera::Canvas,
};

/// The smoothed picture.
pub(crate) fn smooth(recorder: &mut Recorder<'_>, canvas: &Canvas) -> Result<TextureView, Error> {
    let target = recorder.texture("the smoothed picture", canvas.image(Canvas::COLOR_FORMAT))?;
    let own = Bindings::of("picture", Binding::filtered(&canvas.color))
        .with("bilinear", Binding::Sampler(recorder.gpu.bilinear.clone()));
    recorder.draw_fullscreen(Fullscreen {
        name: "anti-aliasing",
        shader: Shader::new("fxaa"),
        groups: &[&own],
        target: &target,
        blend: None,
    });
    Ok(target)
}
