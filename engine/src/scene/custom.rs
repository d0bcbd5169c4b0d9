use std::{collections::BTreeMap, sync::Arc};

use glam::{Vec2, Vec3, Vec4};
pub use lampwick_shaders::ShaderError;
use lampwick_shaders::UserShader;

use super::{Handle, Sampler, Texture};

/// WGSL of a game's own, which fills in a material's surface, moves its vertices, or both.
///
/// Only a valid one can be made, so a mistake never replaces the version that is being drawn.
///
/// ```
/// use lampwick::{Assets, CustomSurface, Material, SurfaceShader};
///
/// let source = "
///     var<uniform> time: f32;
///
///     fn surface(at: Fragment, base: Surface) -> Surface {
///         var out = base;
///         out.emission = vec3f(fract(at.position.y - time));
///         return out;
///     }";
/// let mut assets = Assets::new();
/// let shader = assets.add(SurfaceShader::new("pulse.wgsl", source)?);
/// let mut pulse = CustomSurface::new(shader);
/// pulse.set("time", 0.25);
/// assets.add(Material { custom: Some(pulse), ..Default::default() });
/// # Ok::<(), lampwick::ShaderError>(())
/// ```
#[derive(Clone, Debug)]
pub struct SurfaceShader(pub(crate) Arc<UserShader>);

impl SurfaceShader {
    /// Checks a source. `file` is what errors and warnings call it; nothing is read.
    pub fn new(file: &str, source: &str) -> Result<Self, ShaderError> {
        UserShader::new(file, source).map(|shader| Self(Arc::new(shader)))
    }
}

/// A [`SurfaceShader`] on a material, and the values that it is given there.
#[derive(Clone, Debug, PartialEq)]
pub struct CustomSurface {
    /// The code. Many materials may share it, and its pipelines.
    pub shader: Handle<SurfaceShader>,
    /// By their names in the shader. A number that is left out is zero, and a texture white.
    pub parameters: BTreeMap<String, Parameter>,
    /// The farthest that `displace` may move a vertex, in metres. Bounds grow by this, and longer
    /// moves are cut short.
    pub reach: f32,
}

impl CustomSurface {
    /// With no parameters, and a reach of one metre.
    pub fn new(shader: Handle<SurfaceShader>) -> Self {
        Self {
            shader,
            parameters: BTreeMap::new(),
            reach: 1.0,
        }
    }

    /// Gives a parameter its value. Changing numbers compiles and allocates nothing on the device.
    pub fn set(&mut self, name: &str, value: impl Into<Parameter>) -> &mut Self {
        self.parameters.insert(name.to_owned(), value.into());
        self
    }
}

/// A value for a `var<uniform>` or a texture of a [`SurfaceShader`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Parameter {
    /// For an `f32`.
    F32(f32),
    /// For a `vec2f`.
    Vec2(Vec2),
    /// For a `vec3f`.
    Vec3(Vec3),
    /// For a `vec4f`.
    Vec4(Vec4),
    /// For a texture of sRGB colours, which the shader reads as linear.
    ColorTexture(Handle<Texture>, Sampler),
    /// For a texture of heights, normals or masks, which the shader reads as they are stored.
    DataTexture(Handle<Texture>, Sampler),
}

impl Parameter {
    pub(crate) fn floats(&self) -> &[f32] {
        match self {
            Self::F32(value) => std::slice::from_ref(value),
            Self::Vec2(value) => value.as_ref(),
            Self::Vec3(value) => value.as_ref(),
            Self::Vec4(value) => value.as_ref(),
            Self::ColorTexture(..) | Self::DataTexture(..) => &[],
        }
    }

    /// With whether it is sRGB.
    pub(crate) fn texture(&self) -> Option<(Handle<Texture>, Sampler, bool)> {
        match *self {
            Self::ColorTexture(texture, sampler) => Some((texture, sampler, true)),
            Self::DataTexture(texture, sampler) => Some((texture, sampler, false)),
            _ => None,
        }
    }
}

macro_rules! parameter_from {
    ($($kind:ty => $variant:ident),*) => {$(
        impl From<$kind> for Parameter {
            fn from(value: $kind) -> Self {
                Self::$variant(value)
            }
        }
    )*};
}

parameter_from!(f32 => F32, Vec2 => Vec2, Vec3 => Vec3, Vec4 => Vec4);
