// Screen-space ambient occlusion (SSAO). It finds how much of each surface's sky is hidden by what is near it on screen
// See `screen_occlusion.wesl`.

import package::camera::projection::{distance_at, pixel_size_at, position_at};
import package::gbuffer::surface::{load_depth, load_surface};
import package::gpu::math::{any_across, fullscreen, pixel_of, whole2};
import package::indirect::screen_occlusion::distance_tolerance;
import package::shading::view::view;

// 0 to search, and 1 to smooth what that found.
override MODE: u32;

const SAMPLES = 8;
const GOLDEN_ANGLE = 2.3999632;
// Near the camera, the radius is held to this share of the picture's height, or samples would be too sparse.
const WIDEST = 0.12;
// Facets and rounding lift a surface over its own plane by up to this sine, which must not count.
const BIAS = 0.15;

struct Ssao {
    radius: f32,
    // WebGL2 takes uniforms only in multiples of 16 bytes.
    @size(12) strength: f32,
}

@group(0) @binding(auto) var<uniform> ssao: Ssao;
@group(0) @binding(auto) var noisy: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen(index);
}

// One if `probe` lies behind what the camera sees there, and that stands near `origin` and above its plane.
fn hidden(probe: vec3f, origin: vec3f, normal: vec3f, radius: f32) -> f32 {
    let clip = view.camera.clip_from_relative * vec4f(probe, 1.0);
    let projected = clip.xyz / max(clip.w, 1e-9);
    let size = vec2f(vec2i(view.camera.size));
    let pixel = clamp(floor((projected.xy * vec2f(0.5, -0.5) + 0.5) * size), vec2f(), size - 1.0);
    let depth = load_depth(whole2(pixel));
    let offset = position_at(pixel + 0.5, distance_at(max(depth, 1e-9))) - origin;
    let reach = length(offset);
    let is_hidden = depth > max(projected.z, 0.0) && dot(offset, normal) > BIAS * reach + 0.01 * radius;
    return select(0.0, saturate(2.0 - reach / radius), is_hidden);
}

// Tests points of the hemisphere against the depth buffer (Mittring 2007). Their directions follow the cosine,
// on a golden spiral, so the share that is in the open is the share of the light that arrives.
fn searched(texel: vec2u) -> vec2f {
    let pixel = 2u * texel;
    let depth = load_depth(pixel);
    if depth == 0.0 {
        return vec2f(1.0, 65504.0);
    }
    let distance = distance_at(depth);
    let origin = position_at(vec2f(vec2i(pixel)) + 0.5, distance);
    let normal = load_surface(pixel).mesh_normal;
    let radius = min(ssao.radius, WIDEST * f32(view.camera.size.y) * pixel_size_at(origin));
    let right = any_across(normal);
    // Each texel of a 3 × 3 block takes every ninth point, and `smoothed` brings them together.
    let first = dot(floor(3.0 * fract((vec2f(vec2i(texel)) + 0.5) / 3.0)), vec2f(1.0, 3.0));
    var along = right * cos(first * GOLDEN_ANGLE) + cross(normal, right) * sin(first * GOLDEN_ANGLE);
    var sum = 0.0;
    for (var index = 0; index < SAMPLES; index++) {
        let point = first + 9.0 * f32(index);
        let share = (point + 0.5) / f32(9 * SAMPLES);
        let reach = radius * mix(0.2, 1.0, fract(point * 0.7548777));
        sum += hidden(origin + (along * sqrt(share) + normal * sqrt(1.0 - share)) * reach, origin, normal, radius);
        along = along * cos(9.0 * GOLDEN_ANGLE) + cross(normal, along) * sin(9.0 * GOLDEN_ANGLE);
    }
    return vec2f(1.0 - sum / f32(SAMPLES), min(distance - view.camera.near, 65504.0));
}

fn smoothed(texel: vec2i) -> vec2f {
    let own = textureLoad(noisy, texel, 0).y;
    let tolerance = 2.0 * distance_tolerance(own + view.camera.near);
    let last = vec2i(textureDimensions(noisy)) - 1;
    var sum = vec2f();
    for (var index = 0; index < 9; index++) {
        let other = textureLoad(noisy, clamp(texel + vec2i(index % 3, index / 3) - 1, vec2i(), last), 0).xy;
        sum += vec2f(other.x, 1.0) * saturate(2.0 - abs(other.y - own) / tolerance);
    }
    return vec2f(pow(max(sum.x / sum.y, 1e-4), ssao.strength), own);
}

@fragment
fn fragment(@builtin(position) clip: vec4f) -> @location(0) vec4f {
    if MODE == 0u {
        return vec4f(searched(pixel_of(clip)), 0.0, 1.0);
    }
    return vec4f(smoothed(vec2i(pixel_of(clip))), 0.0, 1.0);
}
