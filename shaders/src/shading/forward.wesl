// Shades meshes as they are drawn: everything on the forward path, and blended surfaces on both.

import package::geometry::deform::Vertex;
import package::geometry::instance::{Instance, Varyings, to_screen};
import package::gpu::math::{pixel_of, storable};
import package::indirect::indirect::indirect_light;
import package::lights::grid::{cluster_at, walk_cluster};
import package::materials::evaluate::fragment_at;
import package::materials::material::material;
import package::shading::brdf::{Point, brightest, prepare};
import package::shading::direct::direct_light;
import package::shading::pixels::Points;
import package::shading::rounds::once;
import package::shading::view::view;
import package::transparency::blending::transmittance_of;
import package::volumetrics::fog::veil;

@vertex
fn vertex(rest: Vertex, @builtin(vertex_index) vertex_index: u32, instance: Instance) -> Varyings {
    return to_screen(rest, vertex_index, instance);
}

fn clustered_light(point: Point, cluster: vec3u) -> vec3f {
    var points = Points(point);
    @if(SUBGROUPS && STORAGE) {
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
    let kept = transmittance_of(seen, point);
    @if(TRANSMITTANCE) return vec4f(kept, brightest(kept));
    @else {
        var light = vec3f();
        @if(!UNLIT) {
            let cluster = cluster_at(pixel_of(in.clip), dot(in.position, view.camera.forward));
            light = clustered_light(point, cluster) + once(indirect_light(surface, point, passing, in.clip.xy));
        }
        var color = storable(light * view.camera.exposure + once(surface.emission)) * seen.opacity;
        @if(BLACKED_OUT) color = vec3f();
        // The fog in front is already in the picture, and is put back as far as this surface wipes it out.
        @if(FOG) let fog = veil(in.clip.xy, dot(in.position, view.camera.forward));
        @if(FOG) color *= 1.0 - fog.a;
        @if(FOG && !UNLIT_LAYER) color += fog.rgb * (1.0 - kept);
        // An alpha of 0 marks an opaque, unlit surface: see `unlit_layer.rs`.
        @if(UNLIT) return vec4f(color, material.covers * seen.opacity * material.translucent);
        @else return vec4f(color, material.covers * seen.opacity);
    }
}
