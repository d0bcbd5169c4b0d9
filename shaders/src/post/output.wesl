// Finishes the lit picture into the caller's target: bloom, exposure, the tone curve and dither, in that order.

import package::gpu::math::{fullscreen, pixel_of, whole2};
import package::post::color::{finite, light_at};
import package::post::tone::tone_mapped;
import package::shading::view::{bilinear, view};

struct Bloom {
    @size(16) strength: f32,
}

@group(0) @binding(auto) var<uniform> bloom: Bloom;
@group(1) @binding(auto) var picture: texture_2d<f32>;
@group(1) @binding(auto) var glow: texture_2d<f32>;
@group(1) @binding(auto) var gain: texture_2d<u32>;

struct Varyings {
    @builtin(position) clip: vec4f,
    @if(SCALED || BLOOM) @location(0) uv: vec2f,
    @if(AUTO_EXPOSURE) @location(1) gain: f32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    var out: Varyings;
    out.clip = fullscreen(index);
    @if(SCALED || BLOOM) out.uv = out.clip.xy * vec2f(0.5, -0.5) + 0.5;
    @if(AUTO_EXPOSURE) out.gain = exp2(bitcast<f32>(textureLoad(gain, vec2u(), 0).x));
    return out;
}

// The picture between its pixels.
fn stretched(uv: vec2f) -> vec3f {
    let place = max(uv * vec2f(view.camera.size) - 0.5, vec2f());
    let low = min(whole2(floor(place)), view.camera.size - 1u);
    let high = min(low + 1u, view.camera.size - 1u);
    let share = fract(place);
    let above = mix(light_at(picture, low), light_at(picture, vec2u(high.x, low.y)), share.x);
    return mix(above, mix(light_at(picture, vec2u(low.x, high.y)), light_at(picture, high), share.x), share.y);
}

// Adds interleaved gradient noise (Jimenez 2014) that spans one step of 8-bit sRGB. Black stays black.
fn dithered(color: vec3f, pixel: vec2f) -> vec3f {
    let noise = fract(52.982918 * fract(dot(pixel, vec2f(0.06711056, 0.00583715)))) - 0.5;
    // A square root is near enough to the slope of the sRGB curve.
    let step = 2.2 * sqrt(saturate(color)) / 255.0;
    return color + step * noise;
}

// IEC 61966-2-1.
fn encode_srgb(linear: vec3f) -> vec3f {
    return select(1.055 * pow(linear, vec3f(1.0 / 2.4)) - 0.055, 12.92 * linear, linear <= vec3f(0.0031308));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    @if(SCALED) var color = stretched(in.uv);
    @else var color = light_at(picture, pixel_of(in.clip) - view.camera.target_origin);
    @if(BLOOM) color = mix(color, finite(textureSampleLevel(glow, bilinear, in.uv, 0.0).rgb), bloom.strength);
    @if(AUTO_EXPOSURE) color = min(color * in.gain, vec3f(65504.0));
    color = tone_mapped(color);
    @if(DITHER) color = dithered(color, in.clip.xy);
    @if(ENCODE_SRGB) color = encode_srgb(saturate(color));
    return vec4f(color, 1.0);
}
