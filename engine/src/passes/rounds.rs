//! Lights the picture once for each round, and takes the mean. Nearly always there is one round, and nothing to do.

use lampwick_shaders::Variant;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::Canvas;
use crate::{
    Error,
    frame::{Frame, ViewUniform},
    gpu::{Binding, Image, Recorder, RenderState},
};

pub(crate) fn each(
    recorder: &mut Recorder<'_>,
    frame: &Frame<'_>,
    canvas: &Canvas,
    mut light: impl FnMut(&mut Recorder<'_>) -> Result<(), Error>,
) -> Result<(), Error> {
    let (Binding::Uniform(view), rounds @ 2..) = (&frame.lighting.view, frame.uniform.rounds) else {
        return light(recorder);
    };
    let numbers: Vec<u32> = (0..rounds).collect();
    let numbers = recorder.gpu.filled_buffer("the rounds", bytemuck::cast_slice(&numbers), BufferUsages::COPY_SRC)?;
    let image = Image::new(frame.lens.size, TextureFormat::Rgba32Uint, TextureUsages::RENDER_ATTACHMENT);
    let mut sums = [recorder.texture("a sum of rounds", image)?, recorder.texture("the other sum", image)?];
    let uniform = recorder.render_group(&[Some(frame.lighting.view.clone())]);
    // Backwards, which leaves the uniform as it was sent.
    for round in (0..rounds).rev() {
        let field = std::mem::offset_of!(ViewUniform, round) as u64;
        recorder.encoder.copy_buffer_to_buffer(&numbers.raw, 4 * u64::from(round), view, field, 4);
        light(recorder)?;
        let own = recorder.render_group(&[&sums[0], &canvas.color].map(|view| Some(Binding::Texels(view.clone()))));
        let state = RenderState { shader: "rounds", variant: Variant::ROUNDS, ..Default::default() };
        recorder.fill("rounds", &sums[1], state, [&uniform, &own]);
        sums.reverse();
    }
    let own = recorder.render_group(&[Some(Binding::Texels(sums[0].clone()))]);
    recorder.fill("rounds", &canvas.color, RenderState { shader: "rounds", ..Default::default() }, [&uniform, &own]);
    Ok(())
}
