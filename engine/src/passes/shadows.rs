//! Redraws the stale parts of the shadow atlas, a pass for each page that has any.

use lampwick_shaders::Variant;
use wgpu::{CompareFunction, LoadOp};

use super::meshes;
use crate::{
    frame::{
        Frame,
        shadows::{Job, Redraw},
    },
    gpu::{Recorder, RenderState, instance_rows},
    resident::INSTANCE_SLOT,
};

pub(crate) fn draw(recorder: &mut Recorder<'_>, frame: &Frame<'_>, part: usize) {
    puffin::profile_scope!("shadows");
    let Some(atlas) = frame.lighting.atlas() else { return };
    let (atlas, redraw) = (atlas.texture(), &frame.shadows.redraw);
    let pages = redraw.jobs.chunk_by(|a, b| (a.part, a.tile.page) == (b.part, b.tile.page));
    for jobs in pages.filter(|jobs| jobs[0].part == part) {
        let page = atlas.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            base_array_layer: jobs[0].tile.page,
            array_layer_count: Some(1),
            ..Default::default()
        });
        let is_cleared = jobs[0].is_whole && jobs[0].tile.size == atlas.width();
        let load = if is_cleared { LoadOp::Clear(0.0) } else { LoadOp::Load };
        let mut pass = recorder.render_pass("shadows", &[], Some((&page, load)));
        if !is_cleared {
            wipe(recorder, &mut pass, redraw, jobs);
        }
        draw_casters(recorder, &mut pass, frame, redraw, jobs);
    }
}

fn wipe(recorder: &mut Recorder<'_>, pass: &mut wgpu::RenderPass<'_>, redraw: &Redraw, jobs: &[Job]) {
    let mut state = RenderState {
        shader: "wipe",
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth: Some((CompareFunction::Always, true)),
        without_fragment_shader: true,
        ..Default::default()
    };
    state.buffers[0] = Some(instance_rows(1));
    recorder.gpu.set_render_state(pass, state, &[]);
    pass.set_vertex_buffer(0, redraw.wipes.slice());
    pass.draw(0..4, jobs[0].wipes.start..jobs[jobs.len() - 1].wipes.end);
}

fn draw_casters(
    recorder: &mut Recorder<'_>,
    pass: &mut wgpu::RenderPass<'_>,
    frame: &Frame<'_>,
    redraw: &Redraw,
    jobs: &[Job],
) {
    let (mut bound, mut buffer) = (None, None);
    for Job { tile, draws, .. } in jobs {
        pass.set_viewport(tile.corner.x as f32, tile.corner.y as f32, tile.size as f32, tile.size as f32, 0.0, 1.0);
        for draw in draws {
            if buffer.replace(draw.buffer) != Some(draw.buffer) {
                pass.set_vertex_buffer(INSTANCE_SLOT as u32, redraw.casters.buffers[draw.buffer].slice());
            }
            let kind = &frame.objects.kinds[draw.kind as usize];
            if bound.replace((draw.kind, draw.manner)) != Some((draw.kind, draw.manner)) {
                let state = RenderState {
                    shader: "shadows",
                    variant: draw.manner.variant,
                    primitive: wgpu::PrimitiveState { cull_mode: draw.manner.culled, ..Default::default() },
                    depth: Some((CompareFunction::Greater, true)),
                    without_fragment_shader: !draw.manner.variant.intersects(Variant::MASKED | Variant::BULB),
                    ..Default::default()
                };
                meshes::bind(recorder, pass, (frame, None), (kind, draw.manner.rows()), state);
            }
            let (start, size) = (tile.corner + draw.scissor.start, draw.scissor.end - draw.scissor.start);
            pass.set_scissor_rect(start.x, start.y, size.x, size.y);
            meshes::draw(recorder, pass, kind, draw.instances.clone());
        }
    }
}
