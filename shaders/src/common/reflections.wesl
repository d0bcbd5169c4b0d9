// The light that arrives from the environment and from reflection probes, before exposure.

import package::reflection_map::{BRDF_TILE, ROUGHEST_TILE, tile_area, tile_of_roughness, to_square};
import package::view::{bilinear, view};

const MOST_PROBES = 12u;

// Where a reflection map is in the atlas, in texels, and what brings its values to cd/m².
struct MapPlace {
    corner: vec2f,
    side: f32,
    scale: f32,
}

struct Probe {
    // The box's unit axes, each with half of the box's size along it.
    axes: mat3x4f,
    center: vec3f,
    fade: f32,
    map: MapPlace,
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
    probe_count: u32,
    probes: array<Probe, MOST_PROBES>,
}

@group(0) @binding(7) var<uniform> reflections: Reflections;
@group(0) @binding(8) var reflection_atlas: texture_2d<f32>;

fn read_tile(map: MapPlace, tile: f32, place: vec2f) -> vec3f {
    let area = tile_area(tile, map.side);
    let texel = map.corner + area.xy + 0.5 + place * area.z;
    return textureSampleLevel(reflection_atlas, bilinear, texel * reflections.texel, 0.0).rgb;
}

fn read_blurred(map: MapPlace, direction: vec3f, roughness: f32) -> vec3f {
    let place = to_square(direction);
    let tile = tile_of_roughness(roughness);
    let sharper = min(floor(tile), ROUGHEST_TILE - 1.0);
    return mix(read_tile(map, sharper, place), read_tile(map, sharper + 1.0, place), tile - sharper) * map.scale;
}

fn unturned(direction: vec3f) -> vec3f {
    let turn = reflections.turn;
    return vec3f(turn.x * direction.x - turn.y * direction.z, direction.y, turn.y * direction.x + turn.x * direction.z);
}

// What a GGX lobe reflects of uniform light, as multiples of f0 and of f90 (Karis 2013).
fn lobe_albedo(n_dot_v: f32, roughness: f32) -> vec2f {
    return read_tile(reflections.environment, BRDF_TILE, vec2f(sqrt(n_dot_v), roughness)).xy;
}

// The luminance of a white matte surface under the environment.
fn environment_diffuse(normal: vec3f) -> vec3f {
    return read_tile(reflections.environment, ROUGHEST_TILE, to_square(unturned(normal))) * reflections.environment.scale;
}

// A probe's light, times its weight, and that weight.
fn probe_specular(probe: Probe, position: vec3f, direction: vec3f, roughness: f32) -> vec4f {
    let half = vec3f(probe.axes[0].w, probe.axes[1].w, probe.axes[2].w);
    let local = vec4f(position - (probe.center - view.eye), 0.0) * probe.axes;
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
    return vec4f(read_blurred(probe.map, corrected, roughness), 1.0) * weight;
}

// The mean light within a lobe. Probes share what they cover, and the environment gets the rest.
fn specular_light(position: vec3f, direction: vec3f, roughness: f32) -> vec3f {
    var sum = vec4f();
    @if(REFLECTION_PROBES) for (var index = 0u; index < reflections.probe_count; index++) {
        sum += probe_specular(reflections.probes[index], position, direction, roughness);
    }
    if sum.w >= 1.0 {
        return sum.rgb / sum.w;
    }
    return sum.rgb + read_blurred(reflections.environment, unturned(direction), roughness) * (1.0 - sum.w);
}
