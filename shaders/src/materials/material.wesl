// A material's factors and maps. Only the maps that a variant uses are bound.

import package::gpu::math::unit_or;

const MAPS = 11u;

// Texture coordinates are `vec3f(uv, 1)` dotted with `u` and `v`.
struct MapPlacement {
    u: vec3f,
    // Its set of coordinates in the lowest bit, and its place among its material's maps in the rest.
    set_and_rank: u32,
    v: vec3f,
    strength: f32,
}

struct Factors {
    albedo: vec4f,
    emission: vec3f,
    metallic: f32,
    // Before the maps and `specular`, and not yet limited to one.
    f0: vec3f,
    specular: f32,
    roughness: f32,
    occlusion: f32,
    coat: f32,
    coat_roughness: f32,
    transmission: f32,
    cutoff: f32,
    // 1 if opacity is used, 0 if it is ignored.
    translucent: f32,
    // 1 if blending covers what is behind, 0 if it only adds.
    covers: f32,
}

const BLOCK_MATERIALS = 32u;

// Materials that differ only in their factors share a block, and so a bind group.
struct MaterialBlock {
    factors: array<Factors, BLOCK_MATERIALS>,
    maps: array<MapPlacement, MAPS>,
    @if(CUSTOM) reach: f32,
    @if(CUSTOM) parameters: array<vec4f, 32>,
}

@group(1) @binding(auto) var<uniform> material_block: MaterialBlock;
@group(1) @binding(auto) var albedo_map: texture_2d<f32>;
@group(1) @binding(auto) var albedo_sampler: sampler;
@group(1) @binding(auto) var normal_map: texture_2d<f32>;
@group(1) @binding(auto) var normal_sampler: sampler;
@group(1) @binding(auto) var metallic_roughness_map: texture_2d<f32>;
@group(1) @binding(auto) var metallic_roughness_sampler: sampler;
@group(1) @binding(auto) var occlusion_map: texture_2d<f32>;
@group(1) @binding(auto) var occlusion_sampler: sampler;
@group(1) @binding(auto) var emission_map: texture_2d<f32>;
@group(1) @binding(auto) var emission_sampler: sampler;
@group(1) @binding(auto) var specular_map: texture_2d<f32>;
@group(1) @binding(auto) var specular_sampler: sampler;
@group(1) @binding(auto) var specular_color_map: texture_2d<f32>;
@group(1) @binding(auto) var specular_color_sampler: sampler;
@group(1) @binding(auto) var coat_map: texture_2d<f32>;
@group(1) @binding(auto) var coat_sampler: sampler;
@group(1) @binding(auto) var coat_roughness_map: texture_2d<f32>;
@group(1) @binding(auto) var coat_roughness_sampler: sampler;
@group(1) @binding(auto) var coat_normal_map: texture_2d<f32>;
@group(1) @binding(auto) var coat_normal_sampler: sampler;
@group(1) @binding(auto) var transmission_map: texture_2d<f32>;
@group(1) @binding(auto) var transmission_sampler: sampler;
// The albedo map again. OpenGL allows a texture only one sampler.
@group(1) @binding(auto) var cut_out_map: texture_2d<f32>;
@group(1) @binding(auto) var cut_out_sampler: sampler;
// A custom surface's textures follow.

// For each part of a merged mesh, the textures of all its maps.
@if(PART_MAPS) @group(2) @binding(auto) var part_maps: binding_array<texture_2d<f32>>;
var<private> first_part_map: u32;

// The factors of the fragment that is being shaded.
var<private> material: Factors;

fn select_material(index: u32) {
    material = material_block.factors[index];
}

// `uvs` holds both sets of coordinates.
fn place_in_map(slot: u32, uvs: vec4f) -> vec2f {
    let map = material_block.maps[slot];
    @if(UV1) let uv = vec3f(select(uvs.xy, uvs.zw, (map.set_and_rank & 1u) != 0u), 1.0);
    @else let uv = vec3f(uvs.xy, 1.0);
    return vec2f(dot(map.u, uv), dot(map.v, uv));
}

fn read_map(image: texture_2d<f32>, filtering: sampler, slot: u32, uvs: vec4f) -> vec4f {
    @if(PART_MAPS) let index = first_part_map + (material_block.maps[slot].set_and_rank >> 1u);
    @if(PART_MAPS) return textureSample(part_maps[index], filtering, place_in_map(slot, uvs));
    @else return textureSample(image, filtering, place_in_map(slot, uvs));
}

// From the right and up of a map's image to those of the mesh's coordinates. It undoes the rotation or reflection
// that is nearest to the map's transform, since a stretch doesn't change which way a bump faces.
fn image_axes(slot: u32) -> mat2x2f {
    let u = material_block.maps[slot].u;
    let v = material_block.maps[slot].v;
    let mirror = select(1.0, -1.0, u.x * v.y < u.y * v.x);
    let turn = unit_or(vec3f(u.x + mirror * v.y, v.x - mirror * u.y, 0.0), vec3f(1.0, 0.0, 0.0));
    return mat2x2f(turn.x, mirror * turn.y, -turn.y, mirror * turn.x);
}

// A cut-out's mipmaps keep their coverage only while single texels are read, which its own sampler sees to.
// In place of anisotropy, a slant gets a finer mipmap, whose texels have about the area of a pixel.
fn cut_out_alpha(uv: vec2f) -> f32 {
    let across = dpdx(uv);
    let down = dpdy(uv);
    let roundness = abs(across.x * down.y - across.y * down.x) / max(max(dot(across, across), dot(down, down)), 1e-30);
    return textureSampleBias(cut_out_map, cut_out_sampler, uv, 0.5 * log2(max(roundness, 0.125))).a;
}

fn albedo_at(uvs: vec4f) -> vec4f {
    var texel = vec4f(1.0);
    @if(ALBEDO_MAP) texel = read_map(albedo_map, albedo_sampler, 0u, uvs);
    @if(MASKED && CUT_OUT_MAP) texel.a = cut_out_alpha(place_in_map(0u, uvs));
    return material.albedo * texel;
}
