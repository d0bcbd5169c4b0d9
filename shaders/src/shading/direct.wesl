// The one shading function, for the deferred, forward and blended passes alike.

import package::lights::grid::{Walk, next_run, take_light};
import package::lights::patterns::{blur_at, pattern_at, sun_tint};
import package::lights::storage::{extension_of, light_params, light_position};
import package::lights::tree::{Needs, agreed, is_like, must_open, needs_of, node_at, node_light, own_nodes, spread_gain};
import package::shading::brdf::reflectance;
import package::shading::pixels::{Colors, POINTS, Points, add_local_light};
import package::shading::rounds::sun_indices;
import package::shading::share::{Share, punctual_light, reaches, shadowed};
import package::shadows::shadow_lookup::{MOST_CASCADES, cascade_of, cascade_shadow, cascade_weight, sun_of};

fn sun_shares(points: ptr<function, Points>, index: u32) -> array<Share, POINTS> {
    let to_light = light_position(index).position;
    let params = light_params(index);
    let extension = extension_of(params);
    var shares: array<Share, POINTS>;
    // The part of each point that no cascade has shadowed yet.
    var unclaimed: array<f32, POINTS>;
    for (var n = 0u; n < POINTS; n++) {
        let n_dot_l = dot(points[n].base.normal, to_light);
        var is_lit = n_dot_l > 0.0;
        @if(LAYERS) is_lit &= (extension.layers & points[n].layers) != 0u;
        shares[n] = Share(select(vec3f(), params.intensity * reflectance(points[n], to_light, n_dot_l), is_lit), 1.0);
        unclaimed[n] = f32(is_lit && points[n].receiver.is_shadowed);
    }
    @if(PATTERNS) {
        let pattern = pattern_at(extension.pattern);
        for (var n = 0u; n < POINTS; n++) {
            if pattern.is_there && any(shares[n].unshadowed > vec3f()) {
                shares[n].unshadowed *= sun_tint(pattern, points[n].position, blur_at(points[n], to_light));
            }
        }
    }
    @if(SUN_SHADOWS) let shadow = extension_of(params).shadow;
    @if(SUN_SHADOWS) if shadow != 0u {
        let sun = sun_of(shadow);
        var left = 0.0;
        for (var n = 0u; n < POINTS; n++) {
            left += unclaimed[n];
        }
        for (var step = 0u; step < min(sun.cascades, MOST_CASCADES) && left > 0.0; step++) {
            let cascade = cascade_of(sun, step);
            left = 0.0;
            for (var n = 0u; n < POINTS; n++) {
                let position = points[n].position * cascade.axes;
                let weight = unclaimed[n] * cascade_weight(cascade, position);
                if weight > 0.0 {
                    shares[n].visibility -= weight * (1.0 - cascade_shadow(sun, cascade, position, points[n].receiver));
                    unclaimed[n] -= weight;
                }
                left += unclaimed[n];
            }
        }
    }
    return shares;
}

fn add_all_sunlight(sums: ptr<function, Colors>, points: ptr<function, Points>) {
    let suns = sun_indices();
    for (var index = suns.first; index < suns.end; index += suns.step) {
        var shares = sun_shares(points, index);
        for (var n = 0u; n < POINTS; n++) {
            sums[n] += shadowed(shares[n]);
        }
    }
}

fn add_all_local_light(sums: ptr<function, Colors>, points: ptr<function, Points>, lights: Walk) {
    var walk = lights;
    while next_run(&walk) {
        while walk.left != 0u {
            add_local_light(sums, points, take_light(&walk));
        }
    }
}

// All of an invocation's points share one walk, which opens a node if any of them must.
fn add_all_far_light(sums: ptr<function, Colors>, points: ptr<function, Points>) {
    var needs: array<Needs, POINTS>;
    var first = needs_of(points[0]);
    var are_alike = true;
    for (var n = 1u; n < POINTS; n++) {
        needs[n] = needs_of(points[n]);
        are_alike &= is_like(first, needs[n]);
        first.extent = max(first.extent, distance(first.position, needs[n].position) * f32(any(needs[n].normal != vec3f())));
    }
    first.extent *= f32(are_alike);
    let is_mixed = agreed(!are_alike);
    let own = own_nodes();
    var index = 0u;
    while index < own.y {
        let node = node_at(index);
        var opens = false;
        if node.radius > 0.0 {
            opens = agreed(must_open(node, first));
            if !opens & is_mixed {
                for (var n = 1u; n < POINTS; n++) {
                    opens |= must_open(node, needs[n]);
                }
                opens = agreed(opens);
            }
        }
        if !opens & (index >= own.x) {
            var light = node_light(index);
            light.params.intensity *= spread_gain(node, first);
            for (var n = 0u; n < POINTS; n++) {
                if reaches(node.reach, points[n]) {
                    sums[n] += punctual_light(points[n], node.reach, light);
                }
            }
        }
        index = select(node.end, index + 1u, opens & (node.end > own.x));
    }
}

fn direct_light(points: ptr<function, Points>, lights: Walk) -> Colors {
    var sums: Colors;
    @if(SUNS) add_all_sunlight(&sums, points);
    add_all_local_light(&sums, points, lights);
    @if(LIGHT_TREE) add_all_far_light(&sums, points);
    return sums;
}
