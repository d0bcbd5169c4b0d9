// Blurs the picture down a pyramid and up again, mixing the levels on the way (Jimenez 2014).
// Every step is a weighted mean, so no light is made or lost.

import package::gpu::math::{fullscreen, whole2};
import package::post::color::{light_at, sample_at};
import package::shading::view::bilinear;

// `Step` in `bloom.rs`.
override MODE: u32;

// The share of each level that comes from the wider ones.
const SPREAD = 0.7;

@group(0) @binding(auto) var source: texture_2d<f32>;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let clip = fullscreen(index);
    return Varyings(clip, clip.xy * vec2f(0.5, -0.5) + 0.5);
}

// The mean of the pixels under a texel, each by its area there, so that a small light doesn't flicker as it moves.
fn mean_under(in: Varyings) -> vec3f {
    let size = vec2f(textureDimensions(source));
    let center = in.uv * size;
    let half = 0.5 * center / in.clip.xy;
    let low = max(center - half, vec2f());
    let high = min(center + half, size);
    var sum = vec3f();
    for (var y = floor(low.y); y < high.y; y += 1.0) {
        for (var x = floor(low.x); x < high.x; x += 1.0) {
            let overlap = min(vec2f(x, y) + 1.0, high) - max(vec2f(x, y), low);
            sum += light_at(source, whole2(vec2f(x, y))) * (overlap.x * overlap.y);
        }
    }
    return sum / ((high.x - low.x) * (high.y - low.y));
}

fn four_around(center: vec2f, reach: f32) -> vec3f {
    let across = vec2f(reach, -reach);
    let above = sample_at(source, bilinear, center - reach) + sample_at(source, bilinear, center + across);
    let below = sample_at(source, bilinear, center - across) + sample_at(source, bilinear, center + reach);
    return 0.25 * (above + below);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    switch MODE {
        case 0u: { return vec4f(mean_under(in), 1.0); }
        // These offsets make the binomial weights 1, 3, 3, 1.
        case 1u: { return vec4f(four_around(2.0 * in.clip.xy, 0.75), 1.0); }
        default: { return vec4f(four_around(0.5 * in.clip.xy, 0.5), SPREAD); }
    }
}
