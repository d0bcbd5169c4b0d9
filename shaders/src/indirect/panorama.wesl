// Equirectangular images. `Panorama::radiance` is the twin.

import package::shading::brdf::PI;

// The sampler must repeat across and clamp down.
fn panorama_at(panorama: texture_2d<f32>, filtering: sampler, direction: vec3f) -> vec3f {
    // The nudge keeps `atan2` defined at the poles.
    let place = vec2f(0.5 + atan2(direction.x, 1e-12 - direction.z) / (2.0 * PI), acos(clamp(direction.y, -1.0, 1.0)) / PI);
    return textureSampleLevel(panorama, filtering, place, 0.0).rgb;
}
