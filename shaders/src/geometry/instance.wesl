// Takes a mesh's vertex to the screen.

import package::camera::projection::relative;
import package::geometry::deform::{Vertex, deformed, moved};
import package::indirect::baked::lightmap_place;
import package::materials::custom::custom_vertex;
import package::shading::view::view;

struct Instance {
    // The world matrix's rows.
    @location(8) x: vec4f,
    @location(9) y: vec4f,
    @location(10) z: vec4f,
    // Its material's index in its block with its level of detail above that, the first row of its pose, its lightmap's origin, and its layers.
    @location(11) indices: vec4u,
    @if(TINTED) @location(12) tint: vec4f,
    @if(TINTED) @location(13) emission: vec3f,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @if(FORWARD || !NORMALS || COATED || PROBED || CUSTOM) @location(0) position: vec3f,
    @if(NORMALS) @location(1) normal: vec3f,
    @if(TANGENTS) @location(2) tangent: vec4f,
    @if(UV0 || UV1) @location(3) uvs: vec4f,
    @if(COLORS || TINTED) @location(4) color: vec4f,
    @if(TINTED) @location(5) emission: vec3f,
    @if(PICKING) @location(6) @interpolate(flat, either) instance: u32,
    @if(LIGHTMAPPED) @location(7) lightmap_place: vec3f,
    @if(LAYERS) @location(8) @interpolate(flat, either) layers: u32,
    @if(CUSTOM) @location(9) local: vec3f,
    @if(CUSTOM) @location(10) custom_uv: vec2f,
    @if(CUSTOM) @location(11) custom_color: vec4f,
    // Of the vertex's tangent plane, from the eye.
    @if(CURVED && NORMALS) @location(12) plane_offset: f32,
    @location(13) @interpolate(flat, either) material_and_level: u32,
    // No merged mesh has a user's shader, whose locations these are.
    @if(MERGED) @location(9) @interpolate(flat, either) albedo_metallic: vec4f,
    @if(MERGED) @location(10) @interpolate(flat, either) roughness_and_first_map: vec2f,
}

fn to_screen(rest: Vertex, vertex_index: u32, instance: Instance) -> Varyings {
    // The eye is subtracted first, while both are large, so that nothing is lost far from the origin.
    let origin = relative(vec3f(instance.x.w, instance.y.w, instance.z.w));
    let rows = mat3x4f(vec4f(instance.x.xyz, origin.x), vec4f(instance.y.xyz, origin.y), vec4f(instance.z.xyz, origin.z));
    var vertex = moved(deformed(rest, vertex_index, instance.indices.y), rows);
    var out: Varyings;
    @if(CUSTOM) {
        let own = custom_vertex(rest, vertex, view.camera.eye);
        vertex.position = own.position;
        @if(NORMALS) vertex.normal = own.normal;
        out.local = own.local;
        out.custom_uv = own.uv;
        out.custom_color = own.color;
    }
    out.clip = view.camera.clip_from_relative * vec4f(vertex.position, 1.0);
    @if(FORWARD || !NORMALS || COATED || PROBED || CUSTOM) out.position = vertex.position;
    @if(NORMALS) out.normal = vertex.normal;
    @if(CURVED && NORMALS) out.plane_offset = dot(vertex.position, vertex.normal);
    @if(TANGENTS) out.tangent = vertex.tangent;
    @if(UV0) out.uvs = vertex.uv0.xyxy;
    @if(UV1) out.uvs = vec4f(out.uvs.xy, vertex.uv1);
    @if(COLORS || TINTED) out.color = vec4f(1.0);
    @if(COLORS) out.color *= vertex.color;
    @if(TINTED) out.color *= instance.tint;
    @if(TINTED) out.emission = instance.emission;
    @if(LIGHTMAPPED) out.lightmap_place = lightmap_place(rest.lightmap_uv, instance.indices.z);
    @if(LAYERS) out.layers = instance.indices.w;
    @if(MERGED) out.albedo_metallic = rest.albedo_metallic;
    @if(MERGED) out.roughness_and_first_map = rest.roughness_and_first_map;
    out.material_and_level = instance.indices.x;
    return out;
}
