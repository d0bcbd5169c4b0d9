// Meters the picture, and moves a gain towards the one that makes its mean logarithm a middle grey
// (Reinhard et al. 2002). The gain stays on the device, in stops, as the bits of one texel.

import package::gpu::math::fullscreen;
import package::post::color::{light_at, luminance};

// `Step` in `exposure.rs`.
override MODE: u32;

const ZONES = 16u;
const SAMPLES = 8u;
// Anything darker is an empty background, which says nothing about the light.
const BLACK = 1e-6;
// Of a pixel that is nearly all unlit, too little is left to measure.
const LEAST_LIT_SHARE = 0.01;

struct Exposure {
    // The logarithm of the luminance to aim at.
    aim: f32,
    range: f32,
    // How far to move towards that on this frame, from 0 to 1.
    @size(8) adaptation: f32,
}

@group(0) @binding(auto) var<uniform> exposure: Exposure;
@group(1) @binding(auto) var picture: texture_2d<f32>;
@group(1) @binding(auto) var zones: texture_2d<u32>;
@group(1) @binding(auto) var last_gain: texture_2d<u32>;
@group(1) @binding(auto) var unlit_layer: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen(index);
}

// The weighted sum of a zone's logarithms, and its weight. The middle of the picture counts most.
fn metered(zone: vec2u) -> vec2f {
    var sum = vec2f();
    for (var index = 0u; index < SAMPLES * SAMPLES; index++) {
        let place = (vec2f(zone * SAMPLES + vec2u(index % SAMPLES, index / SAMPLES)) + 0.5) / f32(ZONES * SAMPLES);
        let light = luminance(light_at(picture, vec2u(place * vec2f(textureDimensions(picture)))));
        let lit_share = 1.0 - textureLoad(unlit_layer, vec2u(place * vec2f(textureDimensions(unlit_layer))), 0).a;
        let weight = lit_share * (1.0 - 1.8 * dot(place - 0.5, place - 0.5));
        if light > BLACK && lit_share > LEAST_LIT_SHARE {
            sum += vec2f(log2(light / lit_share), 1.0) * weight;
        }
    }
    return sum;
}

fn adapted() -> f32 {
    var sum = vec2f();
    for (var index = 0u; index < ZONES * ZONES; index++) {
        sum += bitcast<vec2f>(textureLoad(zones, vec2u(index % ZONES, index / ZONES), 0).xy);
    }
    let wanted = select(0.0, exposure.aim - sum.x / max(sum.y, 1e-6), sum.y > 0.0);
    let allowed = clamp(wanted, -exposure.range, exposure.range);
    let last = bitcast<f32>(textureLoad(last_gain, vec2u(), 0).x);
    return select(mix(last, allowed, exposure.adaptation), allowed, MODE == 1u);
}

@fragment
fn fragment(@builtin(position) clip: vec4f) -> @location(0) vec4u {
    if MODE == 0u {
        return bitcast<vec4u>(vec4f(metered(vec2u(clip.xy)), 0.0, 0.0));
    }
    return bitcast<vec4u>(vec4f(adapted()));
}
