//! Blurs a panorama or a probe's faces into a reflection map.

use glam::UVec2;
use wgpu::{TextureUsages, TextureView};

use super::ReflectionMap;
use crate::{
    Error,
    gpu::{Image, Recorder, RenderState},
};

/// The side of the smallest mipmap that a lobe reads.
const COARSEST: u32 = 8;

#[derive(Clone, Copy)]
pub(crate) enum Step {
    FromPanorama,
    FromFaces,
    Halve,
    Blur,
}

/// `first` is the step that reads the source.
pub(crate) fn prefilter(
    recorder: &mut Recorder<'_>,
    first: Step,
    source: &TextureView,
    tiles: &TextureView,
) -> Result<(), Error> {
    puffin::profile_scope!("prefilter");
    let side = tiles.texture().height();
    let levels = (side / COARSEST).ilog2() + 1;
    let image = Image::new(UVec2::splat(side), ReflectionMap::FORMAT, TextureUsages::RENDER_ATTACHMENT);
    let octahedron = recorder.texture("the light to be blurred", Image { levels, ..image })?;
    let level = |base_mip_level| {
        let one = wgpu::TextureViewDescriptor { base_mip_level, mip_level_count: Some(1), ..Default::default() };
        octahedron.texture().create_view(&one)
    };
    let mut draw = |step: Step, source: &TextureView, target: &TextureView| {
        let gpu = &recorder.gpu;
        let sampler = if matches!(step, Step::FromPanorama) { &gpu.panoramic } else { &gpu.trilinear }.clone();
        let state = RenderState { shader: "prefilter", mode: Some(step as u32), ..Default::default() };
        recorder.filter("prefilter", (source, &sampler), target, state);
    };
    draw(first, source, &level(0));
    (1..levels).for_each(|index| draw(Step::Halve, &level(index - 1), &level(index)));
    draw(Step::Blur, &octahedron, tiles);
    Ok(())
}
