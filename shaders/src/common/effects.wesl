// The numbers that a view's effects go by, and what their passes share.

struct Effects {
    occlusion_radius: f32,
    occlusion_strength: f32,
    bloom: f32,
    // The logarithm of the luminance that automatic exposure aims at.
    exposure_aim: f32,
    exposure_range: f32,
    // How far it moves towards that on this frame, from 0 to 1.
    adaptation: f32,
    // WebGL2 takes uniforms only in multiples of 16 bytes.
    padding: vec2f,
}

@group(0) @binding(1) var<uniform> effects: Effects;

// ITU-R BT.709.
fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

// Filters at a place that is given in texels.
fn sample_at(image: texture_2d<f32>, bilinear: sampler, place: vec2f) -> vec3f {
    return textureSampleLevel(image, bilinear, place / vec2f(textureDimensions(image)), 0.0).rgb;
}
