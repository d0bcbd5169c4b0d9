bitflags::bitflags! {
    /// The flags that a shader's `@if` attributes test. What a variant leaves off costs nothing.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
    pub struct Variant: u128 {
        /// Lights and their grid are in storage buffers, not in a uniform block and tables.
        const STORAGE = 1 << 0;
        /// The grid is being built, and so can be written.
        const CULLING = 1 << 1;
        /// Clusters are slices of depth, for blended surfaces.
        const SLICED = 1 << 2;
        /// Each invocation lights eight pixels.
        const EIGHT_PIXELS = 1 << 3;
        /// Fragments that share a cluster walk it in step.
        const SUBGROUPS = 1 << 4;
        /// The device rounds depths near zero as coarsely as those near one.
        const COARSE_DEPTH = 1 << 5;
        /// The picture is lit in rounds, each with a part of the local lights.
        const ROUNDS = 1 << 6;
        /// It reads depth textures only through a sampler.
        const SAMPLED_DEPTHS = 1 << 7;
        /// There are directional lights.
        const SUNS = 1 << 8;
        /// Some of those cast shadows.
        const SUN_SHADOWS = 1 << 9;
        /// Some local lights cast shadows.
        const LOCAL_SHADOWS = 1 << 10;
        /// Some have the classic falloff.
        const CLASSIC_FALLOFF = 1 << 11;
        /// Some have a surface.
        const AREA_LIGHTS = 1 << 12;
        /// Some shine through a cookie or an IES profile.
        const PATTERNS = 1 << 13;
        /// Some lights keep to certain layers, so surfaces carry theirs.
        const LAYERS = 1 << 14;
        /// There is fog.
        const FOG = 1 << 15;
        /// It scatters the lights.
        const SCATTERING = 1 << 16;
        /// What is lit is fog, not a surface.
        const MEDIUM = 1 << 17;
        /// Shadows aren't filtered.
        const HARD_FILTER = 1 << 18;
        /// Shadows harden at contact.
        const SOFT_FILTER = 1 << 19;
        /// Shadows are filtered by variance.
        const VARIANCE_FILTER = 1 << 20;
        /// The G-buffer holds mesh normals, occlusion and finer normals.
        const DETAIL_PLANE = 1 << 21;
        /// It holds emission.
        const EMISSION_PLANE = 1 << 22;
        /// It holds specular colour and clearcoat, and shading uses them.
        const FINISH_PLANE = 1 << 23;
        /// The mesh has normals.
        const NORMALS = 1 << 24;
        /// It has tangents that a map needs.
        const TANGENTS = 1 << 25;
        /// It has the first set of coordinates, and a map needs them.
        const UV0 = 1 << 26;
        /// Likewise the second.
        const UV1 = 1 << 27;
        /// It has vertex colours.
        const COLORS = 1 << 28;
        /// It follows joints.
        const SKINNED = 1 << 29;
        /// It has morph targets.
        const MORPHED = 1 << 30;
        /// Instances have their own tint and emission.
        const TINTED = 1 << 31;
        /// They receive no shadows.
        const UNSHADOWED = 1 << 32;
        /// The material ignores lights.
        const UNLIT = 1 << 33;
        /// It is Blinn-Phong.
        const BLINN_PHONG = 1 << 34;
        /// It has a clearcoat.
        const COATED = 1 << 35;
        /// It has holes.
        const MASKED = 1 << 36;
        /// It has this map.
        const ALBEDO_MAP = 1 << 37;
        /// It has this map.
        const NORMAL_MAP = 1 << 38;
        /// It has this map.
        const METALLIC_ROUGHNESS_MAP = 1 << 39;
        /// It has this map.
        const OCCLUSION_MAP = 1 << 40;
        /// It has this map.
        const EMISSION_MAP = 1 << 41;
        /// It has this map.
        const SPECULAR_MAP = 1 << 42;
        /// It has this map.
        const SPECULAR_COLOR_MAP = 1 << 43;
        /// It has this map.
        const COAT_MAP = 1 << 44;
        /// It has this map.
        const COAT_ROUGHNESS_MAP = 1 << 45;
        /// It has this map.
        const COAT_NORMAL_MAP = 1 << 46;
        /// It has this map.
        const TRANSMISSION_MAP = 1 << 47;
        /// Its metallic-roughness map is its occlusion map too.
        const PACKED_OCCLUSION = 1 << 48;
        /// Meshes are shaded as they are drawn.
        const FORWARD = 1 << 49;
        /// They are glass.
        const GLASS = 1 << 50;
        /// Glass's colour is drawn, not its light.
        const TRANSMITTANCE = 1 << 51;
        /// Instances' indices are drawn, not their surfaces.
        const PICKING = 1 << 52;
        /// A caster is cut away within its light's radius.
        const BULB = 1 << 53;
        /// The picture is stretched to the target.
        const SCALED = 1 << 54;
        /// It gets this tone curve.
        const REINHARD = 1 << 55;
        /// It gets this tone curve.
        const NEUTRAL = 1 << 56;
        /// The target doesn't encode sRGB itself.
        const ENCODE_SRGB = 1 << 57;
        /// The picture gets this tone curve.
        const ACES = 1 << 58;
        /// It gets this tone curve.
        const AGX = 1 << 59;
        /// It is mixed with its glow.
        const BLOOM = 1 << 60;
        /// It is multiplied by a metered gain.
        const AUTO_EXPOSURE = 1 << 61;
        /// It is dithered.
        const DITHER = 1 << 62;
        /// Surfaces get rougher where their normals vary within a pixel.
        const SMOOTH_HIGHLIGHTS = 1 << 63;
        /// Indirect light is dimmed by screen-space ambient occlusion.
        const SCREEN_OCCLUSION = 1 << 64;
        /// There is an environment, or a reflection probe.
        const REFLECTIONS = 1 << 65;
        /// There are reflection probes.
        const REFLECTION_PROBES = 1 << 66;
        /// A bake is applied and bound, and surfaces carry its light.
        const BAKED = 1 << 67;
        /// The mesh reads that from its lightmap.
        const LIGHTMAPPED = 1 << 68;
        /// It reads that from the probes around it.
        const PROBED = 1 << 69;
        /// The material has a surface shader of the user's.
        const CUSTOM = 1 << 70;
        /// That moves vertices.
        const DISPLACED = 1 << 71;
        /// The mesh's normals stand for a surface that is rounder than its triangles, and shadows may fall on it.
        const CURVED = 1 << 72;
        /// The picture gets this tone curve.
        const FAITHFUL = 1 << 100;
        /// The surface's colour is left for the unlit layer.
        const BLACKED_OUT = 1 << 101;
        /// It is drawn into that layer, which fog dims but adds nothing to.
        const UNLIT_LAYER = 1 << 102;
        /// The albedo map is bound a second time, for the alpha that cuts holes.
        const CUT_OUT_MAP = 1 << 103;
    }
}

impl Variant {
    /// These flags if the condition holds, and otherwise none.
    #[must_use]
    pub const fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }
}
