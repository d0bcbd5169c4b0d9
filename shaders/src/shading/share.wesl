// What one point, spot or area light gives one point.

import package::camera::projection::relative;
import package::lights::area::area_reflectance;
import package::lights::patterns::{Pattern, blur_at, local_tint, pattern_at};
import package::lights::shapes::{RECTANGLE, range_fraction};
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

// For a light that has no surface.
fn reaches(reach: vec4f, point: Point) -> bool {
    let offset = reach.xyz - point.position;
    return (dot(offset, offset) * reach.w < 1.0) & (dot(offset, point.base.normal) > 0.0);
}

// For any light. One with a surface may show above the horizon while its centre is under it.
fn may_reach(reach: vec4f, point: Point) -> bool {
    @if(AREA_LIGHTS) let offset = reach.xyz - point.position;
    @if(AREA_LIGHTS) return (dot(offset, offset) * reach.w < 1.0) & any(point.base.normal != vec3f());
    @else return reaches(reach, point);
}

// The rest of a local light.
struct LocalLight {
    params: LightParams,
    extension: LightExtension,
    @if(PATTERNS) pattern: Pattern,
    @if(LOCAL_SHADOWS) faces: Faces,
}

// A point light with no extension, and as yet no intensity.
fn plain_light() -> LocalLight {
    var light: LocalLight;
    light.params.cone = vec4f(0.0, 0.0, 0.0, 1.0);
    light.extension.falloff = vec3f(0.0, 0.0, 1.0);
    light.extension.layers = 0xffffffffu;
    return light;
}

fn local_light_of(index: u32) -> LocalLight {
    var light = plain_light();
    light.params = light_params(index);
    @if(LAYERS || PATTERNS || AREA_LIGHTS || CLASSIC_FALLOFF || LOCAL_SHADOWS) if light.params.extension != 0u {
        light.extension = extension_of(light.params);
        @if(PATTERNS) light.pattern = pattern_at(light.extension.pattern);
        @if(LOCAL_SHADOWS) if light.extension.shadow != 0u {
            light.faces = faces_of(light.extension.shadow);
        }
    }
    return light;
}

// The falloff that is left of an inverse square, by the square of the share of its range, and within a cone.
fn faded(fraction: f32, cone: f32, point: Point, light: LocalLight) -> f32 {
    var fade = (1.0 - fraction * fraction) * cone;
    @if(LAYERS) fade *= f32((light.extension.layers & point.layers) != 0u);
    return fade * fade;
}

fn falloff_at(squared: f32, inverse: f32, light: LocalLight) -> f32 {
    @if(CLASSIC_FALLOFF) return 1.0 / max(dot(light.extension.falloff, vec3f(1.0, squared * inverse, squared)), 1e-4);
    @else return min(inverse * inverse, 1e4);
}

// What a point or a spot that `reaches` a point gives it, but for its shadow and its pattern. Its cone is that
// of KHR_lights_punctual.
fn punctual_light(point: Point, reach: vec4f, light: LocalLight) -> vec3f {
    let offset = reach.xyz - point.position;
    let squared = max(dot(offset, offset), 1e-12);
    let inverse = inverseSqrt(squared);
    let to_light = offset * inverse;
    let cone = saturate(dot(light.params.cone.xyz, to_light) + light.params.cone.w);
    let arriving = faded(squared * reach.w, cone, point, light) * falloff_at(squared, inverse, light);
    return reflectance(point, to_light, dot(offset, point.base.normal) * inverse) * (arriving * light.params.intensity);
}

// The share of its intensity that arrives from a light with a surface, before its shape is allowed for.
fn area_falloff(point: Point, offset: vec3f, light: LocalLight) -> f32 {
    let squared = max(dot(offset, offset), 1e-12);
    let inverse = inverseSqrt(squared);
    let ramp = saturate(dot(light.params.cone.xyz, offset) * inverse + light.params.cone.w);
    let cone = select(ramp, f32(ramp > 0.0), light.extension.shape == RECTANGLE);
    let normal = point.base.normal;
    let top = abs(dot(light.extension.along, normal)) + abs(dot(light.extension.across, normal)) + light.extension.radius;
    let is_risen = dot(offset, normal) > -top;
    return faded(range_fraction(light.extension, offset), cone * f32(is_risen), point, light) * falloff_at(squared, inverse, light);
}

fn tinted(unshadowed: vec3f, point: Point, offset: vec3f, light: LocalLight) -> vec3f {
    var color = unshadowed;
    @if(PATTERNS) if light.pattern.is_there & any(color > vec3f()) {
        color *= local_tint(light.pattern, -offset, blur_at(point, normalize(offset + 1e-12)));
    }
    return color;
}

fn has_shadow(light: LocalLight) -> bool {
    @if(LOCAL_SHADOWS) return light.faces.tangent > 0.0;
    @else return false;
}

// Shadows are cast from a light's centre. Where it has a surface, a point that has the centre under its horizon is
// tilted towards it, and lifted clear of its own body, if that curves away at all fast.
fn visibility_of(point: Point, offset: vec3f, light: LocalLight) -> f32 {
    var visibility = 1.0;
    @if(LOCAL_SHADOWS) if has_shadow(light) & point.receiver.is_shadowed {
        var from_light = -offset;
        var receiver = point.receiver;
        @if(AREA_LIGHTS) if light.extension.shape != 0u {
            let distance = max(length(offset), 1e-6);
            let size = light.extension.extent / distance;
            let dip = max(min(0.1 * size, 0.03) - dot(offset, receiver.normal) / distance, 0.0);
            if dip < 1.1 * size {
                from_light += receiver.normal * (0.25 * dip * dip * distance);
                receiver.normal = normalize(receiver.normal + offset * (dip * (1.0 + 0.25 * dip) / distance));
            }
        }
        visibility = local_shadow(light.faces, from_light, receiver);
    }
    return visibility;
}

// For any light that `may_reach` the point.
fn local_share(point: Point, reach: vec4f, light: LocalLight) -> Share {
    let offset = reach.xyz - point.position;
    var share = Share(vec3f(), 1.0);
    @if(AREA_LIGHTS) if light.extension.shape != 0u {
        let arriving = area_falloff(point, offset, light);
        if arriving > 0.0 {
            share.unshadowed = area_reflectance(point, light.extension, offset) * (arriving * light.params.intensity);
        }
    } else if reaches(reach, point) {
        share.unshadowed = punctual_light(point, reach, light);
    }
    @else share.unshadowed = punctual_light(point, reach, light);
    share.unshadowed = tinted(share.unshadowed, point, offset, light);
    @if(LOCAL_SHADOWS) if any(share.unshadowed > vec3f()) {
        share.visibility = visibility_of(point, offset, light);
    }
    return share;
}
