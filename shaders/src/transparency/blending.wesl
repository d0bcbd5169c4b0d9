// How much of what is behind a surface shows through it.

import package::materials::evaluate::Fragment;
import package::materials::material::material;
import package::shading::brdf::{Point, brightest, schlick_weight};

// Glass is drawn twice: once to multiply what is behind it by this, and once to add its own light.
fn transmittance_of(seen: Fragment, point: Point) -> vec3f {
    @if(GLASS) {
        let surface = seen.surface;
        let reflected = mix(brightest(surface.f0), surface.f90, schlick_weight(point.base.n_dot_v));
        return mix(vec3f(1.0), surface.albedo * (seen.transmission * (1.0 - surface.metallic)) * (1.0 - reflected), seen.opacity);
    }
    @else return vec3f(1.0 - material.covers * seen.opacity);
}
