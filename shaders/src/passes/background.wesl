// Shows the environment where no opaque surface is. `Backdrop::radiance` is its twin.

import package::panorama::panorama_at;
import package::reflections::{reflections, unturned};
import package::view::{direction_to_eye, fullscreen, position_at, storable, view};

@group(1) @binding(0) var panorama: texture_2d<f32>;
@group(1) @binding(1) var filtering: sampler;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen(index);
}

@fragment
fn fragment(@builtin(position) clip: vec4f) -> @location(0) vec4f {
    let direction = -direction_to_eye(position_at(clip.xy, 1.0));
    let is_sun = distance(direction, reflections.to_sun) < reflections.sun_radius && direction.y > 0.0;
    let light = panorama_at(panorama, filtering, unturned(direction)) * reflections.environment.scale;
    return vec4f(storable((light + reflections.sun_disc * f32(is_sun)) * view.exposure), 1.0);
}
