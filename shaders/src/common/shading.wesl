// The one shading function, for the deferred, forward and blended passes alike.

import package::brdf::{Point, reflectance};
import package::grid::{Walk, next_run, take_light};
import package::lights::{LightLook, LightPlace, light_look, light_place, record_floats};
import package::shadows::{Faces, cascade_of, cascade_shadow, cascade_weight, faces_of, local_shadow, sun_of};
import package::view::{relative, view};

// One light's part in a point's colour, before exposure.
struct Share {
    unshadowed: vec3f,
    visibility: f32,
}

// How many points are shaded together. On a CPU, fetching a light costs as much as shading with it.
@if(EIGHT_PIXELS) const POINTS = 8u;
@else const POINTS = 1u;

alias Points = array<Point, POINTS>;

fn sun_shares(points: ptr<function, Points>, index: u32) -> array<Share, POINTS> {
    let to_light = light_place(index).position;
    let look = light_look(index);
    var shares: array<Share, POINTS>;
    // The part of each point that no cascade has shadowed yet.
    var unclaimed: array<f32, POINTS>;
    for (var n = 0u; n < POINTS; n++) {
        let n_dot_l = dot(points[n].base.normal, to_light);
        shares[n] = Share(select(vec3f(), look.intensity * reflectance(points[n], to_light, n_dot_l), n_dot_l > 0.0), 1.0);
        unclaimed[n] = f32(n_dot_l > 0.0 && points[n].receiver.is_shadowed);
    }
    @if(SUN_SHADOWS) if look.record != 0u {
        let sun = sun_of(look.record, to_light);
        for (var step = 0u; step < sun.cascades; step++) {
            let cascade = cascade_of(look.record, step);
            for (var n = 0u; n < POINTS; n++) {
                let position = points[n].position * sun.axes;
                let weight = unclaimed[n] * cascade_weight(cascade, position);
                if weight > 0.0 {
                    shares[n].visibility -= weight * (1.0 - cascade_shadow(sun, cascade, position, points[n].receiver));
                    unclaimed[n] -= weight;
                }
            }
        }
    }
    return shares;
}

// A point or spot light's position relative to the eye, and one over its range squared.
fn reach_of(place: LightPlace) -> vec4f {
    return vec4f(relative(place.position), 1.0 / max(place.range * place.range, 1e-30));
}

fn reaches(reach: vec4f, point: Point) -> bool {
    let offset = reach.xyz - point.position;
    return (dot(offset, offset) * reach.w < 1.0) & (dot(offset, point.base.normal) > 0.0);
}

// The rest of a point or spot light.
struct Lamp {
    look: LightLook,
    // The constant, linear and quadratic terms.
    @if(CLASSIC_FALLOFF) falloff: vec3f,
    @if(LOCAL_SHADOWS) has_shadow: bool,
    @if(LOCAL_SHADOWS) faces: Faces,
}

fn lamp_of(index: u32) -> Lamp {
    var lamp: Lamp;
    lamp.look = light_look(index);
    @if(CLASSIC_FALLOFF || LOCAL_SHADOWS) let head = record_floats(lamp.look.record);
    @if(CLASSIC_FALLOFF) lamp.falloff = select(head.xyz, vec3f(0.0, 0.0, 1.0), lamp.look.record == 0u);
    @if(LOCAL_SHADOWS) if head.w > 0.0 {
        lamp.has_shadow = true;
        lamp.faces = faces_of(lamp.look.record);
    }
    return lamp;
}

// For a light that `reaches` the point. The falloff and cone are those of KHR_lights_punctual.
fn local_share(point: Point, reach: vec4f, lamp: Lamp) -> Share {
    let look = lamp.look;
    let offset = reach.xyz - point.position;
    let squared = max(dot(offset, offset), 1e-12);
    let inverse = inverseSqrt(squared);
    let to_light = offset * inverse;
    let fraction = squared * reach.w;
    let fade = (1.0 - fraction * fraction) * saturate(dot(look.cone.xyz, to_light) + look.cone.w);
    @if(CLASSIC_FALLOFF) let falloff = 1.0 / max(dot(lamp.falloff, vec3f(1.0, squared * inverse, squared)), 1e-4);
    @else let falloff = min(inverse * inverse, 1e4);
    var visibility = 1.0;
    @if(LOCAL_SHADOWS) if lamp.has_shadow & point.receiver.is_shadowed & (fade > 0.0) {
        visibility = local_shadow(lamp.faces, -offset, point.receiver);
    }
    let reflected = reflectance(point, to_light, dot(offset, point.base.normal) * inverse);
    return Share(reflected * (fade * fade * falloff) * look.intensity, visibility);
}

fn shadowed(share: Share) -> vec3f {
    return share.unshadowed * max(share.visibility, 0.0);
}

fn direct_light(points: ptr<function, Points>, lights: Walk) -> array<vec3f, POINTS> {
    var sums: array<vec3f, POINTS>;
    @if(SUNS) for (var index = 0u; index < view.sun_count; index++) {
        var shares = sun_shares(points, index);
        for (var n = 0u; n < POINTS; n++) {
            sums[n] += shadowed(shares[n]);
        }
    }
    var walk = lights;
    while next_run(&walk) {
        while walk.left != 0u {
            let index = take_light(&walk);
            let reach = reach_of(light_place(index));
            @if(EIGHT_PIXELS) let lamp = lamp_of(index);
            for (var n = 0u; n < POINTS; n++) {
                if reaches(reach, points[n]) {
                    @if(!EIGHT_PIXELS) let lamp = lamp_of(index);
                    sums[n] += shadowed(local_share(points[n], reach, lamp));
                }
            }
        }
    }
    return sums;
}
