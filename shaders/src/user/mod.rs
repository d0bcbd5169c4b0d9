//! A user's surface shader: checked by itself, and then joined to ours as one more module.

mod check;
mod error;
mod limits;
mod link;

pub use error::ShaderError;

use self::error::Fault;
use crate::{MaterialKey, Variant};

const INTERFACE: &str = include_str!("interface.wgsl");

/// A surface shader that is known to be valid.
#[derive(Debug)]
pub struct UserShader {
    /// What messages call it.
    pub file: String,
    /// What it declares.
    pub declarations: Declarations,
    /// By name.
    modules: [(&'static str, String); 2],
}

/// What a surface shader declares.
#[derive(Debug, Default)]
pub struct Declarations {
    /// The name of each, and its number of floats. Each takes a row of the material's `parameters`.
    pub parameters: Vec<(String, usize)>,
    /// Their names. Each and its sampler take two bindings, from [`Declarations::FIRST_BINDING`]
    /// on.
    pub textures: Vec<String>,
    /// Whether it has a `displace` function.
    pub displaces: bool,
    /// Whether it has a `surface` function.
    pub shades: bool,
    /// Whether that may `discard`.
    pub discards: bool,
}

impl Declarations {
    /// See `material.wesl`.
    pub const MOST_PARAMETERS: usize = 32;
    /// Even WebGL2 has room for these beside the lights.
    pub const MOST_TEXTURES: usize = 8;
    /// Above the numbers of Lampwick's own bindings.
    pub const FIRST_BINDING: usize = 256;
}

impl UserShader {
    /// Checks a source. `file` is what errors call it.
    pub fn new(file: &str, source: &str) -> Result<Self, ShaderError> {
        let source = source.trim_start_matches('\u{feff}');
        Self::build(file, source).map_err(|fault| fault.in_file(file, source))
    }

    fn build(file: &str, source: &str) -> Result<Self, Fault> {
        limits::check(source)?;
        let declarations = check::declarations(source)?;
        let shader = Self {
            file: file.to_owned(),
            modules: link::modules(source, &declarations)?,
            declarations,
        };
        // Linking takes a second parser, which needn't agree with the first on everything.
        let linked = shader
            .compile("casters", Self::TRIAL)
            .map_err(|message| Fault::new(0, message))?;
        check::validate(&linked).map_err(|fault| Fault::new(0, fault.message))?;
        Ok(shader)
    }

    /// The variant of the `casters` pass that runs all of a user's code, and little of ours.
    pub const TRIAL: Variant = Variant {
        material: MaterialKey::CUSTOM
            .union(MaterialKey::DISPLACED)
            .union(MaterialKey::MASKED),
        ..Variant::EMPTY
    };

    /// As [`compile`](crate::compile), for a variant that is `CUSTOM`.
    pub fn compile(&self, pass: &str, variant: Variant) -> Result<String, String> {
        let wgsl = crate::link::link(pass, variant, &self.modules)?;
        // Browsers would refuse a sample inside a branch, which naga and so `new` accept.
        Ok(format!("diagnostic(off, derivative_uniformity);\n{wgsl}"))
    }
}
