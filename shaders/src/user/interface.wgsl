// What a user's surface shader is given. Vectors are in the world's space unless they say otherwise.

struct Vertex {
    position: vec3f,
    normal: vec3f,
    // The position in the mesh's own space, at rest.
    local: vec3f,
    uv: vec2f,
    color: vec4f,
}

struct Fragment {
    position: vec3f,
    normal: vec3f,
    local: vec3f,
    uv: vec2f,
    color: vec4f,
    to_eye: vec3f,
}

struct Surface {
    albedo: vec3f,
    opacity: f32,
    metallic: f32,
    roughness: f32,
    normal: vec3f,
    emission: vec3f,
    occlusion: f32,
}
