// How many pixels an invocation shades, and so when it fetches a light.

import package::lights::quadrature::{pieces_of, whole_reflectance};
import package::lights::storage::light_position;
import package::shading::brdf::Point;
import package::shading::share::{LocalLight, area_falloff, has_shadow, local_light_of, local_share, may_reach, punctual_light, reach_of, reaches, shadowed, tinted, visibility_of};

@if(EIGHT_PIXELS) const POINTS = 8u;
@else const POINTS = 1u;

alias Points = array<Point, POINTS>;
alias Colors = array<vec3f, POINTS>;

// On a GPU a pixel fetches only the lights that reach it. Even a loop of one turn would cost FXC a second or more.
@if(!EIGHT_PIXELS)
fn add_local_light(sums: ptr<function, Colors>, points: ptr<function, Points>, index: u32) {
    let reach = reach_of(light_position(index));
    if may_reach(reach, points[0]) {
        sums[0] += shadowed(local_share(points[0], reach, local_light_of(index)));
    }
}

// On a CPU a fetch costs as much as shading with it, so eight pixels share one. Loops over them are unrolled (see
// `unroll.rs`), so what would take too much code eight times over is left for a copy of each pixel in turn.
@if(EIGHT_PIXELS)
fn add_local_light(sums: ptr<function, Colors>, points: ptr<function, Points>, index: u32) {
    let reach = reach_of(light_position(index));
    let light = local_light_of(index);
    var is_quick = light.extension.shape == 0u;
    @if(SOFT_FILTER || VARIANCE_FILTER) is_quick &= !has_shadow(light);
    if is_quick {
        add_punctual_light(sums, points, reach, light);
    }
    @if(AREA_LIGHTS || (LOCAL_SHADOWS && (SOFT_FILTER || VARIANCE_FILTER))) if !is_quick {
        var left = 255u;
        @if(AREA_LIGHTS) if light.extension.shape != 0u && !has_shadow(light) && light.extension.pattern == 0u {
            left = add_whole_light(sums, points, reach, light);
        }
        if left != 0u {
            add_in_turn(sums, points, left, reach, light);
        }
    }
}

fn add_punctual_light(sums: ptr<function, Colors>, points: ptr<function, Points>, reach: vec4f, light: LocalLight) {
    for (var n = 0u; n < POINTS; n++) {
        if reaches(reach, points[n]) {
            let offset = reach.xyz - points[n].position;
            var color = tinted(punctual_light(points[n], reach, light), points[n], offset, light);
            @if(LOCAL_SHADOWS && !SOFT_FILTER && !VARIANCE_FILTER) if any(color > vec3f()) {
                color *= visibility_of(points[n], offset, light);
            }
            sums[n] += color;
        }
    }
}

// Adds an area light to the points for which it is of one piece, and returns a bit for each of the others.
fn add_whole_light(sums: ptr<function, Colors>, points: ptr<function, Points>, reach: vec4f, light: LocalLight) -> u32 {
    var left = 0u;
    for (var n = 0u; n < POINTS; n++) {
        let point = points[n];
        let offset = reach.xyz - point.position;
        let arriving = area_falloff(point, offset, light) * f32(may_reach(reach, point));
        if arriving > 0.0 {
            if all(pieces_of(point, light.extension, offset) <= vec2f(1.0)) {
                sums[n] += whole_reflectance(point, light.extension, offset) * (arriving * light.params.intensity);
            } else {
                left |= 1u << n;
            }
        }
    }
    return left;
}

// Adds any light to the points that have a bit in `wanted`.
fn add_in_turn(sums: ptr<function, Colors>, points: ptr<function, Points>, wanted: u32, reach: vec4f, light: LocalLight) {
    var left = 0u;
    for (var n = 0u; n < POINTS; n++) {
        left |= u32(may_reach(reach, points[n])) << n;
    }
    for (left &= wanted; left != 0u; left &= left - 1u) {
        let chosen = firstTrailingBit(left);
        var point = points[0];
        for (var n = 1u; n < POINTS; n++) {
            if n == chosen {
                point = points[n];
            }
        }
        let share = shadowed(local_share(point, reach, light));
        for (var n = 0u; n < POINTS; n++) {
            sums[n] += select(vec3f(), share, n == chosen);
        }
    }
}
