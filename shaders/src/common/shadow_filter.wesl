// Reads the shadow atlas: through the device's own comparison for PCF, and otherwise as plain floats.
// WebGL2 allows either, but not both at once.

import package::depths::atlas_depth;
import package::view::{view, whole2};

@if(RAW_DEPTHS) @group(0) @binding(5) var atlas: texture_2d_array<f32>;
@else @group(0) @binding(5) var atlas: texture_depth_2d_array;
@group(0) @binding(6) var comparison: sampler_comparison;

struct Lookup {
    // Packed by `frame/shadows/atlas.rs`.
    tile: u32,
    // In texels, from the tile's corner.
    place: vec2f,
    // Greater is nearer the light.
    depth: f32,
    // How the receiver's depth changes from texel to texel.
    slope: vec2f,
    // The penumbra's radius in texels, for each unit of depth between caster and receiver.
    penumbra: vec2f,
    // The widest radius that the tile has room for.
    most_radius: f32,
    // How many pixels a texel spans.
    magnification: f32,
}

fn tile_size(tile: u32) -> f32 {
    return bitcast<f32>((127u + ((tile >> 18u) & 15u)) << 23u);
}

fn tile_corner(tile: u32) -> vec2f {
    return vec2f(vec2i(vec2u(tile, tile >> 9u) & vec2u(511u))) * 16.0;
}

@if(COARSE_DEPTH) const DEPTH_STEP = 2e-7;
@else const DEPTH_STEP = 0.0;

// The receiver's depth at an offset in texels, plus the depth buffer's own rounding.
fn receiver_at(lookup: Lookup, offset: vec2f) -> f32 {
    // Following its plane downhill too would shadow every crease.
    return (lookup.depth + max(dot(lookup.slope, offset), 0.0)) * 1.000002 + DEPTH_STEP;
}

// How far the caster in a texel rises above the receiver. Above zero, it shadows it.
@if(RAW_DEPTHS)
fn rise(lookup: Lookup, texel: vec2f) -> f32 {
    let inside = clamp(texel, vec2f(), vec2f(tile_size(lookup.tile) - 1.0));
    let caster = atlas_depth(atlas, whole2(tile_corner(lookup.tile) + inside), lookup.tile >> 22u);
    return caster - receiver_at(lookup, texel + 0.5 - lookup.place);
}

@if(RAW_DEPTHS)
fn lit(lookup: Lookup, texel: vec2f) -> f32 {
    return select(1.0, 0.0, rise(lookup, texel) > 0.0);
}

// A linear blend of whether each of four texels is lit.
fn tap(lookup: Lookup, offset: vec2f) -> f32 {
    @if(RAW_DEPTHS) {
        let place = lookup.place + offset - 0.5;
        let texel = floor(place);
        let top = vec2f(lit(lookup, texel), lit(lookup, texel + vec2f(1.0, 0.0)));
        let column = mix(top, vec2f(lit(lookup, texel + vec2f(0.0, 1.0)), lit(lookup, texel + 1.0)), place.y - texel.y);
        return mix(column.x, column.y, place.x - texel.x);
    }
    @else {
        let uv = (tile_corner(lookup.tile) + lookup.place + offset) * view.atlas_texel;
        return textureSampleCompareLevel(atlas, comparison, uv, lookup.tile >> 22u, receiver_at(lookup, offset));
    }
}

// Reeves et al. 1987. One tap is smooth while texels are no larger than pixels. Larger ones would
// show their corners, so there four taps spread apart.
fn percentage_closer(lookup: Lookup) -> f32 {
    let spread = 0.5 * saturate(2.0 * lookup.magnification - 2.0);
    var visibility = tap(lookup, vec2f(-spread));
    if spread > 0.0 {
        visibility += tap(lookup, vec2f(spread)) + tap(lookup, vec2f(spread, -spread)) + tap(lookup, vec2f(-spread, spread));
        visibility *= 0.25;
    }
    return visibility;
}

// The i-th of `count` points spread evenly over the unit disc (Vogel 1979).
fn disc_point(i: u32, count: u32) -> vec2f {
    let angle = 2.3999632 * f32(i);
    return vec2f(cos(angle), sin(angle)) * sqrt((f32(i) + 0.5) / f32(count));
}

const SEARCH_TAPS = 24u;
const SOFT_TAPS = 32u;

// Fernando 2005, "Percentage-closer soft shadows".
@if(RAW_DEPTHS)
fn contact_hardening(lookup: Lookup) -> f32 {
    let center = rise(lookup, floor(lookup.place));
    var blockers = select(vec2f(), vec2f(center, 1.0), center > 0.0);
    for (var i = 0u; i < SEARCH_TAPS; i++) {
        // Denser near the middle, where the blockers of narrow penumbras are.
        let point = disc_point(i, SEARCH_TAPS);
        let offset = point * (length(point) * lookup.most_radius);
        let height = rise(lookup, floor(lookup.place + offset));
        // A caster counts only if it is high enough to hide part of the light from this far off.
        if height > 0.0 && length(offset / (height * lookup.penumbra + 2.0)) < 1.0 {
            blockers += vec2f(height, 1.0);
        }
    }
    let radius = min(blockers.x / max(blockers.y, 1.0) * lookup.penumbra, vec2f(lookup.most_radius));
    let softness = saturate(max(radius.x, radius.y) - 0.75);
    var visibility = 0.0;
    if softness < 1.0 {
        visibility = (1.0 - softness) * percentage_closer(lookup);
    }
    if softness > 0.0 {
        for (var i = 0u; i < SOFT_TAPS; i++) {
            visibility += tap(lookup, disc_point(i, SOFT_TAPS) * radius) * softness / f32(SOFT_TAPS);
        }
    }
    return visibility;
}

// The tail of Chebyshev's bound that is cut off, since that is where light bleeds.
const BLEED_CUT = 0.15;

// Donnelly and Lauritzen 2006. The moments are gathered here, relative to the receiver, and not stored.
// That lets the square root shrink the gaps between stacked casters, which are what makes light bleed.
@if(RAW_DEPTHS)
fn variance(lookup: Lookup) -> f32 {
    var moments = vec3f();
    for (var i = 0u; i < 25u; i++) {
        let texel = floor(lookup.place) + vec2f(vec2u(i % 5u, i / 5u)) - 2.0;
        let weights = smoothstep(vec2f(), vec2f(2.5), 2.5 - abs(texel + 0.5 - lookup.place));
        let height = sqrt(sqrt(max(rise(lookup, texel), 0.0)));
        moments += weights.x * weights.y * vec3f(1.0, height, height * height);
    }
    let mean = moments.y / moments.x;
    let bound = 1.0 - mean * mean / max(moments.z / moments.x, 1e-20);
    return saturate((bound - BLEED_CUT) / (1.0 - BLEED_CUT));
}

// The share of the light that reaches the receiver.
fn filtered(lookup: Lookup) -> f32 {
    @if(!RAW_DEPTHS) return percentage_closer(lookup);
    @elif(SOFT_FILTER) return contact_hardening(lookup);
    @elif(VARIANCE_FILTER) return variance(lookup);
    @else return lit(lookup, floor(lookup.place));
}
