//! Chooses variants to try, for the tests and for `scripts/check-direct3d`. No other file there
//! names a flag.

use std::sync::LazyLock;

use fastrand::Rng;
use lampwick_shaders::{
    DriverKey, FogKey, GBufferKey, LightKey, MaterialKey, MeshKey, ShadingKey, ShadowKey,
    TransparencyKey, UserShader, Variant,
};

const CULLING: [&str; 3] = ["bin", "bounds", "cluster"];
const COMPUTE: [&str; 6] = [
    "bin",
    "bounds",
    "cluster",
    "deferred",
    "light_froxels",
    "skin",
];
const MESHES: [&str; 3] = ["forward", "gbuffer", "casters"];

/// It has both functions, and every kind of input.
const SURFACE: &str = "
    var<uniform> time: f32;
    var<uniform> color: vec3f;
    var heights: texture_2d<f32>;
    var heights_sampler: sampler;

    fn displace(vertex: Vertex) -> Vertex {
        var out = vertex;
        out.position += vertex.normal * textureSampleLevel(heights, heights_sampler, vertex.uv + time, 0.0).r;
        return out;
    }

    fn surface(at: Fragment, base: Surface) -> Surface {
        var out = base;
        for (var octave = 1.0; octave < time; octave *= 2.0) {
            out.albedo += color * textureSample(heights, heights_sampler, at.uv * octave / vec2f(textureDimensions(heights))).rgb;
        }
        return out;
    }";

fn source(pass: &str, variant: Variant) -> Result<String, String> {
    static USER: LazyLock<UserShader> =
        LazyLock::new(|| UserShader::new("surface.wgsl", SURFACE).unwrap());
    if variant.has(MaterialKey::CUSTOM) {
        USER.compile(pass, variant)
    } else {
        lampwick_shaders::compile(pass, variant)
    }
}

/// Mends a random set of flags into one that the renderer could ask of this shader.
fn possible(pass: &str, flags: Variant) -> Variant {
    let is_medium = pass == "light_froxels";
    let customs = MaterialKey::CUSTOM | MaterialKey::DISPLACED;
    let needed = Variant::EMPTY
        | LightKey::CULLING.when(CULLING.contains(&pass))
        | LightKey::STORAGE.when(COMPUTE.contains(&pass))
        | FogKey::MEDIUM.when(is_medium)
        | MeshKey::SKINNING.when(pass == "skin")
        | ShadingKey::FORWARD.when(pass == "forward")
        | MaterialKey::CUSTOM.when(flags.has(customs) && MESHES.contains(&pass));
    let barred = Variant::EMPTY
        | LightKey::CULLING
        | FogKey::MEDIUM
        | ShadingKey::FORWARD
        | MeshKey::SKINNING
        | MeshKey::PRESKINNED.when(pass == "skin")
        | DriverKey::EIGHT_PIXELS.when(pass != "deferred")
        | GBufferKey::FINISH_PLANE.when(is_medium)
        | LightKey::STORAGE.when(pass == "explain")
        | GBufferKey::PICKING.when(pass != "gbuffer")
        | customs.when(!MESHES.contains(&pass))
        | (MeshKey::TANGENTS | MeshKey::LIGHTMAPPED).when(pass == "casters")
        | MeshKey::PART_MAPS.when(!flags.has(MeshKey::MERGED) || flags.has(MeshKey::MORPHED))
        | (MeshKey::MERGED | MeshKey::PART_MAPS).when(
            pass == "casters"
                || flags.has(Variant::from(customs) | MeshKey::SKINNED | MeshKey::LIGHTMAPPED),
        );
    (flags - barred) | needed
}

fn random_flags(rng: &mut Rng) -> Variant {
    Variant::ALL
        .flags()
        .map(|(_, flag)| flag)
        .filter(|_| rng.bool())
        .collect()
}

/// One variant of a pass.
pub struct Sample {
    pub name: String,
    pub wgsl: String,
    pub has_users_code: bool,
    pub suits_webgl: bool,
}

fn sample(pass: &str, flags: Variant) -> Sample {
    let variant = possible(pass, flags);
    let name = format!(
        "{pass} with {}",
        variant
            .flags()
            .map(|(name, _)| name)
            .collect::<Vec<_>>()
            .join(" ")
    );
    Sample {
        wgsl: source(pass, variant).unwrap_or_else(|error| panic!("{name}: {error}")),
        name,
        has_users_code: variant.has(MaterialKey::CUSTOM),
        suits_webgl: !variant
            .has(Variant::from(LightKey::STORAGE) | DriverKey::SUBGROUPS | MeshKey::PART_MAPS),
    }
}

/// A variant for each flag that changes the pass by itself.
pub fn each_flag_alone(pass: &str) -> impl Iterator<Item = Sample> {
    let plain = sample(pass, Variant::EMPTY).wgsl;
    Variant::ALL
        .flags()
        .map(move |(_, flag)| sample(pass, flag))
        .filter(move |sample| sample.wgsl != plain)
}

/// Whose variants to choose among.
#[derive(Clone, Copy, PartialEq)]
pub enum Devices {
    All,
    /// Direct3D 12 with its old compiler.
    Fxc,
}

/// No flag, then the longest shader that a GPU gets, then every flag, and then mixtures without
/// end.
pub fn mixtures(pass: &str, seed: u64, devices: Devices) -> impl Iterator<Item = Sample> {
    let never = (DriverKey::SUBGROUPS | DriverKey::SAMPLED_DEPTHS | DriverKey::EIGHT_PIXELS)
        .when(devices == Devices::Fxc);
    // These leave the lighting out, or are for software drivers, so most mixtures go without them.
    let rare = Variant::EMPTY
        | MaterialKey::UNLIT
        | TransparencyKey::TRANSMITTANCE
        | TransparencyKey::BLACKED_OUT
        | DriverKey::EIGHT_PIXELS;
    let mut rng = Rng::with_seed(seed);
    let random = std::iter::repeat_with(move || random_flags(&mut rng) - rare.when(rng.bool()));
    let fixed = [Variant::EMPTY, Variant::ALL - rare, Variant::ALL];
    fixed
        .into_iter()
        .chain(random)
        .map(move |flags| sample(pass, flags - never))
}

/// Mixtures of the passes that loop over lights, as a driver that limits loops gets them.
pub fn that_walk_lights() -> impl Iterator<Item = (&'static str, Variant)> {
    // Morph targets are walked by the vertex shader, and subgroups aren't used on such drivers.
    let unused = Variant::EMPTY
        | MaterialKey::CUSTOM
        | MaterialKey::DISPLACED
        | MeshKey::MORPHED
        | DriverKey::EIGHT_PIXELS
        | DriverKey::SUBGROUPS;
    let mut rng = Rng::with_seed(1);
    ["cluster", "forward", "deferred", "light_froxels"]
        .into_iter()
        .flat_map(move |pass| {
            let unused = unused
                | (ShadowKey::SOFT_FILTER | ShadowKey::VARIANCE_FILTER)
                    .when(pass == "light_froxels");
            let mixtures = [(); 20].map(|()| random_flags(&mut rng));
            mixtures
                .into_iter()
                .chain([Variant::ALL])
                .map(move |flags| (pass, possible(pass, flags - unused)))
        })
}
