// What a point reflects of a light with a surface: as of a point light, from a few samples, or over its whole outline.

import package::gpu::math::any_across;
import package::lights::outline::{highlight_over, moments_of, transformed, unit_or_up};
import package::lights::quadrature::{MOST_PIECES, POINTLIKE_PIECE, pieces_of, reflectance_in_pieces};
import package::lights::shapes::{SPHERE, foreshortening, outline_of, widest_area};
import package::lights::storage::LightExtension;
import package::shading::brdf::{Lobe, Point, brightest, diffuse_reflectance, highlight, layered, reflectance};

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
