// What one point, spot or area light gives one point.

import package::camera::projection::relative;
import package::lights::area::{RECTANGLE, area_reflectance, range_fraction};
import package::lights::patterns::{Pattern, blur_at, local_tint, pattern_at};
import package::lights::storage::{LightExtension, LightParams, LightPosition, extension_of, light_params};
import package::shading::brdf::{Point, reflectance};
import package::shadows::shadow_lookup::{Faces, faces_of, local_shadow};

// One light's part in a point's colour, before exposure.
struct Share {
    unshadowed: vec3f,
    visibility: f32,
}

fn shadowed(share: Share) -> vec3f {
    return share.unshadowed * max(share.visibility, 0.0);
}

// A local light's position relative to the eye, and one over its range squared.
fn reach_of(place: LightPosition) -> vec4f {
    return vec4f(relative(place.position), 1.0 / max(place.range * place.range, 1e-30));
}

fn reaches(reach: vec4f, point: Point) -> bool {
    let offset = reach.xyz - point.position;
    // A light with a surface may show above the horizon while its centre is under it.
    @if(AREA_LIGHTS) let is_faced = any(point.base.normal != vec3f());
    @else let is_faced = dot(offset, point.base.normal) > 0.0;
    return (dot(offset, offset) * reach.w < 1.0) & is_faced;
}

// The rest of a local light.
struct LocalLight {
    params: LightParams,
    extension: LightExtension,
    @if(PATTERNS) pattern: Pattern,
    @if(LOCAL_SHADOWS) has_shadow: bool,
    @if(LOCAL_SHADOWS) faces: Faces,
}

fn local_light_of(index: u32) -> LocalLight {
    var light: LocalLight;
    light.params = light_params(index);
    light.extension.falloff = vec3f(0.0, 0.0, 1.0);
    light.extension.layers = 0xffffffffu;
    @if(LAYERS || PATTERNS || AREA_LIGHTS || CLASSIC_FALLOFF || LOCAL_SHADOWS) if light.params.extension != 0u {
        light.extension = extension_of(light.params);
        @if(PATTERNS) light.pattern = pattern_at(light.extension.pattern);
        @if(LOCAL_SHADOWS) if light.extension.shadow != 0u {
            light.faces = faces_of(light.extension.shadow);
            light.has_shadow = light.faces.tangent > 0.0;
        }
    }
    return light;
}

// For a light that `reaches` the point. The falloff and cone are those of KHR_lights_punctual.
fn local_share(point: Point, reach: vec4f, light: LocalLight) -> Share {
    let params = light.params;
    let offset = reach.xyz - point.position;
    let squared = max(dot(offset, offset), 1e-12);
    let inverse = inverseSqrt(squared);
    let to_light = offset * inverse;
    let height = dot(offset, point.base.normal);
    var fraction = squared * reach.w;
    var cone = saturate(dot(params.cone.xyz, to_light) + params.cone.w);
    var from_light = -offset;
    var receiver = point.receiver;
    @if(LAYERS) cone *= f32((light.extension.layers & point.layers) != 0u);
    @if(AREA_LIGHTS) {
        let emitter = light.extension;
        fraction = select(range_fraction(emitter, offset), fraction, emitter.shape == 0u);
        cone = select(cone, sign(cone), emitter.shape == RECTANGLE);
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
    @if(CLASSIC_FALLOFF) let falloff = 1.0 / max(dot(light.extension.falloff, vec3f(1.0, squared * inverse, squared)), 1e-4);
    @else let falloff = min(inverse * inverse, 1e4);
    var visibility = 1.0;
    @if(LOCAL_SHADOWS) if light.has_shadow & point.receiver.is_shadowed & (fade > 0.0) {
        visibility = local_shadow(light.faces, from_light, receiver);
    }
    var arriving = (fade * fade * falloff) * params.intensity;
    @if(PATTERNS) if light.pattern.is_there & (fade > 0.0) {
        arriving *= local_tint(light.pattern, -offset, blur_at(point, to_light));
    }
    @if(AREA_LIGHTS) if light.extension.shape != 0u {
        return Share(area_reflectance(point, light.extension, offset) * arriving, visibility);
    }
    return Share(reflectance(point, to_light, height * inverse) * arriving, visibility);
}
