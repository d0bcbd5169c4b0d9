//! Pipelines, compiled when first needed and kept.

use std::{
    pin::pin,
    sync::{Arc, Weak},
    task::{Context, Poll, Waker},
};

use lampwick_shaders::{LoopTurns, UserShader, Variant};
use rustc_hash::FxHashMap;

use super::{
    Gpu, Group,
    compile::{module, render_pipeline},
};

/// Everything about a draw but its bind groups.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct RenderState {
    pub shader: &'static str,
    pub variant: Variant,
    /// The value of the shader's `MODE` constant, if it has one.
    pub mode: Option<u32>,
    pub buffers: [Option<wgpu::VertexBufferLayout<'static>>; 8],
    pub primitive: wgpu::PrimitiveState,
    /// The depth test, and whether depth is written.
    pub depth: Option<(wgpu::CompareFunction, bool)>,
    pub targets: [Option<wgpu::ColorTargetState>; 4],
    pub without_fragment_shader: bool,
}

impl RenderState {
    pub fn drawing_to(format: wgpu::TextureFormat) -> Self {
        Self { targets: [Some(format.into()), None, None, None], ..Self::default() }
    }
}

/// The layout of instances that are `rows` of four floats, from location 8 on.
pub(crate) fn instance_rows(rows: usize) -> wgpu::VertexBufferLayout<'static> {
    const ROWS: [wgpu::VertexAttribute; 8] = wgpu::vertex_attr_array![
        8 => Float32x4, 9 => Float32x4, 10 => Float32x4, 11 => Float32x4,
        12 => Float32x4, 13 => Float32x4, 14 => Float32x4, 15 => Float32x4
    ];
    let array_stride = 16 * rows as u64;
    wgpu::VertexBufferLayout { array_stride, step_mode: wgpu::VertexStepMode::Instance, attributes: &ROWS[..rows] }
}

type GroupLayouts = [Option<wgpu::BindGroupLayout>; 3];

#[derive(Default)]
pub(super) struct Pipelines {
    own: Cache,
    /// By the address of a user's shader, which the weak pointer keeps from being reused.
    users: FxHashMap<usize, (Weak<UserShader>, Cache)>,
    loop_turns: FxHashMap<(&'static str, Variant), LoopTurns>,
    /// Since they were last counted.
    compiled: u32,
}

#[derive(Default)]
struct Cache {
    modules: FxHashMap<(&'static str, Variant), wgpu::ShaderModule>,
    render: FxHashMap<(RenderState, GroupLayouts), wgpu::RenderPipeline>,
    compute: FxHashMap<(&'static str, &'static str, Variant, GroupLayouts), wgpu::ComputePipeline>,
    /// What the device made of a user's shader.
    verdict: Option<Result<(), String>>,
}

impl Pipelines {
    /// Frees those of users' shaders that no longer exist.
    pub fn forget_unused(&mut self) {
        self.users.retain(|_, (shader, _)| shader.strong_count() > 0);
    }

    fn of(&mut self, user: Option<&Arc<UserShader>>) -> (&mut Cache, &mut u32) {
        let Some(user) = user else { return (&mut self.own, &mut self.compiled) };
        let entry = self.users.entry(Arc::as_ptr(user).addr());
        (&mut entry.or_insert_with(|| (Arc::downgrade(user), Cache::default())).1, &mut self.compiled)
    }
}

impl Gpu {
    /// How many were compiled since the last call, and how many are kept.
    pub fn count_pipelines(&mut self) -> (u32, u32) {
        let Pipelines { own, users, compiled, .. } = &mut self.pipelines;
        let caches = users.values().map(|(_, cache)| cache).chain([&*own]);
        (std::mem::take(compiled), caches.map(|cache| (cache.render.len() + cache.compute.len()) as u32).sum())
    }

    /// How often the loops of one of our own shaders may turn.
    pub fn loop_turns(&mut self, shader: &'static str, variant: Variant) -> LoopTurns {
        let count = || LoopTurns::of(shader, variant).unwrap_or_else(|error| panic!("{shader}: {error}"));
        *self.pipelines.loop_turns.entry((shader, variant)).or_insert_with(count)
    }

    /// Whether the device can compile a user's shader in this state, with groups of these layouts. Valid WGSL may still
    /// be more than OpenGL or a driver can take. WebGPU would answer only later, but it takes all that is valid.
    pub fn try_user_shader(
        &mut self,
        user: &Arc<UserShader>,
        state: &RenderState,
        layouts: impl FnOnce(&wgpu::Device) -> GroupLayouts,
    ) -> Result<(), String> {
        let (device, (cache, compiled)) = (&self.device, self.pipelines.of(Some(user)));
        let trial = || {
            *compiled += 1;
            let filters = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal];
            let [outer, inner] = filters.map(|filter| device.push_error_scope(filter));
            let layout = pipeline_layout(device, &layouts(device));
            render_pipeline(
                device,
                state,
                &module(device, &self.driver, (state.shader, state.variant), Some(user)),
                &layout,
            );
            [inner.pop(), outer.pop()].into_iter().try_for_each(|caught| {
                match pin!(caught).poll(&mut Context::from_waker(Waker::noop())) {
                    Poll::Ready(Some(error)) => Err(error.to_string().split_whitespace().collect::<Vec<_>>().join(" ")),
                    _ => Ok(()),
                }
            })
        };
        cache.verdict.get_or_insert_with(trial).clone()
    }

    /// Readies a pass to draw in this state with these groups.
    pub fn set_render_state(&mut self, pass: &mut wgpu::RenderPass<'_>, state: RenderState, groups: &[Option<&Group>]) {
        self.set_user_state(pass, (state, None), groups);
    }

    /// The same, for a variant that may call a user's shader.
    pub fn set_user_state(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        (state, user): (RenderState, Option<&Arc<UserShader>>),
        groups: &[Option<&Group>],
    ) {
        let (device, (Cache { modules, render, .. }, compiled)) = (&self.device, self.pipelines.of(user));
        pass.set_pipeline(render.entry((state, layouts_of(groups))).or_insert_with_key(|(state, layouts)| {
            puffin::profile_scope!("compile", state.shader);
            *compiled += 1;
            let module = modules
                .entry((state.shader, state.variant))
                .or_insert_with_key(|&key| module(device, &self.driver, key, user));
            render_pipeline(device, state, module, &pipeline_layout(device, layouts))
        }));
        for (index, group) in (0..).zip(groups).filter_map(|(index, group)| Some((index, (*group)?))) {
            pass.set_bind_group(index, &group.raw, &[]);
        }
    }

    /// Runs a compute shader's entry point over a grid of workgroups.
    pub fn dispatch(
        &mut self,
        pass: &mut wgpu::ComputePass<'_>,
        (shader, entry, variant): (&'static str, &'static str, Variant),
        groups: [&Group; 2],
        workgroups: glam::UVec3,
    ) {
        let (device, (Cache { modules, compute, .. }, compiled)) = (&self.device, self.pipelines.of(None));
        let key = (shader, entry, variant, layouts_of(&groups.map(Some)));
        pass.set_pipeline(compute.entry(key).or_insert_with_key(|(.., layouts)| {
            puffin::profile_scope!("compile", shader);
            *compiled += 1;
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(shader),
                layout: Some(&pipeline_layout(device, layouts)),
                module: modules
                    .entry((shader, variant))
                    .or_insert_with_key(|&key| module(device, &self.driver, key, None)),
                entry_point: Some(entry),
                compilation_options: wgpu::PipelineCompilationOptions::default(),
                cache: None,
            })
        }));
        (0..).zip(groups).for_each(|(index, group)| pass.set_bind_group(index, &group.raw, &[]));
        pass.dispatch_workgroups(workgroups.x, workgroups.y, workgroups.z);
    }
}

fn pipeline_layout(device: &wgpu::Device, layouts: &GroupLayouts) -> wgpu::PipelineLayout {
    let bind_group_layouts = &layouts.each_ref().map(Option::as_ref);
    device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() })
}

fn layouts_of(groups: &[Option<&Group>]) -> GroupLayouts {
    std::array::from_fn(|index| Some((*groups.get(index)?)?.layout.clone()))
}
