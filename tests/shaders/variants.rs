//! Chooses variants to try, for the tests and for `scripts/check-direct3d`. No other file there names a flag.

use std::sync::LazyLock;

use fastrand::Rng;
use lampwick_shaders::{UserShader, Variant};

const COMPUTE: [&str; 5] = ["bin", "bounds", "cluster", "lighting", "scatter"];

const MESHES: [&str; 3] = ["forward", "gbuffer", "shadows"];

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
    static USER: LazyLock<UserShader> = LazyLock::new(|| UserShader::new("surface.wgsl", SURFACE).unwrap());
    if variant.contains(Variant::CUSTOM) {
        USER.compile(pass, variant)
    } else {
        lampwick_shaders::compile(pass, variant)
    }
}

/// Mends a random set of flags into one that the renderer could ask of this shader.
fn possible(pass: &str, mut flags: Variant) -> Variant {
    flags.set(Variant::CULLING, ["bin", "bounds", "cluster"].contains(&pass));
    flags -= Variant::EIGHT_PIXELS.when(pass != "lighting");
    flags.set(Variant::MEDIUM, pass == "scatter");
    flags -= Variant::FINISH_PLANE.when(pass == "scatter");
    flags.set(Variant::FORWARD, pass == "forward");
    flags |= Variant::STORAGE.when(COMPUTE.contains(&pass));
    flags -= Variant::STORAGE.when(pass == "explain") | Variant::PICKING.when(pass != "gbuffer");
    flags |= Variant::CUSTOM.when(flags.contains(Variant::DISPLACED));
    flags -= (Variant::CUSTOM | Variant::DISPLACED).when(!MESHES.contains(&pass));
    flags -= (Variant::TANGENTS | Variant::LIGHTMAPPED).when(pass == "shadows");
    flags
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
    let name = format!("{pass} with {}", variant.iter_names().map(|(name, _)| name).collect::<Vec<_>>().join(" "));
    Sample {
        wgsl: source(pass, variant).unwrap_or_else(|error| panic!("{name}: {error}")),
        name,
        has_users_code: variant.contains(Variant::CUSTOM),
        suits_webgl: !variant.intersects(Variant::STORAGE | Variant::SUBGROUPS),
    }
}

/// A variant for each flag that changes the pass by itself.
pub fn each_flag_alone(pass: &str) -> impl Iterator<Item = Sample> {
    let plain = sample(pass, Variant::empty()).wgsl;
    Variant::all().iter().map(move |flag| sample(pass, flag)).filter(move |sample| sample.wgsl != plain)
}

/// Whose variants to choose among.
#[derive(Clone, Copy, PartialEq)]
pub enum Devices {
    All,
    /// Direct3D 12 with its old compiler.
    Fxc,
}

/// No flag, then the longest shader that a GPU gets, then every flag, and then mixtures without end.
pub fn mixtures(pass: &str, seed: u64, devices: Devices) -> impl Iterator<Item = Sample> {
    let never = (Variant::SUBGROUPS | Variant::SAMPLED_DEPTHS).when(devices == Devices::Fxc);
    // These leave the lighting out, or are for software drivers, so most mixtures go without them.
    let rare = Variant::UNLIT | Variant::TRANSMITTANCE | Variant::EIGHT_PIXELS;
    let mut rng = Rng::with_seed(seed);
    let random = std::iter::repeat_with(move || Variant::from_bits_truncate(rng.u128(..)) - rare.when(rng.bool()));
    let fixed = [Variant::empty(), Variant::all() - rare, Variant::all()];
    fixed.into_iter().chain(random).map(move |flags| sample(pass, flags - never))
}

/// Mixtures of the passes that loop over lights, as a driver that limits loops gets them.
pub fn that_walk_lights() -> impl Iterator<Item = (&'static str, Variant)> {
    // Morph targets are walked by the vertex shader, and subgroups aren't used on such drivers.
    let unused = Variant::CUSTOM | Variant::DISPLACED | Variant::MORPHED | Variant::EIGHT_PIXELS | Variant::SUBGROUPS;
    let mut rng = Rng::with_seed(1);
    ["cluster", "forward", "lighting", "scatter"].into_iter().flat_map(move |pass| {
        let unused = unused | (Variant::SOFT_FILTER | Variant::VARIANCE_FILTER).when(pass == "scatter");
        let mixtures = [(); 20].map(|()| Variant::from_bits_truncate(rng.u128(..)));
        mixtures.into_iter().chain([Variant::all()]).map(move |flags| (pass, possible(pass, flags - unused)))
    })
}
