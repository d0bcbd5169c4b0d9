// Shows the environment where no opaque surface is. `Backdrop::radiance` is its twin.

import package::camera::projection::{direction_to_eye, position_at};
import package::gpu::math::{fullscreen, storable};
import package::indirect::panorama::panorama_at;
import package::indirect::reflections::{reflections, unturned};
import package::shading::view::view;

@group(1) @binding(auto) var panorama: texture_2d<f32>;
@group(1) @binding(auto) var filtering: sampler;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen(index);
}

@fragment
fn fragment(@builtin(position) clip: vec4f) -> @location(0) vec4f {
    let direction = -direction_to_eye(position_at(clip.xy, 1.0));
    let is_sun = distance(direction, reflections.to_sun) < reflections.sun_radius && direction.y > 0.0;
    let light = panorama_at(panorama, filtering, unturned(direction)) * reflections.environment.scale;
    return vec4f(storable((light + reflections.sun_disc * f32(is_sun)) * view.camera.exposure), 1.0);
}
