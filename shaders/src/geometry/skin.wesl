// Skins the vertices of one mesh for each of some poses, so that the passes which draw it needn't.

import package::geometry::deform::{Vertex, deformed, pose_header};
import package::gpu::table::table_texel;

// See `skinning.rs`. Attributes are given by their first words in `mesh_words`.
struct SkinnedMesh {
    positions: u32,
    normals: u32,
    tangents: u32,
    influences: u32,
    vertices: u32,
    @size(12) first_job: u32,
}

@group(0) @binding(auto) var<uniform> skinned_mesh: SkinnedMesh;
@group(0) @binding(auto) var<storage> mesh_words: array<u32>;
// The first row of each pose.
@group(0) @binding(auto) var<storage> skinning_jobs: array<u32>;
@group(0) @binding(auto) var skinning_results: texture_storage_2d<rgba32uint, write>;

fn store(row: u32, value: vec4f) {
    textureStore(skinning_results, table_texel(row), bitcast<vec4u>(value));
}

fn three_floats(word: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(mesh_words[word], mesh_words[word + 1u], mesh_words[word + 2u]));
}

fn four_floats(word: u32) -> vec4f {
    return vec4f(three_floats(word), bitcast<f32>(mesh_words[word + 3u]));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= skinned_mesh.vertices {
        return;
    }
    var rest: Vertex;
    rest.position = three_floats(skinned_mesh.positions + 3u * id.x);
    @if(NORMALS) rest.normal = three_floats(skinned_mesh.normals + 3u * id.x);
    @if(TANGENTS) rest.tangent = four_floats(skinned_mesh.tangents + 4u * id.x);
    @if(SKINNED) {
        let influence = skinned_mesh.influences + 6u * id.x;
        rest.joints = (vec2u(mesh_words[influence], mesh_words[influence + 1u]).xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu);
        rest.weights = four_floats(influence + 2u);
    }
    let pose = skinning_jobs[skinned_mesh.first_job + id.y];
    let vertex = deformed(rest, id.x, pose);
    let header = pose_header(pose);
    let row = header.first_skinned_row + header.skinned_rows * id.x;
    store(row, vec4f(vertex.position, 1.0));
    @if(NORMALS) store(row + 1u, vec4f(vertex.normal, 0.0));
    @if(TANGENTS) store(row + header.skinned_rows - 1u, vertex.tangent);
}
