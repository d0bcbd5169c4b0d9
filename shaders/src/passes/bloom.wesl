// Blurs the picture down a pyramid and up again, mixing the levels on the way (Jimenez 2014).
// Every step is a weighted mean, so no light is made or lost.

import package::effects::sample_at;
import package::view::fullscreen;

// `Step` in `bloom.rs`.
override MODE: u32;

// The share of each level that comes from the wider ones.
const SPREAD = 0.7;

@group(0) @binding(0) var source: texture_2d<f32>;
@group(1) @binding(0) var bilinear: sampler;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen(index);
}

fn four_around(center: vec2f, reach: f32) -> vec3f {
    let across = vec2f(reach, -reach);
    let above = sample_at(source, bilinear, center - reach) + sample_at(source, bilinear, center + across);
    let below = sample_at(source, bilinear, center - across) + sample_at(source, bilinear, center + reach);
    return 0.25 * (above + below);
}

@fragment
fn fragment(@builtin(position) clip: vec4f) -> @location(0) vec4f {
    switch MODE {
        // The mean of 4 × 4 texels.
        case 0u: { return vec4f(four_around(4.0 * clip.xy, 1.0), 1.0); }
        // These offsets make the binomial weights 1, 3, 3, 1.
        case 1u: { return vec4f(four_around(2.0 * clip.xy, 0.75), 1.0); }
        default: { return vec4f(four_around(0.5 * clip.xy, 0.5), SPREAD); }
    }
}
