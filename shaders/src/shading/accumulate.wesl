// Adds a round's picture to a sum of 32-bit floats or, after the last, hands that sum back to the picture.

import package::gpu::math::{fullscreen, pixel_of, storable};
import package::shading::rounds::is_first_round;

@group(1) @binding(auto) var sum: texture_2d<u32>;
@group(1) @binding(auto) var picture: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen(index);
}

fn sum_at(clip: vec4f) -> vec4f {
    return bitcast<vec4f>(textureLoad(sum, pixel_of(clip), 0));
}

@if(ROUNDS) @fragment
fn fragment(@builtin(position) clip: vec4f) -> @location(0) vec4u {
    let light = textureLoad(picture, pixel_of(clip), 0);
    return bitcast<vec4u>(select(sum_at(clip) + vec4f(light.rgb, 0.0), light, is_first_round()));
}

@if(!ROUNDS) @fragment
fn fragment(@builtin(position) clip: vec4f) -> @location(0) vec4f {
    return vec4f(storable(sum_at(clip).rgb), sum_at(clip).a);
}
