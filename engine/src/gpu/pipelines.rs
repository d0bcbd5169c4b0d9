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
    compile::{module_of, render_pipeline},
};

/// One of the passes in `lampwick-shaders`, specialised.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Shader {
    pub name: &'static str,
    pub variant: Variant,
    /// The value of its `MODE` constant, if it has one.
    pub mode: Option<u32>,
}

impl Shader {
    pub fn new(name: &'static str) -> Self {
        Self {
            name,
            ..Self::default()
        }
    }

    #[must_use]
    pub fn with(self, flags: impl Into<Variant>) -> Self {
        Self {
            variant: self.variant | flags,
            ..self
        }
    }

    #[must_use]
    pub fn in_mode(self, mode: u32) -> Self {
        Self {
            mode: Some(mode),
            ..self
        }
    }
}

/// Everything about a draw but its bind groups.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct RenderState {
    pub shader: Shader,
    pub buffers: [Option<wgpu::VertexBufferLayout<'static>>; 8],
    pub primitive: wgpu::PrimitiveState,
    /// The depth test, and whether depth is written.
    pub depth: Option<(wgpu::CompareFunction, bool)>,
    pub targets: [Option<wgpu::ColorTargetState>; 4],
    pub without_fragment_shader: bool,
}

impl RenderState {
    pub fn new(
        shader: Shader,
        format: wgpu::TextureFormat,
        blend: Option<wgpu::BlendState>,
    ) -> Self {
        Self {
            shader,
            targets: [
                Some(wgpu::ColorTargetState {
                    blend,
                    ..format.into()
                }),
                None,
                None,
                None,
            ],
            ..Self::default()
        }
    }
}

/// The layout of a buffer with a `T` for each instance.
pub(crate) const fn vertex_layout<T>(
    attributes: &'static [wgpu::VertexAttribute],
) -> wgpu::VertexBufferLayout<'static> {
    wgpu::VertexBufferLayout {
        array_stride: size_of::<T>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes,
    }
}

type GroupLayouts = [Option<wgpu::BindGroupLayout>; 3];

#[derive(Default)]
pub(super) struct Pipelines {
    own: Cache,
    /// By the address of a user's shader, which the weak pointer keeps from being reused.
    users: FxHashMap<usize, (Weak<UserShader>, Cache)>,
    loop_turns: FxHashMap<Shader, LoopTurns>,
    /// Since they were last counted.
    compiled: u32,
}

#[derive(Default)]
struct Cache {
    modules: FxHashMap<Shader, wgpu::ShaderModule>,
    render: FxHashMap<(RenderState, GroupLayouts), wgpu::RenderPipeline>,
    compute: FxHashMap<(Shader, &'static str, GroupLayouts), wgpu::ComputePipeline>,
    /// What the device made of a user's shader.
    verdict: Option<Result<(), String>>,
}

impl Pipelines {
    /// Frees those of users' shaders that no longer exist.
    pub fn forget_unused(&mut self) {
        self.users
            .retain(|_, (shader, _)| shader.strong_count() > 0);
    }

    fn of(&mut self, user: Option<&Arc<UserShader>>) -> (&mut Cache, &mut u32) {
        let Some(user) = user else {
            return (&mut self.own, &mut self.compiled);
        };
        let entry = self.users.entry(Arc::as_ptr(user).addr());
        (
            &mut entry
                .or_insert_with(|| (Arc::downgrade(user), Cache::default()))
                .1,
            &mut self.compiled,
        )
    }
}

impl Gpu {
    /// How many were compiled since the last call, and how many are kept.
    pub fn count_pipelines(&mut self) -> (u32, u32) {
        let Pipelines {
            own,
            users,
            compiled,
            ..
        } = &mut self.pipelines;
        let caches = users.values().map(|(_, cache)| cache).chain([&*own]);
        (
            std::mem::take(compiled),
            caches
                .map(|cache| (cache.render.len() + cache.compute.len()) as u32)
                .sum(),
        )
    }

    /// How often the loops of one of our own shaders may turn.
    pub fn loop_turns(&mut self, shader: Shader) -> LoopTurns {
        let count = || {
            LoopTurns::of(shader.name, shader.variant)
                .unwrap_or_else(|error| panic!("{}: {error}", shader.name))
        };
        *self
            .pipelines
            .loop_turns
            .entry(shader)
            .or_insert_with(count)
    }

    /// Whether the device can compile a user's shader in this state, with groups of these layouts.
    /// Valid WGSL may still be more than OpenGL or a driver can take. WebGPU would answer only
    /// later, but it takes all that is valid.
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
                &module_of(device, &self.driver, state.shader, Some(user)),
                &layout,
            );
            [inner.pop(), outer.pop()]
                .into_iter()
                .try_for_each(|caught| {
                    match pin!(caught).poll(&mut Context::from_waker(Waker::noop())) {
                        Poll::Ready(Some(error)) => Err(error
                            .to_string()
                            .split_whitespace()
                            .collect::<Vec<_>>()
                            .join(" ")),
                        _ => Ok(()),
                    }
                })
        };
        cache.verdict.get_or_insert_with(trial).clone()
    }

    /// Readies a pass to draw in this state with these groups. The variant may call a `user`'s
    /// shader.
    pub fn set_render_state(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        state: RenderState,
        user: Option<&Arc<UserShader>>,
        groups: &[Option<&Group>],
    ) {
        let (
            device,
            (
                Cache {
                    modules, render, ..
                },
                compiled,
            ),
        ) = (&self.device, self.pipelines.of(user));
        pass.set_pipeline(
            render
                .entry((state, layouts_of(groups)))
                .or_insert_with_key(|(state, layouts)| {
                    puffin::profile_scope!("compile", state.shader.name);
                    *compiled += 1;
                    let module = modules.entry(Shader {
                        mode: None,
                        ..state.shader
                    });
                    let module = module.or_insert_with_key(|&shader| {
                        module_of(device, &self.driver, shader, user)
                    });
                    render_pipeline(device, state, module, &pipeline_layout(device, layouts))
                }),
        );
        for (index, group) in (0..)
            .zip(groups)
            .filter_map(|(index, group)| Some((index, (*group)?)))
        {
            pass.set_bind_group(index, &group.raw, &[]);
        }
    }

    /// Runs a compute shader's entry point over a grid of workgroups.
    pub fn dispatch(
        &mut self,
        pass: &mut wgpu::ComputePass<'_>,
        shader: Shader,
        entry: &'static str,
        groups: [&Group; 2],
        workgroups: glam::UVec3,
    ) {
        let (
            device,
            (
                Cache {
                    modules, compute, ..
                },
                compiled,
            ),
        ) = (&self.device, self.pipelines.of(None));
        let key = (shader, entry, layouts_of(&groups.map(Some)));
        pass.set_pipeline(compute.entry(key).or_insert_with_key(|(.., layouts)| {
            puffin::profile_scope!("compile", shader.name);
            *compiled += 1;
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(shader.name),
                layout: Some(&pipeline_layout(device, layouts)),
                module: modules
                    .entry(shader)
                    .or_insert_with(|| module_of(device, &self.driver, shader, None)),
                entry_point: Some(entry),
                compilation_options: wgpu::PipelineCompilationOptions::default(),
                cache: None,
            })
        }));
        (0..)
            .zip(groups)
            .for_each(|(index, group)| pass.set_bind_group(index, &group.raw, &[]));
        pass.dispatch_workgroups(workgroups.x, workgroups.y, workgroups.z);
    }
}

fn pipeline_layout(device: &wgpu::Device, layouts: &GroupLayouts) -> wgpu::PipelineLayout {
    let bind_group_layouts = &layouts.each_ref().map(Option::as_ref);
    device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts,
        ..Default::default()
    })
}

fn layouts_of(groups: &[Option<&Group>]) -> GroupLayouts {
    std::array::from_fn(|index| Some((*groups.get(index)?)?.layout.clone()))
}
