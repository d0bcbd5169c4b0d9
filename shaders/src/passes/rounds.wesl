// Adds a round's picture to a sum of 32-bit floats or, after the last, turns that sum into their mean.

import package::view::{fullscreen, pixel_of, view};

@group(1) @binding(0) var sum: texture_2d<u32>;
@group(1) @binding(1) var picture: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen(index);
}

fn sum_at(clip: vec4f) -> vec4f {
    return bitcast<vec4f>(textureLoad(sum, pixel_of(clip), 0));
}

@if(ROUNDS) @fragment
fn fragment(@builtin(position) clip: vec4f) -> @location(0) vec4u {
    let is_first = view.round == view.rounds - 1u;
    return bitcast<vec4u>(select(sum_at(clip), vec4f(), is_first) + textureLoad(picture, pixel_of(clip), 0));
}

@if(!ROUNDS) @fragment
fn fragment(@builtin(position) clip: vec4f) -> @location(0) vec4f {
    return sum_at(clip) / f32(view.rounds);
}
