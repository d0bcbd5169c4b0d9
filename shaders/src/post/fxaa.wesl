// Smooths the stairs along edges, in the manner of FXAA (Lottes 2009), but before the tone curve: it follows
// an edge to the ends of its step, and from those works out how much of the pixel the other side covers.

import package::gpu::math::{fullscreen, whole2};
import package::post::color::{light_at, luminance, sample_at};
import package::shading::view::bilinear;

// Less contrast than this, as a share of the brightness and outright, isn't an edge.
const CONTRAST = 0.1;
const FAINTEST = 0.03;
const SEARCH_STEPS = 6;
// How far a pixel that is unlike all its neighbours is blended with them.
const SPECK_BLEND = 0.4;

@group(0) @binding(auto) var picture: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen(index);
}

fn color_at(place: vec2f) -> vec3f {
    return light_at(picture, min(whole2(floor(max(place, vec2f()))), textureDimensions(picture) - 1u));
}

// Roughly how bright a colour will look once it is tone mapped and encoded.
fn lightness(color: vec3f) -> f32 {
    let light = luminance(color);
    return sqrt(light / (1.0 + light));
}

// How far an edge runs from a point on it, and by how much the luminance along it has changed there.
fn edge_end(start: vec2f, along: vec2f, level: f32, threshold: f32) -> vec2f {
    var end = vec2f();
    for (var step = 0; step < SEARCH_STEPS && abs(end.y) < threshold; step++) {
        end.x += max(1.0, floor(0.8 * end.x));
        end.y = luminance(sample_at(picture, bilinear, start + along * end.x)) - level;
    }
    return end;
}

// The share of a pixel that lies beyond the edge between it and its neighbour `across`.
fn coverage(place: vec2f, across: vec2f, own: f32, other: f32) -> f32 {
    let level = 0.5 * (own + other);
    let threshold = 0.25 * abs(own - other);
    let ahead = edge_end(place + 0.5 * across, across.yx, level, threshold);
    let behind = edge_end(place + 0.5 * across, -across.yx, level, threshold);
    let nearer = select(behind, ahead, ahead.x < behind.x);
    let is_cut = abs(nearer.y) >= threshold && (nearer.y < 0.0) != (own < level);
    return select(0.0, 0.5 - (nearer.x - 0.5) / (ahead.x + behind.x - 1.0), is_cut);
}

@fragment
fn fragment(@builtin(position) clip: vec4f) -> @location(0) vec4f {
    let place = clip.xy;
    let color = color_at(place);
    let own = lightness(color);
    let x = vec2f(1.0, 0.0);
    let y = x.yx;
    // Left, right, up and down.
    let sides = vec4f(lightness(color_at(place - x)), lightness(color_at(place + x)), lightness(color_at(place - y)), lightness(color_at(place + y)));
    let most = max(max(max(sides.x, sides.y), max(sides.z, sides.w)), own);
    let contrast = most - min(min(min(sides.x, sides.y), min(sides.z, sides.w)), own);
    if contrast < max(FAINTEST, CONTRAST * most) {
        return vec4f(color, 1.0);
    }

    let above = vec2f(lightness(color_at(place - x - y)), lightness(color_at(place + x - y)));
    let below = vec2f(lightness(color_at(place - x + y)), lightness(color_at(place + x + y)));
    let bend_down = abs(vec3f(above + below - 2.0 * sides.xy, 2.0 * (sides.z + sides.w - 2.0 * own)));
    let bend_across = abs(vec3f(vec2f(above.x + above.y, below.x + below.y) - 2.0 * sides.zw, 2.0 * (sides.x + sides.y - 2.0 * own)));
    let is_level = dot(bend_down - bend_across, vec3f(1.0)) >= 0.0;
    let steps = abs(select(sides.xy, sides.zw, is_level) - own);
    let across = select(x, y, is_level) * select(1.0, -1.0, steps.x >= steps.y);
    let other = color_at(place + across);

    let around = dot(2.0 * sides + vec4f(above, below), vec4f(1.0 / 12.0));
    let speck = smoothstep(0.0, 1.0, abs(around - own) / contrast);
    let share = max(coverage(place, across, luminance(color), luminance(other)), SPECK_BLEND * speck * speck);
    // Without these weights a very bright side would swamp the blend, and the stairs would stay (Karis 2013).
    let weights = vec2f(1.0 - share, share) / max(vec2f(luminance(color), luminance(other)), vec2f(1.0));
    return vec4f((color * weights.x + other * weights.y) / (weights.x + weights.y), 1.0);
}
