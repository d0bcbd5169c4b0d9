// Boxes the surfaces in each tile, and notes the range of depths under each cell of the grid.

import package::camera::projection::{distance_at, position_at};
import package::gpu::depths::screen_depth;
import package::lights::grid::{BLOCK_TILES, SLICES, TILE, TILE_CLUSTERS, cell_over, level_cells, slice_start};
import package::lights::tally::{Box, EMPTY_BOX, LIT_TILES, add_stat, bounds_of, depth_words, grown, level_space, tally, tile_bounds};
import package::shading::view::view;

@group(1) @binding(auto) var depths: texture_2d<f32>;

var<workgroup> block_depths: array<atomic<u32>, 2>;
var<workgroup> lit_tiles: atomic<u32>;

fn grown_if(is_inside: bool, box: Box, point: vec3f) -> Box {
    let wider = grown(box, point);
    return Box(select(box.low, wider.low, is_inside), select(box.high, wider.high, is_inside));
}

fn widen_block(nearest: f32, farthest: f32) {
    let words = depth_words(nearest, farthest);
    atomicMax(&block_depths[0], words.x);
    atomicMax(&block_depths[1], words.y);
}

fn widen_cells(block: vec2u) {
    var level_start = 0u;
    for (var level = 0u; level < view.grid.levels; level++) {
        let cell = level_start + cell_over(block, level);
        atomicMax(&tally.cells[2u * cell], atomicLoad(&block_depths[0]));
        atomicMax(&tally.cells[2u * cell + 1u], atomicLoad(&block_depths[1]));
        level_start += level_cells(level);
    }
}

@compute @workgroup_size(BLOCK_TILES, BLOCK_TILES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) cluster: u32) {
    let block = group.xy;
    // These loops are short enough to be unrolled, so that the depths stay in registers.
    var rows: array<array<f32, TILE>, TILE>;
    var least = 1.0;
    var most = 0.0;
    var has_sky = false;
    let last = view.camera.size - 1u;
    for (var y = 0u; y < TILE; y++) {
        for (var x = 0u; x < TILE; x++) {
            let depth = screen_depth(depths, min(id.xy * TILE + vec2u(x, y), last));
            rows[y][x] = depth;
            least = min(least, select(1.0, depth, depth > 0.0));
            most = max(most, depth);
            has_sky |= depth == 0.0;
        }
    }

    let nearest = distance_at(most);
    let farthest = distance_at(least);
    // Two boxes keep out the lights that float in a gap, as between a fence and the field behind it.
    var near_box = EMPTY_BOX;
    var far_box = EMPTY_BOX;
    if most > 0.0 && all(id.xy * TILE < view.camera.size) {
        for (var y = 0u; y < TILE; y++) {
            for (var x = 0u; x < TILE; x++) {
                let depth = rows[y][x];
                let pixel = min(id.xy * TILE + vec2u(x, y), last);
                let point = level_space(position_at(vec2f(vec2i(pixel)) + 0.5, distance_at(select(most, depth, depth > 0.0))));
                let is_near = depth >= 0.5 * (least + most);
                near_box = grown_if(is_near, near_box, point);
                far_box = grown_if(!is_near & (depth > 0.0), far_box, point);
            }
        }
        widen_block(nearest, farthest);
        atomicAdd(&lit_tiles, 1u);
    }
    tile_bounds[cell_over(block, 0u) * TILE_CLUSTERS + cluster] = array(bounds_of(near_box), bounds_of(far_box));

    // Blended surfaces and fog may lie anywhere in their range of depths that opaque ones don't hide.
    if all(block >= view.grid.sliced_blocks.xy) && all(block <= view.grid.sliced_blocks.zw) {
        widen_block(slice_start(0.0), min(slice_start(f32(SLICES)), select(farthest, 1e30, has_sky)));
    }

    workgroupBarrier();
    if cluster == 0u {
        add_stat(block.y, LIT_TILES, atomicLoad(&lit_tiles));
        // Fog is lit as far as the surfaces of neighbouring tiles.
        @if(SCATTERING) for (var near = 0u; near < 9u; near++) {
            widen_cells(clamp(block + vec2u(near % 3u, near / 3u), vec2u(1u), view.grid.blocks) - 1u);
        }
        @else widen_cells(block);
    }
}
