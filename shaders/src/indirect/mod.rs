//! The environment, reflection probes, baked light and ambient occlusion.

room! {
    modules: [baked, indirect, panorama, reflection_map, reflections, screen_occlusion],
    passes: [background, prefilter, ssao],
}

key! {
    /// The sources of indirect light.
    IndirectKey {
        /// Screen-space ambient occlusion dims it.
        SCREEN_OCCLUSION = 0,
        /// There is an environment, or a reflection probe.
        REFLECTIONS = 1,
        REFLECTION_PROBES = 2,
        /// A bake is bound, and surfaces carry its light.
        BAKED = 3,
    }
}
