// Reads the shadow atlas. Depths are loaded as plain floats, which WebGL2 allows, so that every
// filter can compare each texel with the receiver's plane.

import package::view::whole2;

@group(0) @binding(5) var atlas: texture_2d_array<f32>;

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

// How far the caster in a texel rises above the receiver. Above zero, it shadows it.
fn rise(lookup: Lookup, texel: vec2f) -> f32 {
    let corner = (vec2u(lookup.tile, lookup.tile >> 9u) & vec2u(511u)) * 16u;
    let inside = whole2(clamp(texel, vec2f(), vec2f(tile_size(lookup.tile) - 1.0)));
    let caster = textureLoad(atlas, corner + inside, lookup.tile >> 22u, 0).r;
    // Following the plane downhill too would shadow every crease.
    let receiver = lookup.depth + max(dot(lookup.slope, texel + 0.5 - lookup.place), 0.0);
    // The margin is the depth buffer's own rounding, which is coarsest on OpenGL.
    return caster - receiver * 1.000002 - 2e-7;
}

fn lit(lookup: Lookup, texel: vec2f) -> f32 {
    return select(1.0, 0.0, rise(lookup, texel) > 0.0);
}

// Reeves et al. 1987. Four texels, blended linearly, are smooth while they are no larger than pixels.
// Larger ones would show their corners, so there the weights become the quadratic B-spline's over nine.
fn percentage_closer(lookup: Lookup) -> f32 {
    let texel = floor(lookup.place);
    let offset = lookup.place - texel - 0.5;
    let step = select(vec2f(-1.0), vec2f(1.0), offset > vec2f());
    let wide = saturate(2.0 * lookup.magnification - 2.0);
    let far = 0.5 * wide * (0.5 - abs(offset)) * (0.5 - abs(offset));
    let near = abs(offset) + far;
    let middle = 1.0 - near - far;
    var visibility = middle.y * (middle.x * lit(lookup, texel) + near.x * lit(lookup, texel + vec2f(step.x, 0.0)))
        + near.y * (middle.x * lit(lookup, texel + vec2f(0.0, step.y)) + near.x * lit(lookup, texel + step));
    if wide > 0.0 {
        visibility += far.x * (middle.y * lit(lookup, texel - vec2f(step.x, 0.0)) + near.y * lit(lookup, texel + vec2f(-step.x, step.y)))
            + far.y * (middle.x * lit(lookup, texel - vec2f(0.0, step.y)) + near.x * lit(lookup, texel + vec2f(step.x, -step.y)))
            + far.x * far.y * lit(lookup, texel - step);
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
            let place = lookup.place + disc_point(i, SOFT_TAPS) * radius - 0.5;
            let texel = floor(place);
            let top = vec2f(lit(lookup, texel), lit(lookup, texel + vec2f(1.0, 0.0)));
            let bottom = vec2f(lit(lookup, texel + vec2f(0.0, 1.0)), lit(lookup, texel + 1.0));
            let column = mix(top, bottom, place.y - texel.y);
            visibility += mix(column.x, column.y, place.x - texel.x) * softness / f32(SOFT_TAPS);
        }
    }
    return visibility;
}

// The tail of Chebyshev's bound that is cut off, since that is where light bleeds.
const BLEED_CUT = 0.15;

// Donnelly and Lauritzen 2006. The moments are gathered here, relative to the receiver, and not stored.
// That lets the square root shrink the gaps between stacked casters, which are what makes light bleed.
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
    @if(HARD_FILTER) return lit(lookup, floor(lookup.place));
    @elif(SOFT_FILTER) return contact_hardening(lookup);
    @elif(VARIANCE_FILTER) return variance(lookup);
    @else return percentage_closer(lookup);
}
