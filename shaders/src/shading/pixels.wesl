// How many pixels an invocation shades, and so when it fetches a light.

import package::lights::storage::light_position;
import package::shading::brdf::Point;
import package::shading::share::{local_light_of, local_share, reach_of, reaches, shadowed};

@if(EIGHT_PIXELS) const POINTS = 8u;
@else const POINTS = 1u;

alias Points = array<Point, POINTS>;
alias Colors = array<vec3f, POINTS>;

// On a CPU a fetch costs as much as shading with it, so eight pixels share one.
@if(EIGHT_PIXELS)
fn add_local_light(sums: ptr<function, Colors>, points: ptr<function, Points>, index: u32) {
    let reach = reach_of(light_position(index));
    let light = local_light_of(index);
    for (var n = 0u; n < POINTS; n++) {
        if reaches(reach, points[n]) {
            sums[n] += shadowed(local_share(points[n], reach, light));
        }
    }
}

// On a GPU a pixel fetches only the lights that reach it. Even a loop of one turn would cost FXC a second or more.
@if(!EIGHT_PIXELS)
fn add_local_light(sums: ptr<function, Colors>, points: ptr<function, Points>, index: u32) {
    let reach = reach_of(light_position(index));
    if reaches(reach, points[0]) {
        sums[0] += shadowed(local_share(points[0], reach, local_light_of(index)));
    }
}
