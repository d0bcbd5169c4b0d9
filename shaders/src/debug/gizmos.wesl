// Light gizmos, which outline each light's reach: three circles for a point light, and a rim with spokes for a spot.

import package::gpu::math::any_across;
import package::shading::brdf::brightest;
import package::shading::view::view;

const SEGMENTS = 32u;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) color: vec3f,
}

fn outline(index: u32, cone: vec4f) -> vec3f {
    let circle = index / (2u * SEGMENTS);
    let segment = index / 2u % SEGMENTS;
    let is_spot = cone.w <= 0.0;
    // A spot's first circle is its rim. Its other lines run from the apex to four points on the rim.
    let is_spoke = is_spot && circle > 0u;
    let angle = 6.2831853 * select(f32(segment + index % 2u) / f32(SEGMENTS), f32(segment) / 4.0, is_spoke);
    let ring = vec3f(cos(angle), sin(angle), 0.0);
    if !is_spot {
        return select(select(ring, ring.zxy, circle == 1u), ring.yzx, circle == 2u);
    }
    let axis = -normalize(cone.xyz);
    let cosine = -cone.w / length(cone.xyz);
    let right = any_across(axis);
    let rim = axis * cosine + (right * ring.x + cross(axis, right) * ring.y) * sqrt(saturate(1.0 - cosine * cosine));
    return select(rim, vec3f(), is_spoke && index % 2u == 0u);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @location(8) place: vec4f, @location(9) intensity: vec4f, @location(10) cone: vec4f) -> Varyings {
    // A light without a range gets a small marker.
    let range = select(place.w, 0.25, place.w > 1e9);
    let position = place.xyz - view.camera.eye + outline(index, cone) * range;
    return Varyings(view.camera.clip_from_relative * vec4f(position, 1.0), intensity.rgb / max(brightest(intensity.rgb), 1e-9));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return vec4f(in.color, 1.0);
}
