//! What passes record a frame with.

use rustc_hash::FxHashMap;

use super::{Binding, Buffer, Gpu, Group, Image, PassTime, RenderState, Texture, memory::Entry, timer::Timer};
use crate::Error;

/// How many frames a working texture or buffer outlives its last use.
const PATIENCE: u64 = 60;

type GroupKey = (wgpu::ShaderStages, Vec<Option<Binding>>);

/// A view's working textures, buffers and bind groups. Passes ask for what they need on every frame,
/// and what none has asked for lately is freed.
#[derive(Default)]
pub(crate) struct Workspace {
    owner: Option<Entry>,
    frame: u64,
    textures: FxHashMap<&'static str, (Texture, u64)>,
    buffers: FxHashMap<&'static str, (Option<Buffer>, u64)>,
    groups: FxHashMap<GroupKey, (Group, u64)>,
    timer: Timer,
}

impl Workspace {
    pub fn is_on(&self, gpu: &Gpu) -> bool {
        self.owner.as_ref().is_some_and(|entry| gpu.ledger.owns(entry))
    }

    pub fn collect_times(&mut self) -> Option<Vec<PassTime>> {
        self.timer.collect()
    }
}

pub(crate) struct Recorder<'a> {
    pub gpu: &'a mut Gpu,
    pub encoder: &'a mut wgpu::CommandEncoder,
    workspace: &'a mut Workspace,
    has_begun_a_pass: bool,
    pub draws: u32,
    pub triangles: u64,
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
        workspace.owner = Some(gpu.ledger.enter(0));
        workspace.timer.begin_frame(gpu, is_timed)?;
        let mut recorder = Self { gpu, encoder, workspace, has_begun_a_pass: false, draws: 0, triangles: 0 };
        let result = frame(&mut recorder);
        let Self { gpu, encoder, workspace, has_begun_a_pass, .. } = recorder;
        let result = result.and_then(|value| workspace.timer.end_frame(gpu, encoder).map(|()| value));
        gpu.end_frame(encoder, has_begun_a_pass);
        // A frame that stopped half way may have left work that other views share undone.
        gpu.epoch += u64::from(result.is_err() && has_begun_a_pass);

        let now = workspace.frame;
        workspace.textures.retain(|_, (_, used)| now - *used < PATIENCE);
        workspace.buffers.retain(|_, (_, used)| now - *used < PATIENCE);
        workspace.groups.retain(|_, (_, used)| now == *used);
        workspace.frame += 1;
        result
    }

    /// The working texture of this name. It keeps its contents while it is asked for in the same shape.
    pub fn texture(&mut self, name: &'static str, image: Image) -> Result<wgpu::TextureView, Error> {
        let kept =
            self.workspace.textures.remove(name).map(|(texture, _)| texture).filter(|texture| texture.image == image);
        let texture = kept.map_or_else(|| self.gpu.texture(name, image), Ok)?;
        let view = texture.view.clone();
        self.workspace.textures.insert(name, (texture, self.workspace.frame));
        Ok(view)
    }

    /// The working storage buffer of this name, with at least `size` bytes.
    pub fn buffer(&mut self, name: &'static str, size: u64) -> Result<wgpu::Buffer, Error> {
        let (slot, used) = self.workspace.buffers.entry(name).or_default();
        *used = self.workspace.frame;
        self.gpu.reserve(slot, name, size, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC)?;
        Ok(slot.as_ref().expect("it was just reserved").raw.clone())
    }

    pub fn render_group(&mut self, bindings: &[Option<Binding>]) -> Group {
        self.group(wgpu::ShaderStages::VERTEX_FRAGMENT, bindings)
    }

    pub fn compute_group(&mut self, bindings: &[Option<Binding>]) -> Group {
        self.group(wgpu::ShaderStages::COMPUTE, bindings)
    }

    fn group(&mut self, stages: wgpu::ShaderStages, bindings: &[Option<Binding>]) -> Group {
        let entry = self.workspace.groups.entry((stages, bindings.to_vec()));
        let (group, used) = entry.or_insert_with(|| (self.gpu.group(stages, bindings), 0));
        *used = self.workspace.frame;
        group.clone()
    }

    /// Begins a pass that stores all of its attachments. It must be dropped before the encoder is used again.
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
        let used = colors.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some(name),
            color_attachments: &colors[..used].iter().map(|slot| slot.map(color)).collect::<Vec<_>>(),
            depth_stencil_attachment: depth.map(|(view, load)| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(wgpu::Operations { load, store }),
                stencil_ops: None,
            }),
            timestamp_writes: self.workspace.timer.slots(name).map(|(query_set, start, end)| {
                wgpu::RenderPassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: start,
                    end_of_pass_write_index: end,
                }
            }),
            ..Default::default()
        };
        self.encoder.begin_render_pass(&descriptor).forget_lifetime()
    }

    /// Begins a pass. It must be dropped before the encoder is used again.
    pub fn compute_pass(&mut self, name: &'static str) -> wgpu::ComputePass<'static> {
        let timestamp_writes =
            self.workspace.timer.slots(name).map(|(query_set, start, end)| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: start,
                end_of_pass_write_index: end,
            });
        self.encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(name), timestamp_writes })
            .forget_lifetime()
    }

    /// The groups of a shader that reads nothing but one filtered texture.
    pub fn source_groups(&mut self, source: &wgpu::TextureView, sampler: &wgpu::Sampler) -> [Group; 2] {
        [Binding::Filtered(source.clone()), Binding::Sampler(sampler.clone())]
            .map(|one| self.render_group(&[Some(one)]))
    }

    /// Fills a target with such a shader.
    pub fn filter(
        &mut self,
        name: &'static str,
        (source, sampler): (&wgpu::TextureView, &wgpu::Sampler),
        target: &wgpu::TextureView,
        state: RenderState,
    ) {
        let groups = self.source_groups(source, sampler);
        self.fill(name, target, state, groups.each_ref());
    }

    /// Draws one triangle over a whole target, with a shader whose vertex stage is `fullscreen`.
    pub fn fill(&mut self, name: &'static str, target: &wgpu::TextureView, state: RenderState, groups: [&Group; 2]) {
        let mut pass = self.render_pass(name, &[Some((target, wgpu::LoadOp::Clear(wgpu::Color::BLACK)))], None);
        let targets = RenderState::drawing_to(target.texture().format()).targets;
        self.gpu.set_render_state(&mut pass, RenderState { targets, ..state }, &groups.map(Some));
        pass.draw(0..3, 0..1);
    }
}
