//! Draws opaque meshes into the G-buffer.

use lampwick_shaders::Variant;
use wgpu::{CompareFunction, LoadOp, TextureFormat, TextureUsages};

use super::{Canvas, GBuffer, meshes};
use crate::{
    Error,
    frame::{Batch, Frame},
    gpu::{Image, Recorder, RenderState},
    resident::INSTANCE_SLOT,
};

const PLANES: [(&str, Variant, TextureFormat); 4] = [
    ("the G-buffer", Variant::empty(), TextureFormat::Rg32Uint),
    ("the detail plane", Variant::DETAIL_PLANE, TextureFormat::R32Uint),
    ("the emission plane", Variant::EMISSION_PLANE, TextureFormat::Rgba16Float),
    ("the finish plane", Variant::FINISH_PLANE, TextureFormat::Rg32Uint),
];

const CLEAR: LoadOp<wgpu::Color> = LoadOp::Clear(wgpu::Color::TRANSPARENT);

pub(crate) fn draw(recorder: &mut Recorder<'_>, frame: &Frame<'_>, canvas: &Canvas) -> Result<GBuffer, Error> {
    puffin::profile_scope!("g-buffer");
    let mut gbuffer = GBuffer { depth: canvas.depth.clone(), planes: Default::default() };
    for (plane, (name, flag, format)) in gbuffer.planes.iter_mut().zip(PLANES) {
        let holds_layers = flag == Variant::DETAIL_PLANE && frame.objects.planes.contains(Variant::LAYERS);
        let format = if holds_layers { TextureFormat::Rg32Uint } else { format };
        *plane = frame
            .objects
            .planes
            .contains(flag)
            .then(|| recorder.texture(name, plane_image(frame, format)))
            .transpose()?;
    }
    // Depth says where nothing was drawn, so the planes needn't be cleared.
    let load = if recorder.gpu.driver.clears_gbuffer { CLEAR } else { LoadOp::Load };
    let mut pass = begin(recorder, "g-buffer", &gbuffer, load);
    draw_batches(recorder, &mut pass, frame, &gbuffer, &frame.batches.opaque, frame.objects.planes);
    Ok(gbuffer)
}

/// A texture in which one pixel holds the index of the instance there, and a one.
pub(crate) fn pick(
    recorder: &mut Recorder<'_>,
    frame: &Frame<'_>,
    pixel: glam::UVec2,
    suspects: &[Batch],
) -> Result<wgpu::TextureView, Error> {
    // The picture's own depths won't do: another shader needn't reproduce them to the last bit.
    let image = Image::new(frame.lens.size, Canvas::DEPTH_FORMAT, TextureUsages::RENDER_ATTACHMENT);
    let depth = recorder.texture("the depths for picking", image)?;
    let indices = recorder.texture("the picked instances", plane_image(frame, PLANES[0].2))?;
    let gbuffer = GBuffer { depth, planes: [Some(indices.clone()), None, None, None] };
    let mut pass = begin(recorder, "explain", &gbuffer, CLEAR);
    pass.set_scissor_rect(pixel.x, pixel.y, 1, 1);
    draw_batches(recorder, &mut pass, frame, &gbuffer, suspects, Variant::PICKING);
    Ok(indices)
}

fn plane_image(frame: &Frame<'_>, format: TextureFormat) -> Image {
    Image::new(frame.lens.size, format, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC)
}

fn begin(
    recorder: &mut Recorder<'_>,
    name: &'static str,
    gbuffer: &GBuffer,
    load: LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'static> {
    let planes = gbuffer.planes.each_ref().map(|plane| Some((plane.as_ref()?, load)));
    recorder.render_pass(name, &planes, Some((&gbuffer.depth, LoadOp::Clear(0.0))))
}

fn draw_batches(
    recorder: &mut Recorder<'_>,
    pass: &mut wgpu::RenderPass<'_>,
    frame: &Frame<'_>,
    gbuffer: &GBuffer,
    batches: &[Batch],
    purpose: Variant,
) {
    let view = recorder.render_group(&frame.lighting.surface_bindings());
    pass.set_vertex_buffer(INSTANCE_SLOT as u32, frame.batches.instances.slice());
    for batch in batches {
        let kind = &frame.objects.kinds[batch.kind as usize];
        let state = RenderState {
            shader: "gbuffer",
            variant: (kind.variant - frame.objects.planes) | purpose,
            primitive: wgpu::PrimitiveState { cull_mode: kind.culled(), ..Default::default() },
            depth: Some((CompareFunction::GreaterEqual, true)),
            targets: gbuffer.planes.each_ref().map(|plane| Some(plane.as_ref()?.texture().format().into())),
            ..Default::default()
        };
        meshes::bind(recorder, pass, (frame, Some(&view)), (kind, frame.batches.rows), state);
        meshes::draw(recorder, pass, kind, batch.instances.clone());
    }
}
