//! A board game whose own component places its meshes, lights and camera, with no `Transform` to
//! keep in step: `cargo run --example own_transform` saves `board.png`.

mod common;

use lampwick::{glam::*, hecs::World, *};

#[derive(Clone, Copy, Default)]
struct Place {
    square: IVec2,
    height: f32,
    tilt: f32,
}

impl Placement for Place {
    fn matrix(&self) -> Affine3A {
        let position = self.square.as_vec2().extend(self.height).xzy();
        Affine3A::from_rotation_translation(Quat::from_rotation_x(self.tilt), position)
    }
}

fn main() -> anyhow::Result<()> {
    let (mut world, mut assets) = (World::new(), Assets::new());
    place_by::<Place>(&mut world);
    let (tile, pawn) = (
        assets.add(Mesh::plane(Vec2::ONE)),
        assets.add(Mesh::cone(0.3, 0.9, 32)),
    );
    for square in (-3..=3).flat_map(|x| (-3..=3).map(move |y| ivec2(x, y))) {
        let tint = Vec3::splat(if square.element_sum() % 2 == 0 {
            1.0
        } else {
            0.3
        });
        world.spawn((
            Place {
                square,
                ..Default::default()
            },
            tile,
            Appearance {
                tint,
                ..Default::default()
            },
        ));
    }
    let pawns = [ivec2(-2, 1), ivec2(2, 0), ivec2(0, -2), ivec2(0, 2)];
    let pawns = pawns.map(|square| {
        world.spawn((
            Place {
                square,
                height: 0.45,
                tilt: 0.0,
            },
            pawn,
        ))
    });
    let lamp = PointLight {
        color: vec3(1.0, 0.7, 0.4),
        intensity: 12.0,
        cast_shadows: true,
        ..Default::default()
    };
    world.spawn((
        Place {
            height: 1.5,
            ..Default::default()
        },
        lamp,
        Parent(pawns[3]),
    ));
    world.spawn((AmbientLight::default(),));
    let camera = world.spawn((
        Place {
            square: ivec2(0, 6),
            height: 5.0,
            tilt: -0.75,
        },
        Camera::default(),
    ));

    // A move, which the lamp follows.
    world.query_one_mut::<&mut Place>(pawns[3])?.square.y -= 2;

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
    gpu.save(encoder, "board.png")
}
