//! Joins modules into one variant of a pass, and numbers their bindings.

use std::{collections::BTreeMap, sync::LazyLock};

use wesl::{ModulePath, VirtualResolver, Wesl, syntax::PathOrigin};

use crate::{DriverKey, MeshKey, ROOMS, Variant, unroll::unrolled};

/// Modules write this in place of a number. Each name of a variable then gets a number of its own.
const AUTO: &str = "@binding(auto)";

/// A folder of modules, each with its name and its source.
pub(crate) struct Room {
    pub path: &'static str,
    pub modules: &'static [(&'static str, &'static str)],
    pub passes: &'static [(&'static str, &'static str)],
}

struct Module {
    path: ModulePath,
    /// If it has entry points, its name.
    pass: Option<&'static str>,
    source: String,
}

static NUMBERS: LazyLock<BTreeMap<&str, u32>> = LazyLock::new(|| {
    let sources = ROOMS
        .iter()
        .flat_map(|room| room.modules.iter().chain(room.passes));
    sources
        .flat_map(|(_, source)| source.lines())
        .filter_map(bound_name)
        .zip(0..)
        .collect()
});

static MODULES: LazyLock<Vec<Module>> = LazyLock::new(|| {
    let mut modules = Vec::new();
    for room in ROOMS {
        let folder = room.path.rsplit("::").next().unwrap_or_default();
        for (files, is_pass) in [(room.modules, false), (room.passes, true)] {
            modules.extend(files.iter().map(|&(name, source)| Module {
                path: ModulePath::new(
                    PathOrigin::Absolute,
                    vec![folder.to_owned(), name.to_owned()],
                ),
                pass: is_pass.then_some(name),
                source: source.split_inclusive('\n').map(numbered).collect(),
            }));
        }
    }
    modules
});

/// The variable that a line binds, if it does.
fn bound_name(line: &str) -> Option<&str> {
    line.split_once(AUTO)?
        .1
        .split(':')
        .next()?
        .rsplit(' ')
        .next()
}

fn numbered(line: &str) -> String {
    bound_name(line).map_or_else(
        || line.to_owned(),
        |name| line.replace(AUTO, &format!("@binding({})", NUMBERS[name])),
    )
}

/// The `@binding` of the variable that has this name in the shaders. It panics if none has.
pub fn binding_number(name: &str) -> u32 {
    *NUMBERS
        .get(name)
        .unwrap_or_else(|| panic!("no shader binds `{name}`"))
}

/// The names of the modules that have entry points.
pub fn passes() -> impl Iterator<Item = &'static str> {
    MODULES.iter().filter_map(|module| module.pass)
}

/// One variant of one of the [`passes`], as plain WGSL, or the message of what is wrong with it.
pub fn compile(pass: &str, variant: Variant) -> Result<String, String> {
    link(pass, variant, &[])
}

/// The same, with `extra` modules, by their names, at the top of the package.
pub(crate) fn link(
    pass: &str,
    variant: Variant,
    extra: &[(&str, String)],
) -> Result<String, String> {
    let root = MODULES
        .iter()
        .find(|module| module.pass == Some(pass))
        .ok_or(format!("there is no pass `{pass}`"))?;
    let mut modules = VirtualResolver::new();
    for module in MODULES.iter() {
        let source = match variant.has(DriverKey::EIGHT_PIXELS) {
            true => unrolled(&module.source).into(),
            false => module.source.as_str().into(),
        };
        modules.add_module(module.path.clone(), source);
    }
    for (name, source) in extra {
        modules.add_module(
            ModulePath::new(PathOrigin::Absolute, vec![(*name).to_owned()]),
            source.into(),
        );
    }
    let mut compiler = Wesl::new("").set_custom_resolver(modules);
    compiler.set_features(variant.flags().map(|(name, _)| (name, true)));
    let directives = if variant.has(MeshKey::PART_MAPS) {
        "enable wgpu_binding_array;\n"
    } else {
        ""
    };
    compiler
        .compile(&root.path)
        .map(|wgsl| format!("{directives}{wgsl}"))
        .map_err(|error| error.to_string())
}
