// A ball of twisted flutes that slowly turn: glazed in the hollows, and gilded along the ridges.

var<uniform> time: f32;

// From -1 in a hollow to 1 on a ridge.
fn flute(direction: vec3f) -> f32 {
    return sin(7.0 * atan2(direction.z, direction.x + 1e-6) + 6.0 * direction.y + 0.6 * time);
}

// Where a point of the unit ball goes. The flutes flatten towards the poles.
fn swell(direction: vec3f) -> vec3f {
    return direction * (1.0 + 0.1 * (1.0 - direction.y * direction.y) * flute(direction));
}

fn displace(vertex: Vertex) -> Vertex {
    let up = normalize(vertex.local);
    let east = normalize(cross(vec3f(1e-3, 1.0, 0.0), up));
    let north = cross(up, east);
    let here = swell(up);
    var out = vertex;
    out.position += (here - up) * length(vertex.local);
    out.normal = normalize(cross(swell(normalize(up + 0.01 * east)) - here, swell(normalize(up + 0.01 * north)) - here));
    return out;
}

fn surface(at: Fragment, base: Surface) -> Surface {
    let height = flute(normalize(at.local));
    let gilding = smoothstep(0.86, 0.9, height);
    let glaze = mix(vec3f(0.004, 0.03, 0.12), vec3f(0.02, 0.36, 0.42), 0.5 + 0.5 * height);
    var out = base;
    out.albedo = mix(glaze, vec3f(1.0, 0.72, 0.3), gilding);
    out.metallic = 0.8 * gilding;
    out.roughness = 0.38;
    return out;
}
