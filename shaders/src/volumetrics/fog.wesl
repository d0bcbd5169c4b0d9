// What the fog between the eye and a point does to the light from there.

import package::camera::projection::{distance_at, position_at};
import package::gpu::math::whole;
import package::lights::grid::{SLICES, TILE, slice_place};
import package::shading::rounds::once;
import package::shading::view::{bilinear, view};

struct Fog {
    // Exposed, as is the albedo.
    color: vec3f,
    density: f32,
    albedo: vec3f,
    ground_density: f32,
    // Above the eye.
    ground_level: f32,
    // One over the thickness.
    thinning: f32,
    anisotropy: f32,
    // The distance of the background.
    far: f32,
}

// Volumetric light is kept in froxels: cells of the view's frustum, a tile wide. They have this many slices
// to each of the grid's.
const SPLIT = 2u;
const FOG_SLICES = SPLIT * SLICES;

// For each tile and slice, the mean luminance of the scattered light from the eye to the slice's far side,
// weighted by how much of it is seen. A mean changes slowly, and a pixel's own opacity makes it exact in even light.
@group(0) @binding(auto) var froxels: texture_2d_array<f32>;

fn ground_density_at(height: f32) -> f32 {
    return view.fog.ground_density * exp(min((view.fog.ground_level - height) * view.fog.thinning, 30.0));
}

// The integral of the density along a line.
fn optical_depth(start: vec3f, end: vec3f) -> f32 {
    let rise = abs(end.y - start.y) * view.fog.thinning;
    let mean = select((1.0 - exp(-rise)) / rise, 1.0 - 0.5 * rise, rise < 0.01);
    return distance(start, end) * (view.fog.density + ground_density_at(min(start.y, end.y)) * mean);
}

// The share of light that gets from one end of a line to the other.
fn transmittance(start: vec3f, end: vec3f) -> f32 {
    return exp(-min(optical_depth(start, end), 80.0));
}

fn distance_in_fog(depth: f32) -> f32 {
    return select(view.fog.far, distance_at(depth), depth > 0.0);
}

fn read_froxels(uv: vec2f, slice: u32) -> vec3f {
    return textureSampleLevel(froxels, bilinear, uv, slice, 0.0).rgb;
}

// A quadratic B-spline over 3 × 3 columns, in four taps. With one, the edges of beams would be stairs.
fn read_slice(pixel: vec2f, slice: u32) -> vec3f {
    let column = pixel / f32(TILE);
    let part = fract(column);
    let low = floor(column) - 0.5 + (0.25 + 0.5 * part * (1.0 - part)) / (0.75 - 0.5 * part);
    let high = floor(column) + 0.5 + 0.5 * part * part / (0.25 + 0.5 * part);
    let weight = 0.25 + 0.5 * part;
    let places = vec4f(low, high) / vec2f(textureDimensions(froxels)).xyxy;
    let top = mix(read_froxels(places.xy, slice), read_froxels(places.zy, slice), weight.x);
    return mix(top, mix(read_froxels(places.xw, slice), read_froxels(places.zw, slice), weight.x), weight.y);
}

fn scattered_light(pixel: vec2f, distance: f32) -> vec3f {
    let place = clamp(slice_place(distance) * f32(SPLIT) - 1.0, 0.0, f32(FOG_SLICES) - 1.001);
    return mix(read_slice(pixel, whole(floor(place))), read_slice(pixel, whole(floor(place)) + 1u), fract(place));
}

// The fog's own exposed light, and the share of what is behind that it hides.
fn veil(pixel: vec2f, distance: f32) -> vec4f {
    var light = once(view.fog.color);
    @if(SCATTERING) light += scattered_light(pixel, distance);
    return vec4f(min(light, vec3f(65504.0)), 1.0) * (1.0 - transmittance(position_at(pixel, view.camera.near), position_at(pixel, distance)));
}
