// The light that a stretch of fog scatters along a ray, once, before the albedo.
// A point of the medium is shaded as a surface that faces the light, so it knows every kind of light and shadow.

import package::camera::projection::pixel_size_at;
import package::lights::grid::TILE;
import package::lights::storage::light_position;
import package::shading::brdf::{PI, Point};
import package::shading::direct::sun_shares;
import package::shading::pixels::Points;
import package::shading::share::{LocalLight, local_share, reaches, shadowed};
import package::shading::view::view;
import package::volumetrics::fog::{ground_density_at, transmittance};

// Places on it are in metres from `origin`, which is on the near plane.
struct Ray {
    origin: vec3f,
    direction: vec3f,
}

fn ray_at(ray: Ray, along: f32) -> vec3f {
    return ray.origin + ray.direction * along;
}

fn seen_share(ray: Ray, along: f32) -> f32 {
    return transmittance(ray.origin, ray_at(ray, along));
}

// The share of the ray's light that comes from a metre of fog there.
fn stopped_at(ray: Ray, along: f32) -> f32 {
    if view.fog.ground_density == 0.0 {
        return view.fog.density * exp(-min(view.fog.density * along, 80.0));
    }
    return (view.fog.density + ground_density_at(ray_at(ray, along).y)) * seen_share(ray, along);
}

fn medium_at(position: vec3f, to_light: vec3f) -> Point {
    var point: Point;
    point.position = position;
    point.to_eye = to_light;
    point.base.normal = to_light;
    point.receiver.normal = to_light;
    // So large that a single tap of a shadow map will do.
    point.receiver.pixel_size = 1e9;
    point.receiver.is_shadowed = true;
    @if(LAYERS) point.layers = 1u;
    return point;
}

// Henyey and Greenstein 1941.
fn phase(cosine: f32) -> f32 {
    let g = view.fog.anisotropy;
    let inverse = inverseSqrt(1.0 + g * g - 2.0 * g * cosine);
    return (1.0 - g * g) / (4.0 * PI) * inverse * inverse * inverse;
}

const SUN_STEPS = 2u;

// The mean over a stretch, for each unit of its opacity.
fn sunlight_in(ray: Ray, stretch: vec2f, index: u32) -> vec3f {
    let to_light = light_position(index).position;
    var sum = vec3f();
    for (var step = 0u; step < SUN_STEPS; step++) {
        let position = ray_at(ray, mix(stretch.x, stretch.y, (f32(step) + 0.5) / f32(SUN_STEPS)));
        var points = Points(medium_at(position, to_light));
        sum += shadowed(sun_shares(&points, index)[0]);
    }
    return sum * (phase(dot(to_light, ray.direction)) / f32(SUN_STEPS));
}

// The angle between samples, as a lamp sees them. Cones and shadows need a finer one than a bare bulb.
const COARSE_STEP = 0.25;
const FINE_STEP = 0.05;
const FINEST_STEP = 0.01;
// In one slice.
const MOST_STEPS = 64.0;

// `tile` is the angle that the ray's tile fills.
fn step_for(light: LocalLight, tile: f32) -> f32 {
    // Patterns are blurred over a tile, and wider steps would mottle their beams.
    @if(PATTERNS) if light.pattern.is_there {
        return clamp(0.5 * tile, 0.5 * FINEST_STEP, FINE_STEP);
    }
    let cone = light.params.cone;
    let squared = dot(cone.xyz, cone.xyz);
    let outer_sine = sqrt(saturate(1.0 - cone.w * cone.w / max(squared, 1e-12)));
    let step = select(FINE_STEP, clamp(0.25 * outer_sine, FINEST_STEP, FINE_STEP), cone.w < 0.0);
    return select(step, COARSE_STEP * (1.0 - 0.8 * abs(view.fog.anisotropy)), squared == 0.0 && light.params.extension == 0u);
}

// Samples are spread evenly in angle (Kulla and Fajardo 2012), which cancels the inverse square of the distance.
fn local_light_in(ray: Ray, stretch: vec2f, reach: vec4f, light: LocalLight) -> vec3f {
    let nearest = dot(reach.xyz - ray.origin, ray.direction);
    let miss = reach.xyz - ray_at(ray, nearest);
    let half_chord = sqrt(max(1.0 / reach.w - dot(miss, miss), 0.0));
    let ends = clamp(stretch - nearest, vec2f(-half_chord), vec2f(half_chord));
    if ends.x >= ends.y || (light.extension.layers & 1u) == 0u {
        return vec3f();
    }
    // A ray stands for a whole tile. Without its width, a halo would flicker as it crossed the ray.
    let tile = f32(TILE) * pixel_size_at(ray_at(ray, max(nearest, 0.0)));
    let height = sqrt(dot(miss, miss) + tile * tile / 8.0);
    let angle = atan2((ends.y - ends.x) * height, height * height + ends.x * ends.y);
    let steps = min(ceil(angle / step_for(light, tile / height)), MOST_STEPS);
    // The way from the lamp to each sample, along and across the ray. A step is small enough for this tangent.
    let half_step = 0.5 * angle / max(steps, 1.0);
    let turn = half_step * (1.0 + half_step * half_step / 3.0);
    var way = vec2f(ends.x, height);
    var sum = vec3f();
    for (var step = 0.5; step < steps; step += 1.0) {
        way += vec2f(way.y, -way.x) * turn;
        let along = nearest + clamp(height * way.x / max(way.y, 1e-12), ends.x, ends.y);
        way += vec2f(way.y, -way.x) * turn;
        let position = ray_at(ray, along);
        let offset = reach.xyz - position + 1e-9;
        let point = medium_at(position, normalize(offset));
        if reaches(reach, point) {
            let stopped = stopped_at(ray, along);
            let weight = stopped * phase(dot(point.to_eye, ray.direction)) * max(dot(offset, offset), 1e-4);
            sum += shadowed(local_share(point, reach, light)) * weight;
        }
    }
    return sum * (angle / (max(steps, 1.0) * height));
}
