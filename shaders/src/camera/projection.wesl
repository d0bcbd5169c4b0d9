// The camera. Shaders work in "relative" space: the world's axes, with the origin at the eye.

import package::shading::view::view;

struct Camera {
    clip_from_relative: mat4x4f,
    eye: vec3f,
    exposure: f32,
    forward: vec3f,
    // 1 for a perspective camera, 0 for an orthographic one.
    perspective: f32,
    // The film lies across `forward`. These are its top left corner, and one pixel's sides.
    film_corner: vec3f,
    near: f32,
    film_right: vec3f,
    depth_offset: f32,
    film_down: vec3f,
    depth_scale: f32,
    background: vec3f,
    size: vec2u,
    target_origin: vec2u,
}

// The distance along `forward` at which the (reversed) depth buffer holds `depth`.
fn distance_at(depth: f32) -> f32 {
    let offset = depth - view.camera.depth_offset;
    return select(offset, 1.0 / offset, view.camera.perspective > 0.0) * view.camera.depth_scale;
}

fn position_at(pixel: vec2f, distance: f32) -> vec3f {
    let film = view.camera.film_corner + pixel.x * view.camera.film_right + pixel.y * view.camera.film_down;
    return film * select(1.0, distance, view.camera.perspective > 0.0) + view.camera.forward * distance;
}

// The `max` changes nothing, but keeps a compiler with fast math from folding the eye into smaller terms.
fn relative(world: vec3f) -> vec3f {
    return max(world - view.camera.eye, vec3f(-1e30));
}

// The height of a pixel there, in metres.
fn pixel_size_at(position: vec3f) -> f32 {
    return length(view.camera.film_down) * select(1.0, dot(position, view.camera.forward), view.camera.perspective > 0.0);
}

fn direction_to_eye(position: vec3f) -> vec3f {
    return select(-view.camera.forward, -normalize(position), view.camera.perspective > 0.0);
}
