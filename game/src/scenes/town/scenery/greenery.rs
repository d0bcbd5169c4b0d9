//! Lawns, hedges and trees.

use fastrand::Rng;
use lampwick::{
    Mesh,
    glam::{Vec2, Vec3, vec2, vec3},
};

use super::{
    house,
    mason::Mason,
    palette::{Palette, TIMBER},
};
use crate::{
    scenes::town::map::{BLOCKS, LAWN_EDGE, TOWN, TREES},
    stage::Stage,
};

pub const LAWN: Vec3 = vec3(0.13, 0.24, 0.1);
const LEAVES: [Vec3; 4] = [
    vec3(0.08, 0.2, 0.07),
    vec3(0.14, 0.24, 0.06),
    vec3(0.06, 0.17, 0.1),
    vec3(0.42, 0.2, 0.05),
];

pub fn build(stage: &mut Stage, palette: &Palette, random: &mut Rng) {
    let mut trees = TREES.to_vec();
    for block in BLOCKS {
        let (min, max) = (block.min, block.max - Vec2::Y * house::DEPTH);
        let mut mason = Mason::default();
        mason.floor(palette.grass.tinted(LAWN), min, max, 0.03);
        let (min, max) = (min + 0.4, max - vec2(0.4, 0.0));
        for (from, to) in [
            (min, max.with_y(min.y)),
            (min, max.with_x(min.x)),
            (min.with_x(max.x), max),
        ] {
            hedge(&mut mason, palette, from, to);
        }
        mason.finish(stage, None);
        trees.extend(
            [vec2(0.2, 0.65), vec2(0.55, 0.75), vec2(0.82, 0.6)]
                .map(|share| min + share * (max - min)),
        );
    }

    let mut mason = Mason::default();
    let (west, east, south) = (TOWN.min.x - 0.4, TOWN.max.x + 0.4, TOWN.max.y + 0.4);
    hedge(&mut mason, palette, vec2(west, south), vec2(east, south));
    for x in [west, east] {
        hedge(&mut mason, palette, vec2(x, LAWN_EDGE), vec2(x, south));
        trees.extend([
            vec2(x * 1.1, -15.0),
            vec2(x * 1.25, -18.0),
            vec2(x * 1.15, 18.0),
            vec2(x * 1.4, 15.0),
        ]);
    }
    mason.finish(stage, None);
    trees.extend((0..16).map(|index| vec2(-50.0 - 3.5 * index as f32, 15.0 + 26.0 * random.f32())));

    for at in trees {
        let mut mason = Mason::default();
        mason.at(vec3(at.x, 0.0, at.y), 6.0 * random.f32(), |mason| {
            tree(mason, palette, random)
        });
        mason.finish(stage, None);
    }
}

fn hedge(mason: &mut Mason, palette: &Palette, from: Vec2, to: Vec2) {
    let (middle, size) = (from.midpoint(to), (to - from).abs() + 0.8);
    mason.block(
        palette.grass.tinted(LAWN),
        vec3(middle.x, 0.0, middle.y),
        vec3(size.x, 1.0, size.y),
    );
}

fn tree(mason: &mut Mason, palette: &Palette, random: &mut Rng) {
    let (size, leaves) = (
        0.85 + 0.35 * random.f32(),
        LEAVES[random.usize(..LEAVES.len())],
    );
    mason.turn(
        palette.matte.tinted(TIMBER * 2.0),
        Vec3::ZERO,
        6,
        &[(0.32, 0.0), (0.19, 0.5), (0.13, 3.6)],
    );
    let ball = Mesh::sphere(1.0, 8);
    for index in 0..7 {
        // A spiral of clumps that narrows towards the top.
        let up = index as f32 / 6.0;
        let out = Vec2::from_angle(2.4 * index as f32) * 1.25 * (1.0 - up * up);
        let (center, radius) = (
            vec3(out.x, 3.0 + 1.9 * up, out.y) * size,
            size * (0.9 + 0.35 * random.f32()),
        );
        let lumpy = |at: Vec3| {
            center + at * radius * (1.0 + 0.14 * (at + center).dot(vec3(7.1, 5.3, 9.7)).sin())
        };
        mason.shape(
            palette.matte.tinted(leaves * (0.7 + 0.6 * up)),
            &ball,
            lumpy,
        );
    }
}
