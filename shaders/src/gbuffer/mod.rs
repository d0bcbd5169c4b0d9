//! Surfaces, and how the G-buffer stores them.

room! {
    modules: [surface],
    passes: [gbuffer],
}

key! {
    /// The G-buffer's optional planes.
    GBufferKey {
        /// Mesh normals, occlusion and finer normals.
        DETAIL_PLANE = 0,
        /// Emission, unlit colour and baked light.
        EMISSION_PLANE = 1,
        /// Specular colour and clearcoat. Without it, shading leaves those out too.
        FINISH_PLANE = 2,
        /// Instances' indices are drawn in place of their surfaces.
        PICKING = 3,
    }
}
