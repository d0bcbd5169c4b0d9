//! Makes a checked source into the modules that `custom.wesl` imports. WESL then keeps its names apart from ours.

use wesl::syntax::{AddressSpace, DeclarationKind, GlobalDeclaration};

use super::{Fault, INTERFACE, Outline};

impl Outline {
    /// That of a texture or its sampler.
    pub(super) fn binding_of(&self, name: &str) -> Option<usize> {
        let of_texture = |name| Some(Self::FIRST_BINDING + 2 * self.textures.iter().position(|own| own == name)?);
        of_texture(name).or_else(|| Some(of_texture(name.strip_suffix("_sampler")?)? + 1))
    }
}

pub(super) fn modules(source: &str, outline: &Outline) -> Result<[(&'static str, String); 2], Fault> {
    Ok([("user", user(source, outline)?), ("hooks", hooks(outline))])
}

/// The source, with its textures bound and its parameters made private: a shader has no uniform to spare for them.
fn user(source: &str, outline: &Outline) -> Result<String, Fault> {
    let unit = wgsl_parse::parse_str(source).map_err(|error| Fault::new(error.span.start, error.error.to_string()))?;
    let mut text = INTERFACE.to_owned();
    for mut declaration in unit.global_declarations {
        if let GlobalDeclaration::Declaration(variable) = declaration.node_mut() {
            variable.attributes.clear();
            if let DeclarationKind::Var(Some((space @ AddressSpace::Uniform, _))) = &mut variable.kind {
                *space = AddressSpace::Private;
            } else if let (DeclarationKind::Var(None), Some(binding)) =
                (variable.kind, outline.binding_of(&variable.ident.name()))
            {
                text += &format!("@group(1) @binding({binding}) ");
            }
        }
        text += &format!("{declaration}\n");
    }
    Ok(text)
}

/// Both functions, whether or not the user wrote them. Each fills the parameters first.
///
/// The user's names are imported under others, since WESL takes `user::name` for a local `name` if there is one.
fn hooks(outline: &Outline) -> String {
    let parameter = |(row, (name, floats)): (usize, &(String, usize))| {
        let fill = format!("parameter_{row} = material.parameters[{row}].{};", &"xyzw"[..*floats]);
        (format!("import package::user::{name} as parameter_{row};"), fill)
    };
    let (imports, fills): (String, String) = outline.parameters.iter().enumerate().map(parameter).unzip();
    let displaced = if outline.displaces { "own_displace(vertex)" } else { "vertex" };
    let shaded = if outline.shades { "own_surface(at, base)" } else { "base" };
    format!(
        "import package::material::material;
        import package::user::{{Fragment, Surface, Vertex, displace as own_displace, surface as own_surface}};
        {imports}
        fn displace(vertex: Vertex) -> Vertex {{ {fills} return {displaced}; }}
        fn surface(at: Fragment, base: Surface) -> Surface {{ {fills} return {shaded}; }}"
    )
}
