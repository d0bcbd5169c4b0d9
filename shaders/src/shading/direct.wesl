// The one shading function, for the deferred, forward and blended passes alike.

import package::lights::grid::{Walk, next_run, take_light};
import package::lights::patterns::{blur_at, pattern_at, sun_tint};
import package::lights::storage::{extension_of, light_params, light_position};
import package::shading::brdf::reflectance;
import package::shading::far::add_all_far_light;
import package::shading::pixels::{Colors, POINTS, Points, add_local_light};
import package::shading::rounds::sun_indices;
import package::shading::share::{Share, shadowed};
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

fn direct_light(points: ptr<function, Points>, lights: Walk) -> Colors {
    var sums: Colors;
    @if(SUNS) add_all_sunlight(&sums, points);
    add_all_local_light(&sums, points, lights);
    @if(LIGHT_TREE) add_all_far_light(&sums, points);
    return sums;
}
