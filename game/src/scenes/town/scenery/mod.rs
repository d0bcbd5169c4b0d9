//! All of the town that stands still. It is made in code, with no files.

mod canal;
mod greenery;
mod house;
mod landmarks;
pub mod mason;
pub mod palette;
pub mod textures;

use lampwick::glam::{vec2, vec3};
use mason::Mason;
use palette::{PAVING, Palette, STONE};

use super::map::{BLOCKS, CANAL, LAWN_EDGE, TOWN};
use crate::stage::Stage;

pub fn build(stage: &mut Stage) -> Palette {
    let palette = Palette::new(&mut stage.assets);
    let random = &mut fastrand::Rng::with_seed(7);
    ground(stage, &palette);
    canal::build(stage, &palette);
    landmarks::build(stage, &palette);

    let quay = BLOCKS[0].max.y;
    let [west, east] = BLOCKS.map(|block| [block.min.x, block.max.x]);
    for extent in [west, east, [-72.0, TOWN.min.x], [TOWN.max.x, 56.0]] {
        house::row(stage, &palette, random, extent, quay, true);
    }

    for extent in [[-54.0, landmarks::TOWER[0]], [landmarks::TOWER[1], 54.0]] {
        house::row(stage, &palette, random, extent, TOWN.min.y, false);
    }
    greenery::build(stage, &palette, random);
    palette
}

fn ground(stage: &mut Stage, palette: &Palette) {
    let (mut mason, west, east) = (Mason::default(), CANAL.min.x, CANAL.max.x);
    let (paving, lawn) = (
        palette.cobbles.tinted(PAVING),
        palette.grass.tinted(greenery::LAWN),
    );
    for (paint, north, south) in [
        (lawn, -160.0, TOWN.min.y - 1.0),
        (paving, TOWN.min.y - 1.0, CANAL.min.y),
        (paving, CANAL.max.y, LAWN_EDGE),
        (lawn, LAWN_EDGE, 70.0),
    ] {
        mason.floor(paint, vec2(west, north), vec2(east, south), 0.0);
    }
    // Low walls close the streets where the town goes on but the game doesn't.
    for x in [TOWN.min.x - 0.25, TOWN.max.x + 0.25] {
        for (north, south) in [(TOWN.min.y, CANAL.min.y), (CANAL.max.y, LAWN_EDGE)] {
            mason.block(
                palette.masonry.tinted(STONE),
                vec3(x, 0.0, north.midpoint(south)),
                vec3(0.45, 0.8, south - north),
            );
        }
    }
    mason.finish(stage, None);
}
