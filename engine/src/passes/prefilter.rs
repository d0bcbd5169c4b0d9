//! Blurs the reflection maps that are new, and gathers those in use into one texture.

use glam::UVec2;
use wgpu::{TextureUsages, TextureView};

use crate::{
    Error,
    frame::Frame,
    gpu::{Image, Recorder, RenderState},
    resident::ReflectionMap,
};

/// The side of the smallest mipmap that a lobe reads.
const COARSEST: u32 = 8;

#[derive(Clone, Copy)]
enum Step {
    FromPanorama,
    FromFaces,
    Halve,
    Blur,
}

#[derive(Default)]
pub(crate) struct Prefilter {
    /// The atlas, the maps that were copied to it, and in which epoch.
    gathered: Option<(TextureView, Vec<TextureView>, u64)>,
}

impl Prefilter {
    pub fn update(&mut self, recorder: &mut Recorder<'_>, frame: &Frame<'_>) -> Result<(), Error> {
        let (indirect, epoch) = (&frame.indirect, recorder.gpu.epoch);
        for (index, (map, _)) in indirect.maps.iter().enumerate() {
            if map.claim_filtering(epoch) {
                let is_panorama = index == 0 && indirect.has_environment;
                filter(recorder, map, if is_panorama { Step::FromPanorama } else { Step::FromFaces })?;
            }
        }

        let tiles = || indirect.maps.iter().map(|(map, _)| map.tiles.view.clone()).collect();
        let wanted = indirect.atlas.clone().map(|atlas| (atlas, tiles(), epoch));
        if let Some(atlas) = indirect.atlas.as_ref().filter(|_| wanted != self.gathered) {
            for &(map, UVec2 { x, y }) in &indirect.maps {
                let (tiles, origin) = (map.tiles.view.texture(), wgpu::Origin3d { x, y, z: 0 });
                let place = wgpu::TexelCopyTextureInfo { origin, ..atlas.texture().as_image_copy() };
                recorder.encoder.copy_texture_to_texture(tiles.as_image_copy(), place, tiles.size());
            }
        }
        self.gathered = wanted;
        Ok(())
    }
}

fn filter(recorder: &mut Recorder<'_>, map: &ReflectionMap, first: Step) -> Result<(), Error> {
    puffin::profile_scope!("prefilter");
    let side = map.tiles.image.size.y;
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
    draw(first, &map.source.view, &level(0));
    (1..levels).for_each(|index| draw(Step::Halve, &level(index - 1), &level(index)));
    draw(Step::Blur, &octahedron, &map.tiles.view);
    Ok(())
}
