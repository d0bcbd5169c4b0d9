//! Makes shader modules and pipelines.

use std::sync::Arc;

use lampwick_shaders::UserShader;

use super::{DriverProfile, RenderState, Shader};

pub(super) fn module_of(
    device: &wgpu::Device,
    driver: &DriverProfile,
    Shader {
        name: shader,
        variant,
        ..
    }: Shader,
    user: Option<&Arc<UserShader>>,
) -> wgpu::ShaderModule {
    let variant = variant | driver.key();
    let wgsl = user.map_or_else(
        || lampwick_shaders::compile(shader, variant),
        |user| user.compile(shader, variant),
    );
    let source = wgpu::ShaderSource::Wgsl(
        wgsl.unwrap_or_else(|error| panic!("{shader}: {error}"))
            .into(),
    );
    let descriptor = wgpu::ShaderModuleDescriptor {
        label: Some(shader),
        source,
    };
    if user.is_some() {
        return device.create_shader_module(descriptor);
    }
    // The counter that wgpu would add to each loop is a good part of the cost of walking lights.
    let checks = wgpu::ShaderRuntimeChecks {
        force_loop_bounding: false,
        ..Default::default()
    };
    #[expect(
        unsafe_code,
        reason = "these are our own shaders, and each of their loops runs to a finite count"
    )]
    unsafe {
        device.create_shader_module_trusted(descriptor, checks)
    }
}

pub(super) fn render_pipeline(
    device: &wgpu::Device,
    state: &RenderState,
    module: &wgpu::ShaderModule,
    layout: &wgpu::PipelineLayout,
) -> wgpu::RenderPipeline {
    let mode = state.shader.mode.map(|mode| ("MODE", f64::from(mode)));
    let options = wgpu::PipelineCompilationOptions {
        constants: mode.as_slice(),
        ..Default::default()
    };
    let used_targets = state
        .targets
        .iter()
        .rposition(Option::is_some)
        .map_or(0, |last| last + 1);
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(state.shader.name),
        layout: Some(layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some("vertex"),
            compilation_options: options.clone(),
            buffers: &state.buffers,
        },
        primitive: state.primitive,
        depth_stencil: state
            .depth
            .map(|(compare, writes)| wgpu::DepthStencilState {
                format: wgpu::TextureFormat::Depth32Float,
                depth_write_enabled: Some(writes),
                depth_compare: Some(compare),
                stencil: wgpu::StencilState::default(),
                bias: wgpu::DepthBiasState::default(),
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
