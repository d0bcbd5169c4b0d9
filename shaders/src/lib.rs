//! Lampwick's shaders: WGSL modules, joined and specialised by [WESL](https://wesl-lang.dev)'s
//! `import` and `@if`. Games use the `lampwick` crate, not this one.

mod loop_turns;
mod user;
mod variant;

pub use loop_turns::LoopTurns;
pub use user::{Declarations, ShaderError, UserShader};
pub use variant::Variant;
use wesl::{ModulePath, VirtualResolver, Wesl};

macro_rules! modules {
    ($folder:literal: $($name:ident),*) => {
        &[$((stringify!($name), include_str!(concat!($folder, "/", stringify!($name), ".wesl")))),*]
    };
}

const COMMON: &[(&str, &str)] = modules!("common":
    area, baked, brdf, custom, deform, depths, effects, fog, grid, indirect, lights, material, mesh, motes, octahedron,
    outline, panorama, patterns, reflection_map, reflections, rounds, screen_occlusion, shading, shadow_filter, shadows,
    surface, table, tally, tone, view);

/// The name and source of each shader that has entry points.
pub const PASSES: &[(&str, &str)] = modules!("passes":
    background, bin, bloom, bounds, cluster, debug, edges, explain, exposure, fog, forward, gbuffer, lighting, occlusion,
    output, prefilter, rounds, scatter, shadows, unlit, volumes, wipe);

/// One variant of one of the [`PASSES`], as plain WGSL, or the message of what is wrong with it.
pub fn compile(pass: &str, variant: Variant) -> Result<String, String> {
    link(pass, variant, &[])
}

fn link(pass: &str, variant: Variant, extra: &[(&str, String)]) -> Result<String, String> {
    let path = |name: &str| ModulePath::new(wesl::syntax::PathOrigin::Absolute, vec![name.to_owned()]);
    let root = path(&format!("{pass}_pass"));
    let mut modules = VirtualResolver::new();
    for (name, source) in COMMON.iter().copied().chain(extra.iter().map(|(name, source)| (*name, &source[..]))) {
        modules.add_module(path(name), source.into());
    }
    if let Some(&(_, source)) = PASSES.iter().find(|(name, _)| *name == pass) {
        modules.add_module(root.clone(), source.into());
    }
    let mut compiler = Wesl::new("").set_custom_resolver(modules);
    compiler.set_features(variant.iter_names().map(|(name, _)| (name, true)));
    compiler.compile(&root).map(|wgsl| wgsl.to_string()).map_err(|error| error.to_string())
}
