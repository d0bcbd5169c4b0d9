// Baked light: lightmaps and probes, all in one image. `docs/baking.md` describes its layout.

import package::gpu::octahedron::flatten;
import package::shading::view::{bilinear, view};

const MOST_GRIDS = 32u;
const TILE = 13u;
// How sharply a probe's weight falls as a point lies farther than the probe can see.
const SHARPNESS = 24.0;

// A box of cells, with a probe in the middle of each.
struct ProbeGrid {
    corner: vec3f,
    row: u32,
    cell: vec3f,
    tiles_across: u32,
    counts: vec3u,
    diagonal: f32,
}

struct Baked {
    texel_size: vec2f,
    scale: f32,
    grid_count: u32,
    grids: array<ProbeGrid, MOST_GRIDS>,
}

@group(0) @binding(auto) var baked_image: texture_2d<f32>;

fn read_baked(texel: vec2f) -> vec4f {
    return textureSampleLevel(baked_image, bilinear, texel * view.baked.texel_size, 0.0);
}

// A vertex's place in the image: x and y on the front, and x on the back, whose lightmap is the mirror image.
fn lightmap_place(uv: vec2f, packed_origin: u32) -> vec3f {
    let origin = vec2f(vec2u(packed_origin & 0xffffu, packed_origin >> 16u));
    return vec3f(origin + uv, origin.x - uv.x);
}

// The luminance of a white matte surface, and a one.
fn lightmap_light(place: vec3f, front: bool) -> vec4f {
    return vec4f(read_baked(select(place.zy, place.xy, front)).rgb * view.baked.scale, 1.0);
}

fn read_tile(corner: vec2f, direction: vec3f) -> vec4f {
    return read_baked(corner + 0.5 + (flatten(direction) * 0.5 + 0.5) * f32(TILE - 1u));
}

// Blends the eight probes around a point, leaving out those that can't see it. `offset` is from the grid's corner.
fn grid_light(grid: ProbeGrid, offset: vec3f, normal: vec3f) -> vec3f {
    let place = clamp(offset / grid.cell - 0.5, vec3f(), vec3f(grid.counts - 1u));
    var sum = vec4f();
    for (var corner = 0u; corner < 8u; corner++) {
        let step = (vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u);
        let probe = min(vec3u(place) + step, grid.counts - 1u);
        let index = probe.x + grid.counts.x * (probe.y + grid.counts.y * probe.z);
        let tile = vec2f(vec2u(index % grid.tiles_across * TILE, index / grid.tiles_across * TILE + grid.row));
        let to_point = (offset - (vec3f(probe) + 0.5) * grid.cell) / grid.diagonal + vec3f(0.0, 1e-5, 0.0);
        let seen = clamp(read_tile(tile, to_point).a / max(length(to_point), 1e-6), 0.06, 1.0);
        // Never quite zero, so that a point beside a wall can fall back on the probes on its own side.
        let nearness = max(mix(1.0 - fract(place), fract(place), vec3f(step)), vec3f(0.01));
        sum += vec4f(read_tile(tile, normal).rgb, 1.0) * (nearness.x * nearness.y * nearness.z * pow(seen, SHARPNESS));
    }
    return sum.rgb / sum.a * view.baked.scale;
}

// The luminance of a white matte surface, and a one. All zeros outside every grid. `position` is relative to `eye`.
fn probe_light(eye: vec3f, position: vec3f, normal: vec3f) -> vec4f {
    for (var index = 0u; index < min(view.baked.grid_count, MOST_GRIDS); index++) {
        let grid = view.baked.grids[index];
        let offset = eye - grid.corner + position;
        // This unpacks it. Metal may refuse to cast a packed vector.
        let counts = grid.counts;
        if all(offset >= vec3f()) && all(offset <= grid.cell * vec3f(counts)) {
            return vec4f(grid_light(grid, offset, normal), 1.0);
        }
    }
    return vec4f();
}
