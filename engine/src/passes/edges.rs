//! Smooths the stairs along the picture's edges.

use wgpu::{TextureUsages, TextureView};

use super::Canvas;
use crate::{
    Error,
    frame::Frame,
    gpu::{Image, Recorder, RenderState},
};

/// The picture to show: the canvas itself if smoothing is off.
pub(crate) fn smooth(recorder: &mut Recorder<'_>, frame: &Frame<'_>, canvas: &Canvas) -> Result<TextureView, Error> {
    if !frame.settings.effects_in_use().smooth_edges {
        return Ok(canvas.color.clone());
    }
    let image = Image::new(frame.lens.size, Canvas::COLOR_FORMAT, TextureUsages::RENDER_ATTACHMENT);
    let (smooth, bilinear) = (recorder.texture("the smoothed picture", image)?, recorder.gpu.bilinear.clone());
    let state = RenderState { shader: "edges", ..Default::default() };
    recorder.filter("anti-aliasing", (&canvas.color, &bilinear), &smooth, state);
    Ok(smooth)
}
