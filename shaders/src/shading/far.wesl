// Shades the light tree. All of an invocation's points share one walk, which opens a node if any of them must.

import package::lights::tree::{Gloss, Needs, Node, agreed, must_open, needs_of, node_at, node_light, own_nodes, spread_gain};
import package::shading::pixels::{Colors, POINTS, Points};
import package::shading::share::{punctual_light, reaches};

fn is_like_gloss(own: Gloss, other: Gloss) -> bool {
    let turn = own.mirror - other.mirror;
    return (own.b * dot(turn, turn) < 0.1 * (own.a - own.b) + 2e-4 * own.b) & (own.a < 1.3 * other.a) & (own.a - own.b <= 1.3 * (other.a - other.b));
}

// Whether one point can speak for another: it lies in the same plane, and its highlight is no sharper.
fn is_like(own: Needs, other: Needs) -> bool {
    let offset = other.position - own.position;
    let is_level = abs(dot(offset, own.normal)) <= 0.05 * length(offset) && dot(own.normal, other.normal) > 0.998;
    var is_as_glossy = is_like_gloss(own.base, other.base);
    @if(FINISH_PLANE) is_as_glossy &= is_like_gloss(own.coat, other.coat);
    return (is_level & is_as_glossy) | all(other.normal == vec3f());
}

fn any_must_open(node: Node, needs: ptr<function, array<Needs, POINTS>>, is_mixed: bool) -> bool {
    var opens = agreed(must_open(node, needs[0]));
    @if(EIGHT_PIXELS) if !opens & is_mixed {
        for (var n = 1u; n < POINTS; n++) {
            opens |= must_open(node, needs[n]);
        }
        opens = agreed(opens);
    }
    return opens;
}

fn add_all_far_light(sums: ptr<function, Colors>, points: ptr<function, Points>) {
    var needs: array<Needs, POINTS>;
    needs[0] = needs_of(points[0]);
    // The points lie mostly on one surface, and then the first speaks for all.
    var is_mixed = false;
    @if(EIGHT_PIXELS) {
        var extent = 0.0;
        for (var n = 1u; n < POINTS; n++) {
            needs[n] = needs_of(points[n]);
            is_mixed |= !is_like(needs[0], needs[n]);
            extent = max(extent, distance(needs[0].position, needs[n].position) * f32(any(needs[n].normal != vec3f())));
        }
        needs[0].extent = select(extent, 0.0, is_mixed);
        is_mixed = agreed(is_mixed);
    }
    let own = own_nodes();
    var index = 0u;
    while index < own.y {
        let node = node_at(index);
        let opens = node.radius > 0.0 && any_must_open(node, &needs, is_mixed);
        if !opens & (index >= own.x) {
            var light = node_light(index);
            light.params.intensity *= spread_gain(node, needs[0]);
            for (var n = 0u; n < POINTS; n++) {
                if reaches(node.reach, points[n]) {
                    sums[n] += punctual_light(points[n], node.reach, light);
                }
            }
        }
        index = select(node.end, index + 1u, opens & (node.end > own.x));
    }
}
