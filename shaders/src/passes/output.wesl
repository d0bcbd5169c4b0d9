// Finishes the lit picture into the caller's target: bloom, exposure, the tone curve and dither, in that order.

import package::effects::{effects, sample_at};
import package::tone::tone_mapped;
import package::view::{fullscreen, pixel_of, view};

@group(1) @binding(0) var hdr: texture_2d<f32>;
@group(1) @binding(1) var bilinear: sampler;
@group(1) @binding(2) var glow: texture_2d<f32>;
@group(1) @binding(3) var gain: texture_2d<u32>;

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
    @if(SCALED) var color = textureSampleLevel(hdr, bilinear, in.uv, 0.0).rgb;
    @else var color = textureLoad(hdr, pixel_of(in.clip) - view.target_origin, 0).rgb;
    @if(BLOOM) color = mix(color, sample_at(glow, bilinear, in.uv * vec2f(view.size) / 4.0), effects.bloom);
    @if(AUTO_EXPOSURE) color = min(color * in.gain, vec3f(65504.0));
    color = tone_mapped(color);
    @if(DITHER) color = dithered(color, in.clip.xy);
    @if(ENCODE_SRGB) color = encode_srgb(saturate(color));
    return vec4f(color, 1.0);
}
