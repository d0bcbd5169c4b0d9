//! A file for each pass, with a shader of the same name. Passes don't know each other.

pub(crate) mod background;
pub(crate) mod bloom;
pub(crate) mod cull;
pub(crate) mod debug;
pub(crate) mod edges;
pub(crate) mod explain;
pub(crate) mod exposure;
pub(crate) mod fog;
pub(crate) mod forward;
pub(crate) mod gbuffer;
pub(crate) mod lighting;
mod meshes;
pub(crate) mod occlusion;
pub(crate) mod output;
pub(crate) mod rounds;
pub(crate) mod scatter;
pub(crate) mod shadows;
pub(crate) mod unlit;
pub(crate) mod volumes;

use wgpu::{TextureFormat, TextureUsages, TextureView};

use crate::{
    Error,
    frame::Frame,
    gpu::{Binding, Image, Recorder},
};

/// What passes keep for a view from frame to frame.
#[derive(Default)]
pub(crate) struct Passes {
    pub counters: cull::Counters,
    pub explainer: explain::Explainer,
    pub exposure: exposure::Exposure,
    pub volumes: volumes::Volumes,
}

/// The picture before tone mapping, and its depth.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Canvas {
    /// Linear, exposed light, in [`Canvas::COLOR_FORMAT`]. Its alpha is not an opacity.
    pub color: TextureView,
    /// Reversed depth, in [`Canvas::DEPTH_FORMAT`]: 1 at the near plane, and 0 where nothing was drawn.
    pub depth: TextureView,
    /// The camera's position in the world.
    pub eye: glam::Vec3,
    /// Takes a world position minus `eye` to clip space.
    pub clip_from_relative: glam::Mat4,
    /// See `unlit.rs`.
    pub(crate) unlit: Option<TextureView>,
}

impl Canvas {
    /// The format of `color`.
    pub const COLOR_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
    /// The format of `depth`.
    pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

    pub(crate) fn new(recorder: &mut Recorder<'_>, frame: &Frame<'_>) -> Result<Self, Error> {
        let lens = frame.lens;
        let drawn = TextureUsages::RENDER_ATTACHMENT;
        let usage = if frame.is_deferred { drawn | TextureUsages::STORAGE_BINDING } else { drawn };
        let layer = Image::new(lens.size, Self::COLOR_FORMAT, drawn);
        Ok(Self {
            unlit: unlit::needs_layer(frame).then(|| recorder.texture("the unlit layer", layer)).transpose()?,
            color: recorder.texture("the picture", Image::new(lens.size, Self::COLOR_FORMAT, usage))?,
            depth: recorder.texture("the depth buffer", Image::new(lens.size, Self::DEPTH_FORMAT, drawn))?,
            eye: lens.eye,
            clip_from_relative: lens.clip_from_relative(),
        })
    }
}

/// The depth buffer, the core plane, and whichever optional planes the scene needs. See `surface.wesl`.
pub(crate) struct GBuffer {
    pub depth: TextureView,
    pub planes: [Option<TextureView>; 4],
}

impl GBuffer {
    /// Bind group 1 of the passes that read it, with one more binding of the pass's own.
    fn bindings(&self, own: Option<Binding>) -> Vec<Option<Binding>> {
        let textures = [Some(self.depth.clone())].into_iter().chain(self.planes.clone());
        textures.map(|texture| texture.map(Binding::Texels)).chain([own]).collect()
    }
}
