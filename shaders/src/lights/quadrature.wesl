// Integrates over a parallelogram that isn't large for its distance, from four points on it. It has no loop.

import package::shading::brdf::{Point, color_of, lobes_of};

// Gauss's two points on a side that runs from −1 to 1.
const GAUSS = 0.57735027;

// Of a side from −1 to 1, whose height is `middle` at 0 and rises by `rise`, the middle and the half length of the part
// that is above zero.
fn risen(middle: f32, rise: f32) -> vec2f {
    let half = saturate(0.5 + 0.5 * middle / max(rise, 1e-20));
    return vec2f(1.0 - half, half);
}

fn sample_light(point: Point, offset: vec3f) -> vec4f {
    let inverse = inverseSqrt(max(dot(offset, offset), 1e-12));
    let cosine = max(dot(offset, point.base.normal) * inverse, 1e-6);
    return lobes_of(point, offset * inverse, cosine) * (inverse * inverse * inverse);
}

fn sample_row(point: Point, middle: vec3f, side: vec3f, rise: f32) -> vec4f {
    let part = risen(dot(point.base.normal, middle), rise);
    let center = middle + side * part.x;
    let step = side * (part.y * GAUSS);
    return (sample_light(point, center - step) + sample_light(point, center + step)) * part.y;
}

// The light that a point reflects from one of unit luminance. Only the part above the horizon is sampled.
fn sampled_reflectance(point: Point, center: vec3f, across: vec3f, along: vec3f) -> vec3f {
    let rises = vec2f(dot(point.base.normal, across), dot(point.base.normal, along));
    let upwards = select(vec2f(1.0), vec2f(-1.0), rises < vec2f());
    let is_across_steeper = abs(rises.x) > abs(rises.y);
    let steep = select(along * upwards.y, across * upwards.x, is_across_steeper);
    let level = select(across * upwards.x, along * upwards.y, is_across_steeper);
    let rise = max(abs(rises.x), abs(rises.y));
    let part = risen(dot(point.base.normal, center) + rise, min(abs(rises.x), abs(rises.y)));
    let middle = center + level * part.x;
    let step = level * (part.y * GAUSS);
    let sum = sample_row(point, middle - step, steep, rise) + sample_row(point, middle + step, steep, rise);
    return color_of(point, sum * (part.y * abs(dot(center, cross(across, along)))));
}
