// The outline of a light as a point sees it, and integrals over the directions inside it.
//
// Outlines are in the frame of a lobe: z is its normal, and the eye is towards +x.

import package::shading::brdf::{Lobe, highlight};

// A regular polygon, stretched. Its first corner is `center + across + along`.
struct Outline {
    center: vec3f,
    across: vec3f,
    along: vec3f,
    corners: u32,
    // The cosine and sine of the turn from each corner to the next.
    turn: vec2f,
}

fn transformed(outline: Outline, matrix: mat3x3f) -> Outline {
    return Outline(outline.center * matrix, outline.across * matrix, outline.along * matrix, outline.corners, outline.turn);
}

// Those of the finest outline, and one along the horizon.
const MOST_EDGES = 25u;

// Goes round the part of an outline that is above the horizon: `while next_edge(&edges) { … }`.
struct Edges {
    outline: Outline,
    // The current edge, as unit vectors. It has no length if it is hidden.
    start: vec3f,
    end: vec3f,
    step: u32,
    place: vec2f,
    corner: vec3f,
    // Where the outline goes under the horizon and comes up again, if it does.
    sets: vec3f,
    rises: vec3f,
}

fn edges_of(outline: Outline) -> Edges {
    let corner = outline.center + outline.across + outline.along;
    return Edges(outline, vec3f(), vec3f(), 0u, vec2f(1.0), corner, vec3f(), vec3f());
}

fn unit_or_up(vector: vec3f) -> vec3f {
    return normalize(vector + vec3f(0.0, 0.0, 1e-15));
}

fn next_edge(edges: ptr<function, Edges>) -> bool {
    let turn = edges.outline.turn;
    edges.place = turn * edges.place.x + vec2f(-turn.y, turn.x) * edges.place.y;
    let before = edges.corner;
    let after = edges.outline.center + edges.outline.across * edges.place.x + edges.outline.along * edges.place.y;
    edges.corner = after;
    edges.step++;
    let is_up = vec2f(before.z, after.z) > vec2f();
    let crossing = select(vec3f(), vec3f(mix(before.xy, after.xy, before.z / (before.z - after.z)), 0.0), is_up.x != is_up.y);
    let is_horizon = edges.step > edges.outline.corners;
    edges.start = unit_or_up(select(select(crossing, before, is_up.x), edges.sets, is_horizon));
    edges.end = unit_or_up(select(select(crossing, after, is_up.y), edges.rises, is_horizon));
    edges.sets = select(edges.sets, crossing, is_up.x & !is_up.y);
    edges.rises = select(edges.rises, crossing, is_up.y & !is_up.x);
    return edges.step <= edges.outline.corners + u32(any(edges.sets != vec3f()));
}

struct Moments {
    // The integral of the direction (Lambert 1760). Its z is the irradiance from unit luminance.
    irradiance: vec3f,
    // A direction well inside the outline. For a sliver, rounding could put the one above outside.
    middle: vec3f,
}

fn moments_of(outline: Outline) -> Moments {
    var sum = vec3f();
    var rim = vec3f();
    var edges = edges_of(outline);
    for (var edge = 0u; edge < MOST_EDGES && next_edge(&edges); edge++) {
        let normal = cross(edges.start, edges.end - edges.start);
        let sine = max(length(normal), 1e-15);
        let angle = atan2(sine, dot(edges.start, edges.end));
        sum += normal * (angle / sine);
        rim += (edges.start + edges.end) * angle;
    }
    let irradiance = sum * select(-0.5, 0.5, sum.z > 0.0);
    return Moments(irradiance, unit_or_up(irradiance + 0.05 * rim));
}

// Takes a cosine lobe to roughly the shape of a highlight, as linearly transformed cosines do (Heitz et al. 2016).
// It keeps the horizon in place. It only spreads samples, so it needn't fit closely and needs no table.
struct Warp {
    scale: vec2f,
    shear: f32,
}

fn warp_of(lobe: Lobe, to_eye: vec3f) -> Warp {
    let alpha = sqrt(lobe.alpha_squared);
    // A rough lobe can't lie as flat as the reflection does.
    let cosine_squared = mix(lobe.n_dot_v * lobe.n_dot_v, 1.0, min(4.0 * lobe.alpha_squared, 1.0));
    let width = 2.6 * alpha / (1.0 + 0.3 * alpha);
    return Warp(vec2f(width / cosine_squared, width), -to_eye.x * (1.0 - 0.4 * alpha) * inverseSqrt(cosine_squared));
}

// A highlight, and all that is needed to sample it.
struct Sampled {
    lobe: Lobe,
    to_eye: vec3f,
    warp: Warp,
}

// `highlight` for each unit of solid angle around a warped direction.
fn warped_highlight(sampled: Sampled, warped: vec3f) -> vec2f {
    let warp = sampled.warp;
    let direction = vec3f(warped.xy * warp.scale + vec2f(warp.shear * warped.z, 0.0), max(warped.z, 1e-6));
    let inverse = inverseSqrt(dot(direction, direction));
    let stretch = warp.scale.x * warp.scale.y * inverse * inverse * inverse;
    return highlight(sampled.lobe, sampled.to_eye, direction * inverse, direction.z * inverse) * stretch;
}

// The integral over a narrow spherical triangle, by Gauss's three points along its median.
// Its solid angle is Van Oosterom and Strackee's (1983), which stays exact for slivers.
fn wedge_highlight(sampled: Sampled, apex: vec3f, left: vec3f, right: vec3f) -> vec2f {
    let volume = abs(dot(apex, cross(left - apex, right - left)));
    let solid_angle = 2.0 * atan2(volume, 1.0 + dot(left, right) + dot(apex, left + right));
    let chord = normalize(left + right) - apex;
    let drop = 0.5 * dot(chord, chord);
    let outwards = unit_or_up(chord + apex * drop);
    var sum = vec2f();
    for (var i = 0u; i < 3u; i++) {
        let part = drop * (0.5 + 0.3872983 * (f32(i) - 1.0));
        sum += warped_highlight(sampled, apex * (1.0 - part) + outwards * sqrt(part * (2.0 - part))) * select(5.0, 8.0, i == 1u);
    }
    return sum * (solid_angle / 18.0);
}

// The cosine and sine of the longest arc that one wedge spans. Half a turn takes `MOST_WEDGES`.
const WEDGE = vec2f(0.8525245, 0.5226872);
const MOST_WEDGES = 6u;

// The integral of `highlight` over an outline, which is cut into wedges about its middle.
fn highlight_over(outline: Outline, lobe: Lobe, to_eye: vec3f) -> vec2f {
    let warp = warp_of(lobe, to_eye);
    let unwarp = mat3x3f(vec3f(1.0, 0.0, -warp.shear) / warp.scale.x, vec3f(0.0, 1.0 / warp.scale.y, 0.0), vec3f(0.0, 0.0, 1.0));
    let warped = transformed(outline, unwarp);
    let apex = moments_of(warped).middle;
    var sampled = Sampled(lobe, to_eye, warp);
    sampled.lobe.normal = vec3f(0.0, 0.0, 1.0);
    var sum = vec2f();
    var edges = edges_of(warped);
    for (var edge = 0u; edge < MOST_EDGES && next_edge(&edges); edge++) {
        var left = edges.start;
        for (var i = 0u; i < MOST_WEDGES && any(left != edges.end); i++) {
            let cosine = dot(left, edges.end);
            let right = select(edges.end, left * WEDGE.x + unit_or_up(edges.end - left * cosine) * WEDGE.y, cosine < WEDGE.x);
            sum += wedge_highlight(sampled, apex, left, right);
            left = right;
        }
    }
    return sum;
}
