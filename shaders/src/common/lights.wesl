// Where light data is kept: storage buffers on the deferred path; on the forward path, one uniform
// block of eight lights, and a table of further blocks.

import package::table::{table_floats, table_row};
import package::view::view;

// The half of a light that changes when it moves.
struct LightPlace {
    // In the world. For a directional light, the direction towards it.
    position: vec3f,
    // Negative if a cone limits the light, so that culling knows without reading the other half.
    range: f32,
}

struct LightLook {
    intensity: vec3f,
    // The first row of its falloff and shadow in `records`, or zero if it needs none.
    record: u32,
    // The cone's ramp is `dot(cone.xyz, direction to the light) + cone.w`.
    cone: vec4f,
}

struct Light {
    place: LightPlace,
    look: LightLook,
}

const BLOCK_LIGHTS = 8u;

@if(STORAGE) @group(0) @binding(1) var<storage> places: array<LightPlace>;
@if(STORAGE) @group(0) @binding(2) var<storage> looks: array<LightLook>;
@if(STORAGE) @group(0) @binding(3) var<storage> records: array<vec4u>;

@if(!STORAGE) @group(0) @binding(2) var further_blocks: texture_2d<u32>;
@if(!STORAGE) @group(0) @binding(3) var records: texture_2d<u32>;

fn light_place(index: u32) -> LightPlace {
    @if(STORAGE) return places[index];
    @else {
        if index < BLOCK_LIGHTS {
            return view.first_block[index].place;
        }
        let row = table_floats(further_blocks, 3u * (index - BLOCK_LIGHTS));
        return LightPlace(row.xyz, row.w);
    }
}

fn light_look(index: u32) -> LightLook {
    @if(STORAGE) return looks[index];
    @else {
        if index < BLOCK_LIGHTS {
            return view.first_block[index].look;
        }
        let first = 3u * (index - BLOCK_LIGHTS);
        let row = table_row(further_blocks, first + 1u);
        return LightLook(bitcast<vec3f>(row.xyz), row.w, table_floats(further_blocks, first + 2u));
    }
}

fn record_words(row: u32) -> vec4u {
    @if(STORAGE) return records[row];
    @else return table_row(records, row);
}

fn record_floats(row: u32) -> vec4f {
    return bitcast<vec4f>(record_words(row));
}
