//! Runs naga as wgpu does.

use std::error::Error;

use naga::{
    Module, ShaderStage,
    back::{hlsl, pipeline_constants::process_overrides},
    valid::{
        Capabilities, ModuleInfo, ShaderStages, SubgroupOperationSet, ValidationFlags, Validator,
    },
};

use super::variants::Sample;

pub type Outcome<T> = Result<T, Box<dyn Error>>;

/// A valid module, with `mode` for its `MODE` constant, if it has one.
pub fn validated(wgsl: &str, mode: u32) -> Outcome<(Module, ModuleInfo)> {
    let module = naga::front::wgsl::parse_str(wgsl).map_err(|error| error.emit_to_string(wgsl))?;
    let mut validator = Validator::new(
        ValidationFlags::all(),
        Capabilities::SUBGROUP
            | Capabilities::TEXTURE_AND_SAMPLER_BINDING_ARRAY
            | Capabilities::TEXTURE_AND_SAMPLER_BINDING_ARRAY_NON_UNIFORM_INDEXING,
    );
    validator
        .subgroup_stages(ShaderStages::FRAGMENT | ShaderStages::COMPUTE)
        .subgroup_operations(SubgroupOperationSet::all());
    let info = validator
        .validate(&module)
        .map_err(|error| error.emit_to_string(wgsl))?;
    let constants = module
        .overrides
        .iter()
        .map(|(_, constant)| (constant.name.clone().unwrap(), mode.into()))
        .collect();
    let (module, info) = process_overrides(&module, &info, None, &constants)?;
    Ok((module.into_owned(), info.into_owned()))
}

/// One entry point, as Direct3D's compiler is given it.
pub struct Hlsl {
    pub source: String,
    pub entry_point: String,
    pub stage: ShaderStage,
}

/// Follows `load_shader` and `create_pipeline_layout` in wgpu-hal's `dx12/device.rs`. Only the
/// registers differ.
pub fn to_hlsl(sample: &Sample, module: &Module, info: &ModuleInfo) -> Outcome<Vec<Hlsl>> {
    let register = |register| hlsl::BindTarget {
        register,
        ..Default::default()
    };
    let options = hlsl::Options {
        shader_model: hlsl::ShaderModel::V5_1,
        special_constants_binding: Some(register(100)),
        sampler_heap_target: hlsl::SamplerHeapBindTargets {
            standard_samplers: register(0),
            comparison_samplers: register(2048),
        },
        zero_initialize_workgroup_memory: true,
        restrict_indexing: true,
        // See `gpu/compile.rs`.
        force_loop_bounding: sample.has_users_code,
        ..Default::default()
    };
    let write = |entry: &naga::EntryPoint| {
        let (stage, name) = (entry.stage, entry.name.as_str());
        let fragment = hlsl::FragmentEntryPoint::new(module, "fragment")
            .filter(|_| stage == ShaderStage::Vertex);
        let (module, info) =
            process_overrides(module, info, Some((stage, name)), &Default::default())?;
        let (mut source, pipeline) = (
            String::new(),
            hlsl::PipelineOptions {
                entry_point: Some((stage, name.into())),
            },
        );
        let mut written = hlsl::Writer::new(&mut source, &options, &pipeline).write(
            &module,
            &info,
            fragment.as_ref(),
        )?;
        Ok(Hlsl {
            source,
            entry_point: written.entry_point_names.remove(0)?,
            stage,
        })
    };
    module.entry_points.iter().map(write).collect()
}
