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
mod placement;
mod reflection_probe;
mod shapes;
mod sky;
mod tangents;
mod texture;
mod transform;
mod tree;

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
pub(crate) use hierarchy::{Hierarchy, Local, Siblings};
pub use hierarchy::{world_matrices, world_matrix, world_matrix_with};
pub use layers::Layers;
pub use light::{
    AmbientLight, Cookie, DirectionalLight, Falloff, IesProfile, PointLight, RectLight, SpotLight,
    TubeLight, kelvin,
};
pub(crate) use light::{
    Arms, Gobo, LightSource, LightType, LightVisitor, Luminaire, Photometry, Throw, Web,
    for_each_light_type, for_each_local_type, radiance,
};
pub use material::{AlphaMode, Map, Maps, Material, Shading};
pub use mesh::{Mesh, MeshError, MorphTarget, Topology};
pub(crate) use object::DrawRange;
pub use object::{Appearance, Billboard, DrawDistance, MorphWeights, Skin};
pub(crate) use occluder::{Blocking, Occluder};
pub use panorama::Panorama;
pub(crate) use placement::Placer;
pub use placement::{Placement, place_by};
pub use reflection_probe::ReflectionProbe;
pub use sky::{Sky, Sun};
pub(crate) use texture::{FROM_SRGB, from_srgb};
pub use texture::{Filter, Sampler, Texture, Wrap};
pub use transform::Transform;
pub use tree::{Hidden, Name, Parent, despawn_tree, despawn_trees};
