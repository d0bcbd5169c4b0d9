//! Fog, and volumetric light in froxels.

room! {
    modules: [fog, scattering],
    passes: [apply_fog, light_froxels],
}

key! {
    /// What the air does to light.
    FogKey {
        FOG = 0,
        /// The fog scatters the lights.
        SCATTERING = 1,
        /// What is being lit is fog, not a surface.
        MEDIUM = 2,
    }
}
