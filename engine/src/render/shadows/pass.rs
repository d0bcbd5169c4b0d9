//! Redraws the stale parts of the shadow atlas, a pass for each page that has any.

use glam::Vec4;
use lampwick_shaders::{MaterialKey, ShadowKey};
use wgpu::{CompareFunction, LoadOp};

use super::{Shadows, caster_records, redraw::Job};
use crate::{
    gpu::{Recorder, RenderState, Shader, vertex_layout},
    render::geometry::{Geometry, INSTANCE_SLOT, MeshPass, PipelineKey},
};

impl Shadows {
    /// Brings the atlas up to date with one part of the maps.
    pub fn draw(&self, recorder: &mut Recorder<'_>, geometry: &Geometry<'_>, part: usize) {
        puffin::profile_scope!("shadows");
        let Some(atlas) = self.texture.as_ref().map(wgpu::TextureView::texture) else {
            return;
        };
        let pages = self
            .redraw
            .jobs
            .chunk_by(|a, b| (a.part, a.tile.page) == (b.part, b.tile.page));
        for jobs in pages.filter(|jobs| jobs[0].part == part) {
            let page = atlas.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_array_layer: jobs[0].tile.page,
                array_layer_count: Some(1),
                ..Default::default()
            });
            let is_cleared = jobs[0].is_whole && jobs[0].tile.size == atlas.width();
            let load = if is_cleared {
                LoadOp::Clear(0.0)
            } else {
                LoadOp::Load
            };
            let mut pass = recorder.render_pass("shadows", &[], Some((&page, load)));
            if !is_cleared {
                self.wipe(recorder, &mut pass, jobs);
            }
            self.draw_casters(recorder, MeshPass::new(pass, geometry, caster_state), jobs);
        }
    }

    fn wipe(&self, recorder: &mut Recorder<'_>, pass: &mut wgpu::RenderPass<'_>, jobs: &[Job]) {
        let mut state = RenderState {
            shader: Shader::new("wipe"),
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                ..Default::default()
            },
            depth: Some((CompareFunction::Always, true)),
            without_fragment_shader: true,
            ..Default::default()
        };
        state.buffers[0] = Some(vertex_layout::<Vec4>(
            const { &wgpu::vertex_attr_array![8 => Float32x4] },
        ));
        recorder.set_state(pass, state, &[]);
        pass.set_vertex_buffer(0, self.redraw.wipes.slice());
        pass.draw(0..4, jobs[0].wipes.start..jobs[jobs.len() - 1].wipes.end);
    }

    fn draw_casters(
        &self,
        recorder: &mut Recorder<'_>,
        mut pass: MeshPass<'_, impl Fn(&PipelineKey) -> RenderState>,
        jobs: &[Job],
    ) {
        let mut buffer = None;
        for Job { tile, draws, .. } in jobs {
            pass.raw.set_viewport(
                tile.corner.x as f32,
                tile.corner.y as f32,
                tile.size as f32,
                tile.size as f32,
                0.0,
                1.0,
            );
            let mut scissor = None;
            for draw in draws {
                if buffer.replace(draw.buffer) != buffer {
                    pass.raw.set_vertex_buffer(
                        INSTANCE_SLOT as u32,
                        self.redraw.casters.buffers[draw.buffer].slice(),
                    );
                }
                if scissor.replace(draw.scissor) != scissor {
                    let (start, size) = (
                        tile.corner + draw.scissor.start,
                        draw.scissor.end - draw.scissor.start,
                    );
                    pass.raw.set_scissor_rect(start.x, start.y, size.x, size.y);
                }
                pass.draw(recorder, &draw.batch, draw.key, None);
            }
        }
    }
}

fn caster_state(key: &PipelineKey) -> RenderState {
    let mut state = RenderState {
        shader: Shader::new("casters"),
        depth: Some((CompareFunction::Greater, true)),
        without_fragment_shader: !(key.variant.has(MaterialKey::MASKED)
            || key.variant.has(ShadowKey::BULB)),
        ..Default::default()
    };
    state.buffers[INSTANCE_SLOT] = Some(caster_records::layout(key.variant));
    state
}
