// The light grid, and the walk through it that finds a pixel's lights.
//
// The screen is cut into blocks, which are the cells of level 0. Each further level has cells twice as
// wide. A light is listed in the few cells that it touches at the first level that fits its size.
// A block has a cluster for each of its tiles and, for blended surfaces and fog, for each slice of depth.
// A cluster is a bit mask over the lists of the cells above it.

import package::gpu::math::whole;
import package::gpu::table::table_row;
import package::shading::rounds::is_in_round;
import package::shading::view::view;

const TILE = 8u;
const BLOCK_TILES = 4u;
const BLOCK = TILE * BLOCK_TILES;
const TILE_CLUSTERS = BLOCK_TILES * BLOCK_TILES;
const SLICES = 32u;
const NONE = 0xffffffffu;

// A cell's words in `grid`: its list's length and start, and where its masks start, or NONE.
const CELL_WORDS = 3u;

struct Grid {
    blocks: vec2u,
    levels: u32,
    // The most cells that a light touches along each axis.
    span: u32,
    cell_count: u32,
    clusters_per_block: u32,
    shards: u32,
    lights_per_invocation: u32,
    entries_start: u32,
    masks_start: u32,
    mask_capacity: u32,
    // How many workgroups share the masks of one block.
    mask_workers: u32,
    // The first and last blocks that have slices.
    sliced_blocks: vec4u,
    // Slice s starts at the distance `x + y·(2^(s/z) − 1)`, and the last one ends at `w`.
    slicing: vec4f,
    // The camera's right, flattened onto the ground.
    level_right: vec2f,
    // Without masks, an entry ends in two numbers of this many bits: the first and the last slice that its light touches.
    // Those slices are steps in the bits of `distance − slicing.x + slicing.y`, shifted by this.
    slice_bits: u32,
    slice_shift: u32,
}

@if(STORAGE && !CULLING) @group(0) @binding(auto) var<storage> grid: array<u32>;
@if(STORAGE && CULLING) @group(0) @binding(auto) var<storage, read_write> grid: array<u32>;
@if(!STORAGE) @group(0) @binding(auto) var grid: texture_2d<u32>;

fn grid_word(index: u32) -> u32 {
    @if(STORAGE) return grid[index];
    @else return table_row(grid, index / 4u)[index % 4u];
}

fn level_size(level: u32) -> vec2u {
    return ((view.grid.blocks - 1u) >> vec2u(level)) + 1u;
}

fn level_cells(level: u32) -> u32 {
    return level_size(level).x * level_size(level).y;
}

// The index, within a level, of the cell over a block.
fn cell_over(block: vec2u, level: u32) -> u32 {
    return (block.y >> level) * level_size(level).x + (block.x >> level);
}

fn mask_words(count: u32) -> u32 {
    return (count + 31u) / 32u;
}

// Where a cluster's mask starts, among those of a cell with `count` lights.
fn mask_offset(block: vec2u, level: u32, cluster: u32, count: u32) -> u32 {
    let inside = block & vec2u((1u << level) - 1u);
    return (((inside.y << level) + inside.x) * view.grid.clusters_per_block + cluster) * mask_words(count);
}

// How many slices lie before a distance.
fn slice_place(distance: f32) -> f32 {
    let slicing = view.grid.slicing;
    return log2(max(distance - slicing.x, 0.0) / slicing.y + 1.0) * slicing.z;
}

fn slice_start(place: f32) -> f32 {
    let slicing = view.grid.slicing;
    return select(slicing.x + slicing.y * (exp2(place / slicing.z) - 1.0), slicing.w, place >= f32(SLICES));
}

// Lights come in runs: `while next_run(&walk) { while walk.left != 0u { … take_light(&walk) … } }`.
// That keeps the inner loop down to one test.
struct Walk {
    block: vec2u,
    cluster: u32,
    level: u32,
    level_start: u32,
    // What is still to come of the current list, and its next mask word. The first list is the unculled lights.
    entry: u32,
    end: u32,
    mask: u32,
    // Where the current run starts, and what is left of it: a bit for each light, or else their count.
    run: u32,
    left: u32,
    @if(ROUNDS) list_start: u32,
    // The run's lights, in order.
    @if(!STORAGE && !ROUNDS) queue: vec4u,
}

fn walk_cluster(block: vec2u, cluster: u32) -> Walk {
    var walk: Walk;
    walk.block = block;
    walk.cluster = cluster;
    walk.entry = view.lights.sun_count;
    @if(ROUNDS) walk.entry += view.round.index;
    walk.end = view.lights.unculled_count;
    walk.mask = NONE;
    return walk;
}

fn walk_tile(tile: vec2u) -> Walk {
    let inside = tile % BLOCK_TILES;
    return walk_cluster(tile / BLOCK_TILES, inside.y * BLOCK_TILES + inside.x);
}

// A pixel's block, and the cluster of that block that holds a distance.
fn cluster_at(pixel: vec2u, distance: f32) -> vec3u {
    @if(STORAGE) return vec3u(pixel / BLOCK, TILE_CLUSTERS + min(whole(floor(slice_place(distance))), SLICES - 1u));
    @else {
        let slicing = view.grid.slicing;
        let steps = bitcast<u32>(max(distance - slicing.x, 0.0) + slicing.y) - bitcast<u32>(slicing.y);
        return vec3u(pixel / BLOCK, min(steps >> view.grid.slice_shift, (1u << view.grid.slice_bits) - 1u));
    }
}

fn enter_next_cell(walk: ptr<function, Walk>) {
    let cell = CELL_WORDS * (walk.level_start + cell_over(walk.block, walk.level));
    let count = grid_word(cell);
    @if(ROUNDS) let overshoot = walk.entry - walk.end;
    walk.entry = grid_word(cell + 1u);
    walk.end = walk.entry + count;
    @if(STORAGE) {
        let masks = grid_word(cell + 2u);
        walk.mask = select(masks + mask_offset(walk.block, walk.level, walk.cluster, count), NONE, masks == NONE);
    }
    @if(ROUNDS) walk.list_start = walk.entry;
    @if(ROUNDS) walk.entry += overshoot;
    walk.level_start += level_cells(walk.level);
    walk.level++;
}

// Queues those of the next four entries whose lights touch the walk's slice.
@if(!STORAGE && !ROUNDS)
fn take_row(walk: ptr<function, Walk>, length: u32) {
    const PLACES = vec4u(0u, 1u, 2u, 3u);
    var lights = walk.entry + PLACES;
    // Not booleans, which WebGL2 can't select among.
    var wanted = vec4u(PLACES < vec4u(length));
    if walk.level > 0u {
        let row = table_row(grid, walk.entry / 4u);
        let bits = vec4u(view.grid.slice_bits);
        let last = (vec4u(1u) << bits) - 1u;
        lights = row >> (bits + bits);
        wanted &= vec4u(((row >> bits) & last) <= vec4u(walk.cluster)) & vec4u((row & last) >= vec4u(walk.cluster));
    }
    var queue = lights.wwww;
    queue = select(queue, vec4u(lights.z, queue.xyz), wanted.z != 0u);
    queue = select(queue, vec4u(lights.y, queue.xyz), wanted.y != 0u);
    walk.queue = select(queue, vec4u(lights.x, queue.xyz), wanted.x != 0u);
    walk.left = wanted.x + wanted.y + wanted.z + wanted.w;
    walk.entry += 4u;
}

fn next_run(walk: ptr<function, Walk>) -> bool {
    while walk.entry >= walk.end && walk.level < view.grid.levels {
        enter_next_cell(walk);
    }
    let length = walk.end - min(walk.entry, walk.end);
    walk.run = walk.entry;
    // A round strides through all of the lists as if they were one, so that none gets more than its share.
    @if(ROUNDS) {
        let place = walk.entry - walk.list_start;
        let is_masked = length > 0u && walk.mask != NONE;
        let bit = select(1u, grid_word(select(0u, walk.mask + place / 32u, is_masked)) >> (place % 32u), is_masked);
        walk.left = bit & u32(length > 0u && is_in_round(listed_light(walk, walk.entry)));
        walk.entry += view.round.count;
    }
    @elif(STORAGE) {
        // Where there was no room for masks, the whole list is walked.
        let is_masked = walk.mask != NONE;
        walk.left = select(NONE >> (32u - clamp(length, 1u, 32u)), grid_word(select(0u, walk.mask, is_masked)), is_masked);
        walk.mask += u32(is_masked);
        walk.entry += 32u;
    }
    @else {
        take_row(walk, length);
    }
    return length > 0u;
}

fn listed_light(walk: ptr<function, Walk>, entry: u32) -> u32 {
    let is_listed = walk.level > 0u;
    @if(STORAGE) return select(entry, grid_word(select(0u, entry, is_listed)), is_listed);
    @else return select(entry, grid_word(select(0u, entry, is_listed)) >> (2u * view.grid.slice_bits), is_listed);
}

// The index of a local light.
fn take_light(walk: ptr<function, Walk>) -> u32 {
    @if(STORAGE || ROUNDS) {
        let entry = walk.run + firstTrailingBit(walk.left);
        walk.left &= walk.left - 1u;
        return listed_light(walk, entry);
    } @else {
        let light = walk.queue.x;
        walk.queue = walk.queue.yzww;
        walk.left--;
        return light;
    }
}
