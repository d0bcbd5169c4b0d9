//! Draws blended surfaces and glass over the lit picture, back to front.

use lampwick_shaders::{MaterialKey, TransparencyKey};
use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState, LoadOp, TextureView};

use super::{
    camera::Canvas,
    geometry::{Drawable, Geometry},
    materials::Blending,
    shading::{
        Lighting,
        forward::{self, Step},
    },
};
use crate::gpu::Recorder;

const PRODUCT: BlendComponent = BlendComponent {
    src_factor: BlendFactor::Zero,
    dst_factor: BlendFactor::Src,
    operation: BlendOperation::Add,
};
const TINTING: Step = multiplying(TransparencyKey::GLASS);

const fn over(key: TransparencyKey) -> Step {
    Step {
        key,
        blend: Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
    }
}

const fn multiplying(key: TransparencyKey) -> Step {
    Step {
        key: key.union(TransparencyKey::TRANSMITTANCE),
        blend: Some(BlendState {
            color: PRODUCT,
            alpha: PRODUCT,
        }),
    }
}

/// Where blended surfaces are drawn. See `post/unlit_layer.rs`.
#[derive(Clone, Copy)]
pub(crate) enum Destination<'a> {
    Picture,
    PictureBesideUnlitLayer,
    UnlitLayer(&'a TextureView),
}

pub(crate) fn draw(
    recorder: &mut Recorder<'_>,
    geometry: &Geometry<'_>,
    lighting: &Lighting,
    canvas: &Canvas,
    destination: Destination<'_>,
) {
    puffin::profile_scope!("blended");
    if geometry.visible.blended.is_empty() {
        return;
    }
    let (target, steps): (_, fn(&Drawable) -> &'static [Step]) = match destination {
        Destination::Picture => (&canvas.color, steps),
        Destination::PictureBesideUnlitLayer => (&canvas.color, steps_beside_layer),
        Destination::UnlitLayer(layer) => (layer, steps_in_layer),
    };
    let pass = recorder.render_pass(
        "blended",
        &[Some((target, LoadOp::Load))],
        Some((&canvas.depth, LoadOp::Load)),
    );
    forward::draw_batches(
        recorder,
        pass,
        geometry,
        lighting,
        &geometry.visible.blended,
        steps,
    );
}

fn steps(drawable: &Drawable) -> &'static [Step] {
    match drawable.material.blending {
        Blending::Glass => const { &[TINTING, over(TransparencyKey::GLASS)] },
        _ => const { &[over(TransparencyKey::empty())] },
    }
}

/// While there is an unlit layer, unlit surfaces only hide what is behind them in the picture.
fn steps_beside_layer(drawable: &Drawable) -> &'static [Step] {
    match (
        drawable.variant.has(MaterialKey::UNLIT),
        drawable.material.blending,
    ) {
        (true, Blending::Add) => &[],
        (true, Blending::Glass) => {
            const {
                &[
                    TINTING,
                    over(TransparencyKey::GLASS.union(TransparencyKey::BLACKED_OUT)),
                ]
            }
        }
        (true, _) => const { &[over(TransparencyKey::BLACKED_OUT)] },
        (false, _) => steps(drawable),
    }
}

/// And lit ones do no more in that layer.
fn steps_in_layer(drawable: &Drawable) -> &'static [Step] {
    match (
        drawable.variant.has(MaterialKey::UNLIT),
        drawable.material.blending,
    ) {
        (true, Blending::Glass) => const { &[TINTING, over(TransparencyKey::UNLIT_LAYER)] },
        (true, _) => const { &[over(TransparencyKey::UNLIT_LAYER)] },
        (false, Blending::Add) => &[],
        (false, Blending::Glass) => &[TINTING],
        (false, _) => const { &[multiplying(TransparencyKey::empty())] },
    }
}
