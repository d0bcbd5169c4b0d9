//! Split screen, and a map that is drawn into a texture of its own, from one renderer in one
//! submit: `cargo run --example views` saves `views.png`.

mod common;

use lampwick::{glam::*, hecs::World, *};

const MAP_SIDE: u32 = 112;

fn main() -> anyhow::Result<()> {
    let (mut world, mut assets) = (World::new(), Assets::new());
    world.spawn((
        Transform::IDENTITY,
        assets.add(Mesh::plane(Vec2::splat(100.0))),
    ));
    world.spawn((
        Transform::IDENTITY.looking_along(vec3(1.0, -1.0, 1.0)),
        DirectionalLight::default(),
    ));
    world.spawn((Environment::from(Sky::default()),));
    let pawn = assets.add(Mesh::cone(0.5, 1.4, 32));
    let mut players =
        [(-1.0, vec3(0.8, 0.1, 0.1)), (1.0, vec3(0.1, 0.2, 0.8))].map(|(side, tint)| {
            world.spawn((
                Transform::from_xyz(1.5 * side, 0.7, 0.0),
                pawn,
                Appearance {
                    tint,
                    ..Default::default()
                },
            ));
            let eye = Transform::from_xyz(5.0 * side, 2.2, 1.2 * side).looking_at(Vec3::Y);
            View::new(world.spawn((eye, Camera::default())))
        });
    let projection = Projection::Orthographic {
        height: 7.0,
        near: 0.0,
        far: 20.0,
    };
    let above = Transform::from_xyz(0.0, 10.0, 0.0).looking_at(Vec3::ZERO);
    let mut map = View::new(world.spawn((
        above,
        Camera {
            projection,
            ..Default::default()
        },
    )));

    let gpu = common::Headless::new()?;
    let screen = gpu.target.texture();
    let map_texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("map"),
        size: wgpu::Extent3d {
            width: MAP_SIDE,
            height: MAP_SIDE,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: screen.format(),
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });

    let mut renderer = Renderer::new(&gpu.device, &gpu.queue)?;
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let (width, height) = (screen.width() / 2, screen.height());
    for (x, view) in [0, width].into_iter().zip(&mut players) {
        view.settings.viewport = Some(Viewport {
            x,
            y: 0,
            width,
            height,
        });
        renderer.render(&world, &assets, view, &mut encoder, &gpu.target)?;
    }
    renderer.render(
        &world,
        &assets,
        &mut map,
        &mut encoder,
        &map_texture.create_view(&Default::default()),
    )?;

    // The texture is the game's, to show in its UI or to read in its shaders. Here it is copied
    // between the halves.
    let origin = wgpu::Origin3d {
        x: width - MAP_SIDE / 2,
        y: 0,
        z: 0,
    };
    let place = wgpu::TexelCopyTextureInfo {
        origin,
        ..screen.as_image_copy()
    };
    encoder.copy_texture_to_texture(map_texture.as_image_copy(), place, map_texture.size());
    gpu.save(encoder, "views.png")
}
