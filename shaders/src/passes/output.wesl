// Tone maps the lit picture into the caller's target.

import package::brdf::brightest;
import package::view::{fullscreen, pixel_of, view};

@group(1) @binding(0) var hdr: texture_2d<f32>;
@group(1) @binding(1) var bilinear: sampler;

struct Varyings {
    @builtin(position) clip: vec4f,
    @if(SCALED) @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    var out: Varyings;
    out.clip = fullscreen(index);
    @if(SCALED) out.uv = out.clip.xy * vec2f(0.5, -0.5) + 0.5;
    return out;
}

// The Khronos PBR Neutral specification's curve. `ToneCurve::apply` is its twin.
fn neutral(color: vec3f) -> vec3f {
    const KNEE = 0.76;
    const DESATURATION = 0.15;
    let darkest = min(min(color.r, color.g), min(color.b, 0.08));
    let lowered = color - (darkest - darkest * darkest / 0.16);
    let peak = max(brightest(lowered), KNEE);
    let compressed = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3f(compressed), lowered * (compressed / peak), 1.0 / (DESATURATION * (peak - compressed) + 1.0));
}

// IEC 61966-2-1.
fn encode_srgb(linear: vec3f) -> vec3f {
    return select(1.055 * pow(linear, vec3f(1.0 / 2.4)) - 0.055, 12.92 * linear, linear <= vec3f(0.0031308));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    @if(SCALED) var color = textureSampleLevel(hdr, bilinear, in.uv, 0.0).rgb;
    @else var color = textureLoad(hdr, pixel_of(in.clip) - view.target_origin, 0).rgb;
    @if(REINHARD) color /= 1.0 + color;
    @if(NEUTRAL) color = neutral(color);
    @if(ENCODE_SRGB) color = encode_srgb(saturate(color));
    return vec4f(color, 1.0);
}
