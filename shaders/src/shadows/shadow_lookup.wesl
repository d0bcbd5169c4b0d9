// Finds where a point falls in a light's shadow maps. `shadows/records.rs` writes what is read here.
//
// There is no bias to tune. Each tap is compared with the receiver's own plane, and the receiver is
// lifted by up to a texel, which covers what a plane can't describe.

import package::gbuffer::surface::LEVEL_ERROR;
import package::gpu::records::{record_floats, record_row};
import package::shading::view::view;
import package::shadows::shadow_filter::{Lookup, filtered, tile_size};

// In texels, along the normal, for a surface edge-on to the light and for one that faces it.
const GRAZING_LIFT = 0.7;
const LEAST_LIFT = 0.4;
// In pixels. A rasteriser may snap vertices to a sixteenth of one, so a position from its depth is half that out.
@if(MEDIUM) const SNAP_LIFT = 0.0;
@else const SNAP_LIFT = 0.05;
// Planes steeper than this cosine are taken as this steep.
const LEAST_COSINE = 0.02;
const MOST_CASCADES = 8u;
// The share of a cascade's side, at each edge, over which it fades into the next.
const CASCADE_BLEND = 0.04;

struct ShadowAtlas {
    // One over the side of a page.
    texel: f32,
    // The rows of `records` at which those of the directional and of the local lights start.
    sun_records: u32,
    @size(8) local_records: u32,
}

struct Receiver {
    // Before normal maps.
    normal: vec3f,
    pixel_size: f32,
    bulge: f32,
    is_shadowed: bool,
}

// Near the terminator, a coarse mesh's facets shadow each other where its normals still face the light. There the
// receiver rises to the smooth surface that they stand for (Hanika 2021). Elsewhere it rises only as far as a finer
// level of detail may lie.
fn least_lift(receiver: Receiver, cosine: f32) -> f32 {
    let always = clamp(receiver.bulge, SNAP_LIFT * receiver.pixel_size, LEVEL_ERROR * receiver.pixel_size);
    return max(always, receiver.bulge * saturate(2.0 - 4.0 * cosine));
}

struct Sun {
    cascades: u32,
    // The tangent of the light's angular radius.
    spread: f32,
    first_cascade_row: u32,
}

const CASCADE_ROWS = 4u;

fn sun_of(shadow: u32) -> Sun {
    let record = view.shadows.sun_records + (shadow - 1u) * (1u + CASCADE_ROWS * MOST_CASCADES);
    let row = record_row(record);
    return Sun(row.x, bitcast<f32>(row.y), record + 1u);
}

struct Cascade {
    // Across, up and towards the light, as it was when the cascade was drawn.
    axes: mat3x3f,
    // They take that space to 0 to 1 across its tile, and to reversed depth.
    scale: vec3f,
    offset: vec3f,
    tile: u32,
}

fn cascade_of(sun: Sun, index: u32) -> Cascade {
    let first = sun.first_cascade_row + CASCADE_ROWS * index;
    let row = record_row(first);
    let across = record_floats(first + 2u).xyz;
    let up = record_floats(first + 3u).xyz;
    return Cascade(mat3x3f(across, up, cross(across, up)), bitcast<vec3f>(row.xyz), record_floats(first + 1u).xyz, row.w);
}

// How much say a cascade has over a position in its space, of what the finer ones have left.
fn cascade_weight(cascade: Cascade, position: vec3f) -> f32 {
    let place = position * cascade.scale + cascade.offset;
    let inside = min(place.xy, 1.0 - place.xy);
    return select(0.0, saturate(min(inside.x, inside.y) * (1.0 / CASCADE_BLEND) - 0.05), place.z > 0.0);
}

fn cascade_shadow(sun: Sun, cascade: Cascade, position: vec3f, receiver: Receiver) -> f32 {
    let normal = receiver.normal * cascade.axes;
    let size = tile_size(cascade.tile);
    let texel = 1.0 / (cascade.scale.xy * size);
    let widest = max(texel.x, texel.y);
    let lift = GRAZING_LIFT * dot(abs(normal.xy), texel) + LEAST_LIFT * widest * abs(normal.z);
    let place = (position + normal * max(lift, least_lift(receiver, normal.z))) * cascade.scale + cascade.offset;
    let slope = -normal.xy * texel * (cascade.scale.z / max(normal.z, LEAST_COSINE));
    let penumbra = sun.spread / (cascade.scale.z * texel);
    let lookup = Lookup(cascade.tile, place.xy * size, place.z, slope, penumbra, size * CASCADE_BLEND * 0.5, widest / receiver.pixel_size);
    return select(0.0, filtered(lookup), normal.z > 0.0);
}

// Turns a vector in a light's space to that of the face on an axis: across, down and ahead.
fn onto_face(vector: vec3f, axis: u32, ahead: f32) -> vec3f {
    let turned = select(select(vector, vector.zxy, axis == 1u), vector.yzx, axis == 0u);
    return vec3f(turned.xy, turned.z * ahead);
}

// A point or spot light's shadow maps.
struct Faces {
    axes: mat3x3f,
    is_cube: bool,
    // For each axis, looking along it and looking back. Zero where there is no map.
    ahead_tiles: vec3u,
    back_tiles: vec3u,
    near: f32,
    // Of half the angle that a face is responsible for.
    tangent: f32,
    radius: f32,
    // A tile's border is the greater of these, in texels and as a share of its side.
    border: vec2f,
}

// All zeros if none of the light's faces is in view.
fn faces_of(shadow: u32) -> Faces {
    let record = view.shadows.local_records + (shadow - 1u) * 5u;
    let lens = record_floats(record);
    let right = record_floats(record + 1u);
    let up = record_floats(record + 2u);
    let axes = mat3x3f(right.xyz, up.xyz, cross(right.xyz, up.xyz));
    return Faces(axes, right.w > 0.0, record_row(record + 3u).xyz, record_row(record + 4u).xyz, lens.x, lens.y, lens.z, vec2f(up.w, lens.w));
}

fn local_shadow(faces: Faces, from_light: vec3f, receiver: Receiver) -> f32 {
    let local = from_light * faces.axes;
    let extent = select(vec3f(0.0, 0.0, 1.0), abs(local), faces.is_cube);
    let axis = select(select(2u, 1u, extent.y > extent.z), 0u, extent.x > max(extent.y, extent.z));
    let is_back = onto_face(local, axis, 1.0).z < 0.0;
    let tiles = select(faces.ahead_tiles, faces.back_tiles, is_back);
    let tile = select(select(tiles.z, tiles.y, axis == 1u), tiles.x, axis == 0u);
    let ahead = select(1.0, -1.0, is_back);
    let position = onto_face(local, axis, ahead);
    let normal = onto_face(receiver.normal * faces.axes, axis, ahead);

    let size = tile_size(tile);
    let border = max(faces.border.x, size * faces.border.y);
    // In tangents, and so in metres at a depth of one.
    let texel = faces.tangent / (0.5 * size - border);
    let nearness = inverseSqrt(dot(from_light, from_light));
    let cosine = -dot(receiver.normal, from_light) * nearness;
    let lift = texel * position.z * (LEAST_LIFT + GRAZING_LIFT * sqrt(saturate(1.0 - cosine * cosine)));
    let lifted = position + normal * max(lift, least_lift(receiver, cosine));
    let inverse = 1.0 / (max(lifted.z, 1e-6) * texel);
    // Depth is near/z, which is linear across a plane.
    let depth_scale = faces.near * texel;
    let slope = normal.xy * (-depth_scale * nearness / max(cosine, LEAST_COSINE));
    let magnification = texel * position.z / receiver.pixel_size;
    let lookup = Lookup(tile, lifted.xy * inverse + 0.5 * size, depth_scale * inverse, slope, vec2f(faces.radius / depth_scale), border - 1.0, magnification);
    return select(select(0.0, filtered(lookup), cosine > 0.0), 1.0, tile == 0u);
}
