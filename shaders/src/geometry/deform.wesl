// A mesh's vertices, after morph targets and skinning. `geometry/poses.rs` writes the poses.

import package::gpu::math::unit;
import package::gpu::table::{table_floats, table_row};

struct Vertex {
    @location(0) position: vec3f,
    @if(NORMALS) @location(1) normal: vec3f,
    @if(TANGENTS) @location(2) tangent: vec4f,
    @if(UV0) @location(3) uv0: vec2f,
    @if(UV1) @location(4) uv1: vec2f,
    @if(COLORS) @location(5) color: vec4f,
    @if(SKINNED) @location(6) joints: vec4u,
    @if(SKINNED) @location(7) weights: vec4f,
    @if(MERGED) @location(6) albedo_metallic: vec4f,
    @if(MERGED) @location(7) roughness_and_first_map: vec2f,
    @if(LIGHTMAPPED) @location(15) lightmap_uv: vec2f,
}

@if(!SKINNING) @group(2) @binding(auto) var poses: texture_2d<u32>;
@if(!SKINNING) @group(2) @binding(auto) var morph_offsets: texture_2d<u32>;
@if(SKINNING) @group(1) @binding(auto) var poses: texture_2d<u32>;
@if(SKINNING) @group(1) @binding(auto) var morph_offsets: texture_2d<u32>;
@group(2) @binding(auto) var skinned_vertices: texture_2d<u32>;

// `rows` is an affine matrix, transposed. Its cofactors carry normals rightly through any stretch.
fn moved(vertex: Vertex, rows: mat3x4f) -> Vertex {
    var result = vertex;
    result.position = vec4f(vertex.position, 1.0) * rows;
    @if(NORMALS || TANGENTS) let cofactors = mat3x3f(cross(rows[1].xyz, rows[2].xyz), cross(rows[2].xyz, rows[0].xyz), cross(rows[0].xyz, rows[1].xyz));
    @if(NORMALS || TANGENTS) let mirror = select(1.0, -1.0, dot(rows[0].xyz, cofactors[0]) < 0.0);
    @if(NORMALS) result.normal = unit(vertex.normal * cofactors) * mirror;
    @if(TANGENTS) result.tangent = vec4f(unit(vec4f(vertex.tangent.xyz, 0.0) * rows), vertex.tangent.w * mirror);
    return result;
}

fn joint(first_row: u32, index: u32) -> mat3x4f {
    let row = first_row + 3u * index;
    return mat3x4f(table_floats(poses, row), table_floats(poses, row + 1u), table_floats(poses, row + 2u));
}

struct PoseHeader {
    morphs: u32,
    // Where its vertices are in `skinned_vertices`, and how many rows each takes: none if they aren't there.
    first_skinned_row: u32,
    skinned_rows: u32,
}

fn pose_header(pose: u32) -> PoseHeader {
    let row = table_row(poses, pose);
    return PoseHeader(row.x, row.y, row.z);
}

// A pose is a header, a row for each active morph target, and three rows for each joint.
// The entry point reads `vertex_index` itself, since only there does naga add Direct3D's first vertex to it.
fn deformed(rest: Vertex, vertex_index: u32, pose: u32) -> Vertex {
    var vertex = rest;
    @if(MORPHED || SKINNED) let header = pose_header(pose);
    @if(MORPHED || SKINNED) let morphs = header.morphs;
    @if(SKINNED && PRESKINNED) if header.skinned_rows > 0u {
        let row = header.first_skinned_row + header.skinned_rows * vertex_index;
        vertex.position = table_floats(skinned_vertices, row).xyz;
        @if(NORMALS) vertex.normal = table_floats(skinned_vertices, row + 1u).xyz;
        @if(TANGENTS) vertex.tangent = table_floats(skinned_vertices, row + header.skinned_rows - 1u);
        return vertex;
    }
    @if(MORPHED) for (var i = 1u; i <= morphs; i++) {
        let morph = table_row(poses, pose + i);
        let row = morph.x + morph.z * vertex_index;
        let weight = bitcast<f32>(morph.y);
        vertex.position += weight * table_floats(morph_offsets, row).xyz;
        @if(NORMALS) if morph.z > 1u {
            vertex.normal += weight * table_floats(morph_offsets, row + 1u).xyz;
        }
        @if(TANGENTS) if morph.z > 2u {
            vertex.tangent += weight * table_floats(morph_offsets, row + 2u);
        }
    }
    @if(SKINNED) {
        let first = pose + 1u + morphs;
        let blend = joint(first, rest.joints.x) * rest.weights.x + joint(first, rest.joints.y) * rest.weights.y
            + joint(first, rest.joints.z) * rest.weights.z + joint(first, rest.joints.w) * rest.weights.w;
        vertex = moved(vertex, blend);
    }
    return vertex;
}
