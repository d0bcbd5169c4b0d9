//! Light data, clustered culling, area lights, cookies and profiles.

room! {
    modules: [area, grid, outline, patterns, quadrature, shapes, storage, tally, tree],
    passes: [bin, bounds, cluster],
}

key! {
    /// Where lights are kept, and what some of them have.
    LightKey {
        /// Lights and their grid are in storage buffers, not in a uniform block and tables.
        STORAGE = 0,
        /// The grid is being built, and so can be written.
        CULLING = 1,
        /// Clusters are slices of depth, for blended surfaces and fog.
        SLICED = 2,
        SUNS = 3,
        CLASSIC_FALLOFF = 4,
        AREA_LIGHTS = 5,
        /// Cookies or IES profiles.
        PATTERNS = 6,
        /// Some lights keep to certain layers, so surfaces carry theirs.
        LAYERS = 7,
        /// Some lights are in the light tree, and not in the grid.
        LIGHT_TREE = 8,
        /// Some of those are spots.
        TREE_CONES = 9,
    }
}
