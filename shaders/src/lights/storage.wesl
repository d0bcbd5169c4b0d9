// Where light data is kept: storage buffers on the deferred path; on the forward path, one uniform
// block of eight lights, and a table of further blocks.

import package::gpu::records::{record_floats, record_row};
import package::gpu::table::{table_floats, table_row};
import package::shading::view::view;

// The half of a light that changes when it moves.
struct LightPosition {
    // In the world. For a directional light, the direction towards it.
    position: vec3f,
    range: f32,
}

struct LightParams {
    intensity: vec3f,
    // The index of its `LightExtension`. That of zero changes nothing.
    extension: u32,
    // The cone's ramp is `dot(cone.xyz, direction to the light) + cone.w`.
    cone: vec4f,
}

// What few lights have.
struct LightExtension {
    // The constant, linear and quadratic terms.
    falloff: vec3f,
    // Its number, from one, among the directional or the local lights that cast shadows. Zero if it casts none.
    shadow: u32,
    layers: u32,
    // Zero for a point. See `shapes.wesl`.
    shape: u32,
    // One over its range squared. The range in its `LightPosition` includes its size.
    nearness: f32,
    // The first row of its `Pattern` in `records`, or zero.
    pattern: u32,
    // From the centre to the middle of an end and of a side. A tube has only the first, and a sphere neither.
    along: vec3f,
    radius: f32,
    across: vec3f,
    // Of the sphere around it.
    extent: f32,
}

const BLOCK_LIGHTS = 8u;

// Its nodes, and a bit for each light that is in it, are sections of `records`.
struct LightTree {
    first_row: u32,
    nodes: u32,
    @size(8) members_row: u32,
}

// Directional lights come first, then those that shine all round, and then those with a cone.
struct LightList {
    ambient: vec3f,
    sun_count: u32,
    // Every pixel walks the lights below this index. The grid holds the rest.
    unculled_count: u32,
    first_cone: u32,
    light_count: u32,
    @align(16) tree: LightTree,
    // The first block. WebGL2 allows structs to nest no deeper than this.
    first_positions: array<LightPosition, BLOCK_LIGHTS>,
    first_params: array<LightParams, BLOCK_LIGHTS>,
}

@if(STORAGE) @group(0) @binding(auto) var<storage> all_positions: array<LightPosition>;
@if(STORAGE) @group(0) @binding(auto) var<storage> all_params: array<LightParams>;
@if(!STORAGE) @group(0) @binding(auto) var further_blocks: texture_2d<u32>;

fn light_position(index: u32) -> LightPosition {
    @if(STORAGE) return all_positions[index];
    @else {
        if index < BLOCK_LIGHTS {
            return view.lights.first_positions[index];
        }
        let row = table_floats(further_blocks, 3u * (index - BLOCK_LIGHTS));
        return LightPosition(row.xyz, row.w);
    }
}

fn light_params(index: u32) -> LightParams {
    @if(STORAGE) return all_params[index];
    @else {
        if index < BLOCK_LIGHTS {
            return view.lights.first_params[index];
        }
        let first = 3u * (index - BLOCK_LIGHTS);
        let row = table_row(further_blocks, first + 1u);
        var params = LightParams(bitcast<vec3f>(row.xyz), row.w, vec4f(0.0, 0.0, 0.0, 1.0));
        if index >= view.lights.first_cone {
            params.cone = table_floats(further_blocks, first + 2u);
        }
        return params;
    }
}

// Extensions are the first section of `records`.
fn extension_of(params: LightParams) -> LightExtension {
    let first = 4u * params.extension;
    let head = record_row(first);
    let words = record_row(first + 1u);
    let along = record_floats(first + 2u);
    let across = record_floats(first + 3u);
    return LightExtension(
        bitcast<vec3f>(head.xyz), head.w, words.x, words.y, bitcast<f32>(words.z), words.w, along.xyz, along.w, across.xyz, across.w,
    );
}
