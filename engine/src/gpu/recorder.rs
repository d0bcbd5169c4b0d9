//! What passes record a frame with.

use super::{Bindings, Gpu, RenderState, Shader, Workspace};
use crate::Error;

pub(crate) struct Recorder<'a> {
    pub gpu: &'a mut Gpu,
    pub encoder: &'a mut wgpu::CommandEncoder,
    pub(super) workspace: &'a mut Workspace,
    has_begun_a_pass: bool,
    pub draws: u32,
    pub triangles: u64,
}

/// One triangle over a whole target, drawn by a shader whose vertex stage is `fullscreen`.
pub(crate) struct Fullscreen<'a> {
    /// What the pass is called in timings.
    pub name: &'static str,
    pub shader: Shader,
    pub groups: &'a [&'a Bindings],
    pub target: &'a wgpu::TextureView,
    /// `None` replaces what the target holds.
    pub blend: Option<wgpu::BlendState>,
}

impl<'a> Recorder<'a> {
    /// Lets `frame` record. Whether or not it succeeds, the encoder is left fit to submit.
    pub fn record<T>(
        gpu: &'a mut Gpu,
        encoder: &'a mut wgpu::CommandEncoder,
        workspace: &'a mut Workspace,
        is_timed: bool,
        frame: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        gpu.begin_frame();
        workspace.begin_frame(gpu);
        workspace.timer.begin_frame(gpu, is_timed)?;
        let mut recorder = Self {
            gpu,
            encoder,
            workspace,
            has_begun_a_pass: false,
            draws: 0,
            triangles: 0,
        };
        let result = frame(&mut recorder);
        let Self {
            gpu,
            encoder,
            workspace,
            has_begun_a_pass,
            ..
        } = recorder;
        let result =
            result.and_then(|value| workspace.timer.end_frame(gpu, encoder).map(|()| value));
        gpu.end_frame(encoder, has_begun_a_pass);
        // A frame that stopped half way may have left work that other views share undone.
        gpu.epoch += u64::from(result.is_err() && has_begun_a_pass);
        workspace.end_frame();
        result
    }

    /// Begins a pass that stores all of its attachments. It must be dropped before the encoder is
    /// used again.
    pub fn render_pass(
        &mut self,
        name: &'static str,
        colors: &[Option<(&wgpu::TextureView, wgpu::LoadOp<wgpu::Color>)>],
        depth: Option<(&wgpu::TextureView, wgpu::LoadOp<f32>)>,
    ) -> wgpu::RenderPass<'static> {
        self.has_begun_a_pass = true;
        let store = wgpu::StoreOp::Store;
        let color = |(view, load)| wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load, store },
        };
        let used = colors
            .iter()
            .rposition(Option::is_some)
            .map_or(0, |last| last + 1);
        let descriptor =
            wgpu::RenderPassDescriptor {
                label: Some(name),
                color_attachments: &colors[..used]
                    .iter()
                    .map(|slot| slot.map(color))
                    .collect::<Vec<_>>(),
                depth_stencil_attachment: depth.map(|(view, load)| {
                    wgpu::RenderPassDepthStencilAttachment {
                        view,
                        depth_ops: Some(wgpu::Operations { load, store }),
                        stencil_ops: None,
                    }
                }),
                timestamp_writes: self.workspace.timer.slots(name).map(
                    |(query_set, start, end)| wgpu::RenderPassTimestampWrites {
                        query_set,
                        beginning_of_pass_write_index: start,
                        end_of_pass_write_index: end,
                    },
                ),
                ..Default::default()
            };
        self.encoder
            .begin_render_pass(&descriptor)
            .forget_lifetime()
    }

    /// Begins a pass. It must be dropped before the encoder is used again.
    pub fn compute_pass(&mut self, name: &'static str) -> wgpu::ComputePass<'static> {
        let timestamp_writes = self
            .workspace
            .timer
            .slots(name)
            .map(|(query_set, start, end)| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: start,
                end_of_pass_write_index: end,
            });
        self.encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor {
                label: Some(name),
                timestamp_writes,
            })
            .forget_lifetime()
    }

    pub fn draw_fullscreen(
        &mut self,
        Fullscreen {
            name,
            shader,
            groups,
            target,
            blend,
        }: Fullscreen<'_>,
    ) {
        let load = blend.map_or(wgpu::LoadOp::Clear(wgpu::Color::BLACK), |_| {
            wgpu::LoadOp::Load
        });
        let mut pass = self.render_pass(name, &[Some((target, load))], None);
        self.set_state(
            &mut pass,
            RenderState::new(shader, target.texture().format(), blend),
            groups,
        );
        pass.draw(0..3, 0..1);
    }

    /// Readies a pass to draw in this state, with a group of each of these.
    pub fn set_state(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        state: RenderState,
        groups: &[&Bindings],
    ) {
        let groups: Vec<_> = groups
            .iter()
            .map(|bindings| self.render_group(bindings))
            .collect();
        self.gpu.set_render_state(
            pass,
            state,
            None,
            &groups.iter().map(Some).collect::<Vec<_>>(),
        );
    }
}
