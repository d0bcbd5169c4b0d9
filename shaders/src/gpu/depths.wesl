// Reads depth textures as plain floats. OpenGL ES reads zero from one unless its filter is the nearest texel,
// and wgpu sets that only through a sampler. `gpu/bindings.rs` binds it beside the texture.

@if(SAMPLED_DEPTHS) @group(1) @binding(auto) var depth_sampler: sampler;

// For a texture in group 1.
fn screen_depth(depths: texture_2d<f32>, pixel: vec2u) -> f32 {
    @if(SAMPLED_DEPTHS) return textureSampleLevel(depths, depth_sampler, (vec2f(pixel) + 0.5) / vec2f(textureDimensions(depths)), 0.0).r;
    @else return textureLoad(depths, pixel, 0).r;
}
