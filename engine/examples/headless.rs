//! Draws a brass ball into `ball.png`, with no window: `cargo run --example headless`.

use lampwick::{
    AmbientLight, Assets, Camera, Material, Mesh, PointLight, Renderer, Transform, View,
    glam::{Vec2, Vec3},
    hecs::World,
    wgpu,
};

const SIZE: wgpu::Extent3d = wgpu::Extent3d { width: 640, height: 360, depth_or_array_layers: 1 };

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Renderer::device_descriptor(&adapter)))?;
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: SIZE,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });

    let (mut world, mut assets) = (World::new(), Assets::new());
    let brass = Material { albedo: Vec3::new(0.9, 0.7, 0.3), metallic: 1.0, ..Default::default() };
    world.spawn((Transform::from_xyz(0.0, 0.5, 0.0), assets.add(Mesh::sphere(0.5, 48)), assets.add(brass)));
    world.spawn((Transform::IDENTITY, assets.add(Mesh::plane(Vec2::splat(40.0)))));
    world.spawn((Transform::from_xyz(2.0, 3.0, 1.0), PointLight { cast_shadows: true, ..Default::default() }));
    world.spawn((AmbientLight::default(),));
    let camera = world.spawn((Transform::from_xyz(0.0, 1.5, 3.0).looking_at(Vec3::Y * 0.4), Camera::default()));

    let mut renderer = Renderer::new(&device, &queue)?;
    let mut view = View::new(camera);
    let mut encoder = device.create_command_encoder(&Default::default());
    renderer.render(&world, &assets, &mut view, &mut encoder, &texture.create_view(&Default::default()))?;

    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (4 * SIZE.width * SIZE.height).into(),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIZE.width), ..Default::default() };
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        SIZE,
    );
    encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    image::save_buffer("ball.png", &buffer.get_mapped_range(..)?, SIZE.width, SIZE.height, image::ColorType::Rgba8)?;
    Ok(())
}
