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
        const SUBGROUPS = 1 << 60;
        /// The device rounds depths near zero as coarsely as those near one.
        const COARSE_DEPTH = 1 << 61;
        /// The picture is lit in rounds, each with a part of the local lights.
        const ROUNDS = 1 << 62;
        /// It reads depth textures only through a sampler.
        const SAMPLED_DEPTHS = 1 << 120;
        /// There are directional lights.
        const SUNS = 1 << 4;
        /// Some of those cast shadows.
        const SUN_SHADOWS = 1 << 5;
        /// Some point or spot lights cast shadows.
        const LOCAL_SHADOWS = 1 << 6;
        /// Some have the classic falloff.
        const CLASSIC_FALLOFF = 1 << 7;
        /// Some have a surface.
        const AREA_LIGHTS = 1 << 47;
        /// Some shine through a cookie or an IES profile.
        const PATTERNS = 1 << 48;
        /// Some lights keep to certain layers, so surfaces carry theirs.
        const LAYERS = 1 << 49;
        /// There is fog.
        const FOG = 1 << 50;
        /// It scatters the lights.
        const SCATTERING = 1 << 51;
        /// What is lit is fog, not a surface.
        const MEDIUM = 1 << 52;
        /// Shadow maps are read without the device's comparison, and aren't filtered unless a flag below says so.
        const RAW_DEPTHS = 1 << 8;
        /// Shadows harden at contact.
        const SOFT_FILTER = 1 << 9;
        /// Shadows are filtered by variance.
        const VARIANCE_FILTER = 1 << 10;
        /// The G-buffer holds mesh normals, occlusion and finer normals.
        const DETAIL_PLANE = 1 << 11;
        /// It holds emission.
        const EMISSION_PLANE = 1 << 12;
        /// It holds specular colour and clearcoat, and shading uses them.
        const FINISH_PLANE = 1 << 13;
        /// The mesh has normals.
        const NORMALS = 1 << 14;
        /// It has tangents that a map needs.
        const TANGENTS = 1 << 15;
        /// It has the first set of coordinates, and a map needs them.
        const UV0 = 1 << 16;
        /// Likewise the second.
        const UV1 = 1 << 17;
        /// It has vertex colours.
        const COLORS = 1 << 18;
        /// It follows joints.
        const SKINNED = 1 << 19;
        /// It has morph targets.
        const MORPHED = 1 << 20;
        /// Instances have their own tint and emission.
        const TINTED = 1 << 21;
        /// They receive no shadows.
        const UNSHADOWED = 1 << 22;
        /// The material ignores lights.
        const UNLIT = 1 << 23;
        /// It is Blinn-Phong.
        const BLINN_PHONG = 1 << 24;
        /// It has a clearcoat.
        const COATED = 1 << 25;
        /// It has holes.
        const MASKED = 1 << 26;
        /// It has this map.
        const ALBEDO_MAP = 1 << 27;
        /// It has this map.
        const NORMAL_MAP = 1 << 28;
        /// It has this map.
        const METALLIC_ROUGHNESS_MAP = 1 << 29;
        /// It has this map.
        const OCCLUSION_MAP = 1 << 30;
        /// It has this map.
        const EMISSION_MAP = 1 << 31;
        /// It has this map.
        const SPECULAR_MAP = 1 << 32;
        /// It has this map.
        const SPECULAR_COLOR_MAP = 1 << 33;
        /// It has this map.
        const COAT_MAP = 1 << 34;
        /// It has this map.
        const COAT_ROUGHNESS_MAP = 1 << 35;
        /// It has this map.
        const COAT_NORMAL_MAP = 1 << 36;
        /// It has this map.
        const TRANSMISSION_MAP = 1 << 37;
        /// Its metallic-roughness map is its occlusion map too.
        const PACKED_OCCLUSION = 1 << 38;
        /// Meshes are shaded as they are drawn.
        const FORWARD = 1 << 39;
        /// They are glass.
        const GLASS = 1 << 53;
        /// Glass's colour is drawn, not its light.
        const TRANSMITTANCE = 1 << 40;
        /// Instances' indices are drawn, not their surfaces.
        const PICKING = 1 << 41;
        /// A caster is cut away within its light's radius.
        const BULB = 1 << 42;
        /// The picture is stretched to the target.
        const SCALED = 1 << 43;
        /// It gets this tone curve.
        const REINHARD = 1 << 44;
        /// It gets this tone curve.
        const NEUTRAL = 1 << 45;
        /// The target doesn't encode sRGB itself.
        const ENCODE_SRGB = 1 << 46;
        /// The picture gets this tone curve.
        const ACES = 1 << 64;
        /// It gets this tone curve.
        const AGX = 1 << 65;
        /// It is mixed with its glow.
        const BLOOM = 1 << 66;
        /// It is multiplied by a metered gain.
        const AUTO_EXPOSURE = 1 << 67;
        /// It is dithered.
        const DITHER = 1 << 68;
        /// Surfaces get rougher where their normals vary within a pixel.
        const SMOOTH_HIGHLIGHTS = 1 << 69;
        /// Indirect light is dimmed by screen-space ambient occlusion.
        const SCREEN_OCCLUSION = 1 << 70;
        /// There is an environment, or a reflection probe.
        const REFLECTIONS = 1 << 71;
        /// There are reflection probes.
        const REFLECTION_PROBES = 1 << 72;
        /// A bake is applied and bound, and surfaces carry its light.
        const BAKED = 1 << 96;
        /// The mesh reads that from its lightmap.
        const LIGHTMAPPED = 1 << 97;
        /// It reads that from the probes around it.
        const PROBED = 1 << 98;
        /// The material has a surface shader of the user's.
        const CUSTOM = 1 << 104;
        /// That moves vertices.
        const DISPLACED = 1 << 105;
    }
}

impl Variant {
    /// These flags if the condition holds, and otherwise none.
    #[must_use]
    pub const fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }
}
