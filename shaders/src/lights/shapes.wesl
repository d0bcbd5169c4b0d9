// The shapes of lights with a surface: spheres, tubes and rectangles, each equally bright all over and from every side.

import package::gpu::math::any_across;
import package::lights::outline::Outline;
import package::lights::storage::LightExtension;
import package::shading::brdf::PI;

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
