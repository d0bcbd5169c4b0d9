// Integrates over a light that isn't large for its distance, from four points on each of a few pieces of it.

import package::lights::outline::Outline;
import package::lights::shapes::{SPHERE, gap_to, outline_of, widest_area};
import package::lights::storage::LightExtension;
import package::shading::brdf::{Lobe, PI, Point, brightest, color_of, lobes_of};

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

// The light that a point reflects from a parallelogram of unit luminance. Only the part above the horizon is sampled.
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

// Four points will do for a piece of a light while its half sides are under these shares of its nearest distance, and of
// the angle over which a highlight changes.
const SAMPLED_SIZE = 0.5;
const SAMPLED_COARSENESS = 0.6;
// Under this share of a piece, one point will do.
@if(MEDIUM) const POINTLIKE_PIECE = 0.35;
@else const POINTLIKE_PIECE = 0.1;
// More pieces would cost more than the outline does.
const MOST_PIECES = 6.0;

// The square of the angle over which a lobe's highlight changes, at the nearest part of a light of an angular `size`.
fn highlight_scale(point: Point, lobe: Lobe, to_light: vec3f, size: f32) -> f32 {
    let sum = to_light + point.to_eye;
    let height = dot(sum, lobe.normal);
    let miss = max(sqrt(max(dot(sum, sum) - height * height, 0.0)) - size, 0.0);
    return max(lobe.alpha_squared * height * height + miss * miss, 1e-12);
}

// How many pieces a light must be cut into, across and along, for each to be sampled. They aren't rounded up.
fn pieces_of(point: Point, emitter: LightExtension, offset: vec3f) -> vec2f {
    let gap = gap_to(emitter, offset);
    // One over the square of the angle that half a side may fill.
    var fineness = 1.0 / (SAMPLED_SIZE * SAMPLED_SIZE);
    @if(!MEDIUM) {
        let inverse = inverseSqrt(max(dot(offset, offset), 1e-12));
        let size = emitter.extent * inverse;
        // The error goes with the fourth power of the size, and shows less the more diffuse light there is.
        let peak = brightest(point.f0);
        let share = peak / max(peak + brightest(point.diffuse) * 4.0 * PI * point.base.alpha_squared * point.base.n_dot_v, 1e-12);
        var sharpness = sqrt(share) / highlight_scale(point, point.base, offset * inverse, size);
        @if(FINISH_PLANE) sharpness = max(sharpness, f32(point.coat_weight > 0.0) / highlight_scale(point, point.coat, offset * inverse, size));
        fineness = max(fineness, sharpness / (SAMPLED_COARSENESS * SAMPLED_COARSENESS));
    }
    let sides = max(vec2f(dot(emitter.across, emitter.across), dot(emitter.along, emitter.along)), vec2f(emitter.radius * emitter.radius));
    let pieces = sqrt(sides * (fineness / max(dot(gap, gap), 1e-12)));
    // A square stands poorly for a disc that is cut up, or that the horizon cuts.
    let is_cut = pieces.x > 1.0 || dot(offset, point.base.normal) < 0.9 * emitter.radius;
    return select(pieces, vec2f(MOST_PIECES), emitter.shape == SPHERE && is_cut);
}

// The outline of a sphere is here the square of the same area.
fn parallelogram_of(emitter: LightExtension, offset: vec3f) -> Outline {
    var outline = outline_of(emitter, offset, false);
    outline.across *= select(1.0, 1.189207, emitter.shape == SPHERE);
    outline.along *= select(1.0, 1.189207, emitter.shape == SPHERE);
    return outline;
}

// As `area_reflectance`, for a light of one piece.
fn whole_reflectance(point: Point, emitter: LightExtension, offset: vec3f) -> vec3f {
    let whole = parallelogram_of(emitter, offset);
    return sampled_reflectance(point, whole.center, whole.across, whole.along) * (max(dot(offset, offset), 1e-4) / widest_area(emitter));
}

fn reflectance_in_pieces(point: Point, emitter: LightExtension, offset: vec3f, pieces: vec2f) -> vec3f {
    let whole = parallelogram_of(emitter, offset);
    var sum = vec3f();
    for (var piece = 0.5; piece < min(pieces.x * pieces.y, MOST_PIECES); piece += 1.0) {
        let place = 2.0 * vec2f(fract(piece / pieces.x), (floor(piece / pieces.x) + 0.5) / pieces.y) - 1.0;
        let center = whole.center + whole.across * place.x + whole.along * place.y;
        sum += sampled_reflectance(point, center, whole.across / pieces.x, whole.along / pieces.y);
    }
    return sum * (max(dot(offset, offset), 1e-4) / widest_area(emitter));
}
