// Lights the G-buffer, a tile to each workgroup, so that all of its pixels walk the same lights in step.

import package::brdf::{Point, prepare};
import package::grid::{NONE, TILE, next_light, walk_tile};
import package::lights::{LightLook, light_look, light_place};
import package::shading::{ambient_light, direct_light, local_share, reach_of, reaches, shadowed, sunlight};
import package::surface::{load_depth, load_surface};
import package::view::{distance_at, position_at, storable, view};

@group(1) @binding(5) var hdr: texture_storage_2d<rgba16float, write>;

struct Pixel {
    point: Point,
    // What needs no light, exposed.
    glow: vec3f,
}

fn load_pixel(pixel: vec2u) -> Pixel {
    let inside = min(pixel, view.size - 1u);
    let depth = load_depth(inside);
    var surface = load_surface(inside);
    var glow = surface.emission + ambient_light(surface) * view.exposure;
    if depth == 0.0 {
        surface.roughness = 0.0;
        glow = view.background;
    }
    let distance = distance_at(select(depth, 1.0, depth == 0.0));
    return Pixel(prepare(surface, position_at(vec2f(vec2i(inside)) + 0.5, distance), 0.0), glow);
}

fn store_pixel(pixel: vec2u, glow: vec3f, light: vec3f) {
    if all(pixel < view.size) {
        textureStore(hdr, pixel, vec4f(storable(light * view.exposure + glow), 1.0));
    }
}

@if(!FOUR_PIXELS) @compute @workgroup_size(TILE, TILE)
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(global_invocation_id) id: vec3u) {
    let pixel = load_pixel(id.xy);
    store_pixel(id.xy, pixel.glow, direct_light(pixel.point, walk_tile(tile.xy)));
}

@if(FOUR_PIXELS)
fn add_light(sum: ptr<function, vec3f>, point: Point, reach: vec4f, look: LightLook) {
    if reaches(reach, point) {
        *sum += shadowed(local_share(point, reach, look));
    }
}

// On a CPU, fetching a light costs as much as shading with it, so each fetch serves four pixels.
@if(FOUR_PIXELS) @compute @workgroup_size(TILE / 2u, TILE / 2u)
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_id) id: vec3u) {
    let corner = tile.xy * TILE + id.xy;
    let step = vec2u(TILE / 2u, 0u);
    let a = load_pixel(corner);
    let b = load_pixel(corner + step);
    let c = load_pixel(corner + step.yx);
    let d = load_pixel(corner + step.xx);
    var sum_a = sunlight(a.point);
    var sum_b = sunlight(b.point);
    var sum_c = sunlight(c.point);
    var sum_d = sunlight(d.point);
    var walk = walk_tile(tile.xy);
    loop {
        let index = next_light(&walk);
        if index == NONE {
            break;
        }
        let reach = reach_of(light_place(index));
        let look = light_look(index);
        add_light(&sum_a, a.point, reach, look);
        add_light(&sum_b, b.point, reach, look);
        add_light(&sum_c, c.point, reach, look);
        add_light(&sum_d, d.point, reach, look);
    }
    store_pixel(corner, a.glow, sum_a);
    store_pixel(corner + step, b.glow, sum_b);
    store_pixel(corner + step.yx, c.glow, sum_c);
    store_pixel(corner + step.xx, d.glow, sum_d);
}
