//! The canal's banks, bridges and boats.

use std::f32::consts::FRAC_PI_2;

use lampwick::glam::{Vec3, vec2, vec3};

use super::{
    mason::Mason,
    palette::{PAVING, Palette, STONE, TIMBER},
};
use crate::{
    scenes::town::map::{self, BRIDGES, CANAL, Plot, WATER_LEVEL},
    stage::Stage,
};

/// One more bridge, out of the player's reach, that closes the view.
const FAR_BRIDGE: Plot = Plot::new([-54.0, -50.0], [2.0, 12.0]);

pub fn build(stage: &mut Stage, palette: &Palette) {
    let mut mason = Mason::default();
    let (middle, length) = (CANAL.min.x.midpoint(CANAL.max.x), CANAL.max.x - CANAL.min.x);
    for bank in [CANAL.min.y, CANAL.max.y] {
        let foot = vec3(middle, WATER_LEVEL, bank);
        mason.block(
            palette.masonry.tinted(STONE),
            foot,
            vec3(length, 0.12 - WATER_LEVEL, 0.5),
        );
    }
    mason.finish_reflected(stage);

    for plot in BRIDGES.into_iter().chain([FAR_BRIDGE]) {
        let (mut mason, size) = (Mason::default(), plot.max - plot.min);
        mason.at(vec3(plot.min.x, 0.0, plot.min.y), -FRAC_PI_2, |mason| {
            bridge(mason, palette, size.y, size.x)
        });
        mason.finish_reflected(stage);
    }
    for (x, z, color) in [
        (24.5, 4.4, vec3(0.4, 0.08, 0.05)),
        (-4.5, 4.3, vec3(0.15, 0.4, 0.5)),
        (-27.0, 9.6, TIMBER * 3.0),
    ] {
        let mut mason = Mason::default();
        mason.at(vec3(x, WATER_LEVEL, z), 0.03, |mason| {
            boat(mason, palette, color)
        });
        mason.finish_reflected(stage);
    }
}

/// A bridge that spans +X, and whose width runs along −Z.
fn bridge(mason: &mut Mason, palette: &Palette, span: f32, width: f32) {
    const SLICES: u32 = 20;
    const PARAPET: f32 = 0.35;
    let deck = |across: f32| vec3(across * span, map::bridge_height(across) + 0.01, 0.0);
    let arch = |across: f32| {
        let rise = (1.0 - ((across - 0.5) / 0.35).powi(2)).max(0.0).sqrt();
        deck(across).with_y(WATER_LEVEL + rise * (map::BRIDGE_RISE - WATER_LEVEL - 0.35))
    };
    for slice in 0..SLICES {
        let (from, to) = (
            slice as f32 / SLICES as f32,
            (slice + 1) as f32 / SLICES as f32,
        );
        mason.solid(
            palette.cobbles.tinted(PAVING),
            &[arch(from), arch(to), deck(to), deck(from)],
            Vec3::NEG_Z * width,
        );
        for side in [PARAPET, -width] {
            let (wall, cap) = (Vec3::Y * 0.65, Vec3::Y * 0.78);
            let face = [arch(from), arch(to), deck(to) + wall, deck(from) + wall];
            mason.solid(
                palette.masonry.tinted(STONE),
                &face.map(|at| at.with_z(side)),
                Vec3::NEG_Z * PARAPET,
            );
            let coping = [
                deck(from) + wall,
                deck(to) + wall,
                deck(to) + cap,
                deck(from) + cap,
            ];
            mason.solid(
                palette.plaster.tinted(STONE),
                &coping.map(|at| at.with_z(side + 0.06)),
                Vec3::NEG_Z * (PARAPET + 0.12),
            );
        }
    }
    for (x, z) in [0.0, span]
        .into_iter()
        .flat_map(|x| [(x, PARAPET / 2.0), (x, -width - PARAPET / 2.0)])
    {
        mason.turn(
            palette.masonry.tinted(STONE),
            vec3(x, 0.0, z),
            4,
            &[(0.42, 0.0), (0.42, 1.0), (0.5, 1.0), (0.0, 1.3)],
        );
    }
}

fn boat(mason: &mut Mason, palette: &Palette, color: Vec3) {
    let outline = [
        vec2(-1.9, 0.45),
        vec2(-0.6, 0.7),
        vec2(0.9, 0.62),
        vec2(2.1, 0.0),
        vec2(0.9, -0.62),
        vec2(-0.6, -0.7),
        vec2(-1.9, -0.45),
    ];
    let rim = outline.map(|at| vec3(at.x, 0.42 + 0.04 * at.x * at.x, at.y));
    let keel = outline.map(|at| vec3(at.x * 0.85, 0.02, at.y * 0.6));
    let wood = palette.matte.tinted(TIMBER * 4.0);
    mason.face(wood, &keel);
    for (from, to) in (0..outline.len()).map(|index| (index, (index + 1) % outline.len())) {
        mason.face(
            palette.matte.tinted(color),
            &[keel[from], keel[to], rim[to], rim[from]],
        );
        mason.face(wood, &[rim[from], rim[to], keel[to], keel[from]]);
    }
    for x in [-0.9, 0.5] {
        mason.block(wood, vec3(x, 0.3, 0.0), vec3(0.3, 0.05, 1.15));
    }
}
