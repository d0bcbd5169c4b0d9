// The light that arrives from the environment and from reflection probes, before exposure.

import package::gpu::math::whole;
import package::gpu::records::{record_floats, record_row};
import package::indirect::reflection_map::{BRDF_TILE, ROUGHEST_TILE, tile_area, tile_of_roughness, to_square};
import package::shading::view::{bilinear, view};

// Where a reflection map is in the atlas, in texels, and what brings its values to cd/m².
struct MapPlace {
    corner: vec2f,
    layer: f32,
    scale: f32,
}

// The side of a probe's sharpest tile.
const PROBE_SIDE = 256.0;
// The screen has this many regions along each axis, each with a list of the probes that may show in it.
const PROBE_REGIONS = 16.0;

struct Probe {
    // The box's unit axes, each with half of the box's size along it.
    axes: mat3x4f,
    center: vec3f,
    fade: f32,
    map: MapPlace,
}

fn probe_at(row: u32) -> Probe {
    let axes = mat3x4f(record_floats(row), record_floats(row + 1u), record_floats(row + 2u));
    let center = record_floats(row + 3u);
    let map = record_floats(row + 4u);
    return Probe(axes, center.xyz, center.w, MapPlace(map.xy, map.z, map.w));
}

struct Reflections {
    environment: MapPlace,
    // The cosine and sine of the environment's rotation.
    turn: vec2f,
    // One over the atlas's size.
    texel: vec2f,
    to_sun: vec3f,
    sun_radius: f32,
    sun_disc: vec3f,
    environment_side: f32,
    // The row of `records` where the regions start. Each has the first row of its list, and its length.
    @size(16) probe_regions: u32,
}

@group(0) @binding(auto) var<uniform> reflections: Reflections;
@if(REFLECTION_PROBES) @group(0) @binding(auto) var reflection_atlas: texture_2d_array<f32>;
@else @group(0) @binding(auto) var reflection_atlas: texture_2d<f32>;

fn read_tile(map: MapPlace, side: f32, tile: f32, place: vec2f) -> vec3f {
    let area = tile_area(tile, side);
    let texel = map.corner + area.xy + 0.5 + place * area.z;
    @if(REFLECTION_PROBES) return textureSampleLevel(reflection_atlas, bilinear, texel * reflections.texel, whole(map.layer), 0.0).rgb;
    @else return textureSampleLevel(reflection_atlas, bilinear, texel * reflections.texel, 0.0).rgb;
}

fn read_blurred(map: MapPlace, side: f32, direction: vec3f, roughness: f32) -> vec3f {
    let place = to_square(direction);
    let tile = tile_of_roughness(roughness);
    let sharper = min(floor(tile), ROUGHEST_TILE - 1.0);
    return mix(read_tile(map, side, sharper, place), read_tile(map, side, sharper + 1.0, place), tile - sharper) * map.scale;
}

fn unturned(direction: vec3f) -> vec3f {
    let turn = reflections.turn;
    return vec3f(turn.x * direction.x - turn.y * direction.z, direction.y, turn.y * direction.x + turn.x * direction.z);
}

// What a GGX lobe reflects of uniform light, as multiples of f0 and of f90 (Karis 2013).
fn lobe_albedo(n_dot_v: f32, roughness: f32) -> vec2f {
    return read_tile(reflections.environment, reflections.environment_side, BRDF_TILE, vec2f(sqrt(n_dot_v), roughness)).xy;
}

// The luminance of a white matte surface under the environment.
fn environment_diffuse(normal: vec3f) -> vec3f {
    let map = reflections.environment;
    return read_tile(map, reflections.environment_side, ROUGHEST_TILE, to_square(unturned(normal))) * map.scale;
}

// A probe's light, times its weight, and that weight.
fn probe_specular(probe: Probe, position: vec3f, direction: vec3f, roughness: f32) -> vec4f {
    let half = vec3f(probe.axes[0].w, probe.axes[1].w, probe.axes[2].w);
    let local = vec4f(position - (probe.center - view.camera.eye), 0.0) * probe.axes;
    let inside = clamp(local, -half, half);
    let weight = 1.0 - smoothstep(0.0, probe.fade, distance(local, inside));
    if weight <= 0.0 {
        return vec4f();
    }
    // The probe is asked for the point at which the ray leaves the box (Lagarde and Zanuttini 2012).
    let heading = vec4f(direction, 0.0) * probe.axes;
    let walls = (half - inside * sign(heading)) / max(abs(heading), vec3f(1e-6));
    let hit = (probe.axes * (inside + heading * min(walls.x, min(walls.y, walls.z)))).xyz;
    // A wide lobe sees much more than that point, so it keeps its own direction.
    let corrected = mix(normalize(hit), direction, roughness * roughness);
    return vec4f(read_blurred(probe.map, PROBE_SIDE, corrected, roughness), 1.0) * weight;
}

fn probe_list_at(position: vec3f) -> vec2u {
    let clip = view.camera.clip_from_relative * vec4f(position, 1.0);
    let place = 0.5 + vec2f(0.5, -0.5) * clip.xy / clip.w;
    let region = clamp(floor(place * PROBE_REGIONS), vec2f(), vec2f(PROBE_REGIONS - 1.0));
    return record_row(reflections.probe_regions + whole(region.y * PROBE_REGIONS + region.x)).xy;
}

// The mean light within a lobe. Probes share what they cover, and the environment gets the rest.
fn specular_light(position: vec3f, direction: vec3f, roughness: f32) -> vec3f {
    var sum = vec4f();
    @if(REFLECTION_PROBES) {
        let list = probe_list_at(position);
        for (var index = 0u; index < list.y; index++) {
            sum += probe_specular(probe_at(record_row(list.x + index).x), position, direction, roughness);
        }
    }
    if sum.w >= 1.0 {
        return sum.rgb / sum.w;
    }
    return sum.rgb + read_blurred(reflections.environment, reflections.environment_side, unturned(direction), roughness) * (1.0 - sum.w);
}
