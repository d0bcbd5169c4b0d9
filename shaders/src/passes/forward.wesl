// Shades meshes as they are drawn: everything on the forward path, and blended surfaces on both.

import package::brdf::{Point, brightest, grazing_weight, prepare};
import package::deform::Vertex;
import package::fog::veil;
import package::grid::{cluster_at, walk_cluster};
import package::indirect::indirect_light;
import package::material::material;
import package::mesh::{Instance, Varyings, fragment_at, to_screen};
import package::rounds::once;
import package::shading::{Points, direct_light};
import package::view::{pixel_of, storable, view};

@vertex
fn vertex(rest: Vertex, @builtin(vertex_index) vertex_index: u32, instance: Instance) -> Varyings {
    return to_screen(rest, vertex_index, instance);
}

fn clustered_light(point: Point, cluster: vec3u) -> vec3f {
    var points = Points(point);
    @if(SUBGROUPS) {
        // Taking a subgroup's clusters one at a time lets it fetch each light once, not once for each pixel.
        // No subgroup has more than 128 invocations.
        for (var turn = 0u; turn < 128u; turn++) {
            let current = subgroupBroadcastFirst(cluster);
            if all(current == cluster) {
                return direct_light(&points, walk_cluster(current.xy, current.z))[0];
            }
        }
        return vec3f();
    }
    @else return direct_light(&points, walk_cluster(cluster.xy, cluster.z))[0];
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let seen = fragment_at(in, front);
    let surface = seen.surface;
    let point = prepare(surface, in.position, seen.transmission);
    let passing = seen.transmission * (1.0 - surface.metallic);
    // Glass is drawn twice: once to multiply what is behind it by this, and once to add its own light.
    @if(GLASS) let reflected = mix(brightest(surface.f0), surface.f90, grazing_weight(point.base.n_dot_v));
    @if(GLASS) let kept = mix(vec3f(1.0), surface.albedo * passing * (1.0 - reflected), seen.opacity);
    @else let kept = vec3f(1.0 - material.covers * seen.opacity);
    @if(TRANSMITTANCE) return vec4f(kept, brightest(kept));
    @else {
        var light = vec3f();
        @if(!UNLIT) {
            let cluster = cluster_at(pixel_of(in.clip), dot(in.position, view.forward));
            light = clustered_light(point, cluster) + once(indirect_light(surface, point, passing, in.clip.xy));
        }
        var color = storable(light * view.exposure + once(surface.emission)) * seen.opacity;
        @if(BLACKED_OUT) color = vec3f();
        // The fog in front is already in the picture, and is put back as far as this surface wipes it out.
        @if(FOG) let fog = veil(in.clip.xy, dot(in.position, view.forward));
        @if(FOG) color *= 1.0 - fog.a;
        @if(FOG && !UNLIT_LAYER) color += fog.rgb * (1.0 - kept);
        // An alpha of 0 marks an opaque, unlit surface: see `unlit.rs`.
        @if(UNLIT) return vec4f(color, material.covers * seen.opacity * material.translucent);
        @else return vec4f(color, material.covers * seen.opacity);
    }
}
