// Reads the shadow atlas, and filters what it finds.

import package::gpu::math::whole2;
import package::shading::view::view;

@group(0) @binding(auto) var shadow_atlas: texture_2d_array<f32>;
@group(0) @binding(auto) var nearest: sampler;

// Texels wrap round a page, as a cascade that has scrolled needs. See `depths.wesl` for why it may need a sampler.
fn atlas_depth(texel: vec2f, page: u32) -> f32 {
    @if(SAMPLED_DEPTHS) return textureSampleLevel(shadow_atlas, nearest, (texel + 0.5) * view.shadows.texel, page, 0.0).r;
    @else return textureLoad(shadow_atlas, whole2(texel) & vec2u(u32(1.0 / view.shadows.texel + 0.5) - 1u), page, 0).r;
}

struct Lookup {
    // Packed by `shadows/atlas.rs`.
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

// The receiver's depth where its plane has risen by this much, plus the depth buffer's own rounding.
fn receiver_depths(lookup: Lookup, rise: vec4f) -> vec4f {
    // Following its plane downhill too would shadow curved surfaces.
    return (lookup.depth + max(rise, vec4f())) * 1.000002 + DEPTH_STEP;
}

// How far the caster in a texel rises above the receiver. Above zero, it shadows it.
fn rise(lookup: Lookup, texel: vec2f) -> f32 {
    let inside = clamp(texel, vec2f(), vec2f(tile_size(lookup.tile) - 1.0));
    let caster = atlas_depth(tile_corner(lookup.tile) + inside, lookup.tile >> 22u);
    return caster - receiver_depths(lookup, vec4f(dot(lookup.slope, texel + 0.5 - lookup.place))).x;
}

// Where the texels of a quad lie from its first.
const QUAD_X = vec4f(0.0, 1.0, 0.0, 1.0);
const QUAD_Y = vec4f(0.0, 0.0, 1.0, 1.0);

fn quad_depths(lookup: Lookup, first: vec2f) -> vec4f {
    let texel = tile_corner(lookup.tile) + clamp(first, vec2f(), vec2f(tile_size(lookup.tile) - 2.0));
    let page = lookup.tile >> 22u;
    @if(SAMPLED_DEPTHS) return vec4f(
        atlas_depth(texel, page),
        atlas_depth(texel + vec2f(1.0, 0.0), page),
        atlas_depth(texel + vec2f(0.0, 1.0), page),
        atlas_depth(texel + 1.0, page),
    );
    @else return textureGather(0, shadow_atlas, nearest, (texel + 1.0) * view.shadows.texel, page).wzxy;
}

// How values change across a quad, along each axis.
fn quad_gradient(values: vec4f) -> vec2f {
    return vec2f(dot(values, QUAD_X - 0.5), dot(values, QUAD_Y - 0.5));
}

// A tap is the share of four texels that are lit, blended linearly, and then the direction in which the lit ones lie.
fn tap(lookup: Lookup, offset: vec2f) -> vec3f {
    let place = lookup.place + offset - 0.5;
    let first = floor(place);
    let rise = dot(lookup.slope, first + 0.5 - lookup.place) + lookup.slope.x * QUAD_X + lookup.slope.y * QUAD_Y;
    let lit = step(quad_depths(lookup, first), receiver_depths(lookup, rise));
    @if(HARD_FILTER) let part = round(place - first);
    @else let part = place - first;
    let row = mix(lit.xy, lit.zw, part.y);
    return vec3f(mix(row.x, row.y, part.x), quad_gradient(lit));
}

// Where a wall meets the receiver, texels of both are filtered together. That would let light in under a thin wall,
// and draw a dark line along a lit one. So the plane of the texels just inside the shadow is carried on to the
// receiver, and if they meet within the filter's radius, the side of that plane decides.
fn resolve_crease(lookup: Lookup, taps: vec3f, radius: f32) -> f32 {
    var visibility = taps.x;
    @if(!MEDIUM) if any(taps.yz != vec2f()) {
        let first = floor(lookup.place - 0.5 - normalize(taps.yz) * (radius + 1.0));
        let heights = quad_depths(lookup, first) - lookup.depth;
        let gradient = quad_gradient(heights);
        let height = dot(heights, vec4f(0.25)) + dot(gradient, lookup.place - first - 1.0);
        let steepness = dot(abs(gradient - lookup.slope), vec2f(1.0));
        let is_flat = abs(heights.x + heights.w - heights.y - heights.z) < 0.1 * steepness;
        let plane = dot(lookup.slope, first + 0.5 - lookup.place) + lookup.slope.x * QUAD_X + lookup.slope.y * QUAD_Y;
        if is_flat & all(heights > plane) & (abs(height) < steepness * radius) & (dot(gradient - lookup.slope, taps.yz) < 0.0) {
            visibility = f32(height <= 0.0);
        }
    }
    return visibility;
}

// Percentage-closer filtering (PCF; Reeves et al. 1987). One tap is smooth while texels are no larger than pixels.
// Larger ones would show their corners, so there four taps spread apart.
fn percentage_closer(lookup: Lookup) -> f32 {
    @if(HARD_FILTER) let spread = 0.0;
    @else let spread = 0.5 * saturate(2.0 * lookup.magnification - 2.0);
    var taps = tap(lookup, vec2f(-spread));
    if spread > 0.0 {
        taps += tap(lookup, vec2f(spread)) + tap(lookup, vec2f(spread, -spread)) + tap(lookup, vec2f(-spread, spread));
        taps *= 0.25;
    }
    return resolve_crease(lookup, taps, 1.0 + spread);
}

// Points that each turn by the golden angle are spread evenly over a disc (Vogel 1979).
fn turned(direction: vec2f) -> vec2f {
    return direction * -0.7373689 + vec2f(-direction.y, direction.x) * 0.6754903;
}

const SEARCH_TAPS = 24.0;
const SOFT_TAPS = 32.0;

// The summed heights of the casters that hide part of the light, and their count.
fn blockers_of(lookup: Lookup) -> vec2f {
    let center = rise(lookup, floor(lookup.place));
    var blockers = select(vec2f(), vec2f(center, 1.0), center > 0.0);
    var direction = vec2f(lookup.most_radius / SEARCH_TAPS, 0.0);
    for (var i = 0.5; i < SEARCH_TAPS; i += 1.0) {
        // Denser near the middle, where the blockers of narrow penumbras are.
        let offset = direction * i;
        direction = turned(direction);
        let height = rise(lookup, floor(lookup.place + offset));
        // A caster counts only if it is high enough to hide part of the light from this far off.
        let reach = height * lookup.penumbra + 2.0;
        let is_blocker = (height > 0.0) & (dot(offset * reach.yx, offset * reach.yx) < reach.x * reach.x * reach.y * reach.y);
        blockers += select(vec2f(), vec2f(height, 1.0), is_blocker);
    }
    return blockers;
}

// Percentage-closer soft shadows (PCSS; Fernando 2005).
fn contact_hardening(lookup: Lookup) -> f32 {
    var blockers = vec2f();
    if lookup.penumbra.x > 0.0 {
        blockers = blockers_of(lookup);
    }
    let radius = min(blockers.x / max(blockers.y, 1.0) * lookup.penumbra, vec2f(lookup.most_radius));
    let softness = saturate(max(radius.x, radius.y) - 0.75);
    var visibility = 0.0;
    if softness < 1.0 {
        visibility = (1.0 - softness) * percentage_closer(lookup);
    }
    if softness > 0.0 {
        var direction = vec2f(inverseSqrt(SOFT_TAPS), 0.0);
        for (var i = 0.5; i < SOFT_TAPS; i += 1.0) {
            visibility += tap(lookup, direction * sqrt(i) * radius).x * (softness / SOFT_TAPS);
            direction = turned(direction);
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
    var to_lit = vec2f();
    for (var i = 0u; i < 25u; i++) {
        let texel = floor(lookup.place) + vec2f(vec2u(i % 5u, i / 5u)) - 2.0;
        let weights = smoothstep(vec2f(), vec2f(2.5), 2.5 - abs(texel + 0.5 - lookup.place));
        let height = sqrt(sqrt(max(rise(lookup, texel), 0.0)));
        moments += weights.x * weights.y * vec3f(1.0, height, height * height);
        to_lit -= select(vec2f(), texel - floor(lookup.place), height > 0.0);
    }
    let mean = moments.y / moments.x;
    let bound = 1.0 - mean * mean / max(moments.z / moments.x, 1e-20);
    return resolve_crease(lookup, vec3f(saturate((bound - BLEED_CUT) / (1.0 - BLEED_CUT)), to_lit), 2.5);
}

// The share of the light that reaches the receiver.
fn filtered(lookup: Lookup) -> f32 {
    @if(SOFT_FILTER) return contact_hardening(lookup);
    @elif(VARIANCE_FILTER) return variance(lookup);
    @else return percentage_closer(lookup);
}
