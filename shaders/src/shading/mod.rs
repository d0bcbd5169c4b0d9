//! The one shading function, and the passes that call it.

room! {
    modules: [brdf, direct, far, pixels, rounds, share, view],
    passes: [accumulate, deferred, forward],
}

key! {
    /// How the picture is lit.
    ShadingKey {
        /// It is the sum of several rounds, each with a part of the lights.
        ROUNDS = 0,
        /// Meshes are shaded as they are drawn.
        FORWARD = 1,
    }
}
