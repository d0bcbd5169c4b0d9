//! Buffers, and the geometry and animations that lie in them.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Int;

/// Accessors by the name of what they hold.
pub type Attributes = BTreeMap<String, Int>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Buffer {
    pub uri: Option<String>,
    pub byte_length: Int,
    #[serde(default)]
    pub extensions: MeshoptExtension<MeshoptBuffer>,
}

impl Buffer {
    /// Whether it says that it only stands in for compressed views. One without a URI needn't say
    /// so.
    pub fn is_fallback(&self) -> bool {
        self.extensions
            .meshopt
            .as_ref()
            .is_some_and(|meshopt| meshopt.fallback)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BufferView {
    pub buffer: Int,
    #[serde(default)]
    pub byte_offset: Int,
    pub byte_length: Int,
    #[serde(default)]
    pub byte_stride: Int,
    #[cfg(feature = "meshopt")]
    #[serde(default)]
    pub extensions: MeshoptExtension<MeshoptView>,
}

#[derive(Deserialize)]
pub struct MeshoptExtension<T> {
    #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
    pub meshopt: Option<T>,
}

impl<T> Default for MeshoptExtension<T> {
    fn default() -> Self {
        Self { meshopt: None }
    }
}

#[derive(Deserialize)]
pub struct MeshoptBuffer {
    #[serde(default)]
    pub fallback: bool,
}

#[cfg(feature = "meshopt")]
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MeshoptView {
    pub buffer: Int,
    #[serde(default)]
    pub byte_offset: Int,
    pub byte_length: Int,
    pub byte_stride: Int,
    pub count: Int,
    pub mode: String,
    pub filter: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Accessor {
    pub buffer_view: Option<Int>,
    #[serde(default)]
    pub byte_offset: Int,
    pub component_type: Int,
    #[serde(default)]
    pub normalized: bool,
    pub count: Int,
    #[serde(rename = "type")]
    pub shape: Shape,
    pub sparse: Option<Sparse>,
}

/// An accessor's `type`. Each discriminant is its number of components.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Shape {
    Scalar = 1,
    Vec2 = 2,
    Vec3 = 3,
    Vec4 = 4,
    Mat4 = 16,
    /// A type that no supported attribute has.
    #[serde(other)]
    Other = 0,
}

#[derive(Deserialize)]
pub struct Sparse {
    pub count: Int,
    pub indices: SparsePart,
    pub values: SparsePart,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparsePart {
    pub buffer_view: Int,
    #[serde(default)]
    pub byte_offset: Int,
    /// Only the indices state a component type.
    #[serde(default)]
    pub component_type: Int,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Mesh {
    pub primitives: Vec<Primitive>,
    pub weights: Vec<f32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<Int>,
    pub material: Option<Int>,
    pub mode: Option<Int>,
    pub targets: Vec<Attributes>,
    pub extensions: PrimitiveExtensions,
}

#[derive(Default, Deserialize)]
pub struct PrimitiveExtensions {
    #[cfg(feature = "draco")]
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<Draco>,
    #[cfg(not(feature = "draco"))]
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<serde::de::IgnoredAny>,
}

#[cfg(feature = "draco")]
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Draco {
    pub buffer_view: Int,
    /// These are ids in the compressed stream, not accessors.
    pub attributes: Attributes,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Animation {
    pub name: String,
    pub channels: Vec<Channel>,
    pub samplers: Vec<AnimationSampler>,
}

#[derive(Deserialize)]
pub struct Channel {
    pub sampler: Int,
    pub target: ChannelTarget,
}

#[derive(Deserialize)]
pub struct ChannelTarget {
    pub node: Option<Int>,
    pub path: String,
}

#[derive(Deserialize)]
pub struct AnimationSampler {
    pub input: Int,
    pub output: Int,
    pub interpolation: Option<String>,
}
