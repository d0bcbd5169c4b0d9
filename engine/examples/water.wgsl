// A pond: a swell that moves the vertices, and finer ripples that only bend the normal.

var<uniform> time: f32;
// Where the rings spread from, in x and z.
var<uniform> splash: vec2f;

const GRAVITY = 9.81;
const SWELLS = 4;
const WAVES = 20;

// Each of these returns a height, and its slopes along x and z.

fn wave(place: vec2f, blur: f32, index: i32) -> vec3f {
    // Each is shorter than the last, and turned by the golden angle so that no pattern repeats.
    let number = 1.6 * pow(1.19, f32(index));
    let heading = vec2f(cos(2.4 * f32(index)), sin(2.4 * f32(index)));
    let phase = number * dot(heading, place) - sqrt(GRAVITY * number) * time;
    // Waves shorter than a pixel would only sparkle, so they fade out.
    let steepness = 0.035 * pow(0.92, f32(index)) * exp(-0.1 * number * number * blur * blur);
    return steepness * vec3f(sin(phase) / number, heading * cos(phase));
}

fn rings(place: vec2f) -> vec3f {
    const NUMBER = 14.0;
    let offset = place - splash;
    let radius = max(length(offset), 1e-3);
    let phase = NUMBER * radius - sqrt(GRAVITY * NUMBER) * time;
    return 0.3 * exp(-0.9 * radius) * vec3f(sin(phase) / NUMBER, offset / radius * cos(phase));
}

fn water(place: vec2f, blur: f32, waves: i32) -> vec3f {
    var sum = rings(place);
    for (var index = 0; index < waves; index++) {
        sum += wave(place, blur, index);
    }
    return sum;
}

fn displace(vertex: Vertex) -> Vertex {
    var out = vertex;
    out.position.y += water(vertex.position.xz, 0.0, SWELLS).x;
    return out;
}

fn surface(at: Fragment, base: Surface) -> Surface {
    let here = water(at.position.xz, length(fwidth(at.position.xz)), WAVES);
    var out = base;
    out.normal = vec3f(-here.y, 1.0, -here.z);
    // Crests are thinner, and so lighter.
    out.albedo *= 1.0 + 6.0 * here.x;
    return out;
}
