//! Blurs a panorama or a probe's faces into a reflection map. See `reflection_map.wesl`.

use glam::{UVec2, uvec2};
use wgpu::{TextureFormat, TextureUsages, TextureView};

use crate::{
    Error,
    gpu::{Binding, Bindings, Fullscreen, Image, Recorder, Shader},
};

pub(super) const MAP_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
/// The size of a probe's faces and of its map, and of the map of a small panorama.
pub(super) const SMALL_MAP: UVec2 = uvec2(384, 256);
pub(super) const LARGE_MAP: UVec2 = uvec2(768, 512);
/// The side of the smallest mipmap that a lobe reads.
const COARSEST: u32 = 8;

/// What a step reads. Those of `MODE` in `prefilter.wesl`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    Panorama,
    Faces,
    FinerLevel,
    AllLevels,
}

pub(super) fn prefilter(
    recorder: &mut Recorder<'_>,
    kind: Source,
    source: &TextureView,
    map: &TextureView,
) -> Result<(), Error> {
    puffin::profile_scope!("prefilter");
    let side = map.texture().height();
    let levels = (side / COARSEST).ilog2() + 1;
    let image = Image::new(
        UVec2::splat(side),
        MAP_FORMAT,
        TextureUsages::RENDER_ATTACHMENT,
    );
    let octahedron = recorder.texture("the light to be blurred", Image { levels, ..image })?;
    let level = |base_mip_level| {
        let one = wgpu::TextureViewDescriptor {
            base_mip_level,
            mip_level_count: Some(1),
            ..Default::default()
        };
        octahedron.texture().create_view(&one)
    };
    let mut draw = |kind: Source, source: &TextureView, target: &TextureView| {
        let sampler = if kind == Source::Panorama {
            &recorder.gpu.panoramic
        } else {
            &recorder.gpu.trilinear
        };
        let own = Bindings::of("source", Binding::filtered(source))
            .with("filtering", Binding::Sampler(sampler.clone()));
        let shader = Shader::new("prefilter").in_mode(kind as u32);
        recorder.draw_fullscreen(Fullscreen {
            name: "prefilter",
            shader,
            groups: &[&own],
            target,
            blend: None,
        });
    };
    draw(kind, source, &level(0));
    (1..levels).for_each(|index| draw(Source::FinerLevel, &level(index - 1), &level(index)));
    draw(Source::AllLevels, &octahedron, map);
    Ok(())
}
