//! Draws a brass ball into `ball.png`, with no window: `cargo run --example headless`.

mod common;

use lampwick::{glam::*, hecs::World, *};

fn main() -> anyhow::Result<()> {
    let (mut world, mut assets) = (World::new(), Assets::new());
    let brass = Material {
        albedo: vec3(0.9, 0.7, 0.3),
        metallic: 1.0,
        ..Default::default()
    };
    world.spawn((
        Transform::from_xyz(0.0, 0.5, 0.0),
        assets.add(Mesh::sphere(0.5, 48)),
        assets.add(brass),
    ));
    world.spawn((
        Transform::IDENTITY,
        assets.add(Mesh::plane(Vec2::splat(40.0))),
    ));
    world.spawn((
        Transform::from_xyz(2.0, 3.0, 1.0),
        PointLight {
            cast_shadows: true,
            ..Default::default()
        },
    ));
    world.spawn((AmbientLight::default(),));
    let camera = world.spawn((
        Transform::from_xyz(0.0, 1.5, 3.0).looking_at(Vec3::Y * 0.4),
        Camera::default(),
    ));

    let gpu = common::Headless::new()?;
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue)?;
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    renderer.render(
        &world,
        &assets,
        &mut View::new(camera),
        &mut encoder,
        &gpu.target,
    )?;
    gpu.save(encoder, "ball.png")
}
