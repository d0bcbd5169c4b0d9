// Volumetric fog: fills the froxels. A column runs through the middle of each tile, and stops at the surfaces there.
// Each slice of it is lit on its own, and then the slices are summed from front to back.

import package::camera::projection::{direction_to_eye, position_at};
import package::gbuffer::surface::load_depth;
import package::gpu::math::storable;
import package::lights::grid::{BLOCK_TILES, TILE, TILE_CLUSTERS, next_run, slice_start, take_light, walk_cluster};
import package::lights::storage::light_position;
import package::lights::tree::{Needs, agreed, must_open, node_at, node_light, own_nodes};
import package::shading::rounds::sun_indices;
import package::shading::share::{local_light_of, reach_of};
import package::shading::view::view;
import package::volumetrics::fog::{FOG_SLICES, SPLIT, distance_in_fog};
import package::volumetrics::scattering::{Ray, local_light_in, ray_at, seen_share, sunlight_in};

@group(1) @binding(auto) var slices: texture_2d_array<f32>;
// The distances of the surface in the middle of each tile, and of its farthest one.
@group(1) @binding(auto) var<storage, read_write> ends: array<vec2f>;
@group(1) @binding(auto) var written: texture_storage_2d_array<rgba16float, write>;

fn tiles() -> vec2u {
    return (view.camera.size - 1u) / TILE + 1u;
}

@compute @workgroup_size(BLOCK_TILES, BLOCK_TILES)
fn find_ends(@builtin(global_invocation_id) id: vec3u) {
    var middle = 0.0;
    var least = 1.0;
    for (var y = 0u; y < TILE; y++) {
        for (var x = 0u; x < TILE; x++) {
            let depth = load_depth(min(id.xy * TILE + vec2u(x, y), view.camera.size - 1u));
            middle = select(middle, max(middle, depth), all(vec2u(x, y) + 1u - TILE / 2u < vec2u(2u)));
            least = min(least, depth);
        }
    }
    if all(id.xy < tiles()) {
        ends[id.y * tiles().x + id.x] = vec2f(distance_in_fog(middle), distance_in_fog(least));
    }
}

struct Column {
    ray: Ray,
    // Metres along the ray for each metre of distance.
    slant: f32,
    end: f32,
}

// Surfaces that are farther apart than this share of their distance are taken as separate.
const SILHOUETTE = 0.12;

fn column_of(tile: vec2u) -> Column {
    // Pixels of the neighbouring tiles read this column too, so at a silhouette it runs on as far as they do.
    // Elsewhere that would only let in the light from behind a wall.
    let own = ends[min(tile.y, tiles().y - 1u) * tiles().x + min(tile.x, tiles().x - 1u)].x;
    var end = own;
    for (var y = 0u; y < 3u; y++) {
        for (var x = 0u; x < 3u; x++) {
            let neighbour = clamp(tile + vec2u(x, y), vec2u(1u), tiles()) - 1u;
            end = max(end, ends[neighbour.y * tiles().x + neighbour.x].y);
        }
    }
    end = select(end, own, end - own < SILHOUETTE * (own - view.camera.near));
    let origin = position_at((vec2f(vec2i(tile)) + 0.5) * f32(TILE), view.camera.near);
    let direction = -direction_to_eye(origin);
    return Column(Ray(origin, direction), 1.0 / dot(direction, view.camera.forward), end);
}

// The place on the ray at which a slice starts.
fn boundary(column: Column, slice: u32) -> f32 {
    return (min(slice_start(f32(slice) / f32(SPLIT)), column.end) - view.camera.near) * column.slant;
}

// Keeps a mean finite where the fog is too thin or too deep to be seen.
const LEAST_WEIGHT = 1e-7;

fn local_light_in_slice(ray: Ray, stretch: vec2f, block: vec2u, slice: u32) -> vec3f {
    var sum = vec3f();
    var walk = walk_cluster(block, TILE_CLUSTERS + slice);
    while next_run(&walk) {
        while walk.left != 0u {
            let index = take_light(&walk);
            sum += local_light_in(ray, stretch, reach_of(light_position(index)), local_light_of(index));
        }
    }
    return sum;
}

fn far_light_in_slice(ray: Ray, stretch: vec2f) -> vec3f {
    var sum = vec3f();
    let own = own_nodes();
    var index = 0u;
    while index < own.y {
        let node = node_at(index);
        var nearest: Needs;
        nearest.position = ray_at(ray, clamp(dot(node.reach.xyz - ray.origin, ray.direction), stretch.x, stretch.y));
        let opens = agreed(must_open(node, nearest));
        if !opens & (index >= own.x) {
            sum += local_light_in(ray, stretch, node.reach, node_light(index));
        }
        index = select(node.end, index + 1u, opens & (node.end > own.x));
    }
    return sum;
}

fn sunlight_in_slice(ray: Ray, stretch: vec2f) -> vec3f {
    var sum = vec3f();
    let suns = sun_indices();
    for (var index = suns.first; index < suns.end; index += suns.step) {
        sum += sunlight_in(ray, stretch, index);
    }
    return sum;
}

@compute @workgroup_size(BLOCK_TILES, BLOCK_TILES, SPLIT)
fn light_slices(@builtin(workgroup_id) group: vec3u, @builtin(global_invocation_id) id: vec3u) {
    let column = column_of(id.xy);
    let stretch = vec2f(boundary(column, id.z), boundary(column, id.z + 1u));
    if any(id.xy >= tiles()) || stretch.x >= stretch.y {
        return;
    }
    var local_light = local_light_in_slice(column.ray, stretch, group.xy, group.z);
    @if(LIGHT_TREE) local_light += far_light_in_slice(column.ray, stretch);
    var mean = local_light / max(seen_share(column.ray, stretch.x) - seen_share(column.ray, stretch.y), LEAST_WEIGHT);
    @if(SUNS) mean += sunlight_in_slice(column.ray, stretch);
    textureStore(written, id.xy, id.z, vec4f(storable(mean * view.fog.albedo), 1.0));
}

@compute @workgroup_size(BLOCK_TILES, BLOCK_TILES)
fn sum_slices(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= tiles()) {
        return;
    }
    let column = column_of(id.xy);
    var sum = vec4f();
    var start = 0.0;
    var seen = 1.0;
    for (var slice = 0u; slice < FOG_SLICES; slice++) {
        let end = boundary(column, slice + 1u);
        if end > start {
            let still_seen = seen_share(column.ray, end);
            sum += textureLoad(slices, id.xy, slice, 0) * max(seen - still_seen, LEAST_WEIGHT);
            start = end;
            seen = still_seen;
        }
        textureStore(written, id.xy, slice, sum / max(sum.a, LEAST_WEIGHT));
    }
}
