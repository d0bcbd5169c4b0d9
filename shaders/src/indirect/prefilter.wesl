// Turns a panorama, or a probe's six faces, into a reflection map, by way of an octahedral image with mipmaps.

import package::gpu::math::fullscreen;
import package::indirect::panorama::panorama_at;
import package::indirect::reflection_map::{BRDF_TILE, ROUGHEST_TILE, from_square, roughness_of_tile, tile_area, to_square};
import package::shading::brdf::{PI, masking, schlick_weight};

// `Step` in `prefilter.rs`.
override MODE: u32;

@group(0) @binding(auto) var source: texture_2d<f32>;
@group(0) @binding(auto) var filtering: sampler;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) place: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let clip = fullscreen(index);
    return Varyings(clip, clip.xy * vec2f(0.5, -0.5) + 0.5);
}

// The faces lie in a column for each axis, the positive one on top. See `capture.rs`.
fn faces_at(direction: vec3f) -> vec3f {
    let size = abs(direction);
    let axis = select(select(2.0, 1.0, size.y >= size.z), 0.0, size.x >= max(size.y, size.z));
    let turned = select(select(direction.zxy, direction.yzx, axis == 1.0), direction, axis == 0.0);
    let inset = 1.0 / f32(textureDimensions(source).y);
    let place = clamp(0.5 + 0.5 * vec2f(turned.z / turned.x, -turned.y / abs(turned.x)), vec2f(inset), vec2f(1.0 - inset));
    return textureSampleLevel(source, filtering, (place + vec2f(axis, f32(turned.x < 0.0))) / vec2f(3.0, 2.0), 0.0).rgb;
}

// Takes enough samples within a texel not to miss a small sun.
fn resampled(place: vec2f, texel: vec2f) -> vec3f {
    let steps = u32(clamp(f32(textureDimensions(source).x) * texel.x + 0.5, 1.0, 16.0));
    var sum = vec3f();
    for (var index = 0u; index < steps * steps; index++) {
        let offset = (vec2f(vec2u(index % steps, index / steps)) + 0.5) / f32(steps) - 0.5;
        let direction = normalize(from_square(place + offset * texel));
        if MODE == 0u {
            sum += panorama_at(source, filtering, direction);
        } else {
            sum += faces_at(direction);
        }
    }
    return sum / f32(steps * steps);
}

// A texel's unit direction, and its solid angle up to a constant.
fn texel_patch(texel: vec2u, side: u32) -> vec4f {
    let point = from_square((vec2f(texel) + 0.5) / f32(side));
    let inverse = inverseSqrt(dot(point, point));
    return vec4f(point, inverse * inverse) * inverse;
}

fn halved(texel: vec2u) -> vec3f {
    var sum = vec4f();
    for (var corner = 0u; corner < 4u; corner++) {
        let finer = 2u * texel + vec2u(corner & 1u, corner >> 1u);
        sum += vec4f(textureLoad(source, finer, 0).rgb, 1.0) * texel_patch(finer, textureDimensions(source).x).w;
    }
    return sum.rgb / sum.w;
}

// The GGX distribution, times π.
fn distribution(cosine_squared: f32, alpha_squared: f32) -> f32 {
    let spread = cosine_squared * (alpha_squared - 1.0) + 1.0;
    return alpha_squared / (spread * spread);
}

// One of `count` facet normals about +Z that follow the GGX distribution, on a golden spiral.
fn facet(index: u32, count: u32, alpha_squared: f32) -> vec3f {
    let share = (f32(index) + 0.5) / f32(count);
    let cosine_squared = (1.0 - share) / (1.0 + (alpha_squared - 1.0) * share);
    let angle = 2.0 * PI * fract(f32(index) * 0.618034);
    return vec3f(vec2f(cos(angle), sin(angle)) * sqrt(saturate(1.0 - cosine_squared)), sqrt(cosine_squared));
}

// For narrow lobes: each sample reads the mipmap that suits its share of the lobe (Křivánek and Colbert 2008).
fn sampled_lobe(axis: vec3f, alpha_squared: f32, count: u32) -> vec3f {
    let right = normalize(vec3f(axis.z + 1e-6, 0.0, -axis.x));
    let basis = mat3x3f(right, cross(axis, right), axis);
    let side = f32(textureDimensions(source).x);
    var sum = vec4f();
    for (var index = 0u; index < count; index++) {
        let normal = facet(index, count, alpha_squared);
        let to_light = reflect(vec3f(0.0, 0.0, -1.0), normal);
        let texels = side * side / (f32(count) * distribution(normal.z * normal.z, alpha_squared));
        let light = textureSampleLevel(source, filtering, to_square(basis * to_light), 0.5 * log2(texels) + 1.0);
        sum += vec4f(light.rgb, 1.0) * max(to_light.z, 0.0);
    }
    return sum.rgb / sum.w;
}

// For wide lobes: every texel of a small mipmap is weighed, so that a sun leaves no blotches.
fn summed_lobe(axis: vec3f, alpha_squared: f32, side: u32) -> vec3f {
    let level = i32(round(log2(f32(textureDimensions(source).x / side))));
    var sum = vec4f();
    for (var y = 0u; y < side; y++) {
        for (var x = 0u; x < side; x++) {
            let part = texel_patch(vec2u(x, y), side);
            let cosine = saturate(dot(axis, part.xyz));
            let weight = distribution(0.5 + 0.5 * cosine, alpha_squared) * cosine * part.w;
            sum += vec4f(textureLoad(source, vec2u(x, y), level).rgb, 1.0) * weight;
        }
    }
    return sum.rgb / sum.w;
}

// See `lobe_albedo` in `reflections.wesl`.
fn integrated_brdf(n_dot_v: f32, alpha_squared: f32) -> vec2f {
    const COUNT = 512u;
    let to_eye = vec3f(sqrt(1.0 - n_dot_v * n_dot_v), 0.0, n_dot_v);
    var sum = vec2f();
    for (var index = 0u; index < COUNT; index++) {
        let normal = facet(index, COUNT, alpha_squared);
        let n_dot_l = saturate(reflect(-to_eye, normal).z);
        let v_dot_h = saturate(dot(to_eye, normal));
        let smith = n_dot_l * masking(n_dot_v, alpha_squared) + n_dot_v * masking(n_dot_l, alpha_squared);
        let grazing = schlick_weight(v_dot_h);
        sum += vec2f(1.0 - grazing, grazing) * (2.0 * n_dot_l * v_dot_h / (smith * normal.z));
    }
    return sum / f32(COUNT);
}

fn tile_texel(tile: f32, place: vec2f, side: u32) -> vec3f {
    if tile == BRDF_TILE {
        return vec3f(integrated_brdf(max(place.x * place.x, 1e-3), pow(max(place.y, 0.03), 4.0)), 0.0);
    }
    if tile == 0.0 {
        return textureSampleLevel(source, filtering, place, 0.0).rgb;
    }
    let axis = normalize(from_square(place));
    let alpha_squared = pow(roughness_of_tile(tile), 4.0);
    if tile <= 2.0 {
        return sampled_lobe(axis, alpha_squared, select(128u, 32u, tile == 1.0));
    }
    // Diffuse light would show it most if a sun were moved to the middle of a large texel.
    return summed_lobe(axis, alpha_squared, select(min(side, 32u), 2u * side, tile == ROUGHEST_TILE));
}

fn map_texel(texel: vec2f) -> vec3f {
    var found = vec4f(-1.0);
    for (var tile = 0.0; tile <= BRDF_TILE; tile += 1.0) {
        let area = tile_area(tile, f32(textureDimensions(source).x));
        let offset = texel - area.xy;
        found = select(found, vec4f(offset / area.z, area.z + 2.0, tile), all(offset >= vec2f()) && all(offset <= area.zz));
    }
    if found.w < 0.0 {
        return vec3f();
    }
    return tile_texel(found.w, found.xy, u32(found.z));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    switch MODE {
        case 0u, 1u: { return vec4f(resampled(in.place, in.place / in.clip.xy), 1.0); }
        case 2u: { return vec4f(halved(vec2u(in.clip.xy)), 1.0); }
        default: { return vec4f(map_texel(floor(in.clip.xy)), 1.0); }
    }
}
