// Resets rectangles of the shadow atlas to the farthest depth. A render pass can only clear all of a page.

@vertex
fn vertex(@builtin(vertex_index) index: u32, @location(8) rectangle: vec4f) -> @builtin(position) vec4f {
    return vec4f(select(rectangle.xy, rectangle.zw, vec2((index & 1u) != 0u, (index & 2u) != 0u)), 0.0, 1.0);
}
