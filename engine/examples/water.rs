//! Draws rippling water into `water.png`, with a surface shader: `cargo run --example water`.

mod common;

use lampwick::{glam::*, hecs::World, *};

fn main() -> anyhow::Result<()> {
    let (mut world, mut assets) = (World::new(), Assets::new());
    let shader = assets.add(SurfaceShader::new(
        "water.wgsl",
        include_str!("water.wgsl"),
    )?);
    let mut ripples = CustomSurface {
        reach: 0.1,
        ..CustomSurface::new(shader)
    };
    // A game sets the time again on every frame, through `Assets::get_mut`.
    ripples.set("time", 2.0).set("splash", vec2(0.6, 0.0));
    let water = Material {
        albedo: vec3(0.01, 0.09, 0.11),
        roughness: 0.08,
        ior: 1.33,
        custom: Some(ripples),
        ..Default::default()
    };
    world.spawn((
        Transform::IDENTITY,
        assets.add(sheet(200)),
        assets.add(water),
    ));
    add_scenery(&mut world, &mut assets);
    let camera = world.spawn((
        Transform::from_xyz(0.0, 1.6, 4.5).looking_at(vec3(0.0, 0.35, 0.0)),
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
    gpu.save(encoder, "water.png")
}

/// A square that reaches the horizon, with its vertices closest together in the middle.
fn sheet(cells: u32) -> Mesh {
    let mut mesh = Mesh::subdivided_plane(Vec2::splat(14.0), UVec2::splat(cells));
    mesh.positions
        .iter_mut()
        .for_each(|position| *position = 0.5 * position.map(f32::sinh));
    mesh
}

/// A low sun, a buoy, and a row of posts with lanterns.
fn add_scenery(world: &mut World, assets: &mut Assets) {
    let sun = DirectionalLight {
        color: vec3(1.0, 0.75, 0.5),
        intensity: 5.0,
        ..Default::default()
    };
    let direction = vec3(0.55, 0.3, -1.0).normalize();
    world.spawn((Transform::IDENTITY.looking_along(-direction), sun));
    let sky = Sky {
        sun: Some(Sun {
            direction,
            illuminance: sun.color * sun.intensity,
        }),
        ..Default::default()
    };
    world.spawn((Environment::from(sky),));

    let red = assets.add(Material {
        albedo: vec3(0.8, 0.08, 0.04),
        roughness: 0.3,
        ..Default::default()
    });
    world.spawn((
        Transform::from_xyz(0.6, 0.1, 0.0),
        assets.add(Mesh::sphere(0.3, 48)),
        red,
    ));
    let wood = assets.add(Material {
        albedo: vec3(0.3, 0.18, 0.1),
        roughness: 0.8,
        ..Default::default()
    });
    let glass = assets.add(Material {
        emission: vec3(12.0, 6.0, 2.0),
        ..Default::default()
    });
    let (post, globe) = (
        assets.add(Mesh::cylinder(0.07, 2.4, 24)),
        assets.add(Mesh::sphere(0.1, 24)),
    );
    let lantern = PointLight {
        color: vec3(1.0, 0.55, 0.2),
        intensity: 3.0,
        ..Default::default()
    };
    for step in 0..5 {
        let Vec2 { x, y: z } = vec2(-2.0, 0.5) + vec2(0.2, -2.0) * step as f32;
        world.spawn((Transform::from_xyz(x, 0.0, z), post, wood));
        world.spawn((Transform::from_xyz(x, 1.3, z), globe, glass, lantern));
    }
}
