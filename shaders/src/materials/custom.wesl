// Calls a user's functions, and makes what they return safe to use. `user/link.rs` writes `user` and `hooks`.

import package::geometry::deform::Vertex;
import package::gpu::math::unit_or;
import package::hooks;
import package::materials::material::material_block;
import package::user;

// By the exponent's bits, because a compiler with fast math may assume that any comparison would hold.
fn finite_or(value: vec4f, fallback: vec4f) -> vec4f {
    const EXPONENT = vec4u(0x7f800000u);
    return select(value, fallback, (bitcast<vec4u>(value) & EXPONENT) == EXPONENT);
}

// Small enough to be squared, too.
fn vector_or(value: vec3f, fallback: vec3f) -> vec3f {
    return clamp(finite_or(value.xyzz, fallback.xyzz).xyz, vec3f(-1e18), vec3f(1e18));
}

// The positions of `placed` and of the result are relative to `origin`, and so keep their precision.
fn custom_vertex(rest: Vertex, placed: Vertex, origin: vec3f) -> user::Vertex {
    var given = user::Vertex(placed.position + origin, vec3f(), rest.position, vec2f(), vec4f(1.0));
    @if(NORMALS) given.normal = placed.normal;
    @if(UV0) given.uv = rest.uv0;
    @if(COLORS) given.color = rest.color;
    var result = given;
    var offset = vec3f();
    @if(DISPLACED) {
        result = hooks::displace(given);
        result.normal = unit_or(vector_or(result.normal, given.normal), given.normal);
        // Bounds allow for no more than the reach.
        offset = vector_or(result.position - given.position, vec3f());
        offset *= min(material_block.reach / max(length(offset), 1e-18), 1.0);
    }
    result.position = placed.position + offset;
    return result;
}

fn custom_surface(at: user::Fragment, base: user::Surface) -> user::Surface {
    let own = hooks::surface(at, base);
    let shares = saturate(finite_or(
        vec4f(own.opacity, own.metallic, own.roughness, own.occlusion),
        vec4f(base.opacity, base.metallic, base.roughness, base.occlusion),
    ));
    let normal = unit_or(vector_or(own.normal, base.normal), base.normal);
    let albedo = max(vector_or(own.albedo, base.albedo), vec3f());
    return user::Surface(albedo, shares.x, shares.y, shares.z, normal, vector_or(own.emission, base.emission), shares.w);
}
