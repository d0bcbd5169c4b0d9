//! Every flag of every shader validates, and translates for every backend.

use std::sync::LazyLock;

use fastrand::Rng;
use lampwick_shaders::{PASSES, UserShader, Variant};
use naga::back::{glsl, hlsl, msl, spv};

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
            out.albedo += color * textureSample(heights, heights_sampler, at.uv * octave).rgb;
        }
        return out;
    }";

fn compile(pass: &str, variant: Variant) -> Result<String, String> {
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
    flags |= Variant::RAW_DEPTHS.when(pass == "debug");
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

fn translate(pass: &str, variant: Variant) -> Result<(), Box<dyn std::error::Error>> {
    let source = compile(pass, variant)?;
    let module = naga::front::wgsl::parse_str(&source).map_err(|error| error.emit_to_string(&source))?;
    let mut validator =
        naga::valid::Validator::new(naga::valid::ValidationFlags::all(), naga::valid::Capabilities::SUBGROUP);
    validator
        .subgroup_stages(naga::valid::ShaderStages::FRAGMENT)
        .subgroup_operations(naga::valid::SubgroupOperationSet::all());
    let info = validator.validate(&module).map_err(|error| error.emit_to_string(&source))?;
    let constants = module.overrides.iter().map(|(_, constant)| (constant.name.clone().unwrap(), 7.0)).collect();
    let (module, info) = naga::back::pipeline_constants::process_overrides(&module, &info, None, &constants)?;

    spv::write_vec(&module, &info, &spv::Options::default(), None)?;
    let metal = msl::Options { lang_version: (2, 1), ..Default::default() };
    msl::write_string(&module, &info, &metal, &msl::PipelineOptions::default())?;
    let (options, pipeline) = (hlsl::Options::default(), hlsl::PipelineOptions::default());
    hlsl::Writer::new(&mut String::new(), &options, &pipeline).write(&module, &info, None)?;
    for entry in module.entry_points.iter().filter(|_| !variant.intersects(Variant::STORAGE | Variant::SUBGROUPS)) {
        let options =
            glsl::Options { version: glsl::Version::Embedded { version: 300, is_webgl: true }, ..Default::default() };
        let stage =
            glsl::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone(), multiview: None };
        glsl::Writer::new(&mut String::new(), &module, &info, &options, &stage, Default::default())?.write()?;
    }
    Ok(())
}

/// There are too many combinations to try, so each flag is tried alone, and then in seeded mixtures.
#[test]
fn variants_translate_to_spirv_msl_hlsl_and_glsl_es_300() {
    let mut rng = Rng::with_seed(1);
    for &(pass, _) in PASSES {
        let plain = compile(pass, possible(pass, Variant::empty()));
        let alone = Variant::all().iter().filter(|&flag| compile(pass, possible(pass, flag)) != plain);
        let mixtures = [(); 12].map(|()| Variant::from_bits_truncate(rng.u128(..)));
        for flags in [Variant::empty(), Variant::all()].into_iter().chain(alone).chain(mixtures) {
            let variant = possible(pass, flags);
            translate(pass, variant).unwrap_or_else(|error| panic!("{pass} with {variant:?}: {error}"));
        }
    }
}
