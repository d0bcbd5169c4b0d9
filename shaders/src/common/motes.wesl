// The light that a stretch of fog scatters along a ray, once, before the albedo.
// A mote is shaded as a surface that faces the light, so it knows every kind of light and shadow.

import package::brdf::{PI, Point};
import package::fog::{ground_density_at, transmittance};
import package::grid::TILE;
import package::lights::light_place;
import package::shading::{Lamp, Points, lamp_of, local_share, reach_of, reaches, shadowed, sun_shares};
import package::view::{pixel_size_at, view};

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

fn mote_at(position: vec3f, to_light: vec3f) -> Point {
    var mote: Point;
    mote.position = position;
    mote.to_eye = to_light;
    mote.base.normal = to_light;
    mote.receiver.normal = to_light;
    // So large that a single tap of a shadow map will do.
    mote.receiver.pixel_size = 1e9;
    mote.receiver.is_shadowed = true;
    @if(LAYERS) mote.layers = 1u;
    return mote;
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
    let to_light = light_place(index).position;
    var sum = vec3f();
    for (var step = 0u; step < SUN_STEPS; step++) {
        let position = ray_at(ray, mix(stretch.x, stretch.y, (f32(step) + 0.5) / f32(SUN_STEPS)));
        var motes = Points(mote_at(position, to_light));
        sum += shadowed(sun_shares(&motes, index)[0]);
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
fn step_for(lamp: Lamp, tile: f32) -> f32 {
    // Patterns are blurred over a tile, and wider steps would mottle their beams.
    @if(PATTERNS) if lamp.pattern.is_there {
        return clamp(0.5 * tile, 0.5 * FINEST_STEP, FINE_STEP);
    }
    let cone = lamp.look.cone;
    let squared = dot(cone.xyz, cone.xyz);
    let outer_sine = sqrt(saturate(1.0 - cone.w * cone.w / max(squared, 1e-12)));
    let step = select(FINE_STEP, clamp(0.25 * outer_sine, FINEST_STEP, FINE_STEP), cone.w < 0.0);
    return select(step, COARSE_STEP * (1.0 - 0.8 * abs(view.fog.anisotropy)), squared == 0.0 && lamp.look.record == 0u);
}

// Samples are spread evenly in angle (Kulla and Fajardo 2012), which cancels the inverse square of the distance.
fn lamplight_in(ray: Ray, stretch: vec2f, index: u32) -> vec3f {
    let reach = reach_of(light_place(index));
    let nearest = dot(reach.xyz - ray.origin, ray.direction);
    let miss = reach.xyz - ray_at(ray, nearest);
    let half_chord = sqrt(max(1.0 / reach.w - dot(miss, miss), 0.0));
    let ends = clamp(stretch - nearest, vec2f(-half_chord), vec2f(half_chord));
    if ends.x >= ends.y {
        return vec3f();
    }
    // A ray stands for a whole tile. Without its width, a halo would flicker as it crossed the ray.
    let tile = f32(TILE) * pixel_size_at(ray_at(ray, max(nearest, 0.0)));
    let height = sqrt(dot(miss, miss) + tile * tile / 8.0);
    let first = atan(ends.x / height);
    let angle = atan2((ends.y - ends.x) * height, height * height + ends.x * ends.y);
    let lamp = lamp_of(index);
    let steps = min(ceil(angle / step_for(lamp, tile / height)), MOST_STEPS);
    var sum = vec3f();
    for (var step = 0.5; step < steps; step += 1.0) {
        let along = nearest + clamp(height * tan(first + angle * step / steps), ends.x, ends.y);
        let position = ray_at(ray, along);
        let offset = reach.xyz - position + 1e-9;
        let mote = mote_at(position, normalize(offset));
        if reaches(reach, mote) {
            let stopped = (view.fog.density + ground_density_at(position.y)) * seen_share(ray, along);
            let weight = stopped * phase(dot(mote.to_eye, ray.direction)) * max(dot(offset, offset), 1e-4);
            sum += shadowed(local_share(mote, reach, lamp)) * weight;
        }
    }
    return sum * (angle / (max(steps, 1.0) * height));
}
