// Lights the G-buffer, a tile to each workgroup, so that all of its pixels walk the same lights in step.

import package::camera::projection::{distance_at, position_at};
import package::gbuffer::surface::{load_depth, load_surface};
import package::gpu::math::storable;
import package::indirect::indirect::indirect_light;
import package::lights::grid::{TILE, walk_tile};
import package::shading::brdf::{Point, prepare};
import package::shading::direct::direct_light;
import package::shading::pixels::{POINTS, Points};
import package::shading::rounds::once;
import package::shading::view::view;

@group(1) @binding(auto) var picture: texture_storage_2d<rgba16float, write>;

struct Pixel {
    point: Point,
    // What needs no light, exposed. Alpha is 0 for an unlit surface and the background: see `unlit_layer.rs`.
    glow: vec4f,
}

fn load_pixel(pixel: vec2u) -> Pixel {
    let inside = min(pixel, view.camera.size - 1u);
    let depth = load_depth(inside);
    var surface = load_surface(inside);
    surface.roughness = select(surface.roughness, 0.0, depth == 0.0);
    let center = vec2f(vec2i(inside)) + 0.5;
    let point = prepare(surface, position_at(center, distance_at(select(depth, 1.0, depth == 0.0))), 0.0);
    let glow = surface.emission + indirect_light(surface, point, 0.0, center) * view.camera.exposure;
    return Pixel(point, vec4f(once(select(glow, view.camera.background, depth == 0.0)), f32(surface.roughness > 0.0)));
}

fn store_pixel(pixel: vec2u, glow: vec4f, light: vec3f) {
    if all(pixel < view.camera.size) {
        textureStore(picture, pixel, vec4f(storable(light * view.camera.exposure + glow.rgb), glow.a));
    }
}

// The invocations of a workgroup. Between them they shade a tile.
@if(EIGHT_PIXELS) const GROUP = vec2u(4u, 2u);
@else const GROUP = vec2u(TILE);

fn nth_pixel(first: vec2u, n: u32) -> vec2u {
    return first + vec2u(n % (TILE / GROUP.x), n / (TILE / GROUP.x)) * GROUP;
}

@compute @workgroup_size(GROUP.x, GROUP.y)
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_id) id: vec3u) {
    let first = tile.xy * TILE + id.xy;
    var points: Points;
    var glows: array<vec4f, POINTS>;
    for (var n = 0u; n < POINTS; n++) {
        let pixel = load_pixel(nth_pixel(first, n));
        points[n] = pixel.point;
        glows[n] = pixel.glow;
    }
    var lights = direct_light(&points, walk_tile(tile.xy));
    for (var n = 0u; n < POINTS; n++) {
        store_pixel(nth_pixel(first, n), glows[n], lights[n]);
    }
}
