//! Pipelines, compiled when first needed and kept.

use lampwick_shaders::Variant;
use rustc_hash::FxHashMap;

use super::{Gpu, Group};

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
    pub depth_bias: wgpu::DepthBiasState,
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
    modules: FxHashMap<(&'static str, Variant), wgpu::ShaderModule>,
    render: FxHashMap<(RenderState, GroupLayouts), wgpu::RenderPipeline>,
    compute: FxHashMap<(&'static str, &'static str, Variant, GroupLayouts), wgpu::ComputePipeline>,
}

impl Gpu {
    /// Readies a pass to draw in this state with these groups.
    pub fn set_render_state(&mut self, pass: &mut wgpu::RenderPass<'_>, state: RenderState, groups: &[Option<&Group>]) {
        let key = (state, layouts_of(groups));
        if !self.pipelines.render.contains_key(&key) {
            let pipeline = self.compile_render(&key.0, &key.1);
            self.pipelines.render.insert(key.clone(), pipeline);
        }
        pass.set_pipeline(&self.pipelines.render[&key]);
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
        let key = (shader, entry, variant, layouts_of(&groups.map(Some)));
        if !self.pipelines.compute.contains_key(&key) {
            puffin::profile_scope!("compile", shader);
            let (module, layout) = (self.module(shader, variant), self.pipeline_layout(&key.3));
            let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(shader),
                layout: Some(&layout),
                module: &module,
                entry_point: Some(entry),
                compilation_options: wgpu::PipelineCompilationOptions::default(),
                cache: None,
            });
            self.pipelines.compute.insert(key.clone(), pipeline);
        }
        pass.set_pipeline(&self.pipelines.compute[&key]);
        (0..).zip(groups).for_each(|(index, group)| pass.set_bind_group(index, &group.raw, &[]));
        pass.dispatch_workgroups(workgroups.x, workgroups.y, workgroups.z);
    }

    fn compile_render(&mut self, state: &RenderState, layouts: &GroupLayouts) -> wgpu::RenderPipeline {
        puffin::profile_scope!("compile", state.shader);
        let module = &self.module(state.shader, state.variant);
        let mode = state.mode.map(|mode| ("MODE", f64::from(mode)));
        let options = wgpu::PipelineCompilationOptions { constants: mode.as_slice(), ..Default::default() };
        let used_targets = state.targets.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(state.shader),
            layout: Some(&self.pipeline_layout(layouts)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("vertex"),
                compilation_options: options.clone(),
                buffers: &state.buffers,
            },
            primitive: state.primitive,
            depth_stencil: state.depth.map(|(compare, writes)| wgpu::DepthStencilState {
                format: wgpu::TextureFormat::Depth32Float,
                depth_write_enabled: Some(writes),
                depth_compare: Some(compare),
                stencil: wgpu::StencilState::default(),
                bias: state.depth_bias,
            }),
            multisample: wgpu::MultisampleState::default(),
            fragment: (!state.without_fragment_shader).then_some(wgpu::FragmentState {
                module,
                entry_point: Some("fragment"),
                compilation_options: options,
                targets: &state.targets[..used_targets],
            }),
            multiview_mask: None,
            cache: None,
        })
    }

    fn module(&mut self, shader: &'static str, variant: Variant) -> wgpu::ShaderModule {
        let compile = || {
            let wgsl = lampwick_shaders::compile(shader, variant).unwrap_or_else(|error| panic!("{shader}: {error}"));
            let source = wgpu::ShaderSource::Wgsl(wgsl.into());
            let descriptor = wgpu::ShaderModuleDescriptor { label: Some(shader), source };
            // The counter that wgpu would add to each loop is a good part of the cost of walking lights.
            let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..Default::default() };
            #[expect(unsafe_code, reason = "these are our own shaders, and each of their loops runs to a finite count")]
            unsafe {
                self.device.create_shader_module_trusted(descriptor, checks)
            }
        };
        self.pipelines.modules.entry((shader, variant)).or_insert_with(compile).clone()
    }

    fn pipeline_layout(&self, layouts: &GroupLayouts) -> wgpu::PipelineLayout {
        let bind_group_layouts = &layouts.each_ref().map(Option::as_ref);
        self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() })
    }
}

fn layouts_of(groups: &[Option<&Group>]) -> GroupLayouts {
    std::array::from_fn(|index| Some((*groups.get(index)?)?.layout.clone()))
}
