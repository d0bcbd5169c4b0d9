//! Vertices, their deformation, and instances.

room! {
    modules: [deform, instance],
    passes: [skin],
}

key! {
    /// The attributes that are read from a mesh and its instances.
    MeshKey {
        NORMALS = 0,
        TANGENTS = 1,
        UV0 = 2,
        UV1 = 3,
        COLORS = 4,
        SKINNED = 5,
        MORPHED = 6,
        /// Its normals stand for a surface that is rounder than its triangles, and shadows may fall
        /// on it.
        CURVED = 7,
        /// Instances have their own tint and emission.
        TINTED = 8,
        /// Instances receive no shadows.
        UNSHADOWED = 9,
        /// Baked light comes from its lightmap.
        LIGHTMAPPED = 10,
        /// Baked light comes from the probes around it.
        PROBED = 11,
        /// It is many meshes in one, and each vertex has its own albedo, metalness and roughness.
        MERGED = 12,
        /// Some of its instances may have been skinned already.
        PRESKINNED = 13,
        /// This is the pass that does that.
        SKINNING = 14,
        /// The parts of a merged mesh have textures of their own, in one array.
        PART_MAPS = 15,
    }
}
