// How a surface reflects: glTF 2.0 Appendix B, with KHR_materials_specular and KHR_materials_clearcoat.

import package::camera::projection::{direction_to_eye, pixel_size_at};
import package::gbuffer::surface::{LEAST_METALLIC, LEVEL_ERROR, SHININESS_STOPS, Surface};
import package::shadows::shadow_lookup::Receiver;

const PI = 3.14159265;

// A GGX lobe, with everything worked out that doesn't depend on the light.
struct Lobe {
    normal: vec3f,
    n_dot_v: f32,
    alpha_squared: f32,
    view_masking: f32,
    // Above zero, the lobe is Blinn-Phong's instead.
    @if(FINISH_PLANE) shininess: f32,
}

// A surface as its lights see it. A zero normal makes them all pass it by.
struct Point {
    position: vec3f,
    to_eye: vec3f,
    base: Lobe,
    receiver: Receiver,
    diffuse: vec3f,
    f0: vec3f,
    @if(LAYERS) layers: u32,
    @if(FINISH_PLANE) f90: f32,
    // The diffuse light that is left at a graze, as a share of what is left head-on.
    @if(FINISH_PLANE) grazing_diffuse: f32,
    @if(FINISH_PLANE) coat: Lobe,
    @if(FINISH_PLANE) coat_weight: f32,
}

// Schlick 1994.
fn schlick_weight(cosine: f32) -> f32 {
    let rest = 1.0 - cosine;
    let squared = rest * rest;
    return squared * squared * rest;
}

fn masking(cosine: f32, alpha_squared: f32) -> f32 {
    return sqrt(cosine * cosine * (1.0 - alpha_squared) + alpha_squared);
}

fn lobe_of(normal: vec3f, to_eye: vec3f, roughness: f32) -> Lobe {
    var lobe: Lobe;
    lobe.normal = normal;
    lobe.n_dot_v = clamp(abs(dot(normal, to_eye)), 1e-4, 1.0);
    lobe.alpha_squared = (roughness * roughness) * (roughness * roughness);
    lobe.view_masking = masking(lobe.n_dot_v, lobe.alpha_squared);
    return lobe;
}

// The GGX distribution (Walter et al. 2007) times the height-correlated Smith term (Heitz 2014) and the cosine.
// `sum` is the half vector before it is normalised, which would mean waiting for another division.
fn ggx(lobe: Lobe, n_dot_l: f32, sum: vec3f) -> f32 {
    let squared = max(dot(sum, sum), 1e-6);
    let height = max(dot(lobe.normal, sum), 0.0);
    let spread = max(height * height * (lobe.alpha_squared - 1.0) + squared, lobe.alpha_squared * squared);
    let smith = n_dot_l * lobe.view_masking + lobe.n_dot_v * masking(n_dot_l, lobe.alpha_squared);
    return (lobe.alpha_squared * (0.5 / PI) * (squared * squared) * n_dot_l) / (spread * spread * smith);
}

// The share of light that a clearcoat reflects, and so keeps from what is under it.
fn coat_weight(surface: Surface, to_eye: vec3f) -> f32 {
    return surface.coat * (0.04 + 0.96 * schlick_weight(saturate(abs(dot(surface.coat_normal, to_eye)))));
}

fn brightest(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

fn shininess_of(surface: Surface) -> f32 {
    return select(0.0, exp2(surface.roughness * SHININESS_STOPS), surface.blinn_phong);
}

// For Blinn-Phong, that of the GGX lobe which is as wide (Walter et al. 2007).
fn roughness_of(surface: Surface) -> f32 {
    @if(FINISH_PLANE) return select(surface.roughness, sqrt(sqrt(2.0 / (shininess_of(surface) + 2.0))), surface.blinn_phong);
    @else return surface.roughness;
}

// `transmission` is the share of the diffuse light that passes through instead.
fn prepare(surface: Surface, position: vec3f, transmission: f32) -> Point {
    var point: Point;
    point.position = position;
    point.to_eye = direction_to_eye(position);
    point.base = lobe_of(select(vec3f(), surface.normal, surface.roughness > 0.0), point.to_eye, roughness_of(surface));
    let pixel_size = pixel_size_at(position);
    // A metal has no room for its bulge, so any may be a coarse level of detail.
    let bulge = select(surface.bulge, LEVEL_ERROR * pixel_size, surface.metallic >= LEAST_METALLIC);
    point.receiver = Receiver(surface.mesh_normal, pixel_size, bulge, surface.receives_shadows);
    let entering = select(1.0 - brightest(surface.f0), 1.0, surface.blinn_phong);
    point.diffuse = surface.albedo * ((1.0 - surface.metallic) * (1.0 - transmission) * entering * (1.0 / PI));
    point.f0 = mix(surface.f0, surface.albedo, surface.metallic);
    @if(LAYERS) point.layers = surface.layers;
    @if(FINISH_PLANE) {
        point.f90 = mix(surface.f90, 1.0, surface.metallic);
        point.grazing_diffuse = select((1.0 - surface.f90) / max(entering, 1e-4), 1.0, surface.blinn_phong);
        point.base.shininess = shininess_of(surface);
        point.coat = lobe_of(surface.coat_normal, point.to_eye, surface.coat_roughness);
        point.coat_weight = coat_weight(surface, point.to_eye);
    }
    return point;
}

// Schlick's weight at the half vector. For unit vectors, v·h is half the length of their sum.
fn schlick_at_half_vector(to_eye: vec3f, to_light: vec3f) -> f32 {
    return schlick_weight(0.5 * sqrt(max(dot(to_light + to_eye, to_light + to_eye), 1e-6)));
}

// A lobe times the light's cosine, split into the parts that the reflectances head-on and at a graze multiply.
fn highlight(lobe: Lobe, to_eye: vec3f, to_light: vec3f, n_dot_l: f32) -> vec2f {
    let sum = to_light + to_eye;
    @if(FINISH_PLANE) if lobe.shininess > 0.0 {
        let n_dot_h = dot(lobe.normal, sum) * inverseSqrt(max(dot(sum, sum), 1e-12));
        return vec2f((lobe.shininess + 8.0) / (8.0 * PI) * pow(clamp(n_dot_h, 1e-6, 1.0), lobe.shininess) * n_dot_l, 0.0);
    }
    let grazing = schlick_at_half_vector(to_eye, to_light);
    return vec2f(1.0 - grazing, grazing) * ggx(lobe, n_dot_l, sum);
}

// The share of `point.diffuse` that isn't reflected on its way in.
fn diffuse_reflectance(point: Point, to_light: vec3f) -> f32 {
    let grazing = schlick_at_half_vector(point.to_eye, to_light);
    @if(FINISH_PLANE) return mix(1.0, point.grazing_diffuse, grazing);
    @else return 1.0 - grazing;
}

// Puts together the diffuse light and the highlights of the base and the clearcoat.
fn layered(point: Point, diffuse: f32, base: vec2f, coat: vec2f) -> vec3f {
    let head_on = point.diffuse * diffuse + point.f0 * base.x;
    @if(FINISH_PLANE) return mix(head_on + point.f90 * base.y, vec3f(coat.x + coat.y), point.coat_weight);
    @else return head_on + base.y;
}

// What `layered` takes, with the clearcoat's two parts summed. The light's cosine must be above zero.
fn lobes_of(point: Point, to_light: vec3f, n_dot_l: f32) -> vec4f {
    @if(MEDIUM) return vec4f(1.0);
    @else {
        var coat = vec2f();
        @if(FINISH_PLANE) if point.coat_weight > 0.0 {
            coat = highlight(point.coat, point.to_eye, to_light, saturate(dot(point.coat.normal, to_light)));
        }
        let base = highlight(point.base, point.to_eye, to_light, n_dot_l);
        return vec4f(diffuse_reflectance(point, to_light) * n_dot_l, base, coat.x + coat.y);
    }
}

// It is linear, so lobes can be summed first.
fn color_of(point: Point, lobes: vec4f) -> vec3f {
    @if(MEDIUM) return lobes.xxx;
    @else return layered(point, lobes.x, lobes.yz, vec2f(lobes.w, 0.0));
}

// The BRDF times the cosine of the light's angle.
fn reflectance(point: Point, to_light: vec3f, n_dot_l: f32) -> vec3f {
    return color_of(point, lobes_of(point, to_light, n_dot_l));
}
