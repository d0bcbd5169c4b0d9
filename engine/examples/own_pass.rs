//! A pass of the game's own, drawn on the lit picture before tone mapping. Lampwick's depth hides
//! part of its ring, and bloom spreads its light. `cargo run --example own_pass` saves `ring.png`.

mod common;

use lampwick::{glam::*, hecs::World, wgpu::util::DeviceExt, *};

const SHADER: &str = "
    @group(0) @binding(0) var<uniform> clip_from_ring: mat4x4f;

    @vertex fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
        let angle = radians(f32(index / 2) * 5.0);
        let radius = 0.8 + 0.06 * f32(index % 2);
        return clip_from_ring * vec4(radius * cos(angle), 0.0, radius * sin(angle), 1.0);
    }

    // Linear and exposed: one is about white, and this is far brighter.
    @fragment fn fragment() -> @location(0) vec4f {
        return vec4(20.0, 4.0, 0.5, 1.0);
    }
";
const RING_VERTICES: u32 = 2 * (360 / 5 + 1);

fn main() -> anyhow::Result<()> {
    let (mut world, mut assets) = (World::new(), Assets::new());
    let center = Vec3::Y * 0.5;
    world.spawn((
        Transform::from_translation(center),
        assets.add(Mesh::sphere(0.5, 48)),
    ));
    world.spawn((
        Transform::IDENTITY,
        assets.add(Mesh::plane(Vec2::splat(40.0))),
    ));
    let lamp = PointLight {
        intensity: 10.0,
        cast_shadows: true,
        ..Default::default()
    };
    world.spawn((Transform::from_xyz(2.0, 3.0, 1.0), lamp));
    let mut view = View::new(world.spawn((
        Transform::from_xyz(0.0, 1.3, 3.0).looking_at(center),
        Camera::default(),
    )));

    let gpu = common::Headless::new()?;
    let pipeline = pipeline(&gpu.device);
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue)?;
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    renderer.frame(&world, &assets).render_then(
        &mut view,
        &mut encoder,
        &gpu.target,
        |encoder, canvas| {
            let ring =
                Mat4::from_rotation_translation(Quat::from_rotation_z(0.25), center - canvas.eye);
            let uniform = gpu
                .device
                .create_buffer_init(&wgpu::util::BufferInitDescriptor {
                    label: None,
                    contents: bytemuck::bytes_of(&(canvas.clip_from_relative * ring)),
                    usage: wgpu::BufferUsages::UNIFORM,
                });
            let bindings = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.get_bind_group_layout(0),
                entries: &[wgpu::BindGroupEntry {
                    binding: 0,
                    resource: uniform.as_entire_binding(),
                }],
            });
            let mut pass = begin_pass(encoder, canvas);
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &bindings, &[]);
            pass.draw(0..RING_VERTICES, 0..1);
        },
    )?;
    gpu.save(encoder, "ring.png")
}

fn pipeline(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(SHADER.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source,
    });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("ring"),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: Canvas::DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            // Depth is reversed: nearer is greater.
            depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(Canvas::COLOR_FORMAT.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}

/// A pass that keeps what Lampwick has drawn.
fn begin_pass<'a>(encoder: &'a mut wgpu::CommandEncoder, canvas: &Canvas) -> wgpu::RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &canvas.color,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Load,
                store: wgpu::StoreOp::Store,
            },
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &canvas.depth,
            depth_ops: Some(wgpu::Operations {
                load: wgpu::LoadOp::Load,
                store: wgpu::StoreOp::Store,
            }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
