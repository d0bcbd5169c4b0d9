// What the culling passes share: counters that start each frame at zero, and the tiles' bounds.

import package::shading::view::view;

// Counters are spread over shards, a cache line each, so that few threads contend for one.
const STAT_SHARDS = 16u;
const SHARD_WORDS = 16u;
const VISIBLE_LIGHTS = 0u;
const LIT_TILES = 1u;
const LIGHTS_WALKED = 2u;
const LIGHTS_TESTED = 3u;

struct Tally {
    stats: array<atomic<u32>, STAT_SHARDS * SHARD_WORDS>,
    entries: atomic<u32>,
    masks: atomic<u32>,
    // Two words of depth for each cell, then a count of lights for each shard and cell.
    cells: array<atomic<u32>>,
}

@group(1) @binding(auto) var<storage, read_write> tally: Tally;

struct Box {
    low: vec3f,
    high: vec3f,
}

const EMPTY_BOX = Box(vec3f(1e19), vec3f(-1e19));

// An empty one is too far off to touch anything.
struct Bounds {
    center: vec3f,
    radius: f32,
    half: vec3f,
}

fn bounds_of(box: Box) -> Bounds {
    let is_empty = box.low.x > box.high.x;
    let half = select(0.5 * (box.high - box.low), vec3f(), is_empty);
    return Bounds(box.low + half, length(half), half);
}

// The nearer and the farther of each tile's surfaces, in level space.
@group(1) @binding(auto) var<storage, read_write> tile_bounds: array<array<Bounds, 2>>;

fn add_stat(shard: u32, stat: u32, amount: u32) {
    if amount > 0u {
        atomicAdd(&tally.stats[shard % STAT_SHARDS * SHARD_WORDS + stat], amount);
    }
}

// Distances beyond the near plane order like their bits. The nearest is inverted, so that both grow from zero.
fn depth_words(nearest: f32, farthest: f32) -> vec2u {
    let bits = bitcast<vec2u>(max(vec2f(nearest, farthest) - view.camera.near, vec2f(1e-30)));
    return vec2u(~bits.x, bits.y);
}

fn count_index(shard: u32, cell: u32) -> u32 {
    return (2u + shard) * view.grid.cell_count + cell;
}

// Level space is relative space, turned about Y to face as the camera does. A tile's patch of floor
// fits a box there closely, where boxes along the world's or the camera's axes would be mostly air.
fn level_space(relative: vec3f) -> vec3f {
    let right = view.grid.level_right;
    return vec3f(dot(relative.xz, right), relative.y, relative.z * right.x - relative.x * right.y);
}

fn grown(box: Box, point: vec3f) -> Box {
    return Box(min(box.low, point), max(box.high, point));
}
