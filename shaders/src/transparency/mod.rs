//! Blended surfaces and glass.

room! {
    modules: [blending],
    passes: [],
}

key! {
    /// What one draw of a blended surface puts out.
    TransparencyKey {
        GLASS = 0,
        /// What it lets through, in place of its own light.
        TRANSMITTANCE = 1,
        /// No colour, since that goes to the unlit layer.
        BLACKED_OUT = 2,
        /// Its colour for that layer, which fog dims but adds nothing to.
        UNLIT_LAYER = 3,
    }
}
