//! Real-time lighting for games that keep their state in a hecs world and draw with wgpu.

mod bake;
mod effects;
mod error;
mod frame;
mod gpu;
mod import;
#[cfg(test)]
mod layouts;
mod lfs;
mod passes;
mod renderer;
mod resident;
mod scene;
mod settings;
mod stats;
mod target;
mod tone;
mod view;

pub use bake::{Bake, BakeError, BakeSettings};
pub use effects::{AmbientOcclusion, AutoExposure, Effects};
pub use error::Error;
#[doc(hidden)]
pub use gpu::DriverProfile;
pub use import::{ImportError, Model, ModelCameras, Prefab, Shadowless};
pub use passes::Canvas;
pub use renderer::Renderer;
pub use scene::{
    Aabb, AlphaMode, AmbientLight, Animator, Appearance, Asset, Assets, Billboard, Camera, Clip, Cookie, CustomSurface,
    DirectionalLight, Environment, Falloff, Filter, Fog, FullyBaked, Handle, Hidden, IesProfile, Layers, Map, Maps,
    Material, Mesh, MeshError, MorphTarget, MorphWeights, Movable, Name, Panorama, Parameter, Parent, Placement,
    PointLight, ProbeVolume, Projection, Ray, RectLight, ReflectionProbe, Sampler, Scattering, ShaderError, Shading,
    Skin, Sky, SpotLight, Sun, SurfaceShader, Surroundings, Texture, Topology, Transform, TubeLight, Wrap, animate,
    despawn_tree, kelvin, world_matrices, world_matrix, world_matrix_with,
};
pub use settings::{DebugView, RenderPath, Settings, ShadowFilter, ShadowSettings, ToneCurve, Viewport};
pub use stats::{ExplainedLight, ExplainedSurface, Explanation, PassTime, Stats};
pub use target::Target;
pub use view::View;
pub use {glam, hecs, wgpu};
