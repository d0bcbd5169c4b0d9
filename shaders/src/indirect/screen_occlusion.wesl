// Ambient occlusion, as `ssao.wesl` leaves it: a texel for the top left of every 2 × 2 pixels,
// which holds the share of the light that arrives, and the surface's distance beyond the near plane.

import package::camera::projection::pixel_size_at;
import package::shading::view::{bilinear, view};

@group(0) @binding(auto) var occlusion_texture: texture_2d<f32>;

// Texels that are further than this from a pixel's own distance belong to another surface.
fn distance_tolerance(distance: f32) -> f32 {
    return 8.0 * pixel_size_at(view.camera.forward * distance) + 0.002 * (distance - view.camera.near);
}

fn screen_occlusion(pixel: vec2f, distance: f32) -> f32 {
    // Not `textureDimensions`, which FXC may stumble over: see `Pattern`.
    let size = (view.camera.size + 1u) >> vec2u(1u);
    let place = 0.5 * pixel + 0.25;
    let own = distance - view.camera.near;
    var best = textureSampleLevel(occlusion_texture, bilinear, place / vec2f(size), 0.0).xy;
    // On a silhouette, blending would leave a halo, so the texel that is most alike stands in.
    if abs(best.y - own) > distance_tolerance(distance) {
        for (var corner = 0u; corner < 4u; corner++) {
            let texel = min(vec2u(place - 0.49) + vec2u(corner & 1u, corner >> 1u), size - 1u);
            let other = textureLoad(occlusion_texture, texel, 0).xy;
            best = select(best, other, abs(other.y - own) < abs(best.y - own));
        }
    }
    return best.x;
}
