//! From the lit picture to the target.

room! {
    modules: [color, tone],
    passes: [bloom, exposure, fxaa, output, unlit_layer],
}

key! {
    /// What the output does to the picture.
    PostKey {
        /// It is stretched to the target.
        SCALED = 0,
        REINHARD = 1,
        FAITHFUL = 2,
        NEUTRAL = 3,
        ACES = 4,
        AGX = 5,
        BLOOM = 6,
        AUTO_EXPOSURE = 7,
        DITHER = 8,
        /// The target doesn't encode sRGB itself.
        ENCODE_SRGB = 9,
    }
}
