// How a surface reflects: glTF 2.0 Appendix B, with KHR_materials_specular and KHR_materials_clearcoat.

import package::shadows::Receiver;
import package::surface::{SHININESS_STOPS, Surface};
import package::view::{direction_to_eye, pixel_size_at};

const PI = 3.14159265;

// A GGX lobe, with everything worked out that doesn't depend on the light.
struct Lobe {
    normal: vec3f,
    n_dot_v: f32,
    alpha_squared: f32,
    view_masking: f32,
}

// A surface as its lights see it. A zero normal makes them all pass it by.
struct Point {
    position: vec3f,
    to_eye: vec3f,
    base: Lobe,
    receiver: Receiver,
    diffuse: vec3f,
    f0: vec3f,
    @if(FINISH_PLANE) f90: f32,
    // The diffuse light that is left at a graze, as a share of what is left head-on.
    @if(FINISH_PLANE) grazing_diffuse: f32,
    // Zero unless the surface is Blinn-Phong.
    @if(FINISH_PLANE) shininess: f32,
    @if(FINISH_PLANE) coat: Lobe,
    @if(FINISH_PLANE) coat_weight: f32,
}

// Schlick 1994.
fn grazing_weight(cosine: f32) -> f32 {
    let rest = 1.0 - cosine;
    let squared = rest * rest;
    return squared * squared * rest;
}

fn masking(cosine: f32, alpha_squared: f32) -> f32 {
    return sqrt(cosine * cosine * (1.0 - alpha_squared) + alpha_squared);
}

fn lobe(normal: vec3f, to_eye: vec3f, roughness: f32) -> Lobe {
    let n_dot_v = clamp(abs(dot(normal, to_eye)), 1e-4, 1.0);
    let alpha = roughness * roughness;
    return Lobe(normal, n_dot_v, alpha * alpha, masking(n_dot_v, alpha * alpha));
}

// The GGX distribution (Walter et al. 2007) times the height-correlated Smith term (Heitz 2014).
fn ggx(lobe: Lobe, n_dot_l: f32, n_dot_h: f32) -> f32 {
    let spread = max(n_dot_h * n_dot_h * (lobe.alpha_squared - 1.0) + 1.0, lobe.alpha_squared);
    let smith = n_dot_l * lobe.view_masking + lobe.n_dot_v * masking(n_dot_l, lobe.alpha_squared);
    return lobe.alpha_squared * (0.5 / PI) / (spread * spread * smith);
}

// The share of light that a clearcoat reflects, and so keeps from what is under it.
fn coat_weight(surface: Surface, to_eye: vec3f) -> f32 {
    return surface.coat * (0.04 + 0.96 * grazing_weight(saturate(abs(dot(surface.coat_normal, to_eye)))));
}

fn brightest(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

// `transmission` is the share of the diffuse light that passes through instead.
fn prepare(surface: Surface, position: vec3f, transmission: f32) -> Point {
    var point: Point;
    point.position = position;
    point.to_eye = direction_to_eye(position);
    point.base = lobe(select(vec3f(), surface.normal, surface.roughness > 0.0), point.to_eye, surface.roughness);
    point.receiver = Receiver(surface.mesh_normal, pixel_size_at(position), surface.receives_shadows);
    let entering = select(1.0 - brightest(surface.f0), 1.0, surface.blinn_phong);
    point.diffuse = surface.albedo * ((1.0 - surface.metallic) * (1.0 - transmission) * entering * (1.0 / PI));
    point.f0 = mix(surface.f0, surface.albedo, surface.metallic);
    @if(FINISH_PLANE) {
        point.f90 = mix(surface.f90, 1.0, surface.metallic);
        point.grazing_diffuse = (1.0 - surface.f90) / max(entering, 1e-4);
        point.shininess = select(0.0, exp2(surface.roughness * SHININESS_STOPS), surface.blinn_phong);
        point.coat = lobe(surface.coat_normal, point.to_eye, surface.coat_roughness);
        point.coat_weight = coat_weight(surface, point.to_eye);
    }
    return point;
}

// The BRDF times the cosine of the light's angle, which must be above zero.
fn reflectance(point: Point, to_light: vec3f, n_dot_l: f32) -> vec3f {
    let sum = to_light + point.to_eye;
    let sum_squared = max(dot(sum, sum), 1e-12);
    let normalizer = inverseSqrt(sum_squared);
    let n_dot_h = max(dot(point.base.normal, sum) * normalizer, 0.0);
    // For unit vectors, v·h is half the length of their sum.
    let grazing = grazing_weight(0.5 * sum_squared * normalizer);
    let specular = ggx(point.base, n_dot_l, n_dot_h);
    @if(!FINISH_PLANE) {
        let head_on = (1.0 - grazing) * n_dot_l;
        return (point.diffuse + point.f0 * specular) * head_on + grazing * specular * n_dot_l;
    }
    @else {
        if point.shininess > 0.0 {
            let highlight = (point.shininess + 8.0) / (8.0 * PI) * pow(clamp(n_dot_h, 1e-6, 1.0), point.shininess);
            return (point.diffuse + point.f0 * highlight) * n_dot_l;
        }
        let diffuse = point.diffuse * mix(1.0, point.grazing_diffuse, grazing);
        var reflected = (diffuse + mix(point.f0, vec3f(point.f90), grazing) * specular) * n_dot_l;
        if point.coat_weight > 0.0 {
            let coat_n_dot_l = saturate(dot(point.coat.normal, to_light));
            let coat = ggx(point.coat, coat_n_dot_l, saturate(dot(point.coat.normal, sum) * normalizer));
            reflected = mix(reflected, vec3f(coat * coat_n_dot_l), point.coat_weight);
        }
        return reflected;
    }
}
