// Writes opaque surfaces to the G-buffer, or, when picking, the index of their instance.

import package::gbuffer::surface::{Planes, pack_surface};
import package::geometry::deform::Vertex;
import package::geometry::instance::{Instance, Varyings, to_screen};
import package::materials::evaluate::fragment_at;

@vertex
fn vertex(rest: Vertex, @builtin(vertex_index) vertex_index: u32, instance: Instance, @if(PICKING) @builtin(instance_index) instance_index: u32) -> Varyings {
    var out = to_screen(rest, vertex_index, instance);
    @if(PICKING) out.instance = instance_index;
    return out;
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> Planes {
    var planes = pack_surface(fragment_at(in, front).surface);
    @if(PICKING) planes.core = vec2u(in.instance, 1u);
    return planes;
}
