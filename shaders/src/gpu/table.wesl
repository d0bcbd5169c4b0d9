// Arrays for devices without storage buffers: 16-byte rows, in the texels of a texture.

const TABLE_WIDTH = 2048u;

fn table_texel(row: u32) -> vec2u {
    return vec2u(row % TABLE_WIDTH, row / TABLE_WIDTH);
}

fn table_row(table: texture_2d<u32>, row: u32) -> vec4u {
    return textureLoad(table, table_texel(row), 0);
}

fn table_floats(table: texture_2d<u32>, row: u32) -> vec4f {
    return bitcast<vec4f>(table_row(table, row));
}
