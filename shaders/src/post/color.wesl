// Reading the lit picture safely.

// ITU-R BT.709.
fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

// Blending can overflow half floats, and a caller's pass can write anything. Infinity becomes the brightest light,
// and NaN and negatives black. Those are told by their bits, which a compiler with fast math can't assume away.
fn finite(color: vec3f) -> vec3f {
    return select(min(color, vec3f(65504.0)), vec3f(), bitcast<vec3u>(color) > vec3u(0x7f800000u));
}

// A texel of the lit picture. A sampler would spread what isn't finite before it could be mended.
fn light_at(picture: texture_2d<f32>, texel: vec2u) -> vec3f {
    return finite(textureLoad(picture, texel, 0).rgb);
}

// Filters at a place that is given in texels.
fn sample_at(image: texture_2d<f32>, bilinear: sampler, place: vec2f) -> vec3f {
    return finite(textureSampleLevel(image, bilinear, place / vec2f(textureDimensions(image)), 0.0).rgb);
}
