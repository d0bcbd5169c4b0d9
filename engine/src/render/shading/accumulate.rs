//! Lights the picture once for each round, and takes the sum. Nearly always there is one round, and
//! nothing to do.

use lampwick_shaders::ShadingKey;
use wgpu::TextureFormat;

use super::{Round, ViewUniform};
use crate::{
    Error,
    gpu::{Binding, Bindings, Fullscreen, Recorder, Shader},
    render::camera::Canvas,
};

/// `uniform` was sent with the first round. `light` is also told which part of the shadow maps its
/// round needs.
pub(crate) fn each_round(
    recorder: &mut Recorder<'_>,
    rounds: &[Round],
    uniform: &ViewUniform,
    canvas: &Canvas,
    mut light: impl FnMut(&mut Recorder<'_>, &Round, usize) -> Result<(), Error>,
) -> Result<(), Error> {
    if let [round] = rounds {
        return light(recorder, round, 0);
    }
    let image = canvas.image(TextureFormat::Rgba32Uint);
    let mut sums = [
        recorder.texture("a sum of rounds", image)?,
        recorder.texture("the other sum", image)?,
    ];
    let shader = Shader::new("accumulate");
    for (number, &round) in rounds.iter().enumerate() {
        let view = ViewUniform { round, ..*uniform }.send(recorder)?;
        light(recorder, &round, number / round.count as usize)?;
        let own = Bindings::of("sum", Binding::texels(&sums[0]))
            .with("picture", Binding::texels(&canvas.color));
        let shader = shader.with(ShadingKey::ROUNDS);
        recorder.draw_fullscreen(Fullscreen {
            name: "rounds",
            shader,
            groups: &[&view, &own],
            target: &sums[1],
            blend: None,
        });
        sums.reverse();
    }
    let groups = &[
        &uniform.send(recorder)?,
        &Bindings::of("sum", Binding::texels(&sums[0])),
    ];
    recorder.draw_fullscreen(Fullscreen {
        name: "rounds",
        shader,
        groups,
        target: &canvas.color,
        blend: None,
    });
    Ok(())
}
