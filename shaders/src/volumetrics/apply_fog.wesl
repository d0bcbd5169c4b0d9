// Lays the fog over whatever the depth buffer holds.

import package::gbuffer::surface::load_depth;
import package::gpu::math::{fullscreen, pixel_of};
import package::volumetrics::fog::{distance_in_fog, veil};

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen(index);
}

@fragment
fn fragment(@builtin(position) clip: vec4f) -> @location(0) vec4f {
    return veil(clip.xy, distance_in_fog(load_depth(pixel_of(clip))));
}
