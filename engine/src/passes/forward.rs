//! Shades meshes as they are drawn: opaque ones on the forward path, and blended ones on both.

use lampwick_shaders::Variant;
use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState, CompareFunction, Face, LoadOp};

use super::{Canvas, meshes};
use crate::{
    frame::{Batch, Frame, Kind, Round},
    gpu::{Recorder, RenderState},
    resident::{Blending, INSTANCE_SLOT},
};

const FOGGY: Variant = Variant::FOG.union(Variant::SCATTERING);
const PRODUCT: BlendComponent =
    BlendComponent { src_factor: BlendFactor::Zero, dst_factor: BlendFactor::Src, operation: BlendOperation::Add };
const OVER: Option<BlendState> = Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
const MULTIPLY: Option<BlendState> = Some(BlendState { color: PRODUCT, alpha: PRODUCT });
const TINTING: Step = (Variant::GLASS.union(Variant::TRANSMITTANCE), MULTIPLY);

/// One draw of a batch: the flags that it adds, and how it blends.
type Step = (Variant, Option<BlendState>);
type Steps = fn(&Kind) -> &'static [Step];

pub(crate) fn draw_opaque(recorder: &mut Recorder<'_>, frame: &Frame<'_>, canvas: &Canvas, round: &Round) {
    puffin::profile_scope!("forward");
    let [r, g, b] = (frame.lens.background() * f32::from(round.is_first())).as_dvec3().to_array();
    let color = Some((&canvas.color, LoadOp::Clear(wgpu::Color { r, g, b, a: 0.0 })));
    let mut pass = recorder.render_pass("forward", &[color], Some((&canvas.depth, LoadOp::Clear(0.0))));
    draw_batches(recorder, &mut pass, frame, &frame.batches.opaque, steps);
}

pub(crate) fn draw_blended(recorder: &mut Recorder<'_>, frame: &Frame<'_>, canvas: &Canvas, round: &Round) {
    puffin::profile_scope!("blended");
    let targets: &[(_, Steps)] = match &canvas.unlit {
        _ if frame.batches.blended.is_empty() => &[],
        None => &[(&canvas.color, steps)],
        Some(_) if !round.is_first() => &[(&canvas.color, steps_beside_layer)],
        Some(layer) => &[(&canvas.color, steps_beside_layer), (layer, steps_in_layer)],
    };
    for &(target, steps) in targets {
        let color = Some((target, LoadOp::Load));
        let mut pass = recorder.render_pass("blended", &[color], Some((&canvas.depth, LoadOp::Load)));
        draw_batches(recorder, &mut pass, frame, &frame.batches.blended, steps);
    }
}

fn draw_batches(
    recorder: &mut Recorder<'_>,
    pass: &mut wgpu::RenderPass<'_>,
    frame: &Frame<'_>,
    batches: &[Batch],
    steps: Steps,
) {
    let lighting = recorder.render_group(&frame.lighting.bindings());
    let lighting_textures = frame.lighting.texture_count();
    pass.set_vertex_buffer(INSTANCE_SLOT as u32, frame.batches.instances.slice());
    let in_step = Variant::SUBGROUPS.when(frame.is_deferred && recorder.gpu.driver.walks_in_subgroups);
    for batch in batches {
        let kind = &frame.objects.kinds[batch.kind as usize];
        let room = recorder.gpu.limits.max_sampled_textures_per_shader_stage.saturating_sub(kind.texture_count());
        let lean = (lighting_textures > room).then(|| frame.lighting.within(room));
        let lean_group = lean.as_ref().map(|lean| recorder.render_group(&lean.bindings()));
        // Ambient occlusion is that of the opaque surfaces, and they get their fog afterwards.
        let is_opaque = kind.material.blending == Blending::Opaque;
        let lit = lean.as_ref().unwrap_or(&frame.lighting).variant
            - if is_opaque { FOGGY } else { Variant::SCREEN_OCCLUSION };
        let sides: &[_] = if kind.blends_by_side() { &[Some(Face::Front), Some(Face::Back)] } else { &[kind.culled()] };
        for &cull_mode in sides {
            for &(step, blend) in steps(kind) {
                // The planes that only the G-buffer knows would make needless variants.
                let own = (kind.variant - (Variant::DETAIL_PLANE | Variant::EMISSION_PLANE | Variant::BAKED)) | step;
                let is_lit = !own.intersects(Variant::UNLIT | Variant::TRANSMITTANCE);
                let state = RenderState {
                    shader: "forward",
                    variant: own
                        | Variant::FORWARD
                        | if is_lit { lit | in_step } else { lit & (FOGGY | Variant::ROUNDS) },
                    primitive: wgpu::PrimitiveState { cull_mode, ..Default::default() },
                    depth: Some((CompareFunction::GreaterEqual, blend.is_none())),
                    targets: [Some(wgpu::ColorTargetState { blend, ..Canvas::COLOR_FORMAT.into() }), None, None, None],
                    ..Default::default()
                };
                meshes::bind(
                    recorder,
                    pass,
                    (frame, Some(lean_group.as_ref().unwrap_or(&lighting))),
                    (kind, frame.batches.rows),
                    state,
                );
                meshes::draw(recorder, pass, kind, batch.instances.clone());
            }
        }
    }
}

fn steps(kind: &Kind) -> &'static [Step] {
    match kind.material.blending {
        Blending::Opaque => const { &[(Variant::empty(), None)] },
        Blending::Over | Blending::Add => const { &[(Variant::empty(), OVER)] },
        Blending::Glass => &[TINTING, (Variant::GLASS, OVER)],
    }
}

/// While there is an unlit layer, unlit surfaces only hide what is behind them in the picture.
fn steps_beside_layer(kind: &Kind) -> &'static [Step] {
    match (kind.variant.contains(Variant::UNLIT), kind.material.blending) {
        (true, Blending::Add) => &[],
        (true, Blending::Glass) => const { &[TINTING, (Variant::GLASS.union(Variant::BLACKED_OUT), OVER)] },
        (true, _) => &[(Variant::BLACKED_OUT, OVER)],
        (false, _) => steps(kind),
    }
}

/// And lit ones do no more in that layer.
fn steps_in_layer(kind: &Kind) -> &'static [Step] {
    match (kind.variant.contains(Variant::UNLIT), kind.material.blending) {
        (true, Blending::Glass) => &[TINTING, (Variant::UNLIT_LAYER, OVER)],
        (true, _) => &[(Variant::UNLIT_LAYER, OVER)],
        (false, Blending::Add) => &[],
        (false, Blending::Glass) => &[TINTING],
        (false, _) => &[(Variant::TRANSMITTANCE, MULTIPLY)],
    }
}
