// Takes one pixel apart. The first texels describe its surface, and each later one is a light's share.

import package::brdf::prepare;
import package::fog::{distance_in_fog, veil};
import package::indirect::indirect_light;
import package::lights::light_place;
import package::rounds::is_in_round;
import package::shading::{Points, Share, lamp_of, local_share, reach_of, reaches, sun_shares};
import package::surface::{load_depth, load_surface};
import package::view::{distance_at, fullscreen, position_at, view};

const WIDTH = 256u;
const SURFACE_TEXELS = 7u;

@group(1) @binding(5) var hdr: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen(index);
}

fn answer(texel: u32) -> vec4f {
    let pixel = view.explained_pixel;
    let surface = load_surface(pixel);
    let position = position_at(vec2f(pixel) + 0.5, distance_at(load_depth(pixel)));
    let point = prepare(surface, position, 0.0);
    switch texel {
        case 0u: { return textureLoad(hdr, pixel, 0); }
        case 1u: { return vec4f(position + view.eye, 0.0); }
        case 2u: { return vec4f(surface.normal, surface.roughness); }
        case 3u: { return vec4f(surface.albedo, surface.metallic); }
        case 4u: { return vec4f(surface.emission, 0.0); }
        case 5u: { return vec4f(indirect_light(surface, point, 0.0, vec2f(pixel) + 0.5) * view.exposure, 0.0); }
        case 6u: {
            @if(FOG) return veil(vec2f(pixel) + 0.5, distance_in_fog(load_depth(pixel)));
            @else return vec4f();
        }
        default: {}
    }
    let light = texel - SURFACE_TEXELS;
    var points = Points(point);
    var share = Share();
    if light < view.sun_count {
        share = sun_shares(&points, light)[0];
    } else if light < view.light_count && reaches(reach_of(light_place(light)), point) {
        share = local_share(point, reach_of(light_place(light)), lamp_of(light));
    }
    return vec4f(share.unshadowed * view.exposure, share.visibility);
}

@fragment
fn fragment(@builtin(position) clip: vec4f) -> @location(0) vec4u {
    let texel = u32(clip.y) * WIDTH + u32(clip.x);
    // The atlas holds the shadows of only this round's lights.
    @if(ROUNDS) if texel >= SURFACE_TEXELS && !is_in_round(texel - SURFACE_TEXELS) {
        discard;
    }
    return bitcast<vec4u>(answer(texel));
}
