// Draws casters into the shadow atlas, after wiping the parts of it that are stale.

import package::deform::{Vertex, deformed};
import package::material::{albedo_at, material};

struct Caster {
    // The rows of the matrix from the mesh to the shadow view's clip space.
    @location(8) x: vec4f,
    @location(9) y: vec4f,
    @location(10) z: vec4f,
    @location(11) w: vec4f,
    // Scales from clip xy and w to the light's radius, then the opacity and the pose.
    @location(12) extras: vec4f,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @if(MASKED) @location(0) uvs: vec4f,
    @if(MASKED) @location(1) opacity: f32,
    @if(BULB) @location(2) from_light: vec3f,
}

@vertex
fn vertex(rest: Vertex, caster: Caster) -> Varyings {
    let position = vec4f(deformed(rest, u32(caster.extras.w)).position, 1.0);
    var out: Varyings;
    out.clip = position * mat4x4f(caster.x, caster.y, caster.z, caster.w);
    @if(UV0) out.uvs = rest.uv0.xyxy;
    @if(UV1) out.uvs = vec4f(out.uvs.xy, rest.uv1);
    @if(MASKED) out.opacity = caster.extras.z;
    @if(COLORS) out.opacity *= rest.color.a;
    @if(BULB) out.from_light = out.clip.xyw * caster.extras.xxy;
    return out;
}

@if(MASKED || BULB) @fragment
fn fragment(in: Varyings) {
    @if(MASKED) if albedo_at(in.uvs).a * in.opacity < material.cutoff {
        discard;
    }
    @if(BULB) if dot(in.from_light, in.from_light) < 1.0 {
        discard;
    }
}
