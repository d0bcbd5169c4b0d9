// A crowded picture is the sum of several rounds, each with a part of the lights. See `shading/rounds.rs`.

import package::shading::view::view;

// Of the lights from `first_light` up to `end_light`, a round takes every `count`th that a pixel walks.
struct Round {
    index: u32,
    count: u32,
    first_light: u32,
    end_light: u32,
}

fn is_first_round() -> bool {
    return view.round.index == 0u && view.round.first_light == 0u;
}

fn is_in_round(light: u32) -> bool {
    return light >= view.round.first_light && light < view.round.end_light;
}

// Light that comes from no light in a list, and so must be added in only one round.
fn once(light: vec3f) -> vec3f {
    @if(ROUNDS) return select(vec3f(), light, is_first_round());
    @else return light;
}

struct Indices {
    first: u32,
    end: u32,
    step: u32,
}

// The directional lights to shade.
fn sun_indices() -> Indices {
    @if(ROUNDS) return Indices(view.round.first_light + view.round.index, min(view.lights.sun_count, view.round.end_light), view.round.count);
    @else return Indices(0u, view.lights.sun_count, 1u);
}
