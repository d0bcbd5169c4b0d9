// Tone curves, from linear light to linear light. `tone.rs` holds their twins, and their sources.

import package::shading::brdf::brightest;

fn toe(color: vec3f) -> f32 {
    let darkest = min(min(color.r, color.g), min(color.b, 0.08));
    return darkest - darkest * darkest / 0.16;
}

fn shoulder(color: vec3f) -> vec3f {
    const KNEE = 0.76;
    const DESATURATION = 0.15;
    let peak = max(brightest(color), KNEE);
    let compressed = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3f(compressed), color * (compressed / peak), 1.0 / (DESATURATION * (peak - compressed) + 1.0));
}

fn aces(color: vec3f) -> vec3f {
    let wide = mat3x3f(0.59719, 0.076, 0.0284, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777) * color / 0.6;
    let curved = (wide * (wide + 0.0245786) - 0.000090537) / (wide * (0.983729 * wide + 0.432951) + 0.238081);
    return saturate(mat3x3f(1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602) * curved);
}

fn agx(color: vec3f) -> vec3f {
    let inset = mat3x3f(0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143) * color;
    let x = saturate((log2(max(inset, vec3f(1e-10))) + 12.47393) / 16.5);
    let curved = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    let outset = mat3x3f(1.196879, -0.052897, -0.052972, -0.098021, 1.151903, -0.098043, -0.09903, -0.098961, 1.151074) * curved;
    return pow(clamp(outset, vec3f(1e-10), vec3f(1.0)), vec3f(2.2));
}

fn tone_mapped(color: vec3f) -> vec3f {
    var mapped = color;
    @if(REINHARD) mapped = color / (1.0 + color);
    @if(FAITHFUL) mapped = shoulder(color * (1.0 - toe(color) / max(dot(color, vec3f(1.0 / 3.0)), 1e-20)));
    @if(NEUTRAL) mapped = shoulder(color - toe(color));
    @if(ACES) mapped = aces(color);
    @if(AGX) mapped = agx(color);
    return mapped;
}
