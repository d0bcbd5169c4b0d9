//! The square's clock tower, fountain and strings of lights.

use std::f32::consts::FRAC_PI_2;

use lampwick::{
    Appearance, Mesh, PointLight, Topology, Transform,
    glam::{Vec2, Vec3, vec2, vec3},
};

use super::{
    IRON, STONE, TIMBER,
    mason::{Mason, SHADOWLESS},
    palette::Palette,
};
use crate::{
    scenes::town::map::{FOUNTAIN, TOWN},
    stage::Stage,
};

pub const TOWER_SIDE: f32 = 6.0;
const BULBS: [Vec3; 4] = [vec3(1.0, 0.55, 0.15), vec3(1.0, 0.16, 0.1), vec3(1.0, 0.75, 0.35), vec3(0.15, 0.7, 0.65)];

pub fn build(stage: &mut Stage, palette: &Palette) {
    let mut mason = Mason::default();
    mason.at(vec3(0.0, 0.0, TOWN.min.y - TOWER_SIDE / 2.0), 0.0, |mason| tower(mason, palette));
    mason.finish_reflected(stage);
    fountain(stage, palette);
    for (from, to) in [(-3.5, -9.0), (-9.0, -3.5)] {
        festoon(stage, palette, vec3(-10.0, 5.1, from), vec3(10.0, 5.1, to));
    }
}

fn tower(mason: &mut Mason, palette: &Palette) {
    const HEIGHT: f32 = 21.0;
    let (stone, half) = ((palette.masonry, STONE * 1.2), TOWER_SIDE / 2.0);
    mason.block(stone, Vec3::ZERO, vec3(TOWER_SIDE, HEIGHT, TOWER_SIDE));
    for height in [4.5, 11.5, 16.3, HEIGHT] {
        mason.block(stone, Vec3::Y * height, vec3(TOWER_SIDE + 0.5, 0.35, TOWER_SIDE + 0.5));
    }
    let spire = [(5.0, 0.0), (3.0, 1.8), (0.12, 10.0), (0.0, 12.0)];
    mason.turn((palette.tiles, vec3(0.2, 0.42, 0.4)), Vec3::Y * (HEIGHT + 0.35), 4, &spire);
    mason.block((palette.matte, TIMBER * 2.0), Vec3::Z * half, vec3(2.0, 3.2, 0.1));

    for side in [-1.0, 0.0, 1.0] {
        mason.at(Vec3::ZERO, side * FRAC_PI_2, |mason| {
            let on_wall = |x: f32, y: f32, out: f32| vec3(x, y, half + out);
            for (x, y) in [(0.0, 8.0), (-1.2, 14.0), (1.2, 14.0)] {
                mason.panel((palette.windows[1], Vec3::ONE), on_wall(x, y, 0.03), vec2(0.8, 2.2));
            }
            let dial = |radius: f32, out: f32| -> [Vec3; 20] {
                std::array::from_fn(|step| {
                    on_wall(0.0, 18.8, out) + (Vec2::from_angle(step as f32 * FRAC_PI_2 / 5.0) * radius).extend(0.0)
                })
            };
            mason.face((palette.iron, IRON), &dial(1.75, 0.03));
            mason.face((palette.dial, Vec3::ONE), &dial(1.55, 0.06));
            for (x, y) in [(0.0, 1.3), (-0.8, -0.45)] {
                mason.strip((palette.iron, IRON), on_wall(0.0, 18.8, 0.09), on_wall(x, 18.8 + y, 0.09), 0.18);
            }
        });
    }
}

fn fountain(stage: &mut Stage, palette: &Palette) {
    let ((at, radius), mut mason) = (FOUNTAIN, Mason::default());
    let (base, inside) = (vec3(at.x, 0.0, at.y), radius - 0.35);
    let (stone, water) = ((palette.plaster, STONE * 1.3), (palette.iron, vec3(0.05, 0.25, 0.3)));
    mason.turn(stone, base, 12, &[(radius, 0.0), (radius, 0.65), (inside, 0.65), (inside, 0.4)]);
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
        let glow = PointLight { color: vec3(0.2, 0.8, 1.0), intensity: 3.0, range: 4.5, ..Default::default() };
        stage.world.spawn((Transform::from_translation(base + vec3(out.x, 0.9, out.y)), glow));
    }
}

/// A sagging wire of coloured bulbs, each a light.
fn festoon(Stage { world, assets, .. }: &mut Stage, palette: &Palette, from: Vec3, to: Vec3) {
    const SPANS: usize = 18;
    let along = |index: usize| {
        let share = index as f32 / SPANS as f32;
        from.lerp(to, share) - Vec3::Y * 4.0 * share * (1.0 - share)
    };
    let positions = (0..SPANS).flat_map(|index| [along(index), along(index + 1)]).collect();
    let wire = assets.add(Mesh { topology: Topology::Lines, positions, ..Default::default() });
    world.spawn((Transform::IDENTITY, wire, palette.matte, Appearance { tint: Vec3::splat(0.01), ..SHADOWLESS }));

    let bulb = assets.add(Mesh::sphere(0.08, 6));
    for index in 1..SPANS {
        let (place, color) = (Transform::from_translation(along(index) - Vec3::Y * 0.08), BULBS[index % BULBS.len()]);
        let light = PointLight { color, intensity: 1.5, range: 5.5, ..Default::default() };
        world.spawn((place, light, bulb, palette.glass, Appearance { emission: color * 3.0, ..SHADOWLESS }));
        let (mesh, haze, billboard) = palette.halo;
        world.spawn((
            place.with_scale(Vec3::splat(1.3)),
            mesh,
            haze,
            billboard,
            Appearance { tint: color, ..SHADOWLESS },
        ));
    }
}
