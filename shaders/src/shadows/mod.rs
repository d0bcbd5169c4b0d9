//! Drawing shadow maps, and filtering them.

room! {
    modules: [shadow_filter, shadow_lookup],
    passes: [casters, wipe],
}

key! {
    /// Which lights cast shadows, and the filter, which is PCF unless a flag says otherwise.
    ShadowKey {
        SUN_SHADOWS = 0,
        LOCAL_SHADOWS = 1,
        HARD_FILTER = 2,
        /// PCSS.
        SOFT_FILTER = 3,
        VARIANCE_FILTER = 4,
        /// A caster is cut away within its light's radius.
        BULB = 5,
    }
}
