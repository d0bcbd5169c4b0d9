// Cookies and IES profiles, from one atlas. `Gobo` is the twin of the projections.
//
// A `blur` is the width that a sample stands for, across the light's rays and in metres.

import package::camera::projection::{pixel_size_at, relative};
import package::gpu::records::record_floats;
import package::lights::grid::TILE;
import package::shading::brdf::{PI, Point};
import package::shading::view::bilinear;

@group(0) @binding(auto) var pattern_atlas: texture_2d<f32>;

const PANORAMA = 1.0;

struct Pattern {
    // If not, the light's tint is one.
    is_there: bool,
    axes: mat3x3f,
    scale: vec2f,
    projection: f32,
    // Tiles: a corner and a size in texels, or zeros.
    cookie: vec4f,
    profile: vec4f,
    // Of a directional light's cookie, in the world.
    origin: vec3f,
    // Read once. Where each sample asked for it, and any other code for another texture's, FXC failed with X3511.
    atlas_size: vec2f,
}

fn pattern_at(row: u32) -> Pattern {
    var pattern: Pattern;
    if row != 0u {
        let x = record_floats(row);
        let y = record_floats(row + 1u);
        let z = record_floats(row + 2u);
        let atlas_size = vec2f(textureDimensions(pattern_atlas));
        pattern = Pattern(true, mat3x3f(x.xyz, y.xyz, z.xyz), vec2f(x.w, y.w), z.w, record_floats(row + 3u), record_floats(row + 4u), record_floats(row + 5u).xyz, atlas_size);
    }
    return pattern;
}

// The further levels lie in a column beside the first, and each has a border.
fn level_at(atlas_size: vec2f, tile: vec4f, place: vec2f, level: f32) -> vec3f {
    let exact = (tile.zw + 0.5) * exp2(-level);
    let beside = vec2f(tile.z + 2.0, tile.w - floor(2.0 * exact.y) + 3.0 * (level - 1.0));
    let texel = tile.xy + select(beside, vec2f(), level == 0.0) + place * max(floor(exact), vec2f(1.0));
    return textureSampleLevel(pattern_atlas, bilinear, texel / atlas_size, 0.0).rgb;
}

// The mean of a tile over a `span` of its coordinates.
fn tile_at(atlas_size: vec2f, tile: vec4f, place: vec2f, span: vec2f) -> vec3f {
    let texels = abs(span) * tile.zw;
    let last = floor(log2(max(tile.z, tile.w) + 0.5));
    let level = min(log2(max(max(texels.x, texels.y), 1.0)), last);
    let finer = floor(level);
    let within = saturate(place);
    var mean = level_at(atlas_size, tile, within, finer);
    if level > finer {
        mean = mix(mean, level_at(atlas_size, tile, within, finer + 1.0), level - finer);
    }
    return mean;
}

// Its top is at +Y and its middle at −Z. The nudge keeps `atan2` defined at the poles.
fn panorama_tile_at(atlas_size: vec2f, tile: vec4f, local: vec3f, angle: f32) -> vec3f {
    let angles = vec2f(PI + atan2(local.x, 1e-12 - local.z), atan2(length(local.xz) + 1e-12, local.y));
    let whole_turn = vec2f(2.0 * PI, PI);
    return tile_at(atlas_size, tile, angles / whole_turn, angle / whole_turn);
}

// What a point light or a spot is multiplied by, at an offset from its centre.
fn local_tint(pattern: Pattern, from_light: vec3f, blur: f32) -> vec3f {
    let local = from_light * pattern.axes;
    let distance = max(length(local), 1e-9);
    var tint = vec3f(1.0);
    if pattern.profile.z > 0.0 {
        tint = panorama_tile_at(pattern.atlas_size, pattern.profile, vec3f(local.y, -local.z, -local.x), blur / distance);
    }
    if pattern.cookie.z > 0.0 {
        if pattern.projection == PANORAMA {
            tint *= panorama_tile_at(pattern.atlas_size, pattern.cookie, local, blur / distance);
        } else {
            let depth = max(-local.z, 1e-9);
            let scale = pattern.scale / depth;
            tint *= tile_at(pattern.atlas_size, pattern.cookie, local.xy * scale + 0.5, scale * (blur * distance / depth));
        }
    }
    return tint;
}

// What a directional light is multiplied by, at a position relative to the eye.
fn sun_tint(pattern: Pattern, position: vec3f, blur: f32) -> vec3f {
    if pattern.cookie.z == 0.0 {
        return vec3f(1.0);
    }
    // Whole tiles between the light and the eye are dropped first, as they would round away the position.
    let eye = fract(0.5 - (relative(pattern.origin) * pattern.axes).xy * pattern.scale);
    return tile_at(pattern.atlas_size, pattern.cookie, fract((position * pattern.axes).xy * pattern.scale + eye), pattern.scale * blur);
}

// The longest axis of a pixel's footprint on its surface, as the light sees it. That is the larger singular value
// of the map from the film to the surface to the light's rays, from the sum of both squares and their product.
@if(!MEDIUM)
fn blur_at(point: Point, to_light: vec3f) -> f32 {
    let stretch = 1.0 / max(abs(dot(point.receiver.normal, point.to_eye)), 0.01);
    let product = dot(point.receiver.normal, to_light) * stretch;
    let l_dot_v = dot(to_light, point.to_eye);
    let mean = max(0.5 * (1.0 - l_dot_v * l_dot_v) * stretch * stretch + product * l_dot_v, 0.0);
    return point.receiver.pixel_size * sqrt(mean + sqrt(max(mean * mean - product * product, 0.0)));
}

// A ray through the fog stands for a whole tile.
@if(MEDIUM)
fn blur_at(point: Point, to_light: vec3f) -> f32 {
    return f32(TILE) * pixel_size_at(point.position);
}
