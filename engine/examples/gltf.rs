//! Draws a glTF file under the sun, half a second into its first animation, into `model.png`:
//! `cargo run --example gltf -- fox.glb`.

mod common;

use anyhow::Context;
use lampwick::{glam::*, hecs::World, *};

fn main() -> anyhow::Result<()> {
    let model = Model::load(
        std::env::args_os()
            .nth(1)
            .context("name a .gltf or .glb file")?,
    )?;
    model
        .warnings()
        .iter()
        .for_each(|warning| eprintln!("{warning}"));
    let (mut world, mut assets) = (World::new(), Assets::new());
    let root = model
        .add_to(&mut assets)
        .spawn(&mut world, Transform::IDENTITY);
    if let Ok(animator) = world.query_one_mut::<&mut Animator>(root) {
        animator.play(0);
    }
    animate(&mut world, 0.5);

    let bounds = bounds(&world, &assets).context("it has no meshes")?;
    let (center, radius) = (bounds.center(), bounds.half().length());
    let floor = assets.add(Mesh::plane(Vec2::splat(100.0 * radius)));
    world.spawn((
        Transform::from_translation(center.with_y(bounds.min.y)),
        floor,
    ));
    world.spawn((
        Transform::IDENTITY.looking_along(vec3(-2.0, -2.0, -0.5)),
        DirectionalLight::default(),
    ));
    world.spawn((Environment::from(Sky::default()),));
    let eye = Transform::from_translation(center + vec3(1.5, 0.6, 1.5) * radius).looking_at(center);
    let projection = Projection::Perspective {
        fov_y: 0.9,
        near: 0.1 * radius,
        far: f32::INFINITY,
    };
    let camera = world.spawn((
        eye,
        Camera {
            projection,
            ..Default::default()
        },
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
    gpu.save(encoder, "model.png")
}

fn bounds(world: &World, assets: &Assets) -> Option<Aabb> {
    let placed = |(entity, &mesh)| {
        Some(
            assets
                .get::<Mesh>(mesh)?
                .bounds()
                .transformed(&world_matrix(world, entity)?),
        )
    };
    world
        .query::<(hecs::Entity, &Handle<Mesh>)>()
        .iter()
        .filter_map(placed)
        .reduce(Aabb::union)
}
