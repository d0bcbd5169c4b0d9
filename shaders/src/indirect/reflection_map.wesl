// A reflection map: the light from every direction, blurred for each roughness, in tiles of one texture.
//
//     +-----------+-----+     Tiles 0 to 6 are octahedral, and ever rougher. Their outer texels lie on the
//     |           |  1  |     octahedron's seams, so bilinear filtering needs no border.
//     |     0     +--+--+
//     |           |2 |        Tile 7 holds the integral of the BRDF.
//     +-----------+3 4567

import package::gpu::octahedron::{flatten, unflatten};

// Its lobe is the cosine's, so it is also the diffuse irradiance, over π.
const ROUGHEST_TILE = 6.0;
const BRDF_TILE = 7.0;

// The lobe's width about doubles from one tile to the next.
fn roughness_of_tile(tile: f32) -> f32 {
    let root = (tile + 2.0) / 8.0;
    return root * root;
}

fn tile_of_roughness(roughness: f32) -> f32 {
    return clamp(8.0 * sqrt(roughness) - 2.0, 0.0, ROUGHEST_TILE);
}

// A tile's corner, and the steps from its first texel to its last, in a map whose first tile has this side.
// The last row and column go unused. That puts texels on the octahedron's creases, which would otherwise show.
fn tile_area(tile: f32, first_side: f32) -> vec3f {
    let side = first_side / f32(1i << u32(min(tile, 4.0)));
    let corner = vec2f(first_side + max(tile - 4.0, 0.0) * side, first_side - 2.0 * side);
    return vec3f(select(vec2f(), corner, tile > 0.0), side - 2.0);
}

// From a direction of any length to the unit square.
fn to_square(direction: vec3f) -> vec2f {
    return flatten(direction) * 0.5 + 0.5;
}

// The point of the octahedron, which is not of unit length.
fn from_square(place: vec2f) -> vec3f {
    return unflatten(place * 2.0 - 1.0);
}
