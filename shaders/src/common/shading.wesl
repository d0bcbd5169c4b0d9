// The one shading function, for the deferred, forward and blended passes alike.

import package::area::{Emitter, RECTANGLE, area_reflectance, emitter_of, range_fraction};
import package::brdf::{Point, reflectance};
import package::grid::{Walk, next_run, take_light};
import package::lights::{LightLook, LightPlace, light_look, light_place, record_floats, record_words};
import package::patterns::{Pattern, blur_at, local_tint, pattern_of, sun_tint};
import package::rounds::sun_indices;
import package::shadows::{Faces, MOST_CASCADES, cascade_of, cascade_shadow, cascade_weight, faces_of, local_shadow, sun_of};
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

fn layers_of(look: LightLook) -> u32 {
    return select(record_words(max(look.record, 1u) - 1u).x, 0xffffffffu, look.record == 0u);
}

fn sun_shares(points: ptr<function, Points>, index: u32) -> array<Share, POINTS> {
    let to_light = light_place(index).position;
    let look = light_look(index);
    @if(LAYERS) let layers = layers_of(look);
    var shares: array<Share, POINTS>;
    // The part of each point that no cascade has shadowed yet.
    var unclaimed: array<f32, POINTS>;
    for (var n = 0u; n < POINTS; n++) {
        let n_dot_l = dot(points[n].base.normal, to_light);
        var is_lit = n_dot_l > 0.0;
        @if(LAYERS) is_lit &= (layers & points[n].layers) != 0u;
        shares[n] = Share(select(vec3f(), look.intensity * reflectance(points[n], to_light, n_dot_l), is_lit), 1.0);
        unclaimed[n] = f32(is_lit && points[n].receiver.is_shadowed);
    }
    @if(PATTERNS) {
        let pattern = pattern_of(look);
        for (var n = 0u; n < POINTS && pattern.is_there; n++) {
            if any(shares[n].unshadowed > vec3f()) {
                shares[n].unshadowed *= sun_tint(pattern, points[n].position, blur_at(points[n], to_light));
            }
        }
    }
    @if(SUN_SHADOWS) if look.record != 0u {
        let sun = sun_of(look.record, to_light);
        for (var step = 0u; step < min(sun.cascades, MOST_CASCADES); step++) {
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
    // A light with a surface may show above the horizon while its centre is under it.
    @if(AREA_LIGHTS) let is_faced = any(point.base.normal != vec3f());
    @else let is_faced = dot(offset, point.base.normal) > 0.0;
    return (dot(offset, offset) * reach.w < 1.0) & is_faced;
}

// The rest of a point or spot light.
struct Lamp {
    look: LightLook,
    @if(LAYERS) layers: u32,
    @if(AREA_LIGHTS) emitter: Emitter,
    @if(PATTERNS) pattern: Pattern,
    // The constant, linear and quadratic terms.
    @if(CLASSIC_FALLOFF) falloff: vec3f,
    @if(LOCAL_SHADOWS) has_shadow: bool,
    @if(LOCAL_SHADOWS) faces: Faces,
}

fn lamp_of(index: u32) -> Lamp {
    var lamp: Lamp;
    lamp.look = light_look(index);
    @if(LAYERS) lamp.layers = layers_of(lamp.look);
    @if(PATTERNS) lamp.pattern = pattern_of(lamp.look);
    @if(AREA_LIGHTS) if lamp.look.record != 0u {
        lamp.emitter = emitter_of(lamp.look.record);
    }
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
    let height = dot(offset, point.base.normal);
    var fraction = squared * reach.w;
    var cone = saturate(dot(look.cone.xyz, to_light) + look.cone.w);
    var from_light = -offset;
    var receiver = point.receiver;
    @if(LAYERS) cone *= f32((lamp.layers & point.layers) != 0u);
    @if(AREA_LIGHTS) {
        let emitter = lamp.emitter;
        fraction = select(range_fraction(emitter, offset), fraction, emitter.kind == 0u);
        cone = select(cone, sign(cone), emitter.kind == RECTANGLE);
        if cone == 0.0 || fraction >= 1.0 || height <= -emitter.extent {
            return Share(vec3f(), 1.0);
        }
        // Shadows are cast from the centre. A point that has it under its horizon is tilted towards it,
        // and lifted clear of its own body, if that curves away at all fast.
        let dip = max(min(0.1 * emitter.extent * inverse, 0.03) - dot(to_light, receiver.normal), 0.0);
        if dip < 1.1 * emitter.extent * inverse {
            from_light += receiver.normal * (0.25 * dip * dip * squared * inverse);
            receiver.normal = normalize(receiver.normal + to_light * (dip * (1.0 + 0.25 * dip)));
        }
    }
    let fade = (1.0 - fraction * fraction) * cone;
    @if(CLASSIC_FALLOFF) let falloff = 1.0 / max(dot(lamp.falloff, vec3f(1.0, squared * inverse, squared)), 1e-4);
    @else let falloff = min(inverse * inverse, 1e4);
    var visibility = 1.0;
    @if(LOCAL_SHADOWS) if lamp.has_shadow & point.receiver.is_shadowed & (fade > 0.0) {
        visibility = local_shadow(lamp.faces, from_light, receiver);
    }
    var arriving = (fade * fade * falloff) * look.intensity;
    @if(PATTERNS) if lamp.pattern.is_there & (fade > 0.0) {
        arriving *= local_tint(lamp.pattern, -offset, blur_at(point, to_light));
    }
    @if(AREA_LIGHTS) if lamp.emitter.kind != 0u {
        return Share(area_reflectance(point, lamp.emitter, offset) * arriving, visibility);
    }
    return Share(reflectance(point, to_light, height * inverse) * arriving, visibility);
}

fn shadowed(share: Share) -> vec3f {
    return share.unshadowed * max(share.visibility, 0.0);
}

alias Colors = array<vec3f, POINTS>;

fn add_all_sunlight(sums: ptr<function, Colors>, points: ptr<function, Points>) {
    let suns = sun_indices();
    for (var index = suns.first; index < suns.end; index += suns.step) {
        var shares = sun_shares(points, index);
        for (var n = 0u; n < POINTS; n++) {
            sums[n] += shadowed(shares[n]);
        }
    }
}

fn add_all_local_light(sums: ptr<function, Colors>, points: ptr<function, Points>, lights: Walk) {
    var walk = lights;
    while next_run(&walk) {
        while walk.left != 0u {
            let index = take_light(&walk);
            let reach = reach_of(light_place(index));
            @if(EIGHT_PIXELS) let lamp = lamp_of(index);
            @if(EIGHT_PIXELS) for (var n = 0u; n < POINTS; n++) {
                if reaches(reach, points[n]) {
                    sums[n] += shadowed(local_share(points[n], reach, lamp));
                }
            }
            // Even a loop of one turn would cost FXC a second or more.
            @if(!EIGHT_PIXELS) if reaches(reach, points[0]) {
                sums[0] += shadowed(local_share(points[0], reach, lamp_of(index)));
            }
        }
    }
}

fn direct_light(points: ptr<function, Points>, lights: Walk) -> Colors {
    var sums: Colors;
    @if(SUNS) add_all_sunlight(&sums, points);
    add_all_local_light(&sums, points, lights);
    return sums;
}
