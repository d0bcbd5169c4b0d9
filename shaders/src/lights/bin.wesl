// Lists each light in the cells that it touches, by a counting sort: count, allocate, fill.
// A light touches at most span² cells, so the lists can't overflow.

import package::gpu::math::whole2;
import package::lights::grid::{BLOCK, CELL_WORDS, NONE, TILE_CLUSTERS, grid, level_cells, level_size, mask_words};
import package::lights::storage::light_position;
import package::lights::tally::{VISIBLE_LIGHTS, add_stat, count_index, depth_words, tally};
import package::lights::tree::is_in_tree;
import package::shading::view::view;

const GROUP = 64u;
// Set in a counter once `allocate` has turned it into a cursor.
const ALLOCATED = 0x80000000u;

// The cells that a light may touch.
struct Footprint {
    level: u32,
    first: vec2u,
    size: vec2u,
}

// The interval of the film that a circle covers, given its centre across and along the view.
fn film_interval(across: f32, along: f32, radius: f32) -> vec2f {
    if view.camera.perspective == 0.0 {
        return across + vec2f(-radius, radius);
    }
    // The two tangents from the eye. One that points behind the eye leaves its side unbounded.
    let squared = across * across + along * along - radius * radius;
    let tangent = sqrt(max(squared, 0.0));
    let sideways = across * tangent + vec2f(-along, along) * radius;
    let ahead = along * tangent + vec2f(across, -across) * radius;
    return select(vec2f(-1e9, 1e9), sideways / ahead, (ahead > vec2f()) & vec2(squared > 0.0));
}

fn footprint_of(center: vec3f, distance: f32, radius: f32) -> Footprint {
    let pixel = length(view.camera.film_down);
    let across = film_interval(dot(center, normalize(view.camera.film_right)), distance, radius) / length(view.camera.film_right);
    let down = film_interval(dot(center, view.camera.film_down / pixel), distance, radius) / pixel;
    let size = vec2f(view.camera.size);
    let low = vec2f(across.x, down.x) + 0.5 * size;
    let high = vec2f(across.y, down.y) + 0.5 * size;
    if radius <= 0.0 || distance + radius < view.camera.near || any(high < vec2f()) || any(low > size) {
        return Footprint();
    }
    let first = whole2(floor(clamp(low, vec2f(), size - 1.0))) / BLOCK;
    let last = whole2(floor(clamp(high, vec2f(), size - 1.0))) / BLOCK;
    var level = 0u;
    while any((last >> vec2u(level)) - (first >> vec2u(level)) >= vec2u(view.grid.span)) {
        level++;
    }
    return Footprint(level, first >> vec2u(level), (last >> vec2u(level)) - (first >> vec2u(level)) + 1u);
}

// Counts a light in each cell where it overlaps the depths of the surfaces, or writes it there.
// Both sweeps run this very code, so they can't disagree about a cell.
fn visit_cells(light: u32, shard: u32) -> bool {
    @if(LIGHT_TREE) if is_in_tree(light) {
        return false;
    }
    let place = light_position(light);
    let center = place.position - view.camera.eye;
    let distance = dot(center, view.camera.forward);
    let radius = place.range;
    let footprint = footprint_of(center, distance, radius);
    let reach = depth_words(distance - radius, distance + radius);

    var corner = footprint.first.y * level_size(footprint.level).x + footprint.first.x;
    for (var level = 0u; level < footprint.level; level++) {
        corner += level_cells(level);
    }
    var listed = false;
    for (var y = 0u; y < footprint.size.y; y++) {
        for (var x = 0u; x < footprint.size.x; x++) {
            let cell = corner + y * level_size(footprint.level).x + x;
            if (~reach.x <= atomicLoad(&tally.cells[2u * cell + 1u])) & (reach.y >= ~atomicLoad(&tally.cells[2u * cell])) {
                let slot = atomicAdd(&tally.cells[count_index(shard, cell)], 1u);
                if slot >= ALLOCATED {
                    grid[slot - ALLOCATED] = light;
                    listed = true;
                }
            }
        }
    }
    return listed;
}

@compute @workgroup_size(GROUP)
fn sweep(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
    let shard = group.x * view.grid.shards / groups.x;
    var listed = 0u;
    for (var i = 0u; i < view.grid.lights_per_invocation; i++) {
        // Each eight invocations walk one stretch of memory, which suits a GPU's lines and a CPU's prefetcher.
        let eighth = (group.x * GROUP + lane) / 8u;
        let light = view.lights.unculled_count + (eighth * view.grid.lights_per_invocation + i) * 8u + lane % 8u;
        if light < view.lights.light_count {
            listed += u32(visit_cells(light, shard));
        }
    }
    add_stat(shard, VISIBLE_LIGHTS, listed);
}

// Room for the masks of every cluster under a cell, or NONE. Units of 16 words keep the counter from wrapping.
fn allocate_masks(cell: u32, count: u32) -> u32 {
    var level = 0u;
    for (var end = level_cells(0u); end <= cell; end += level_cells(level)) {
        level++;
    }
    let units_per_word = (view.grid.clusters_per_block / TILE_CLUSTERS) << (2u * level);
    let capacity = view.grid.mask_capacity / TILE_CLUSTERS;
    if mask_words(count) > capacity / units_per_word {
        return NONE;
    }
    let units = mask_words(count) * units_per_word;
    let start = atomicAdd(&tally.masks, units);
    return select(NONE, view.grid.masks_start + start * TILE_CLUSTERS, start + units <= capacity);
}

@compute @workgroup_size(GROUP)
fn allocate(@builtin(global_invocation_id) id: vec3u) {
    let cell = id.x;
    if cell >= view.grid.cell_count {
        return;
    }
    var count = 0u;
    for (var shard = 0u; shard < view.grid.shards; shard++) {
        count += atomicLoad(&tally.cells[count_index(shard, cell)]);
    }
    var cursor = view.grid.entries_start + atomicAdd(&tally.entries, count);
    grid[CELL_WORDS * cell] = count;
    grid[CELL_WORDS * cell + 1u] = cursor;
    grid[CELL_WORDS * cell + 2u] = allocate_masks(cell, count);
    for (var shard = 0u; shard < view.grid.shards; shard++) {
        cursor += atomicExchange(&tally.cells[count_index(shard, cell)], cursor + ALLOCATED);
    }
}
