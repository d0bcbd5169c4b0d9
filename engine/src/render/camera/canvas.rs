use glam::{UVec2, uvec2};
use wgpu::{LoadOp, TextureFormat, TextureUsages, TextureView};

use super::PlacedCamera;
use crate::{
    Error, RenderPath,
    gpu::{Image, Recorder},
};

/// The picture before tone mapping, and its depth.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Canvas {
    /// Linear, exposed light, in [`Canvas::COLOR_FORMAT`]. Its alpha is not an opacity.
    pub color: TextureView,
    /// Reversed depth, in [`Canvas::DEPTH_FORMAT`]: 1 at the near plane, and 0 where nothing was
    /// drawn.
    pub depth: TextureView,
    /// The camera's position in the world.
    pub eye: glam::Vec3,
    /// Takes a world position minus `eye` to clip space.
    pub clip_from_relative: glam::Mat4,
}

impl Canvas {
    /// The format of `color`.
    pub const COLOR_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
    /// The format of `depth`.
    pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

    pub(crate) fn new(
        recorder: &mut Recorder<'_>,
        camera: &PlacedCamera,
        path: RenderPath,
    ) -> Result<Self, Error> {
        let drawn = TextureUsages::RENDER_ATTACHMENT;
        let usage = if path == RenderPath::Deferred {
            drawn | TextureUsages::STORAGE_BINDING
        } else {
            drawn
        };
        Ok(Self {
            color: recorder.texture(
                "the picture",
                Image::new(camera.size, Self::COLOR_FORMAT, usage),
            )?,
            depth: recorder.texture(
                "the depth buffer",
                Image::new(camera.size, Self::DEPTH_FORMAT, drawn),
            )?,
            eye: camera.eye,
            clip_from_relative: camera.clip_from_relative(),
        })
    }

    pub(crate) fn size(&self) -> UVec2 {
        uvec2(self.color.texture().width(), self.color.texture().height())
    }

    /// The shape of another texture of its size to draw to.
    pub(crate) fn image(&self, format: TextureFormat) -> Image {
        Image::new(self.size(), format, TextureUsages::RENDER_ATTACHMENT)
    }

    /// Begins a pass that draws over what it holds.
    pub(crate) fn resume(
        &self,
        recorder: &mut Recorder<'_>,
        name: &'static str,
    ) -> wgpu::RenderPass<'static> {
        recorder.render_pass(
            name,
            &[Some((&self.color, LoadOp::Load))],
            Some((&self.depth, LoadOp::Load)),
        )
    }
}
