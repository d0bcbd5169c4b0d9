//! What a game describes: components for its world, and the assets that they point to.
//! Nothing here knows about the GPU.

mod animation;
mod assets;
mod baked;
mod bounds;
mod camera;
mod custom;
mod environment;
mod fog;
mod hierarchy;
mod layers;
mod light;
mod material;
mod mesh;
mod object;
mod occluder;
mod panorama;
mod reflection_probe;
mod shapes;
mod sky;
mod tangents;
mod texture;
mod transform;

pub use animation::{Animator, Clip, animate};
pub(crate) use animation::{Interpolation, Property, Track, unit_quat};
pub use assets::{Asset, Assets, Handle};
pub(crate) use baked::{BakedLight, InBake, Lightmap, ProbeGrid};
pub use baked::{FullyBaked, Movable, ProbeVolume};
pub use bounds::{Aabb, Ray};
pub use camera::{Camera, Projection};
pub use custom::{CustomSurface, Parameter, ShaderError, SurfaceShader};
pub use environment::{Environment, Surroundings};
pub use fog::{Fog, Scattering};
pub use hierarchy::{Hidden, Name, Parent, despawn_tree, world_matrices, world_matrix, world_matrix_with};
pub(crate) use hierarchy::{Hierarchy, Local};
pub use layers::Layers;
pub use light::{
    AmbientLight, Cookie, DirectionalLight, Falloff, IesProfile, PointLight, RectLight, SpotLight, TubeLight, kelvin,
};
pub(crate) use light::{Arms, Gobo, Lamp, Luminaire, Photometry, Shape, Throw, Web, radiance};
pub use material::{AlphaMode, Map, Maps, Material, Shading};
pub use mesh::{Mesh, MeshError, MorphTarget, Topology};
pub use object::{Appearance, Billboard, MorphWeights, Skin};
pub(crate) use occluder::{Blocking, Occluder};
pub use panorama::Panorama;
pub use reflection_probe::ReflectionProbe;
pub use sky::{Sky, Sun};
pub(crate) use texture::{FROM_SRGB, from_srgb};
pub use texture::{Filter, Sampler, Texture, Wrap};
pub use transform::{Placement, Transform};
