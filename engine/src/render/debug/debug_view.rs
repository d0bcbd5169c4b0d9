//! Draws a diagnostic in place of the picture.

use lampwick_shaders::ShadingKey;

use crate::{
    DebugView,
    gpu::{Fullscreen, Recorder, Shader, ShaderInputs},
    render::{camera::Canvas, gbuffer::GBuffer},
};

pub(crate) fn draw(
    recorder: &mut Recorder<'_>,
    view: DebugView,
    lighting: &ShaderInputs,
    gbuffer: &GBuffer,
    canvas: &Canvas,
) {
    recorder.draw_fullscreen(Fullscreen {
        name: "debug view",
        shader: Shader::new("debug_view")
            .with((lighting.variant - ShadingKey::ROUNDS) | gbuffer.layout)
            .in_mode(view as u32),
        groups: &[&lighting.bindings, &gbuffer.bindings()],
        target: &canvas.color,
        blend: None,
    });
}
