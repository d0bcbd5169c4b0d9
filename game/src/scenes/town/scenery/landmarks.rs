//! The landmarks: a clock tower, and the square's fountain, stalls and strings of lights.

use std::f32::consts::FRAC_PI_2;

use lampwick::{
    Appearance, Mesh, PointLight, SpotLight, Topology, Transform,
    glam::{Vec2, Vec3, vec2, vec3},
};

use super::{
    mason::{Mason, SHADOWLESS},
    palette::{IRON, Palette, STONE, TIMBER},
};
use crate::{
    scenes::town::map::{FOUNTAIN, STALLS, TOWN},
    stage::Stage,
};

/// Where the tower stands on the high street, from west to east.
pub const TOWER: [f32; 2] = [-21.5, -16.5];
const TOWER_SIDE: f32 = TOWER[1] - TOWER[0];
const CLOCK_HEIGHT: f32 = 15.3;
const BULBS: [Vec3; 4] = [
    vec3(1.0, 0.55, 0.15),
    vec3(1.0, 0.16, 0.1),
    vec3(1.0, 0.75, 0.35),
    vec3(0.15, 0.7, 0.65),
];

pub fn build(stage: &mut Stage, palette: &Palette) {
    let mut mason = Mason::default();
    let foot = vec3(
        TOWER[0].midpoint(TOWER[1]),
        0.0,
        TOWN.min.y - TOWER_SIDE / 2.0,
    );
    mason.at(foot, 0.0, |mason| tower(mason, palette));
    mason.finish_reflected(stage);
    for from in [vec3(0.0, 7.0, 8.0), vec3(8.0, 9.0, 1.0)] {
        let flood = SpotLight {
            color: vec3(1.0, 0.6, 0.3),
            intensity: 130.0,
            range: 18.0,
            inner_angle: 0.2,
            ..Default::default()
        };
        stage.world.spawn((
            Transform::from_translation(foot + from).looking_at(foot + Vec3::Y * CLOCK_HEIGHT),
            flood,
        ));
    }
    for (at, color) in STALLS
        .into_iter()
        .zip([vec3(0.7, 0.08, 0.06), vec3(0.06, 0.35, 0.35)])
    {
        let (foot, mut mason) = (vec3(at.x, 0.0, at.y), Mason::default());
        mason.at(foot, 0.0, |mason| stall(mason, palette, color));
        mason.finish(stage, None);
        let candle = PointLight {
            color: BULBS[0],
            intensity: 7.0,
            range: 5.0,
            ..Default::default()
        };
        stage.world.spawn((
            Transform::from_translation(foot + vec3(0.0, 1.8, 0.6)),
            candle,
        ));
    }
    fountain(stage, palette);
    for (from, to) in [(-3.5, -9.0), (-9.0, -3.5)] {
        festoon(stage, palette, vec3(-10.0, 5.1, from), vec3(10.0, 5.1, to));
    }
}

fn tower(mason: &mut Mason, palette: &Palette) {
    const HEIGHT: f32 = 17.3;
    let (stone, half) = (palette.masonry.tinted(STONE * 1.2), TOWER_SIDE / 2.0);
    mason.block(stone, Vec3::ZERO, vec3(TOWER_SIDE, HEIGHT, TOWER_SIDE));
    for height in [4.5, 9.0, 13.0, HEIGHT] {
        mason.block(
            stone,
            Vec3::Y * height,
            vec3(TOWER_SIDE + 0.5, 0.35, TOWER_SIDE + 0.5),
        );
    }
    let spire = [(4.3, 0.0), (2.5, 1.4), (0.1, 6.5), (0.0, 8.0)];
    mason.turn(
        palette.tiles.tinted(vec3(0.2, 0.42, 0.4)),
        Vec3::Y * (HEIGHT + 0.35),
        4,
        &spire,
    );
    mason.block(
        palette.matte.tinted(TIMBER * 2.0),
        Vec3::Z * half,
        vec3(2.0, 3.2, 0.1),
    );

    for side in [-1.0, 0.0, 1.0] {
        mason.at(Vec3::ZERO, side * FRAC_PI_2, |mason| {
            let on_wall = |x: f32, y: f32, out: f32| vec3(x, y, half + out);
            for (x, y) in [(0.0, 6.9), (-1.0, 11.2), (1.0, 11.2)] {
                mason.panel(
                    palette.windows[1].tinted(Vec3::ONE),
                    on_wall(x, y, 0.03),
                    vec2(0.8, 2.2),
                );
            }
            let dial = |radius: f32, out: f32| -> [Vec3; 20] {
                std::array::from_fn(|step| {
                    on_wall(0.0, CLOCK_HEIGHT, out)
                        + (Vec2::from_angle(step as f32 * FRAC_PI_2 / 5.0) * radius).extend(0.0)
                })
            };
            mason.face(palette.iron.tinted(IRON), &dial(1.75, 0.03));
            mason.face(palette.dial.tinted(Vec3::ONE), &dial(1.55, 0.06));
            for (x, y) in [(0.0, 1.3), (-0.8, -0.45)] {
                mason.strip(
                    palette.iron.tinted(IRON),
                    on_wall(0.0, CLOCK_HEIGHT, 0.09),
                    on_wall(x, CLOCK_HEIGHT + y, 0.09),
                    0.18,
                );
            }
        });
    }
}

fn fountain(stage: &mut Stage, palette: &Palette) {
    let ((at, radius), mut mason) = (FOUNTAIN, Mason::default());
    let (base, inside) = (vec3(at.x, 0.0, at.y), radius - 0.35);
    let (stone, water) = (
        palette.plaster.tinted(STONE * 1.3),
        palette.iron.tinted(vec3(0.05, 0.25, 0.3)),
    );
    mason.turn(
        stone,
        base,
        12,
        &[(radius, 0.0), (radius, 0.65), (inside, 0.65), (inside, 0.4)],
    );
    mason.turn(water, base, 12, &[(inside, 0.42), (0.0, 0.42)]);
    let bowls = [
        (0.5, 0.4),
        (0.25, 1.3),
        (1.2, 1.75),
        (1.2, 1.85),
        (0.2, 1.8),
        (0.14, 2.5),
        (0.55, 2.75),
        (0.1, 2.8),
        (0.0, 3.4),
    ];
    mason.turn(stone, base, 12, &bowls);
    mason.finish(stage, None);
    for side in 0..3 {
        let out = Vec2::from_angle(2.1 * side as f32 + 1.57) * 1.5;
        let glow = PointLight {
            color: vec3(0.2, 0.8, 1.0),
            intensity: 3.0,
            range: 4.5,
            ..Default::default()
        };
        stage.world.spawn((
            Transform::from_translation(base + vec3(out.x, 0.9, out.y)),
            glow,
        ));
    }
}

/// A counter of fruit under a striped awning.
fn stall(mason: &mut Mason, palette: &Palette, color: Vec3) {
    let wood = palette.matte.tinted(TIMBER * 4.0);
    mason.block(wood, Vec3::ZERO, vec3(2.2, 0.85, 1.1));
    for (x, z) in [(-1.1, -0.55), (1.1, -0.55), (-1.1, 0.55), (1.1, 0.55)] {
        mason.block(wood, vec3(x, 0.0, z), vec3(0.08, 2.3 - 0.2 * z, 0.08));
    }
    for (x, fruit) in [
        (-0.7, vec3(0.7, 0.08, 0.04)),
        (0.0, vec3(0.8, 0.55, 0.05)),
        (0.7, vec3(0.25, 0.5, 0.08)),
    ] {
        mason.turn(
            palette.matte.tinted(fruit),
            vec3(x, 0.85, 0.1),
            6,
            &[(0.33, 0.0), (0.24, 0.16), (0.0, 0.26)],
        );
    }
    for stripe in 0..7 {
        let cloth = palette.matte.tinted(if stripe % 2 == 0 {
            color
        } else {
            Vec3::splat(0.8)
        });
        let side = [(2.0, 0.95), (2.45, -0.75), (2.5, -0.75), (2.2, 0.95)]
            .map(|(y, z)| vec3(0.38 * (stripe as f32 - 2.5), y, z));
        mason.solid(cloth, &side, Vec3::NEG_X * 0.38);
    }
}

/// A sagging wire of coloured bulbs, each a light.
fn festoon(Stage { world, assets, .. }: &mut Stage, palette: &Palette, from: Vec3, to: Vec3) {
    const SPANS: usize = 18;
    let along = |index: usize| {
        let share = index as f32 / SPANS as f32;
        from.lerp(to, share) - Vec3::Y * 4.0 * share * (1.0 - share)
    };
    let positions = (0..SPANS)
        .flat_map(|index| [along(index), along(index + 1)])
        .collect();
    let wire = assets.add(Mesh {
        topology: Topology::Lines,
        positions,
        ..Default::default()
    });
    world.spawn((
        Transform::IDENTITY,
        wire,
        palette.trim.material,
        Appearance {
            tint: Vec3::splat(0.01),
            ..SHADOWLESS
        },
    ));

    let bulb = assets.add(Mesh::sphere(0.08, 6));
    for index in 1..SPANS {
        let (place, color) = (
            Transform::from_translation(along(index) - Vec3::Y * 0.08),
            BULBS[index % BULBS.len()],
        );
        let light = PointLight {
            color,
            intensity: 1.5,
            range: 5.5,
            ..Default::default()
        };
        world.spawn((
            place,
            light,
            bulb,
            palette.glass,
            Appearance {
                emission: color * 3.0,
                ..SHADOWLESS
            },
        ));
        let (mesh, haze, billboard) = palette.halo;
        world.spawn((
            place.with_scale(Vec3::splat(1.3)),
            mesh,
            haze,
            billboard,
            Appearance {
                tint: color,
                ..SHADOWLESS
            },
        ));
    }
}
