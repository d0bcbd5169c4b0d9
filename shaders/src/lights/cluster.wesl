// Tests the lights listed over a block against each of its clusters, and writes the clusters' masks.
// A workgroup loads 32 lights side by side, and then each invocation tests them all against its own cluster.

import package::camera::projection::position_at;
import package::lights::grid::{BLOCK, NONE, SLICES, TILE_CLUSTERS, cell_over, enter_next_cell, grid, mask_words, slice_start, walk_cluster};
import package::lights::storage::{light_params, light_position};
import package::lights::tally::{Bounds, Box, EMPTY_BOX, LIGHTS_TESTED, LIGHTS_WALKED, add_stat, bounds_of, grown, level_space, tile_bounds};
import package::shading::view::view;

@if(SLICED) const CLUSTERS = SLICES;
@else const CLUSTERS = TILE_CLUSTERS;

// In level space: a centre and the range squared, and an axis and the cosine of the outer cone.
var<workgroup> spheres: array<vec4f, 32>;
var<workgroup> cones: array<vec4f, 32>;
// A bit for each of them that has a cone.
var<workgroup> spots: atomic<u32>;
// The current list's start and length, and its masks.
var<workgroup> list: vec3u;

fn slice_box(block: vec2u, slice: u32) -> Box {
    var box = EMPTY_BOX;
    for (var corner = 0u; corner < 8u; corner++) {
        let pixel = (block + vec2u(corner & 1u, (corner >> 1u) & 1u)) * BLOCK;
        box = grown(box, level_space(position_at(vec2f(pixel), slice_start(f32(slice + (corner >> 2u))))));
    }
    // The last slice may run so far that rounding would move its near side.
    let margin = 1e-6 * (box.high - box.low);
    return Box(box.low - margin, box.high + margin);
}

fn load_light(slot: u32, light: u32) {
    let place = light_position(light);
    spheres[slot] = vec4f(level_space(place.position - view.camera.eye), place.range * place.range);
    if light >= view.lights.first_cone {
        // Culling can use a cone only if it is no wider than a hemisphere.
        let cone = light_params(light).cone;
        let unscale = -inverseSqrt(dot(cone.xyz, cone.xyz));
        cones[slot] = vec4f(level_space(cone.xyz * unscale), min(cone.w * unscale, 1.0) - 1e-6);
        atomicOr(&spots, u32(cone.w <= 0.0) << slot);
    }
}

fn sphere_touches(bounds: Bounds, sphere: vec4f) -> bool {
    let gap = max(abs(sphere.xyz - bounds.center) - bounds.half, vec3f());
    return dot(gap, gap) < sphere.w;
}

// Whether the sphere around the bounds lies on the inner side of the cone's nearest tangent plane.
fn cone_touches(bounds: Bounds, apex: vec3f, cone: vec4f) -> bool {
    let offset = bounds.center - apex;
    let along = dot(offset, cone.xyz);
    return cone.w * length(offset - cone.xyz * along) - sqrt(1.0 - cone.w * cone.w) * along <= bounds.radius;
}

// The mask of the first `count` loaded lights.
fn touching(count: u32, near: Bounds, far: Bounds) -> u32 {
    var hits = vec2u();
    // In fours, which compilers unroll. Slots past the count hold old lights, and are masked off below.
    for (var first = 0u; first < count; first += 4u) {
        for (var i = 0u; i < 4u; i++) {
            let slot = first + i;
            hits.x |= select(0u, 1u << slot, sphere_touches(near, spheres[slot]));
            @if(!SLICED) hits.y |= select(0u, 1u << slot, sphere_touches(far, spheres[slot]));
        }
    }
    for (var left = workgroupUniformLoad(&spots); left != 0u; left &= left - 1u) {
        let slot = firstTrailingBit(left);
        hits.x &= ~select(1u << slot, 0u, cone_touches(near, spheres[slot].xyz, cones[slot]));
        @if(!SLICED) hits.y &= ~select(1u << slot, 0u, cone_touches(far, spheres[slot].xyz, cones[slot]));
    }
    return (hits.x | hits.y) & (NONE >> (32u - count));
}

@compute @workgroup_size(CLUSTERS)
fn write_masks(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    @if(SLICED) let block = view.grid.sliced_blocks.xy + group.xy;
    @if(SLICED) let bounds = array(bounds_of(slice_box(block, lane)), Bounds());
    @if(SLICED) let cluster = TILE_CLUSTERS + lane;
    @if(!SLICED) let block = group.xy;
    @if(!SLICED) let bounds = tile_bounds[cell_over(block, 0u) * TILE_CLUSTERS + lane];
    @if(!SLICED) let cluster = lane;

    var walked = 0u;
    var tested = 0u;
    var walk = walk_cluster(block, 0u);
    for (var level = 0u; level < view.grid.levels; level++) {
        enter_next_cell(&walk);
        if lane == 0u {
            list = vec3u(walk.entry, walk.end - walk.entry, walk.mask);
        }
        let shared_list = workgroupUniformLoad(&list);
        let length = shared_list.y;
        let has_masks = shared_list.z != NONE;
        tested += select(0u, length, group.z == 0u);
        walked += select(0u, length, group.z == 0u && !has_masks);
        for (var word = group.z; word < select(0u, mask_words(length), has_masks); word += view.grid.mask_workers) {
            let count = min(length - 32u * word, 32u);
            for (var slot = lane; slot < count; slot += CLUSTERS) {
                load_light(slot, grid[shared_list.x + 32u * word + slot]);
            }
            workgroupBarrier();
            let mask = touching(count, bounds[0], bounds[1]);
            grid[shared_list.z + cluster * mask_words(length) + word] = mask;
            walked += countOneBits(mask);
            if lane == 0u {
                atomicStore(&spots, 0u);
            }
            workgroupBarrier();
        }
    }
    @if(!SLICED) if bounds[0].center.x < EMPTY_BOX.low.x {
        add_stat(block.y, LIGHTS_WALKED, walked);
        add_stat(block.y, LIGHTS_TESTED, tested);
    }
}
