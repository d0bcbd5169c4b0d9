// The one shading function, for the deferred, forward and blended passes alike.

import package::brdf::{Point, reflectance};
import package::grid::{NONE, Walk, next_light};
import package::lights::{LightLook, LightPlace, light_look, light_place, record_floats};
import package::shadows::{local_shadow, sun_shadow};
import package::surface::Surface;
import package::view::view;

// One light's part in a point's colour, before exposure.
struct Share {
    unshadowed: vec3f,
    visibility: f32,
}

fn sun_share(point: Point, to_light: vec3f, look: LightLook) -> Share {
    var share = Share(vec3f(), 1.0);
    let n_dot_l = dot(point.base.normal, to_light);
    if n_dot_l > 0.0 {
        share.unshadowed = look.intensity * reflectance(point, to_light, n_dot_l);
        @if(SUN_SHADOWS) if look.record != 0u && point.receives_shadows {
            share.visibility = sun_shadow(look.record, to_light, point.position, point.mesh_normal);
        }
    }
    return share;
}

// A point or spot light's position relative to the eye, and one over its range squared.
fn reach_of(place: LightPlace) -> vec4f {
    return vec4f(place.position - view.eye, 1.0 / max(place.range * place.range, 1e-30));
}

fn reaches(reach: vec4f, point: Point) -> bool {
    let offset = reach.xyz - point.position;
    return (dot(offset, offset) * reach.w < 1.0) & (dot(offset, point.base.normal) > 0.0);
}

// For a light that `reaches` the point. The falloff and cone are those of KHR_lights_punctual.
fn local_share(point: Point, reach: vec4f, look: LightLook) -> Share {
    let offset = reach.xyz - point.position;
    let squared = max(dot(offset, offset), 1e-12);
    let inverse = inverseSqrt(squared);
    let to_light = offset * inverse;
    let fraction = squared * reach.w;
    let fade = (1.0 - fraction * fraction) * saturate(dot(look.cone.xyz, to_light) + look.cone.w);
    var falloff = min(inverse * inverse, 1e4);
    var visibility = 1.0;
    @if(CLASSIC_FALLOFF || LOCAL_SHADOWS) if look.record != 0u {
        let head = record_floats(look.record);
        @if(CLASSIC_FALLOFF) falloff = 1.0 / max(dot(head.xyz, vec3f(1.0, squared * inverse, squared)), 1e-4);
        @if(LOCAL_SHADOWS) if head.w > 0.0 && point.receives_shadows && fade > 0.0 {
            visibility = local_shadow(look.record, -offset, point.mesh_normal);
        }
    }
    let reflected = reflectance(point, to_light, dot(offset, point.base.normal) * inverse);
    return Share(reflected * (fade * fade * falloff) * look.intensity, visibility);
}

fn shadowed(share: Share) -> vec3f {
    return share.unshadowed * share.visibility;
}

fn sunlight(point: Point) -> vec3f {
    var sum = vec3f();
    @if(SUNS) for (var index = 0u; index < view.sun_count; index++) {
        sum += shadowed(sun_share(point, light_place(index).position, light_look(index)));
    }
    return sum;
}

fn ambient_light(surface: Surface) -> vec3f {
    return view.ambient * surface.albedo * surface.occlusion;
}

// A point or spot light's part in a point's colour. It reads no more of the light than it needs.
fn lamplight(point: Point, index: u32) -> vec3f {
    let reach = reach_of(light_place(index));
    if reaches(reach, point) {
        return shadowed(local_share(point, reach, light_look(index)));
    }
    return vec3f();
}

fn direct_light(point: Point, lights: Walk) -> vec3f {
    var walk = lights;
    var sum = sunlight(point);
    loop {
        let index = next_light(&walk);
        if index == NONE {
            break;
        }
        sum += lamplight(point, index);
    }
    return sum;
}
