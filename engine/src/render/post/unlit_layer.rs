//! Keeps unlit surfaces and the camera's background out of automatic exposure.
//!
//! Their colour waits in a layer of its own while the picture is metered, and returns divided by
//! the gain. Opaque ones are lifted out of the picture, where an alpha of 0 marks them. The layer's
//! alpha is their share of each pixel.

use lampwick_shaders::{FogKey, PostKey, Variant};
use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState, TextureView};

use crate::{
    Error,
    gpu::{Binding, Bindings, Fullscreen, Recorder, Shader},
    render::camera::Canvas,
};

const TIMES_OWN_ALPHA: BlendComponent = BlendComponent {
    src_factor: BlendFactor::Zero,
    dst_factor: BlendFactor::DstAlpha,
    operation: BlendOperation::Add,
};

enum Step {
    Lift,
    Erase,
}

pub(crate) struct UnlitLayer {
    pub texture: TextureView,
}

impl UnlitLayer {
    pub fn new(recorder: &mut Recorder<'_>, canvas: &Canvas) -> Result<Self, Error> {
        Ok(Self {
            texture: recorder.texture("the unlit layer", canvas.image(Canvas::COLOR_FORMAT))?,
        })
    }

    /// Moves the opaque ones into the layer, dimmed by the fog that is yet to be drawn. `view` has
    /// the view's uniform.
    pub fn lift(
        &self,
        recorder: &mut Recorder<'_>,
        view: &Bindings,
        lighting: Variant,
        canvas: &Canvas,
    ) {
        let reading = |source| {
            Bindings::of("depth_plane", Binding::texels(&canvas.depth))
                .with("source", Binding::texels(source))
        };
        recorder.draw_fullscreen(Fullscreen {
            name: "unlit layer",
            shader: Shader::new("unlit_layer")
                .in_mode(Step::Lift as u32)
                .with(lighting & FogKey::FOG),
            groups: &[view, &reading(&canvas.color)],
            target: &self.texture,
            blend: None,
        });
        recorder.draw_fullscreen(Fullscreen {
            name: "unlit layer",
            shader: Shader::new("unlit_layer").in_mode(Step::Erase as u32),
            groups: &[view, &reading(&self.texture)],
            target: &canvas.color,
            blend: Some(BlendState {
                color: TIMES_OWN_ALPHA,
                alpha: TIMES_OWN_ALPHA,
            }),
        });
    }

    /// Adds the layer to the picture, such that the gain will bring it back to its own colour.
    pub(super) fn restore(&self, recorder: &mut Recorder<'_>, canvas: &Canvas, gain: &TextureView) {
        let own = Bindings::of("source", Binding::texels(&self.texture))
            .with("gain", Binding::texels(gain));
        recorder.draw_fullscreen(Fullscreen {
            name: "unlit layer",
            shader: Shader::new("unlit_layer").with(PostKey::AUTO_EXPOSURE),
            groups: &[&Bindings::default(), &own],
            target: &canvas.color,
            blend: Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        });
    }
}
