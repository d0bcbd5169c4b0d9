//! Lights the picture once for each round, and takes the sum. Nearly always there is one round, and nothing to do.

use lampwick_shaders::Variant;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::Canvas;
use crate::{
    Error,
    frame::{Frame, Round, ViewUniform},
    gpu::{Binding, Image, Recorder, RenderState},
};

/// `light` is also told which part of the shadow maps the round needs.
pub(crate) fn each(
    recorder: &mut Recorder<'_>,
    frame: &Frame<'_>,
    canvas: &Canvas,
    mut light: impl FnMut(&mut Recorder<'_>, usize, &Round) -> Result<(), Error>,
) -> Result<(), Error> {
    let (Binding::Uniform(view), rounds @ [_, _, ..]) = (&frame.lighting.view, &frame.rounds[..]) else {
        return light(recorder, 0, &frame.rounds[0]);
    };
    let all = recorder.gpu.filled_buffer("the rounds", bytemuck::cast_slice(rounds), BufferUsages::COPY_SRC)?;
    let select = |encoder: &mut wgpu::CommandEncoder, number: usize| {
        let (size, field) = (size_of::<Round>() as u64, std::mem::offset_of!(ViewUniform, round) as u64);
        encoder.copy_buffer_to_buffer(&all.raw, size * number as u64, view, field, size);
    };
    let image = Image::new(frame.lens.size, TextureFormat::Rgba32Uint, TextureUsages::RENDER_ATTACHMENT);
    let mut sums = [recorder.texture("a sum of rounds", image)?, recorder.texture("the other sum", image)?];
    let uniform = recorder.render_group(&[Some(frame.lighting.view.clone())]);
    for (number, round) in rounds.iter().enumerate() {
        select(recorder.encoder, number);
        light(recorder, number / round.count as usize, round)?;
        let own = recorder.render_group(&[&sums[0], &canvas.color].map(|view| Some(Binding::Texels(view.clone()))));
        let state = RenderState { shader: "rounds", variant: Variant::ROUNDS, ..Default::default() };
        recorder.fill("rounds", &sums[1], state, [&uniform, &own]);
        sums.reverse();
    }
    // That leaves the uniform as it was sent.
    select(recorder.encoder, 0);
    let own = recorder.render_group(&[Some(Binding::Texels(sums[0].clone()))]);
    recorder.fill("rounds", &canvas.color, RenderState { shader: "rounds", ..Default::default() }, [&uniform, &own]);
    Ok(())
}
