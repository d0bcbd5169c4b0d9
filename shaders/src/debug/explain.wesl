// Takes one pixel apart. The first texels describe its surface, and each later one is a light's share,
// and then a node's of the light tree.

import package::camera::projection::{distance_at, position_at};
import package::gbuffer::surface::{load_depth, load_surface};
import package::gpu::math::fullscreen;
import package::indirect::indirect::indirect_light;
import package::lights::storage::light_position;
import package::lights::tree::{is_in_cut, needs_of, node_at, node_light, spread_gain};
import package::shading::brdf::prepare;
import package::shading::direct::sun_shares;
import package::shading::pixels::Points;
import package::shading::rounds::is_in_round;
import package::shading::share::{Share, local_light_of, local_share, may_reach, punctual_light, reach_of, reaches};
import package::shading::view::view;
import package::volumetrics::fog::{distance_in_fog, veil};

const WIDTH = 1024u;
const SURFACE_TEXELS = 7u;

struct Question {
    @size(16) pixel: vec2u,
}

@group(1) @binding(auto) var<uniform> question: Question;
@group(1) @binding(auto) var picture: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen(index);
}

fn answer(texel: u32) -> vec4f {
    let pixel = question.pixel;
    let surface = load_surface(pixel);
    let position = position_at(vec2f(pixel) + 0.5, distance_at(load_depth(pixel)));
    let point = prepare(surface, position, 0.0);
    switch texel {
        case 0u: { return textureLoad(picture, pixel, 0); }
        case 1u: { return vec4f(position + view.camera.eye, 0.0); }
        case 2u: { return vec4f(surface.normal, surface.roughness); }
        case 3u: { return vec4f(surface.albedo, surface.metallic); }
        case 4u: { return vec4f(surface.emission, 0.0); }
        case 5u: { return vec4f(indirect_light(surface, point, 0.0, vec2f(pixel) + 0.5) * view.camera.exposure, 0.0); }
        case 6u: {
            @if(FOG) return veil(vec2f(pixel) + 0.5, distance_in_fog(load_depth(pixel)));
            @else return vec4f();
        }
        default: {}
    }
    let light = texel - SURFACE_TEXELS;
    var points = Points(point);
    var share = Share();
    if light < view.lights.sun_count {
        share = sun_shares(&points, light)[0];
    } else if light < view.lights.light_count && may_reach(reach_of(light_position(light)), point) {
        share = local_share(point, reach_of(light_position(light)), local_light_of(light));
    }
    @if(LIGHT_TREE) {
        let index = light - view.lights.light_count;
        let node = node_at(min(index, view.lights.tree.nodes - 1u));
        if index < view.lights.tree.nodes && reaches(node.reach, point) && is_in_cut(index, needs_of(point)) {
            share = Share(punctual_light(point, node.reach, node_light(index)) * spread_gain(node, needs_of(point)), 1.0);
        }
    }
    return vec4f(share.unshadowed * view.camera.exposure, share.visibility);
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
