// Draws casters into the shadow atlas.

import package::geometry::deform::{Vertex, deformed, moved};
import package::gpu::math::unit_or;
import package::hooks::discard_if_asked;
import package::materials::custom::{custom_surface, custom_vertex};
import package::materials::material::{albedo_at, material, select_material};
import package::user;

struct Caster {
    // The rows of the matrix from the mesh to the shadow view's clip space.
    @location(8) x: vec4f,
    @location(9) y: vec4f,
    @location(10) z: vec4f,
    @location(11) w: vec4f,
    // Scales from clip xy and w to the light's radius, and then the opacity.
    @location(12) extras: vec3f,
    // Its material's index in its block, and the first row of its pose. No caster has tangents, whose location this is.
    @location(2) indices: vec2u,
    // A user's code works in the world, so these are the world matrix's rows. The matrix above then starts from
    // the world's axes, at the mesh's origin.
    @if(CUSTOM) @location(13) world_x: vec4f,
    @if(CUSTOM) @location(14) world_y: vec4f,
    @if(CUSTOM) @location(15) world_z: vec4f,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @if(MASKED) @location(0) uvs: vec4f,
    @if(MASKED) @location(1) opacity: f32,
    @if(BULB) @location(2) from_light: vec3f,
    @if(MASKED && CUSTOM) @location(3) position: vec3f,
    @if(MASKED && CUSTOM) @location(4) normal: vec3f,
    @if(MASKED && CUSTOM) @location(5) local: vec3f,
    @if(MASKED && CUSTOM) @location(6) custom_uv: vec2f,
    @if(MASKED && CUSTOM) @location(7) custom_color: vec4f,
    @if(MASKED) @location(8) @interpolate(flat, either) material: u32,
}

@vertex
fn vertex(rest: Vertex, @builtin(vertex_index) vertex_index: u32, caster: Caster) -> Varyings {
    var posed = deformed(rest, vertex_index, caster.indices.y);
    var out: Varyings;
    @if(CUSTOM) {
        let origin = vec3f(caster.world_x.w, caster.world_y.w, caster.world_z.w);
        let rows = mat3x4f(vec4f(caster.world_x.xyz, 0.0), vec4f(caster.world_y.xyz, 0.0), vec4f(caster.world_z.xyz, 0.0));
        let own = custom_vertex(rest, moved(posed, rows), origin);
        posed.position = own.position;
        @if(MASKED) {
            out.position = own.position + origin;
            out.normal = own.normal;
            out.local = own.local;
            out.custom_uv = own.uv;
            out.custom_color = own.color;
        }
    }
    out.clip = vec4f(posed.position, 1.0) * mat4x4f(caster.x, caster.y, caster.z, caster.w);
    @if(MASKED && UV0) out.uvs = rest.uv0.xyxy;
    @if(MASKED && UV1) out.uvs = vec4f(out.uvs.xy, rest.uv1);
    @if(MASKED) out.material = caster.indices.x;
    @if(MASKED) out.opacity = caster.extras.z;
    @if(MASKED && COLORS) out.opacity *= rest.color.a;
    @if(BULB) out.from_light = out.clip.xyw * caster.extras.xxy;
    return out;
}

@if(MASKED)
fn opacity_at(in: Varyings) -> f32 {
    let albedo = albedo_at(in.uvs) * vec4f(1.0, 1.0, 1.0, in.opacity);
    @if(CUSTOM) {
        // A map serves every camera, so the surface is taken as seen head-on.
        let normal = unit_or(in.normal, vec3f(0.0, 1.0, 0.0));
        return custom_surface(
            user::Fragment(in.position, normal, in.local, in.custom_uv, in.custom_color, normal),
            user::Surface(albedo.rgb, albedo.a, material.metallic, material.roughness, normal, material.emission, material.occlusion),
        ).opacity;
    }
    @else return albedo.a;
}

@if(MASKED || BULB) @fragment
fn fragment(in: Varyings) {
    @if(MASKED) select_material(in.material);
    @if(MASKED) if opacity_at(in) < material.cutoff {
        discard;
    }
    @if(MASKED && CUSTOM) discard_if_asked();
    @if(BULB) if dot(in.from_light, in.from_light) < 1.0 {
        discard;
    }
}
