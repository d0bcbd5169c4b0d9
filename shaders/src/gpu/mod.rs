//! What all rooms build on, and what depends on the driver.

room! {
    modules: [depths, math, octahedron, records, table],
    passes: [],
}

key! {
    /// What the driver's profile asks for.
    DriverKey {
        /// Depth textures are read only through a sampler.
        SAMPLED_DEPTHS = 0,
        /// Depths near zero are rounded as coarsely as those near one.
        COARSE_DEPTH = 1,
        /// Each invocation lights eight pixels.
        EIGHT_PIXELS = 2,
        /// Fragments that share a cluster walk it in step.
        SUBGROUPS = 3,
    }
}
