// Octahedral mapping (Cigolle et al. 2014), between directions and a square that runs from −1 to 1.

fn fold(flat: vec2f) -> vec2f {
    return (1.0 - abs(flat.yx)) * select(vec2f(-1.0), vec2f(1.0), flat >= vec2f());
}

// The direction may have any length.
fn flatten(direction: vec3f) -> vec2f {
    let flat = direction.xz / max(abs(direction.x) + abs(direction.y) + abs(direction.z), 1e-20);
    return select(fold(flat), flat, direction.y >= 0.0);
}

// The point of the octahedron, which is not of unit length.
fn unflatten(flat: vec2f) -> vec3f {
    let up = 1.0 - abs(flat.x) - abs(flat.y);
    let across = select(fold(flat), flat, up >= 0.0);
    return vec3f(across.x, up, across.y);
}
