// Moves unlit colour from the picture to a layer of its own or, once the gain is known, back.

import package::gbuffer::surface::load_depth;
import package::gpu::math::{fullscreen, pixel_of, storable};
import package::post::color::light_at;
import package::volumetrics::fog::{distance_in_fog, veil};

// `Step` in `unlit_layer.rs`.
@if(!AUTO_EXPOSURE) override MODE: u32;

@group(1) @binding(auto) var source: texture_2d<f32>;
@group(1) @binding(auto) var gain: texture_2d<u32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen(index);
}

@if(!AUTO_EXPOSURE) @fragment
fn fragment(@builtin(position) clip: vec4f) -> @location(0) vec4f {
    // Erasing is all done by blending.
    if MODE == 1u {
        return vec4f();
    }
    let texel = textureLoad(source, pixel_of(clip), 0);
    var share = 1.0 - texel.a;
    @if(FOG) share *= 1.0 - veil(clip.xy, distance_in_fog(load_depth(pixel_of(clip)))).a;
    return vec4f(texel.rgb, 1.0) * share;
}

@if(AUTO_EXPOSURE) @fragment
fn fragment(@builtin(position) clip: vec4f) -> @location(0) vec4f {
    let stops = bitcast<f32>(textureLoad(gain, vec2u(), 0).x);
    return vec4f(storable(light_at(source, pixel_of(clip)) * exp2(-stops)), 0.0);
}
