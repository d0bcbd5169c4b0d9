//! Checks a user's source apart from our shaders, so that every mistake has a place in their file.

use std::error::Error;

use naga::{
    AddressSpace, ImageClass, ImageDimension, Module, Scalar, ScalarKind, Span, TypeInner,
    front::wgsl::{Frontend, Options, ParseError},
    valid::{Capabilities, FunctionInfo, ModuleInfo, ShaderStages, ValidationFlags, Validator},
};

use super::{Declarations, Fault, INTERFACE};

/// Drivers keep a shader's values in registers and on small stacks, and some crash on a huge one.
const LARGEST_VALUE: u32 = 16 << 10;

pub(super) fn declarations(source: &str) -> Result<Declarations, Fault> {
    // The interface comes last, so that the user's lines keep their numbers.
    let (module, info) = validate_start(&format!("{source}\n{INTERFACE}"), source)?;
    if let Some(entry) = module.entry_points.first() {
        let offset = source.find(&format!("fn {}", entry.name)).unwrap_or(0);
        return Err(Fault::new(
            offset,
            "a surface shader has no entry points: Lampwick calls its functions",
        ));
    }
    if let Some((handle, _)) = module.overrides.iter().next() {
        let message = "a surface shader has no overrides: use `const` or `var<uniform>`";
        return Err(Fault::at(module.overrides.get_span(handle), message));
    }
    check_sizes(&module, source)?;

    let surface = hook(
        &module,
        &info,
        "surface",
        &["Fragment", "Surface"],
        ShaderStages::FRAGMENT,
    )?;
    let displace = hook(
        &module,
        &info,
        "displace",
        &["Vertex"],
        ShaderStages::VERTEX,
    )?;
    if surface.or(displace).is_none() {
        return Err(Fault::new(
            0,
            "a surface shader needs a function named `surface` or `displace`",
        ));
    }
    let discards = surface.is_some_and(|surface| surface.may_kill);
    Ok(Declarations {
        displaces: displace.is_some(),
        shades: surface.is_some(),
        discards,
        ..inputs(&module)?
    })
}

pub(super) fn validate(wgsl: &str) -> Result<(), Fault> {
    validate_start(wgsl, wgsl).map(drop)
}

/// Validates `whole`, and blames a part of `start`.
fn validate_start(whole: &str, start: &str) -> Result<(Module, ModuleInfo), Fault> {
    let is_theirs = |span: &Span| {
        span.to_range()
            .is_some_and(|range| range.start < start.len())
    };
    let place = |error: &ParseError| error.labels().map(|(span, _)| span).find(is_theirs);
    let parse = |text| {
        Frontend::new_with_options(Options {
            capabilities: Capabilities::empty(),
            ..Options::new()
        })
        .parse(text)
    };
    let module = parse(whole).map_err(|error| {
        // A bracket that is left open runs on into what follows. Without that, the error is at the
        // end.
        let unfinished = || parse(start).err().filter(|error| place(error).is_none());
        let error = if place(&error).is_some() {
            error
        } else {
            unfinished().unwrap_or(error)
        };
        let message = [error.message()]
            .into_iter()
            .chain(error.notes())
            .collect::<Vec<_>>()
            .join("; ");
        place(&error).map_or(Fault::new(start.trim_end().len(), &message), |span| {
            Fault::at(span, &message)
        })
    })?;
    // Bindings are ours to number.
    let mut validator = Validator::new(
        ValidationFlags::all() - ValidationFlags::BINDINGS,
        Capabilities::empty(),
    );
    let info = validator.validate(&module).map_err(|error| {
        let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&cause| {
            cause.source()
        });
        let innermost = error
            .spans()
            .map(|&(span, _)| span)
            .filter(is_theirs)
            .last();
        Fault::at(
            innermost.unwrap_or_default(),
            causes
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .join(": "),
        )
    })?;
    Ok((module, info))
}

fn check_sizes(module: &Module, source: &str) -> Result<(), Fault> {
    let Some((handle, ty)) = module
        .types
        .iter()
        .find(|(_, ty)| ty.inner.size(module.to_ctx()) > LARGEST_VALUE)
    else {
        return Ok(());
    };
    // naga keeps no place for a type without a name.
    let offset = match (module.types.get_span(handle).to_range(), &ty.inner) {
        (Some(range), _) => range.start,
        (
            _,
            TypeInner::Array {
                size: naga::ArraySize::Constant(count),
                ..
            },
        ) => source
            .find(&count.to_string())
            .or(source.find("array"))
            .unwrap_or(0),
        _ => 0,
    };
    Err(Fault::new(
        offset,
        format!("a value in a surface shader may take {LARGEST_VALUE} bytes"),
    ))
}

/// One of the functions that we call, if it is there. Each returns what it takes last.
fn hook<'a>(
    module: &Module,
    info: &'a ModuleInfo,
    name: &str,
    takes: &[&str],
    stage: ShaderStages,
) -> Result<Option<&'a FunctionInfo>, Fault> {
    let found = module
        .functions
        .iter()
        .find(|(_, function)| function.name.as_deref() == Some(name));
    let Some((handle, function)) = found else {
        return Ok(None);
    };
    let (span, returns) = (module.functions.get_span(handle), takes[takes.len() - 1]);
    let types = function.arguments.iter().map(|argument| argument.ty);
    let name_of = |ty| module.types[ty].name.as_deref().unwrap_or_default();
    if !types.map(name_of).eq(takes.iter().copied())
        || function.result.as_ref().map(|result| name_of(result.ty)) != Some(returns)
    {
        return Err(Fault::at(
            span,
            format!(
                "`{name}` must take ({}) and return {returns}",
                takes.join(", ")
            ),
        ));
    }
    if !info[handle].available_stages.contains(stage)
        || (stage == ShaderStages::VERTEX && info[handle].may_kill)
    {
        let message = match stage {
            ShaderStages::VERTEX => {
                "runs for vertices, so it can't use barriers, `discard`, derivatives or `textureSample`: use `textureSampleLevel`"
            }
            _ => "runs for pixels, so it can't use barriers",
        };
        return Err(Fault::at(span, format!("`{name}` {message}")));
    }
    Ok(Some(&info[handle]))
}

/// The parameters and textures.
fn inputs(module: &Module) -> Result<Declarations, Fault> {
    const COLORS: ImageClass = ImageClass::Sampled {
        kind: ScalarKind::Float,
        multi: false,
    };
    let (mut declarations, mut samplers) = (Declarations::default(), Vec::new());
    for (handle, variable) in module.global_variables.iter() {
        let (name, span) = (
            variable.name.clone().unwrap_or_default(),
            module.global_variables.get_span(handle),
        );
        match (variable.space, &module.types[variable.ty].inner) {
            (AddressSpace::Private, _) => {}
            (AddressSpace::Uniform, TypeInner::Scalar(Scalar::F32)) => {
                declarations.parameters.push((name, 1))
            }
            (
                AddressSpace::Uniform,
                &TypeInner::Vector {
                    size,
                    scalar: Scalar::F32,
                },
            ) => declarations.parameters.push((name, size as usize)),
            (
                _,
                TypeInner::Image {
                    dim: ImageDimension::D2,
                    arrayed: false,
                    class: COLORS,
                },
            ) => declarations.textures.push(name),
            (_, TypeInner::Sampler { comparison: false }) => samplers.push((name, span)),
            _ => {
                let allowed = "a `var<uniform>` of f32, vec2f, vec3f or vec4f, a `texture_2d<f32>`, a `sampler`, or a `var<private>`";
                return Err(Fault::at(span, format!("`{name}` must be {allowed}")));
            }
        }
        let (parameters, textures) = (Declarations::MOST_PARAMETERS, Declarations::MOST_TEXTURES);
        if declarations.parameters.len() > parameters || declarations.textures.len() > textures {
            let message = format!(
                "a surface shader may have {parameters} parameters and {textures} textures"
            );
            return Err(Fault::at(span, message));
        }
    }
    match samplers
        .into_iter()
        .find(|(name, _)| declarations.binding_of(name).is_none())
    {
        Some((name, span)) => Err(Fault::at(
            span,
            format!(
                "`{name}` must be named for its texture, as `ripples_sampler` is for `ripples`"
            ),
        )),
        None => Ok(declarations),
    }
}
