//! Every flag of every shader validates, and translates for every backend, clear of naga's known
//! faults.

#[expect(dead_code, reason = "`direct3d/main.rs` uses the rest")]
mod translate;
mod variants;

use lampwick_shaders::{LoopTurns, passes};
use naga::back::{glsl, msl, spv};
use translate::{Hlsl, Outcome, to_hlsl, validated};
use variants::{Devices, Sample};

fn translate_everywhere(sample: &Sample) -> Outcome<()> {
    let (module, info) = validated(&sample.wgsl, 7)?;
    spv::write_vec(&module, &info, &spv::Options::default(), None)?;
    let metal = msl::Options {
        lang_version: (2, 1),
        ..Default::default()
    };
    refuse_packed_casts(
        &msl::write_string(&module, &info, &metal, &msl::PipelineOptions::default())?.0,
    )?;
    to_hlsl(sample, &module, &info)?
        .iter()
        .try_for_each(refuse_indices_from_zero)?;
    if sample.suits_webgl {
        refuse_whole_number_mixes(&module, &info)?;
        refuse_deep_uniforms(&module)?;
    }
    for entry in module.entry_points.iter().filter(|_| sample.suits_webgl) {
        let options = glsl::Options {
            version: glsl::Version::Embedded {
                version: 300,
                is_webgl: true,
            },
            ..Default::default()
        };
        let stage = glsl::PipelineOptions {
            shader_stage: entry.stage,
            entry_point: entry.name.clone(),
            multiview: None,
        };
        glsl::Writer::new(
            &mut String::new(),
            &module,
            &info,
            &options,
            &stage,
            Default::default(),
        )?
        .write()?;
    }
    Ok(())
}

/// naga writes a `select` by a vector as a `mix`, which GLSL ES 3.00 has only for floats.
fn refuse_whole_number_mixes(module: &naga::Module, info: &naga::valid::ModuleInfo) -> Outcome<()> {
    let functions = module
        .functions
        .iter()
        .map(|(handle, function)| (function, &info[handle]));
    let entries = module
        .entry_points
        .iter()
        .enumerate()
        .map(|(index, entry)| (&entry.function, info.get_entry_point(index)));
    for (function, info) in functions.chain(entries) {
        for (handle, expression) in function.expressions.iter() {
            if let &naga::Expression::Select { condition, .. } = expression
                && let naga::TypeInner::Vector { .. } = info[condition].ty.inner_with(&module.types)
                && info[handle].ty.inner_with(&module.types).scalar_kind()
                    != Some(naga::ScalarKind::Float)
            {
                return Err(format!(
                    "{:?} selects by a vector among what aren't floats",
                    function.name
                )
                .into());
            }
        }
    }
    Ok(())
}

/// WebGL allows structs four deep, and counts the block that naga puts around a uniform.
fn refuse_deep_uniforms(module: &naga::Module) -> Outcome<()> {
    fn depth(module: &naga::Module, ty: naga::Handle<naga::Type>) -> usize {
        match &module.types[ty].inner {
            naga::TypeInner::Struct { members, .. } => {
                1 + members
                    .iter()
                    .map(|member| depth(module, member.ty))
                    .max()
                    .unwrap_or(0)
            }
            naga::TypeInner::Array { base, .. } => depth(module, *base),
            _ => 0,
        }
    }
    let mut globals = module.global_variables.iter();
    match globals.find(|(_, global)| depth(module, global.ty) > 3) {
        Some((_, global)) => Err(format!("{:?} nests too deep for WebGL", global.name).into()),
        None => Ok(()),
    }
}

/// naga packs a struct's `vec3` when a scalar follows it, and then casts it as if it weren't, which
/// Metal may refuse. Putting the member in a `let` first unpacks it.
fn refuse_packed_casts(msl: &str) -> Outcome<()> {
    let members = msl.lines().filter_map(|line| {
        line.trim()
            .strip_prefix("metal::packed_")?
            .strip_suffix(';')
    });
    let packed: Vec<_> = members
        .filter_map(|declaration| declaration.split(' ').nth(1))
        .collect();
    let casts = ["static_cast<metal::", "as_type<metal::"]
        .into_iter()
        .flat_map(|cast| msl.split(cast).skip(1));
    let mut operands = casts.filter_map(|rest| {
        rest.split_once('>')
            .filter(|(to, _)| to.ends_with('3'))?
            .1
            .split(')')
            .next()
    });
    let is_packed = |operand: &&str| {
        !operand.contains(' ')
            && operand
                .rsplit_once('.')
                .is_some_and(|(_, member)| packed.contains(&member))
    };
    match operands.find(is_packed) {
        Some(operand) => Err(format!("Metal is asked to cast a packed vector: {operand})").into()),
        None => Ok(()),
    }
}

/// Direct3D counts each draw's vertices and instances from zero. naga adds the first only where the
/// entry point itself reads the index, so one that lies in a struct could be passed on without it.
fn refuse_indices_from_zero(Hlsl { source, .. }: &Hlsl) -> Outcome<()> {
    for (semantic, first) in [
        (" : SV_VertexID", "first_vertex"),
        (" : SV_InstanceID", "first_instance"),
    ] {
        let is_in_struct = source.contains(&format!("{semantic};"));
        if is_in_struct
            || source.contains(semantic) && !source.contains(&format!("_NagaConstants.{first} + "))
        {
            return Err(format!(
                "{first} may be left out: take the index as an argument of the entry point"
            )
            .into());
        }
    }
    Ok(())
}

/// There are too many combinations to try, so each flag is tried alone, and then in seeded
/// mixtures.
#[test]
fn variants_translate_to_spirv_msl_hlsl_and_glsl_es_300() {
    for (seed, pass) in (1..).zip(passes()) {
        for sample in variants::each_flag_alone(pass)
            .chain(variants::mixtures(pass, seed, Devices::All).take(14))
        {
            translate_everywhere(&sample)
                .unwrap_or_else(|error| panic!("{}: {error}", sample.name));
        }
    }
}

/// That is what keeps lights from being dropped by a driver that limits loops.
#[test]
fn every_loop_of_the_shaders_that_walk_lights_has_a_bound_and_one_light_always_fits() {
    for (pass, variant) in variants::that_walk_lights() {
        let turns = LoopTurns::of(pass, variant)
            .unwrap_or_else(|error| panic!("{pass}, {variant:?}: {error}"));
        assert!(
            turns.fixed + turns.per_sun + turns.per_light < 20_000,
            "{pass} with {variant:?}: {turns:?}"
        );
    }
}

fn verdict_on(wgsl: &str) -> Result<(), String> {
    let sample = Sample {
        name: String::new(),
        wgsl: wgsl.into(),
        has_users_code: false,
        suits_webgl: true,
    };
    translate_everywhere(&sample).map_err(|error| error.to_string())
}

#[test]
fn a_cast_of_a_packed_vector_is_found() {
    let shader = |body| {
        format!(
            "struct Grid {{ counts: vec3u, size: f32 }}
            fn sides(grid: Grid) -> vec3f {{ {body} }}
            @fragment fn fragment() -> @location(0) vec4f {{ return sides(Grid()).xyzz; }}"
        )
    };
    assert!(
        verdict_on(&shader("return vec3f(grid.counts);"))
            .unwrap_err()
            .contains("packed")
    );
    assert!(
        verdict_on(&shader("return bitcast<vec3f>(grid.counts);"))
            .unwrap_err()
            .contains("packed")
    );
    assert_eq!(
        verdict_on(&shader("let counts = grid.counts; return vec3f(counts);")),
        Ok(())
    );
}

#[test]
fn an_index_that_is_read_outside_the_entry_point_is_found() {
    for (index, first) in [
        ("vertex_index", "first_vertex"),
        ("instance_index", "first_instance"),
    ] {
        let passed_on = format!(
            "struct Input {{ @builtin({index}) index: u32 }}
            fn place(in: Input) -> vec4f {{ return vec4f(f32(in.index)); }}
            @vertex fn vertex(in: Input) -> @builtin(position) vec4f {{ return place(in); }}"
        );
        assert!(verdict_on(&passed_on).unwrap_err().contains(first));
        let own = format!(
            "@vertex fn vertex(@builtin({index}) n: u32) -> @builtin(position) vec4f {{ return vec4f(f32(n)); }}"
        );
        assert_eq!(verdict_on(&own), Ok(()));
    }
}

#[test]
fn a_select_that_webgl_lacks_is_found() {
    let shader = |kind: &str| {
        format!(
            "@fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) {kind} {{ return select({kind}(), {kind}(at), at > at.wzyx); }}"
        )
    };
    assert!(
        verdict_on(&shader("vec4u"))
            .unwrap_err()
            .contains("selects")
    );
    assert_eq!(verdict_on(&shader("vec4f")), Ok(()));
}
