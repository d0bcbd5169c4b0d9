//! Makes a checked source into the modules that `custom.wesl` imports. WESL then keeps its names
//! apart from ours.

use wesl::syntax::{AddressSpace, DeclarationKind, Function, GlobalDeclaration};

use super::{Declarations, Fault, INTERFACE};

impl Declarations {
    /// That of a texture or its sampler.
    pub(super) fn binding_of(&self, name: &str) -> Option<usize> {
        let of_texture = |name| {
            Some(Self::FIRST_BINDING + 2 * self.textures.iter().position(|own| own == name)?)
        };
        of_texture(name).or_else(|| Some(of_texture(name.strip_suffix("_sampler")?)? + 1))
    }
}

pub(super) fn modules(
    source: &str,
    declarations: &Declarations,
) -> Result<[(&'static str, String); 2], Fault> {
    let flag = (0..)
        .map(|number| format!("discarded{number}"))
        .find(|name| !source.contains(name));
    let flag = &flag.expect("a source has only so many names");
    Ok([
        ("user", user(source, declarations, flag)?),
        ("hooks", hooks(declarations, flag)),
    ])
}

/// The source, with its textures bound and its parameters made private: a shader has no uniform to
/// spare for them.
fn user(source: &str, declarations: &Declarations, flag: &str) -> Result<String, Fault> {
    let unit = wgsl_parse::parse_str(source)
        .map_err(|error| Fault::new(error.span.start, error.error.to_string()))?;
    let mut text = format!("{INTERFACE}var<private> {flag}: bool;\n");
    for mut declaration in unit.global_declarations {
        if let GlobalDeclaration::Declaration(variable) = declaration.node_mut() {
            variable.attributes.clear();
            if let DeclarationKind::Var(Some((space @ AddressSpace::Uniform, _))) =
                &mut variable.kind
            {
                *space = AddressSpace::Private;
            } else if let (DeclarationKind::Var(None), Some(binding)) = (
                variable.kind,
                declarations.binding_of(&variable.ident.name()),
            ) {
                text += &format!("@group(1) @binding({binding}) ");
            }
        }
        text += &without_discards(&declaration, flag);
    }
    Ok(text)
}

/// Prints a declaration so that it sets a flag where it would `discard`. WGSL says that a discarded
/// pixel runs on, for its neighbours' derivatives, but naga ends it.
fn without_discards(declaration: &GlobalDeclaration, flag: &str) -> String {
    // Each statement is printed on a line of its own.
    let (text, set) = (format!("{declaration}\n"), format!("{flag} = true;\n"));
    let flagged: String = text
        .split_inclusive('\n')
        .map(|line| {
            if line.trim() == "discard;" {
                &set
            } else {
                line
            }
        })
        .collect();
    match (declaration, flagged.trim_end().strip_suffix('}')) {
        // naga also lets a `discard` stand in for a `return`.
        (
            GlobalDeclaration::Function(Function {
                return_type: Some(result),
                ..
            }),
            Some(open),
        ) if flagged != text => {
            format!("{open}return {result}();\n}}\n")
        }
        _ => flagged,
    }
}

/// Both functions, whether or not the user wrote them. Each fills the parameters first. A third
/// does the `discard` that `surface` asked for.
///
/// The user's names are imported under others, since WESL takes `user::name` for a local `name` if
/// there is one.
fn hooks(declarations: &Declarations, flag: &str) -> String {
    let parameter = |(row, (name, floats)): (usize, &(String, usize))| {
        let fill = format!(
            "parameter_{row} = material_block.parameters[{row}].{};",
            &"xyzw"[..*floats]
        );
        (
            format!("import package::user::{name} as parameter_{row};"),
            fill,
        )
    };
    let (imports, fills): (String, String) = declarations
        .parameters
        .iter()
        .enumerate()
        .map(parameter)
        .unzip();
    let displaced = if declarations.displaces {
        "own_displace(vertex)"
    } else {
        "vertex"
    };
    let shaded = if declarations.shades {
        "own_surface(at, base)"
    } else {
        "base"
    };
    // The mere presence of a `discard` turns off early depth tests.
    let discard = if declarations.discards {
        "if is_discarded { discard; }"
    } else {
        ""
    };
    format!(
        "import package::materials::material::material_block;
        import package::user::{{Fragment, Surface, Vertex, displace as own_displace, surface as own_surface}};
        import package::user::{flag} as is_discarded;
        {imports}
        fn displace(vertex: Vertex) -> Vertex {{ {fills} return {displaced}; }}
        fn surface(at: Fragment, base: Surface) -> Surface {{ {fills} return {shaded}; }}
        fn discard_if_asked() {{ {discard} }}"
    )
}
