// Draws a diagnostic in place of the picture. Colours are chosen as they should look, then made linear.

import package::camera::projection::{distance_at, position_at};
import package::gbuffer::surface::{Surface, load_depth, load_surface};
import package::gpu::math::fullscreen;
import package::lights::grid::{BLOCK, TILE, cluster_at, next_run, take_light, walk_cluster, walk_tile};
import package::lights::storage::{extension_of, light_params};
import package::shading::view::view;
import package::shadows::shadow_filter::{atlas_depth, shadow_atlas};
import package::shadows::shadow_lookup::{cascade_of, cascade_weight, sun_of};

// The variants of `DebugView`, in order.
override MODE: u32;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen(index);
}

fn hue(turns: f32) -> vec3f {
    return 0.55 + 0.45 * cos(6.2831853 * (turns - vec3f(0.0, 0.333, 0.667)));
}

fn lights_at(pixel: vec2u) -> f32 {
    @if(STORAGE) var walk = walk_tile(pixel / TILE);
    @else var walk = walk_cluster(pixel / BLOCK, cluster_at(pixel, distance_at(load_depth(pixel))).z);
    var count = view.lights.sun_count;
    while next_run(&walk) {
        while walk.left != 0u {
            take_light(&walk);
            count++;
        }
    }
    return f32(count);
}

// Blue for one light, through green, to red for 1,024.
fn heat(stops: f32) -> vec3f {
    return hue(0.667 * (1.0 - saturate(stops / 10.0)));
}

// Whether a cell of a number in a 3×5 font is inked. `cell.x` counts leftwards from the number's end.
fn inked(number: u32, cell: vec2u) -> bool {
    var glyphs = array(0x7b6fu, 0x2c97u, 0x73e7u, 0x73cfu, 0x5bc9u, 0x79cfu, 0x79efu, 0x7249u, 0x7befu, 0x7bcfu);
    var rest = number;
    for (var digit = 0u; digit < cell.x / 4u; digit++) {
        rest /= 10u;
    }
    return rest > 0u && cell.x % 4u < 3u && cell.y < 5u && ((glyphs[rest % 10u] >> (3u * (4u - cell.y) + cell.x % 4u)) & 1u) == 1u;
}

// A row of swatches along the bottom, labelled 1, 2, 4 … 1024.
fn with_legend(color: vec3f, pixel: vec2u) -> vec3f {
    const SWATCH = vec2u(19u, 9u);
    let dot_size = max(view.camera.size.x / 480u, 1u);
    let size = vec2i(SWATCH * vec2u(11u, 1u) * dot_size);
    let inside = vec2i(pixel) - vec2i((i32(view.camera.size.x) - size.x) / 2, i32(view.camera.size.y) - size.y);
    if any(inside < vec2i()) || any(inside >= size) {
        return color;
    }
    let cell = vec2u(inside) / dot_size;
    let stops = cell.x / SWATCH.x;
    let label = vec2u(SWATCH.x - 3u - cell.x % SWATCH.x, cell.y - 2u);
    return select(heat(f32(stops)), vec3f(), label.x < 16u && inked(1u << stops, label));
}

fn cascade_color(position: vec3f) -> vec3f {
    var color = vec3f();
    var unclaimed = 1.0;
    @if(SUN_SHADOWS) for (var index = 0u; index < view.lights.sun_count; index++) {
        let shadow = extension_of(light_params(index)).shadow;
        if shadow != 0u {
            let sun = sun_of(shadow);
            for (var cascade = 0u; cascade < sun.cascades; cascade++) {
                let map = cascade_of(sun, cascade);
                let weight = unclaimed * cascade_weight(map, position * map.axes);
                color += weight * hue(0.23 * f32(cascade));
                unclaimed -= weight;
            }
            if sun.cascades > 0u {
                break;
            }
        }
    }
    return color + 0.5 * unclaimed;
}

fn atlas_color(pixel: vec2f) -> vec3f {
    @if(SUN_SHADOWS || LOCAL_SHADOWS) {
        let pages = textureNumLayers(shadow_atlas);
        let size = vec2f(view.camera.size);
        let columns = ceil(sqrt(f32(pages) * size.x / size.y));
        let place = pixel / min(size.x / columns, size.y / ceil(f32(pages) / columns));
        let page = u32(floor(place.y) * columns + place.x);
        if place.x < columns && page < pages && all(fract(place) > vec2f(0.01)) {
            let depth = atlas_depth(floor(fract(place) / view.shadows.texel), page);
            // Depths span many stops, so they are shown as bands of colour.
            return select(vec3f(0.12), hue(log2(depth) * 0.4), depth > 0.0);
        }
    }
    return vec3f();
}

fn surface_color(pixel: vec2f, distance: f32, surface: Surface) -> vec3f {
    let relief = 0.75 + 0.25 * dot(surface.normal, vec3f(0.36, 0.8, 0.48));
    switch MODE {
        case 0u: { return pow(surface.albedo, vec3f(1.0 / 2.2)); }
        case 1u: { return surface.normal * 0.5 + 0.5; }
        case 2u: { return vec3f(surface.roughness); }
        case 3u: { return vec3f(surface.metallic); }
        case 4u: { return vec3f(surface.occlusion); }
        case 5u: { return pow(surface.emission, vec3f(1.0 / 2.2)); }
        case 6u: { return vec3f(10.0 / (10.0 + max(distance, 0.0))); }
        case 7u: {
            let count = lights_at(vec2u(pixel));
            return select(vec3f(0.1), heat(log2(count)), count > 0.0) * relief;
        }
        case 8u: {
            @if(STORAGE) let cluster = vec2u(pixel) / TILE;
            @else let cluster = vec2u(pixel) / BLOCK;
            let lit = lights_at(vec2u(pixel)) > f32(view.lights.sun_count);
            return hue(f32((((cluster.x * 2654435761u) ^ (cluster.y * 40503u)) * 2246822519u) >> 24u) / 256.0) * select(0.25, 1.0, lit) * relief;
        }
        default: { return cascade_color(position_at(pixel, distance)) * relief; }
    }
}

@fragment
fn fragment(@builtin(position) clip: vec4f) -> @location(0) vec4f {
    let pixel = vec2u(clip.xy);
    var color = vec3f();
    if MODE == 10u {
        color = atlas_color(clip.xy);
    } else if load_depth(pixel) > 0.0 {
        color = surface_color(clip.xy, distance_at(load_depth(pixel)), load_surface(pixel));
    }
    if MODE == 7u {
        color = with_legend(color, pixel);
    }
    return vec4f(pow(saturate(color), vec3f(2.2)), 1.0);
}
