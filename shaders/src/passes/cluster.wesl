// Tests the lights listed over a block against each of its clusters, and writes the clusters' masks.
// A workgroup's invocations all read the same light, and each tests it against its own cluster.

import package::grid::{BLOCK, NONE, SLICES, TILE_CLUSTERS, enter_next_cell, cell_over, grid, slice_start, walk_cluster};
import package::lights::{light_look, light_place};
import package::tally::{Box, EMPTY_BOX, LIGHTS_TESTED, LIGHTS_WALKED, add_stat, grown, level_space, tile_boxes};
import package::view::{position_at, view};

struct Bounds {
    center: vec3f,
    half: vec3f,
    radius: f32,
}

fn bounds_of(box: Box) -> Bounds {
    if box.low.x > box.high.x {
        return Bounds(vec3f(1e19), vec3f(), 0.0);
    }
    let half = 0.5 * (box.high - box.low);
    return Bounds(box.low + half, half, length(half));
}

fn slice_box(block: vec2u, slice: u32) -> Box {
    var box = EMPTY_BOX;
    for (var corner = 0u; corner < 8u; corner++) {
        let pixel = (block + vec2u(corner & 1u, (corner >> 1u) & 1u)) * BLOCK;
        box = grown(box, level_space(position_at(vec2f(pixel), slice_start(slice + (corner >> 2u)))));
    }
    return box;
}

fn sphere_touches(bounds: Bounds, center: vec3f, range: f32) -> bool {
    let gap = max(abs(center - bounds.center) - bounds.half, vec3f());
    return dot(gap, gap) < range * range;
}

// Whether the sphere around the bounds lies on the inner side of the cone's nearest tangent plane.
fn cone_touches(bounds: Bounds, apex: vec3f, axis: vec3f, cosine: f32) -> bool {
    let offset = bounds.center - apex;
    let along = dot(offset, axis);
    return cosine * length(offset - axis * along) - sqrt(1.0 - cosine * cosine) * along <= bounds.radius;
}

fn touches(light: u32, near: Bounds, far: Bounds) -> bool {
    let place = light_place(light);
    let center = level_space(place.position - view.eye);
    var hits = vec2(sphere_touches(near, center, place.range), false);
    @if(!SLICED) hits.y = sphere_touches(far, center, place.range);
    if place.range < 0.0 {
        let cone = light_look(light).cone;
        let unscale = -inverseSqrt(dot(cone.xyz, cone.xyz));
        let axis = level_space(cone.xyz * unscale);
        let cosine = min(cone.w * unscale, 1.0) - 1e-6;
        hits.x &= cone_touches(near, center, axis, cosine);
        @if(!SLICED) hits.y &= cone_touches(far, center, axis, cosine);
    }
    return any(hits);
}

@if(SLICED) const CLUSTERS = SLICES;
@else const CLUSTERS = TILE_CLUSTERS;

@compute @workgroup_size(CLUSTERS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    @if(SLICED) let block = view.grid.blended_blocks.xy + group.xy;
    @if(SLICED) let boxes = array(slice_box(block, lane), EMPTY_BOX);
    @if(SLICED) let cluster = TILE_CLUSTERS + lane;
    @if(!SLICED) let block = group.xy;
    @if(!SLICED) let boxes = tile_boxes[cell_over(block, 0u) * TILE_CLUSTERS + lane];
    @if(!SLICED) let cluster = lane;
    let near = bounds_of(boxes[0]);
    let far = bounds_of(boxes[1]);

    var walked = 0u;
    var tested = 0u;
    // The walk is the same for the whole workgroup. Only the mask's address differs.
    var walk = walk_cluster(block, 0u);
    while walk.level < view.grid.levels {
        enter_next_cell(&walk);
        let count = walk.end - walk.entry;
        let words = (count + 31u) / 32u;
        if group.z == 0u {
            tested += count;
            walked += select(0u, count, walk.mask == NONE);
        }
        for (var word = group.z; word < select(words, 0u, walk.mask == NONE); word += view.grid.mask_workers) {
            var bits = 0u;
            for (var bit = 0u; bit < min(count - 32u * word, 32u); bit++) {
                bits |= select(0u, 1u << bit, touches(grid[walk.entry + 32u * word + bit], near, far));
            }
            grid[walk.mask + cluster * words + word] = bits;
            walked += countOneBits(bits);
        }
    }
    @if(!SLICED) if boxes[0].low.x <= boxes[0].high.x {
        add_stat(block.y, LIGHTS_WALKED, walked);
        add_stat(block.y, LIGHTS_TESTED, tested);
    }
}
