// The camera. Shaders work in "relative" space: the world's axes, with the origin at the eye.

import package::baked::Baked;
import package::fog::Fog;
import package::grid::Grid;
import package::lights::{BLOCK_LIGHTS, Light};
import package::rounds::Round;

struct View {
    clip_from_relative: mat4x4f,
    eye: vec3f,
    exposure: f32,
    forward: vec3f,
    // 1 for a perspective camera, 0 for an orthographic one.
    perspective: f32,
    // The film lies across `forward`. These are its top left corner, and one pixel's sides.
    film_corner: vec3f,
    near: f32,
    film_right: vec3f,
    depth_offset: f32,
    film_down: vec3f,
    depth_scale: f32,
    ambient: vec3f,
    // Directional lights come first among the lights.
    sun_count: u32,
    background: vec3f,
    // Every pixel walks the lights below this index. The grid holds the rest.
    unculled_count: u32,
    size: vec2u,
    target_origin: vec2u,
    explained_pixel: vec2u,
    light_count: u32,
    // One over the side of a page of the shadow atlas.
    atlas_texel: f32,
    @align(16) round: Round,
    grid: Grid,
    fog: Fog,
    // The forward path's first lights, and the bake. Neither has a uniform of its own, because Mesa 22.3's
    // lavapipe crashes on a branch that reads a shader's fourth.
    first_block: array<Light, BLOCK_LIGHTS>,
    baked: Baked,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(9) var bilinear: sampler;

// The distance along `forward` at which the (reversed) depth buffer holds `depth`.
fn distance_at(depth: f32) -> f32 {
    let offset = depth - view.depth_offset;
    return select(offset, 1.0 / offset, view.perspective > 0.0) * view.depth_scale;
}

fn position_at(pixel: vec2f, distance: f32) -> vec3f {
    let film = view.film_corner + pixel.x * view.film_right + pixel.y * view.film_down;
    return film * select(1.0, distance, view.perspective > 0.0) + view.forward * distance;
}

// The `max` changes nothing, but keeps a compiler with fast math from folding the eye into smaller terms.
fn relative(world: vec3f) -> vec3f {
    return max(world - view.eye, vec3f(-1e30));
}

// The height of a pixel there, in metres.
fn pixel_size_at(position: vec3f) -> f32 {
    return length(view.film_down) * select(1.0, dot(position, view.forward), view.perspective > 0.0);
}

fn direction_to_eye(position: vec3f) -> vec3f {
    return select(-view.forward, -normalize(position), view.perspective > 0.0);
}

// A unit vector at right angles to another.
fn any_across(direction: vec3f) -> vec3f {
    return normalize(cross(direction, select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(direction.y) > 0.9)));
}

// The nearest whole number, from 0 to 2²³. Adding 2²³ leaves it in the low bits, which costs much less
// than a conversion on drivers that must clamp those lane by lane.
fn whole(value: f32) -> u32 {
    return bitcast<u32>(value + 8388608.0) & 0x7fffffu;
}

fn whole2(value: vec2f) -> vec2u {
    return vec2u(whole(value.x), whole(value.y));
}

// The pixel that a fragment's position is the centre of.
fn pixel_of(position: vec4f) -> vec2u {
    return whole2(floor(position.xy));
}

// One triangle that covers the viewport.
fn fullscreen(vertex: u32) -> vec4f {
    return vec4f(f32(vertex & 1u) * 4.0 - 1.0, f32(vertex & 2u) * 2.0 - 1.0, 0.0, 1.0);
}

// Keeps infinities, and NaN on most devices, out of half-float targets.
fn storable(color: vec3f) -> vec3f {
    return min(max(color, vec3f()), vec3f(65504.0));
}
