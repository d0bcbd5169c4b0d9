// The light grid, and the walk through it that finds a pixel's lights.
//
// The screen is cut into blocks, which are the cells of level 0. Each further level has cells twice as
// wide. A light is listed in the few cells that it touches at the first level that fits its size.
// A block has a cluster for each of its tiles and, for blended surfaces, for each slice of depth.
// A cluster is a bit mask over the lists of the cells above it.

import package::table::table_row;
import package::view::view;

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
    // The first and last blocks that blended surfaces may cover.
    blended_blocks: vec4u,
    // Slice s starts at the distance `x + y·(2^(s/z) − 1)`.
    slicing: vec3f,
}

@if(STORAGE && !CULLING) @group(0) @binding(4) var<storage> grid: array<u32>;
@if(STORAGE && CULLING) @group(0) @binding(4) var<storage, read_write> grid: array<u32>;
@if(!STORAGE) @group(0) @binding(4) var grid: texture_2d<u32>;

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

fn slice_at(distance: f32) -> u32 {
    let slicing = view.grid.slicing;
    return min(u32(log2(max(distance - slicing.x, 0.0) / slicing.y + 1.0) * slicing.z), SLICES - 1u);
}

fn slice_start(slice: u32) -> f32 {
    let slicing = view.grid.slicing;
    return slicing.x + slicing.y * (exp2(f32(slice) / slicing.z) - 1.0);
}

struct Walk {
    block: vec2u,
    cluster: u32,
    unculled: u32,
    level: u32,
    level_start: u32,
    // The part of the current cell's list that is still to come, and its next mask word.
    entry: u32,
    end: u32,
    mask: u32,
    // The lights still to come among the 32 entries before `entry`.
    bits: u32,
}

fn walk_cluster(block: vec2u, cluster: u32) -> Walk {
    return Walk(block, cluster, view.sun_count, 0u, 0u, 0u, 0u, NONE, 0u);
}

fn walk_tile(tile: vec2u) -> Walk {
    let inside = tile % BLOCK_TILES;
    return walk_cluster(tile / BLOCK_TILES, inside.y * BLOCK_TILES + inside.x);
}

fn walk_slice(pixel: vec2u, distance: f32) -> Walk {
    return walk_cluster(pixel / BLOCK, TILE_CLUSTERS + slice_at(distance));
}

fn enter_next_cell(walk: ptr<function, Walk>) {
    let cell = CELL_WORDS * (walk.level_start + cell_over(walk.block, walk.level));
    let count = grid_word(cell);
    walk.entry = grid_word(cell + 1u);
    walk.end = walk.entry + count;
    @if(STORAGE) {
        let masks = grid_word(cell + 2u);
        walk.mask = select(masks + mask_offset(walk.block, walk.level, walk.cluster, count), NONE, masks == NONE);
    }
    walk.level_start += level_cells(walk.level);
    walk.level++;
}

// The index of the walk's next point or spot light, or NONE at its end.
fn next_light(walk: ptr<function, Walk>) -> u32 {
    if walk.unculled < view.unculled_count {
        walk.unculled++;
        return walk.unculled - 1u;
    }
    while walk.bits == 0u {
        if walk.entry < walk.end {
            @if(STORAGE) {
                // Where there was no room for masks, the whole list is walked.
                walk.bits = NONE >> (32u - min(walk.end - walk.entry, 32u));
                if walk.mask != NONE {
                    walk.bits = grid_word(walk.mask);
                    walk.mask++;
                }
                walk.entry += 32u;
            }
            @else break;
        } else if walk.level < view.grid.levels {
            enter_next_cell(walk);
        } else {
            return NONE;
        }
    }
    @if(STORAGE) {
        let bit = firstTrailingBit(walk.bits);
        walk.bits &= walk.bits - 1u;
        return grid_word(walk.entry - 32u + bit);
    }
    @else {
        walk.entry++;
        return grid_word(walk.entry - 1u);
    }
}
