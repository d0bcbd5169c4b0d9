// Finds where a point falls in a light's shadow maps. `frame/shadows/records.rs` writes what is read here.
//
// There is no bias to tune. Each tap is compared with the receiver's own plane, and the receiver is
// lifted by a fraction of a texel to cover what a plane can't describe.

import package::lights::{record_floats, record_words};
import package::shadow_filter::{Lookup, filtered, tile_size};

// In texels, along the normal, for a surface edge-on to the light and for one that faces it.
const GRAZING_LIFT = 0.7;
const LEAST_LIFT = 0.1;
// Planes steeper than this cosine are taken as this steep.
const LEAST_COSINE = 0.02;
// The share of a cascade's side, at each edge, over which it fades into the next.
const CASCADE_BLEND = 0.04;

struct SunSpace {
    position: vec3f,
    normal: vec3f,
    cascades: u32,
    // The tangent of the light's angular radius.
    spread: f32,
}

fn sun_space(record: u32, to_light: vec3f, position: vec3f, normal: vec3f) -> SunSpace {
    let right = record_floats(record);
    let up = record_floats(record + 1u);
    let axes = mat3x3f(right.xyz, up.xyz, to_light);
    return SunSpace(position * axes, normal * axes, u32(right.w), up.w);
}

// From 0 to 1 across the cascade, and reversed in depth.
fn cascade_place(record: u32, cascade: u32, position: vec3f) -> vec3f {
    return position * record_floats(record + 2u + 2u * cascade).xyz + record_floats(record + 3u + 2u * cascade).xyz;
}

fn cascade_weight(place: vec3f) -> f32 {
    let inside = min(place.xy, 1.0 - place.xy);
    return select(0.0, saturate(min(inside.x, inside.y) * (1.0 / CASCADE_BLEND) - 0.05), place.z > 0.0);
}

fn sun_shadow(record: u32, to_light: vec3f, position: vec3f, normal: vec3f) -> f32 {
    let sun = sun_space(record, to_light, position, normal);
    var unclaimed = 1.0;
    var visibility = 0.0;
    for (var cascade = 0u; cascade < sun.cascades; cascade++) {
        let place = cascade_place(record, cascade, sun.position);
        let weight = unclaimed * cascade_weight(place);
        if weight > 0.0 {
            let row = record_words(record + 2u + 2u * cascade);
            let scale = bitcast<vec3f>(row.xyz);
            let size = tile_size(row.w);
            let texel = 1.0 / (scale.xy * size);
            let side = abs(texel);
            let lift = GRAZING_LIFT * dot(abs(sun.normal.xy), side) + LEAST_LIFT * max(side.x, side.y) * abs(sun.normal.z);
            let lifted = place + sun.normal * lift * scale;
            let slope = -sun.normal.xy * texel * (scale.z / max(sun.normal.z, LEAST_COSINE));
            let penumbra = sun.spread / (scale.z * side);
            visibility += weight * filtered(Lookup(row.w, lifted.xy * size, lifted.z, slope, penumbra, size * CASCADE_BLEND * 0.5));
            unclaimed -= weight;
        }
        if unclaimed <= 0.0 {
            break;
        }
    }
    return select(0.0, visibility + unclaimed, sun.normal.z > 0.0);
}

// Turns a vector in a light's space to that of the face on an axis: across, down and ahead.
fn onto_face(vector: vec3f, axis: u32, ahead: f32) -> vec3f {
    let turned = select(select(vector, vector.zxy, axis == 1u), vector.yzx, axis == 0u);
    return vec3f(turned.xy, turned.z * ahead);
}

fn local_shadow(record: u32, from_light: vec3f, normal: vec3f) -> f32 {
    // The near plane, the tangent of half a face's angle, the light's radius, and the border's share of a tile.
    let lens = record_floats(record + 1u);
    let right = record_floats(record + 2u);
    let up = record_floats(record + 3u);
    let axes = mat3x3f(right.xyz, up.xyz, cross(right.xyz, up.xyz));
    let local = from_light * axes;
    let extent = abs(local);
    let is_cube = right.w > 0.0;
    let axis = select(select(2u, 1u, is_cube & (extent.y > extent.z)), 0u, is_cube & (extent.x > max(extent.y, extent.z)));
    let backward = onto_face(local, axis, 1.0).z < 0.0;
    let tiles = select(record_words(record + 4u), record_words(record + 5u), backward);
    let tile = select(select(tiles.z, tiles.y, axis == 1u), tiles.x, axis == 0u);
    if tile == 0u {
        return 1.0;
    }

    let ahead = select(1.0, -1.0, backward);
    let position = onto_face(local, axis, ahead);
    let facing = onto_face(normal * axes, axis, ahead);
    let size = tile_size(tile);
    let border = max(up.w, size * lens.w);
    // In tangents, and so in metres at a depth of one.
    let texel = lens.y / (0.5 * size - border);
    let distance = length(position);
    let cosine = -dot(facing, position) / distance;
    let lifted = position + facing * (texel * position.z * (LEAST_LIFT + GRAZING_LIFT * sqrt(saturate(1.0 - cosine * cosine))));
    let inverse = 1.0 / max(lifted.z, 1e-6);
    // Depth is near/z, which is linear across a plane.
    let slope = facing.xy * (-lens.x * texel / (max(cosine, LEAST_COSINE) * distance));
    let penumbra = vec2f(lens.z / (lens.x * texel));
    let lookup = Lookup(tile, lifted.xy * (inverse / texel) + 0.5 * size, lens.x * inverse, slope, penumbra, border - 1.0);
    return select(0.0, filtered(lookup), cosine > 0.0);
}
