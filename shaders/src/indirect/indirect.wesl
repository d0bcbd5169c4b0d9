// All the light that doesn't come straight from a lamp or a sun, before exposure.

import package::gbuffer::surface::Surface;
import package::indirect::reflections::{environment_diffuse, lobe_albedo, specular_light};
import package::indirect::screen_occlusion::screen_occlusion;
import package::shading::brdf::{Lobe, Point, brightest, roughness_of};
import package::shading::view::view;

// The luminance that a white matte surface would have here, apart from ambient light.
fn diffuse_light(point: Point) -> vec3f {
    @if(REFLECTIONS) return environment_diffuse(point.base.normal);
    @else return vec3f();
}

// The share of uniform light that a lobe reflects, after any number of bounces among its facets
// (Fdez-Agüera 2019). With the first bounce alone, a rough white metal would lose over half.
fn specular_albedo(single: vec2f, f0: vec3f, f90: f32) -> vec3f {
    let mean_fresnel = mix(f0, vec3f(f90), 1.0 / 21.0);
    return (f0 * single.x + f90 * single.y) / (1.0 - (1.0 - single.x - single.y) * mean_fresnel);
}

fn lobe_light(point: Point, lobe: Lobe, roughness: f32, occlusion: f32) -> vec3f {
    // A rough lobe leans towards the normal, and a narrow one is less occluded (Lagarde and de Rousiers 2014).
    let direction = normalize(mix(reflect(-point.to_eye, lobe.normal), lobe.normal, lobe.alpha_squared) + 1e-6);
    let visible = saturate(pow(lobe.n_dot_v + occlusion, exp2(-16.0 * roughness * roughness - 1.0)) - 1.0 + occlusion);
    return specular_light(point.position, direction, roughness) * visible;
}

// `diffuse` is what the surface would send back if none of the light were reflected on its way in.
fn with_reflections(diffuse: vec3f, surface: Surface, point: Point, occlusion: f32) -> vec3f {
    let roughness = roughness_of(surface);
    let single = lobe_albedo(point.base.n_dot_v, roughness);
    let dielectric = specular_albedo(single, surface.f0, surface.f90);
    let specular = mix(dielectric, specular_albedo(single, surface.albedo, 1.0), surface.metallic);
    var light = diffuse * (1.0 - brightest(dielectric)) + specular * lobe_light(point, point.base, roughness, occlusion);
    @if(FINISH_PLANE) if point.coat_weight > 0.0 {
        light = mix(light, lobe_light(point, point.coat, surface.coat_roughness, occlusion), point.coat_weight);
    }
    return light;
}

// `passing` is the share of the light that goes through the surface.
fn indirect_light(surface: Surface, point: Point, passing: f32, pixel: vec2f) -> vec3f {
    var occlusion = surface.occlusion;
    @if(SCREEN_OCCLUSION) occlusion *= screen_occlusion(pixel, dot(point.position, view.camera.forward));
    var light = diffuse_light(point) * surface.albedo * (occlusion * (1.0 - surface.metallic - passing));
    // A bake has the environment's diffuse light in it already.
    @if(BAKED) light = select(light, surface.baked.rgb * (occlusion / view.camera.exposure), surface.baked.a > 0.0);
    // Only a G-buffer has unlit surfaces here.
    @if(REFLECTIONS && FORWARD) light = with_reflections(light, surface, point, occlusion);
    @if(REFLECTIONS && !FORWARD) if surface.roughness > 0.0 {
        light = with_reflections(light, surface, point, occlusion);
    }
    return light + view.lights.ambient * surface.albedo * (occlusion * (1.0 - passing));
}
