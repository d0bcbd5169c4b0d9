// Writes opaque surfaces to the G-buffer, or, when picking, the index of their instance.

import package::deform::Vertex;
import package::mesh::{Instance, Varyings, fragment_at, to_screen};
import package::surface::{Planes, pack_surface};

@vertex
fn vertex(rest: Vertex, instance: Instance) -> Varyings {
    return to_screen(rest, instance);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> Planes {
    var planes = pack_surface(fragment_at(in, front).surface);
    @if(PICKING) planes.core = vec2u(in.instance, 1u);
    return planes;
}
