// What a material makes of a pixel, and how the G-buffer stores it.

import package::gpu::depths::screen_depth;
import package::gpu::math::{whole, whole2};
import package::gpu::octahedron::{flatten, unflatten};

struct Surface {
    albedo: vec3f,
    metallic: f32,
    // Zero for an unlit surface. For Blinn-Phong, `log2(shininess) / SHININESS_STOPS`.
    roughness: f32,
    normal: vec3f,
    // The normal before normal maps, which shadows go by.
    mesh_normal: vec3f,
    // How far the smooth surface that those normals stand for lies above the triangle, in metres.
    bulge: f32,
    occlusion: f32,
    receives_shadows: bool,
    // Exposed.
    emission: vec3f,
    // A dielectric's reflectance head-on and at a graze. Both are zero for Lambert.
    f0: vec3f,
    f90: f32,
    blinn_phong: bool,
    coat: f32,
    coat_roughness: f32,
    coat_normal: vec3f,
    // The baked light that it reflects, exposed, and a one. All zeros where no lightmap or probe covers it.
    baked: vec4f,
    // Kept only under `LAYERS`.
    layers: u32,
}

// Below this, 32-bit floats can't resolve the highlight of a point light.
const LEAST_ROUGHNESS = 0.047;
const SHININESS_STOPS = 13.0;
// How far a level of detail may stray from its mesh, in pixels.
const LEVEL_ERROR = 1.0;

fn plain_surface(albedo: vec3f, metallic: f32, roughness: f32, normal: vec3f) -> Surface {
    return Surface(albedo, metallic, roughness, normal, normal, 0.0, 1.0, true, vec3f(), vec3f(0.04), 1.0, false, 0.0, 1.0, normal, vec4f(), 1u);
}

// Eight bytes a pixel, and further planes only in scenes that need them.
struct Planes {
    @location(0) core: vec2u,
    // The second word holds the layers, and is stored only where they matter.
    @if(DETAIL_PLANE) @location(1) detail: vec2u,
    @if(EMISSION_PLANE) @location(2) emission: vec4f,
    @if(FINISH_PLANE) @location(3) finish: vec2u,
}

fn pack(value: f32, bits: u32, shift: u32) -> u32 {
    return whole(saturate(value) * f32((1u << bits) - 1u)) << shift;
}

fn field(word: u32, bits: u32, shift: u32) -> u32 {
    return (word >> shift) & ((1u << bits) - 1u);
}

fn unpack(word: u32, bits: u32, shift: u32) -> f32 {
    return f32(i32(field(word, bits, shift))) * (1.0 / f32((1u << bits) - 1u));
}

// The square root spends the 8 bits much as sRGB does.
fn pack_color(color: vec3f, extra: f32) -> u32 {
    let root = sqrt(max(color, vec3f()));
    return pack(root.r, 8u, 0u) | pack(root.g, 8u, 8u) | pack(root.b, 8u, 16u) | pack(extra, 8u, 24u);
}

fn unpack_color(word: u32) -> vec3f {
    let root = vec3f(unpack(word, 8u, 0u), unpack(word, 8u, 8u), unpack(word, 8u, 16u));
    return root * root;
}

// The steps are laid so that the six axes are exact.
fn to_octahedron(normal: vec3f, bits: u32) -> vec2u {
    let half = f32(1u << (bits - 1u));
    return whole2(flatten(normal) * (half - 1.0) + half);
}

fn from_octahedron(steps: vec2u, bits: u32) -> vec3f {
    let half = f32(1u << (bits - 1u));
    return normalize(unflatten((vec2f(vec2i(steps)) - half) * (1.0 / (half - 1.0))));
}

fn pack_pair(pair: vec2u, bits: u32, shift: u32) -> u32 {
    return (field(pair.x, bits, 0u) | (field(pair.y, bits, 0u) << bits)) << shift;
}

fn unpack_pair(word: u32, bits: u32, shift: u32) -> vec2u {
    return vec2u(field(word, bits, shift), field(word, bits, shift + bits));
}

// Only diffuse light shows a terminator, so a metal needs no bulge, and the two share a byte. Its top bit says which it
// holds: the metalness in 127 steps, or the bulge as a tiny float, from a quarter of a millimetre to 15 m.
const LEAST_METALLIC = 1.0 / 64.0;
const LEAST_BULGE_CODE = (127u - 12u) << 3u;

fn pack_metallic_or_bulge(surface: Surface) -> u32 {
    let bulge = clamp(bitcast<u32>(surface.bulge) >> 20u, LEAST_BULGE_CODE, LEAST_BULGE_CODE + 127u) - LEAST_BULGE_CODE;
    return select(bulge << 24u, pack(surface.metallic, 7u, 24u) | (1u << 31u), surface.metallic >= LEAST_METALLIC);
}

fn unpack_metallic_and_bulge(word: u32) -> vec2f {
    let code = field(word, 7u, 24u);
    let bulge = select(0.0, bitcast<f32>((code + LEAST_BULGE_CODE) << 20u), code > 0u);
    return select(vec2f(0.0, bulge), vec2f(unpack(word, 7u, 24u), 0.0), word >= (1u << 31u));
}

// The core holds 12 bits of each coordinate of the normal. Polished surfaces would band without more.
@if(DETAIL_PLANE) const FINE_BITS = 3u;
@else const FINE_BITS = 0u;

fn pack_surface(surface: Surface) -> Planes {
    var planes: Planes;
    let normal = to_octahedron(surface.normal, 12u + FINE_BITS);
    planes.core.x = pack_color(surface.albedo, surface.roughness);
    planes.core.y = pack_pair(normal >> vec2u(FINE_BITS), 12u, 0u) | pack_metallic_or_bulge(surface);
    @if(DETAIL_PLANE) {
        planes.detail.x = pack_pair(to_octahedron(surface.mesh_normal, 8u), 8u, 0u) | pack(surface.occlusion, 8u, 16u)
            | pack_pair(normal, FINE_BITS, 24u) | (u32(surface.receives_shadows) << 30u);
        @if(LAYERS) planes.detail.y = surface.layers;
    }
    @if(EMISSION_PLANE) planes.emission = vec4f(surface.emission, 0.0);
    // No plane is free for baked light. It is added to the emission, and alpha is one more than its share of the sum.
    @if(EMISSION_PLANE && BAKED) {
        let sum = surface.emission + surface.baked.rgb;
        let share = dot(surface.baked.rgb, vec3f(1.0)) / max(dot(sum, vec3f(1.0)), 1e-20);
        planes.emission = vec4f(min(sum, vec3f(65504.0)), surface.baked.a + share);
    }
    @if(FINISH_PLANE) {
        planes.finish.x = pack_color(surface.f0, surface.f90);
        planes.finish.y = pack_pair(to_octahedron(surface.coat_normal, 10u), 10u, 0u) | pack(surface.coat, 5u, 20u)
            | pack(sqrt(surface.coat_roughness), 6u, 25u) | (u32(surface.blinn_phong) << 31u);
    }
    return planes;
}

@group(1) @binding(auto) var depth_plane: texture_2d<f32>;
@group(1) @binding(auto) var core_plane: texture_2d<u32>;
@group(1) @binding(auto) var detail_plane: texture_2d<u32>;
@group(1) @binding(auto) var emission_plane: texture_2d<f32>;
@group(1) @binding(auto) var finish_plane: texture_2d<u32>;

fn load_depth(pixel: vec2u) -> f32 {
    return screen_depth(depth_plane, pixel);
}

fn load_surface(pixel: vec2u) -> Surface {
    let core = textureLoad(core_plane, pixel, 0).xy;
    var steps = unpack_pair(core.y, 12u, 0u) << vec2u(FINE_BITS);
    @if(DETAIL_PLANE) let detail = textureLoad(detail_plane, pixel, 0).x;
    @if(DETAIL_PLANE) steps |= unpack_pair(detail, FINE_BITS, 24u);
    let normal = from_octahedron(steps, 12u + FINE_BITS);
    let metallic_and_bulge = unpack_metallic_and_bulge(core.y);
    var surface = plain_surface(unpack_color(core.x), metallic_and_bulge.x, unpack(core.x, 8u, 24u), normal);
    surface.bulge = metallic_and_bulge.y;
    @if(DETAIL_PLANE) {
        surface.mesh_normal = from_octahedron(unpack_pair(detail, 8u, 0u), 8u);
        surface.occlusion = unpack(detail, 8u, 16u);
        surface.receives_shadows = field(detail, 1u, 30u) == 1u;
        @if(LAYERS) surface.layers = textureLoad(detail_plane, pixel, 0).y;
    }
    @if(EMISSION_PLANE) {
        let glow = textureLoad(emission_plane, pixel, 0);
        @if(BAKED) surface.baked = vec4f(glow.rgb * saturate(glow.a - 1.0), min(glow.a, 1.0));
        surface.emission = glow.rgb - surface.baked.rgb;
    }
    @if(FINISH_PLANE) {
        let finish = textureLoad(finish_plane, pixel, 0).xy;
        surface.f0 = unpack_color(finish.x);
        surface.f90 = unpack(finish.x, 8u, 24u);
        surface.coat_normal = from_octahedron(unpack_pair(finish.y, 10u, 0u), 10u);
        surface.coat = unpack(finish.y, 5u, 20u);
        surface.coat_roughness = unpack(finish.y, 6u, 25u) * unpack(finish.y, 6u, 25u);
        surface.blinn_phong = field(finish.y, 1u, 31u) == 1u;
    }
    return surface;
}
