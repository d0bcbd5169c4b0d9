// Small functions that know nothing of lighting.

// A unit vector at right angles to another.
fn any_across(direction: vec3f) -> vec3f {
    return normalize(cross(direction, select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(direction.y) > 0.9)));
}

// The nearest whole number, from 0 to 2²³. Adding 2²³ leaves it in the low bits, which costs much less
// than a conversion on drivers that must clamp those lane by lane.
fn whole(value: f32) -> u32 {
    return bitcast<u32>(value + 8388608.0) & 0x7fffffu;
}

fn whole2(value: vec2f) -> vec2u {
    return vec2u(whole(value.x), whole(value.y));
}

// The pixel that a fragment's position is the centre of.
fn pixel_of(position: vec4f) -> vec2u {
    return whole2(floor(position.xy));
}

// One triangle that covers the viewport.
fn fullscreen(vertex: u32) -> vec4f {
    return vec4f(f32(vertex & 1u) * 4.0 - 1.0, f32(vertex & 2u) * 2.0 - 1.0, 0.0, 1.0);
}

// Keeps infinities, and NaN on most devices, out of half-float targets.
fn storable(color: vec3f) -> vec3f {
    return min(max(color, vec3f()), vec3f(65504.0));
}

// Normalises, but leaves zero as it is.
fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-36));
}

fn unit_or(vector: vec3f, fallback: vec3f) -> vec3f {
    let squared = dot(vector, vector);
    return select(fallback, vector * inverseSqrt(squared), squared > 1e-36);
}
