// Lights with a surface: spheres, tubes and rectangles, each equally bright all over and from every side.

import package::gpu::math::any_across;
import package::lights::outline::{Outline, highlight_over, moments_of, transformed, unit_or_up};
import package::lights::quadrature::sampled_reflectance;
import package::lights::storage::LightExtension;
import package::shading::brdf::{Lobe, PI, Point, brightest, diffuse_reflectance, highlight, layered, reflectance};

// See `LightType` in `scene/light/source.rs`.
const SPHERE = 1u;
const TUBE = 3u;
const RECTANGLE = 4u;

// The part of a vector that lies along an arm, up to the arm's length.
fn within_arm(vector: vec3f, arm: vec3f) -> vec3f {
    return arm * clamp(dot(vector, arm) / max(dot(arm, arm), 1e-20), -1.0, 1.0);
}

// From a point to the nearest of a light's arms. `offset` is from that point to its centre.
fn gap_to(emitter: LightExtension, offset: vec3f) -> vec3f {
    return offset - within_arm(offset, emitter.along) - within_arm(offset, emitter.across);
}

// The square of the share of its range at which a point lies.
fn range_fraction(emitter: LightExtension, offset: vec3f) -> f32 {
    let gap = gap_to(emitter, offset);
    return min(dot(gap, gap) * emitter.nearness, 1.0);
}

// The share of its intensity that it sends back along a direction, seen from afar.
fn foreshortening(emitter: LightExtension, to_light: vec3f) -> f32 {
    switch emitter.shape {
        case SPHERE: { return 1.0; }
        case TUBE: { return length(cross(to_light, normalize(emitter.along))); }
        default: { return abs(dot(to_light, normalize(cross(normalize(emitter.along), emitter.across)))); }
    }
}

// The area that it shows where it shows most.
fn widest_area(emitter: LightExtension) -> f32 {
    let half_width = length(emitter.across) + emitter.radius;
    return select(4.0 * length(emitter.along) * half_width, PI * emitter.radius * emitter.radius, emitter.shape == SPHERE);
}

// The tangent of the angle that a radius fills, given its sine. From inside, it fills nearly the whole sky.
fn tangent_of(sine: f32) -> f32 {
    let limited = min(sine, 0.999);
    return limited * inverseSqrt(1.0 - limited * limited);
}

// A sphere becomes a polygon of the same area, with more corners if a highlight would show them.
fn outline_of(emitter: LightExtension, offset: vec3f, is_sharp: bool) -> Outline {
    var outline = Outline(offset, emitter.across, emitter.along, 4u, vec2f(0.0, 1.0));
    if emitter.shape == SPHERE {
        let direction = normalize(offset);
        let across = any_across(direction) * tangent_of(emitter.radius / length(offset)) * select(0.7452250, 0.7111664, is_sharp);
        let turn = select(vec2f(0.70710678), vec2f(0.96592583, 0.25881905), is_sharp);
        outline = Outline(direction, across, cross(direction, across), select(8u, 24u, is_sharp), turn);
    } else if emitter.shape == TUBE {
        // A strip as wide as it looks, at the mean depth of the side that is seen.
        let axis = normalize(emitter.along);
        let radial = offset - axis * dot(offset, axis) + 1e-12;
        let sine = emitter.radius / length(radial);
        let nearer = min(sine * mix(PI / 4.0, 1.0, sine), 0.99);
        outline.center -= radial * nearer;
        outline.across = cross(axis, radial) * ((1.0 - nearer) * tangent_of(sine));
    }
    return outline;
}

// Takes vectors to the frame that `outline.wesl` works in.
fn frame_of(normal: vec3f, to_eye: vec3f) -> mat3x3f {
    let sideways = cross(normal, to_eye);
    let y = select(any_across(normal), normalize(sideways), dot(sideways, sideways) > 1e-8);
    return mat3x3f(cross(y, normal), y, normal);
}

// A light is as good as a point while its radius is under this share of the angle over which the shading changes.
const POINTLIKE = 0.08;

// The square of a light's angular radius, over that of the angle in which a highlight changes there.
fn coarseness(point: Point, lobe: Lobe, to_light: vec3f, size: f32) -> f32 {
    let miss = to_light + reflect(point.to_eye, lobe.normal);
    return size * size / (dot(miss, miss) + 4.0 * lobe.alpha_squared * lobe.n_dot_v * lobe.n_dot_v);
}

// Whether one sample will do for the highlights. The more diffuse light there is, the less their error shows.
fn has_even_highlights(point: Point, to_light: vec3f, size: f32) -> bool {
    @if(MEDIUM) return true;
    @else {
        let n_dot_l = max(dot(point.base.normal, to_light), 0.05);
        let specular = brightest(layered(point, 0.0, highlight(point.base, point.to_eye, to_light, n_dot_l), vec2f()));
        let share = max(specular / max(specular + brightest(point.diffuse) * n_dot_l, 1e-12), 0.04);
        // Near the horizon, masking changes faster than the lobe does.
        let error = max(coarseness(point, point.base, to_light, size), 0.25 * size * size / (n_dot_l * n_dot_l) * share);
        var is_even = error * share < POINTLIKE * POINTLIKE;
        @if(FINISH_PLANE) is_even &= point.coat_weight == 0.0 || coarseness(point, point.coat, to_light, size) < POINTLIKE * POINTLIKE;
        return is_even;
    }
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

fn area_highlight(point: Point, lobe: Lobe, emitter: LightExtension, offset: vec3f) -> vec2f {
    let frame = frame_of(lobe.normal, point.to_eye);
    let is_sharp = emitter.radius * emitter.radius > lobe.alpha_squared * dot(offset, offset);
    let to_eye = vec3f(sqrt(1.0 - lobe.n_dot_v * lobe.n_dot_v), 0.0, lobe.n_dot_v);
    @if(MEDIUM) return vec2f();
    @else return highlight_over(transformed(outline_of(emitter, offset, is_sharp), frame), lobe, to_eye);
}

fn reflectance_over_outline(point: Point, emitter: LightExtension, offset: vec3f) -> vec3f {
    let squared = max(dot(offset, offset), 1e-4);
    let to_light = normalize(offset);
    let size = emitter.extent * inverseSqrt(squared);
    let n_dot_l = dot(point.base.normal, to_light);
    let is_even = has_even_highlights(point, to_light, size);
    // As for a point, until the outline says otherwise. Both then share one call of `reflectance`.
    var mean = to_light;
    var cosine = n_dot_l;
    var arriving = vec3f(0.0, 0.0, 1.0);
    var scale: f32;
    // A sphere that is all above the horizon gives the diffuse light of a point, however near it is.
    if is_even && size < select(2.0 * POINTLIKE, 1.0, emitter.shape == SPHERE) * n_dot_l {
        scale = foreshortening(emitter, to_light);
    } else {
        let frame = frame_of(point.base.normal, point.to_eye);
        arriving = moments_of(transformed(outline_of(emitter, offset, false), frame)).irradiance;
        let local = unit_or_up(arriving);
        mean = frame * local;
        cosine = max(local.z, 1e-6);
        scale = squared / widest_area(emitter);
    }
    if is_even {
        return reflectance(point, mean, cosine) * (length(arriving) * scale);
    }
    let diffuse = diffuse_reflectance(point, mean) * arriving.z;
    @if(FINISH_PLANE) {
        // One call serves both lobes, since a second would be inlined too, and take FXC seconds.
        var lobe = point.base;
        var highlights = vec4f();
        for (var layer = 0u; layer < min(1u + u32(point.coat_weight > 0.0), 2u); layer++) {
            highlights = vec4f(area_highlight(point, lobe, emitter, offset), highlights.xy);
            lobe = point.coat;
        }
        highlights = select(highlights, highlights.zwxy, point.coat_weight > 0.0);
        return layered(point, diffuse, highlights.xy, highlights.zw) * scale;
    }
    @else return layered(point, diffuse, area_highlight(point, point.base, emitter, offset), vec2f()) * scale;
}

// What stands for `reflectance` when the light has a surface. `offset` is from the point to its centre.
fn area_reflectance(point: Point, emitter: LightExtension, offset: vec3f) -> vec3f {
    let needed = pieces_of(point, emitter, offset);
    let to_light = normalize(offset);
    let cosine = dot(to_light, point.base.normal);
    if all(needed < vec2f(POINTLIKE_PIECE)) && emitter.extent < 0.25 * cosine * length(offset) {
        return reflectance(point, to_light, cosine) * foreshortening(emitter, to_light);
    }
    let pieces = max(ceil(needed), vec2f(1.0));
    if pieces.x * pieces.y <= MOST_PIECES {
        return reflectance_in_pieces(point, emitter, offset, pieces);
    }
    return reflectance_over_outline(point, emitter, offset);
}
