//! Factors, maps and users' surface shaders.

room! {
    modules: [custom, evaluate, material],
    passes: [],
}

key! {
    /// A material's class, and the maps that it reads.
    MaterialKey {
        /// It ignores lights.
        UNLIT = 0,
        /// Its highlight is Blinn-Phong's, not GGX.
        BLINN_PHONG = 1,
        /// A clearcoat's lobe lies over the base's.
        COATED = 2,
        /// Fragments under its alpha cutoff are discarded.
        MASKED = 3,
        ALBEDO_MAP = 4,
        NORMAL_MAP = 5,
        METALLIC_ROUGHNESS_MAP = 6,
        OCCLUSION_MAP = 7,
        EMISSION_MAP = 8,
        SPECULAR_MAP = 9,
        SPECULAR_COLOR_MAP = 10,
        COAT_MAP = 11,
        COAT_ROUGHNESS_MAP = 12,
        COAT_NORMAL_MAP = 13,
        TRANSMISSION_MAP = 14,
        /// Its metallic-roughness map is its occlusion map too.
        PACKED_OCCLUSION = 15,
        /// Its albedo map is bound a second time, for the alpha that cuts holes.
        CUT_OUT_MAP = 16,
        /// It has a user's surface shader.
        CUSTOM = 17,
        /// That shader moves vertices.
        DISPLACED = 18,
        /// Specular anti-aliasing: it gets rougher where its normals vary within a pixel.
        SMOOTH_HIGHLIGHTS = 19,
    }
}
