// A view's records of any length, in 16-byte rows. Each room adds a section of its own, and says where that starts.

import package::gpu::table::table_row;

@if(STORAGE) @group(0) @binding(auto) var<storage> records: array<vec4u>;
@if(!STORAGE) @group(0) @binding(auto) var records: texture_2d<u32>;

fn record_row(row: u32) -> vec4u {
    @if(STORAGE) return records[row];
    @else return table_row(records, row);
}

fn record_floats(row: u32) -> vec4f {
    return bitcast<vec4f>(record_row(row));
}
