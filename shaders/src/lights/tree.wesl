// The light tree, whose nodes each stand for all the lights under them. `lights/far.rs` writes it.
//
// Nodes lie in depth-first order, so a walk needs no stack. It opens a node by going on to the next, or else
// shades it as one light and jumps to its end.

import package::camera::projection::relative;
import package::gpu::records::{record_floats, record_row};
import package::shading::brdf::{Lobe, PI, Point, brightest, schlick_weight};
import package::shading::share::{LocalLight, plain_light};
import package::shading::view::view;

// A node is shaded as one while its radius is under this share of its distance.
@if(MEDIUM) const WIDEST = 0.25;
@else const WIDEST = 0.28;
// That share is less where light changes faster: near the end of its range, and at the horizon.
const WIDEST_AT_END = 0.4 * WIDEST;
const WIDEST_AT_HORIZON = 0.4 * WIDEST;
// The most that its radius may be of the angle over which a highlight changes, and of a cone's soft edge.
const WIDEST_IN_HIGHLIGHT = 0.4;
const WIDEST_IN_CONE = 0.3;

struct Node {
    // Relative to the eye, and one over its range squared.
    reach: vec4f,
    // Of a sphere and a box about it that hold its lights.
    radius: f32,
    half: vec3f,
    // Their variance along each axis, over the square of `half`.
    fill: f32,
    end: u32,
    @if(TREE_CONES) cone: vec4f,
}

fn node_at(index: u32) -> Node {
    let first = view.lights.tree.first_row + 4u * index;
    let sphere = record_floats(first);
    let words = record_row(first + 1u);
    var node: Node;
    node.reach = vec4f(relative(sphere.xyz), bitcast<f32>(words.w));
    node.radius = sphere.w;
    node.fill = bitcast<f32>(words.y & 0xffff0000u);
    node.half = bitcast<vec3f>(vec3u(words.x << 16u, words.x & 0xffff0000u, words.y << 16u));
    node.end = words.z;
    @if(TREE_CONES) node.cone = record_floats(first + 3u);
    return node;
}

// The light that stands for a node's.
fn node_light(index: u32) -> LocalLight {
    let first = view.lights.tree.first_row + 4u * index;
    let row = record_row(first + 2u);
    var light = plain_light();
    light.params.intensity = bitcast<vec3f>(row.xyz);
    light.extension.layers = row.w;
    @if(TREE_CONES) light.params.cone = record_floats(first + 3u);
    return light;
}

fn is_in_tree(light: u32) -> bool {
    let row = record_row(view.lights.tree.members_row + light / 128u);
    return ((row[light / 32u % 4u] >> (light % 32u)) & 1u) != 0u;
}

// The nodes that this round may shade, from the first up to the second.
fn own_nodes() -> vec2u {
    let all = view.lights.tree.nodes;
    @if(ROUNDS) let share = (all + view.round.count - 1u) / view.round.count;
    @if(ROUNDS) return min(vec2u(view.round.index, view.round.index + 1u) * share, vec2u(select(0u, all, view.round.first_light == 0u)));
    @else return vec2u(0u, all);
}

// A highlight allows a node the squared radius `a·distance² − b·along²`, where `along` is measured along the mirror ray.
struct Gloss {
    mirror: vec3f,
    a: f32,
    b: f32,
}

// `diffuse` is the light that the highlight's error is seen against.
fn gloss_of(lobe: Lobe, to_eye: vec3f, f0: f32, diffuse: f32) -> Gloss {
    let width_squared = 4.0 * lobe.alpha_squared * lobe.n_dot_v * lobe.n_dot_v;
    let peak = mix(f0, 1.0, schlick_weight(lobe.n_dot_v)) / (PI * width_squared + 1e-12);
    let b = WIDEST_IN_HIGHLIGHT * WIDEST_IN_HIGHLIGHT * (1.0 + diffuse / max(peak, 1e-6));
    // At a graze, a highlight's tail is narrower than it is long.
    let narrowing = max(lobe.n_dot_v * lobe.n_dot_v, 0.1);
    return Gloss(reflect(-to_eye, lobe.normal), b * (narrowing + width_squared), b * narrowing);
}

fn allowed_by(gloss: Gloss, offset: vec3f, squared: f32) -> f32 {
    let along = max(dot(offset, gloss.mirror), 0.0);
    return gloss.a * squared - gloss.b * along * along;
}

// What a point asks of the nodes that light it.
struct Needs {
    position: vec3f,
    // How far from there the points lie that it speaks for.
    extent: f32,
    normal: vec3f,
    base: Gloss,
    @if(FINISH_PLANE) coat: Gloss,
}

fn needs_of(point: Point) -> Needs {
    var needs: Needs;
    needs.position = point.position;
    needs.normal = point.base.normal;
    needs.base = gloss_of(point.base, point.to_eye, brightest(point.f0), brightest(point.diffuse));
    @if(FINISH_PLANE) {
        needs.coat = gloss_of(point.coat, point.to_eye, 0.04, brightest(point.diffuse));
        needs.coat.a += select(1e3, 0.0, point.coat_weight > 0.0);
    }
    return needs;
}

// Whether one light would stand too poorly for a node's. That is never so of a leaf, or of lights that can't reach.
fn must_open(node: Node, needs: Needs) -> bool {
    let offset = node.reach.xyz - needs.position;
    let squared = dot(offset, offset);
    var widest = select(WIDEST, WIDEST_AT_END, abs(squared * node.reach.w - 1.0) < 0.5);
    var may_reach = true;
    @if(!MEDIUM) {
        let height = dot(offset, needs.normal);
        let spread = dot(node.half, abs(needs.normal));
        widest = min(widest, select(WIDEST, WIDEST_AT_HORIZON, height < spread));
        may_reach = height > -spread;
    }
    var allowed = squared * widest * widest;
    @if(!MEDIUM) allowed = min(allowed, allowed_by(needs.base, offset, squared));
    @if(!MEDIUM && FINISH_PLANE) allowed = min(allowed, allowed_by(needs.coat, offset, squared));
    @if(TREE_CONES) {
        // The ramp changes by up to `change` over the node.
        let cone = node.cone;
        let inverse = inverseSqrt(max(squared, 1e-12));
        let ramp = dot(cone.xyz, offset) * inverse;
        let angle = node.radius * inverse;
        let steepest = length(cone.xyz);
        let change = angle * (sqrt(max(steepest * steepest - ramp * ramp, 0.0)) + steepest * angle);
        let is_on_edge = abs(ramp + cone.w - 0.5) < 0.5 + change;
        allowed = select(allowed, 0.0, is_on_edge & (change > WIDEST_IN_CONE));
    }
    let radius = node.radius + WIDEST * needs.extent;
    return may_reach & (node.radius > 0.0) & (radius * radius > allowed);
}

// What a node's lights give a surface, over what they would from its centre: Taylor's series of the cosine over the
// squared distance, to the second order. Without it, lamps that lie in a plane would lose a few percent.
fn spread_gain(node: Node, needs: Needs) -> f32 {
    let offset = node.reach.xyz - needs.position;
    let variance = node.fill * node.half * node.half;
    let height = dot(offset, needs.normal);
    let inverse = 1.0 / max(dot(offset, offset), 1e-12);
    let curvature = 7.5 * inverse * dot(offset * offset, variance) - 1.5 * dot(variance, vec3f(1.0)) - 3.0 * dot(needs.normal * offset, variance) / height;
    return 1.0 + select(0.0, curvature * inverse, height > dot(node.half, abs(needs.normal)));
}

// Whether any invocation that is in step with this one says so. In step, they fetch each node once.
fn agreed(is_so: bool) -> bool {
    @if(SUBGROUPS) return any(subgroupBallot(is_so) != vec4u());
    @else return is_so;
}

// Whether a walk shades this very node. Its ancestors are those before it that end after it.
fn is_in_cut(wanted: u32, needs: Needs) -> bool {
    var index = 0u;
    while index < wanted {
        let node = node_at(index);
        index = select(node.end, index + 1u, node.end > wanted && must_open(node, needs));
    }
    return index == wanted && !must_open(node_at(wanted), needs);
}
