//! Real-time lighting for games that keep their state in a [`hecs`] world and draw with [`wgpu`].
//!
//! Spawn transforms, meshes and lights, and make one call a frame. There is nothing to register,
//! and no light is ever dropped.
//!
//! ```no_run
//! use lampwick::{glam::Vec3, hecs::World, *};
//!
//! # fn run(device: &wgpu::Device, queue: &wgpu::Queue, target: &wgpu::TextureView) -> Result<(), Error> {
//! let (mut world, mut assets) = (World::new(), Assets::new());
//! let ball = assets.add(Mesh::sphere(0.5, 24));
//! let brass = assets.add(Material { metallic: 1.0, ..Default::default() });
//! world.spawn((Transform::IDENTITY, ball, brass));
//! world.spawn((Transform::from_xyz(2.0, 3.0, 1.0), PointLight::default()));
//! world.spawn((Environment::from(Sky::default()),));
//! let eye = Transform::from_xyz(0.0, 1.0, 4.0).looking_at(Vec3::ZERO);
//! let mut view = View::new(world.spawn((eye, Camera::default())));
//! let mut renderer = Renderer::new(device, queue)?;
//!
//! // Each frame:
//! let mut encoder = device.create_command_encoder(&Default::default());
//! renderer.render(&world, &assets, &mut view, &mut encoder, target)?;
//! queue.submit([encoder.finish()]);
//! # Ok(()) }
//! ```
//!
//! # A tour
//!
//! | to | use |
//! |---|---|
//! | draw | a [`Renderer`] for each device, a [`View`] for each [`Camera`], and a [`Frame`] for several views |
//! | place things | [`Transform`] and [`Parent`], or your own type through [`place_by`] |
//! | give them looks | a [`Handle`] to a [`Mesh`] and one to a [`Material`], from [`Assets`]; [`Appearance`]; [`CustomSurface`] |
//! | light them | [`DirectionalLight`], [`PointLight`], [`SpotLight`], [`RectLight`], [`TubeLight`] and [`AmbientLight`] |
//! | shape a light | [`Cookie`], [`IesProfile`] and [`Layers`] |
//! | surround them | [`Environment`], [`Sky`], [`ReflectionProbe`] and [`Fog`] |
//! | load and play glTF | [`Model`], [`Prefab`] and [`animate`] |
//! | bake indirect light | [`Bake`] |
//! | tune a view | [`Settings`], [`ShadowSettings`] and [`Effects`] |
//! | see what a frame did | [`Stats`], [`DebugView`], [`Explanation`] and [`Renderer::warnings`] |
//!
//! # Conventions
//!
//! They are glTF's: metres, right-handed, +Y up, lights and cameras facing −Z, linear colours, and
//! lux and candela.
//!
//! Lights, materials and settings will gain fields, so build them with `..Default::default()`.
//!
//! The cargo features `import` and `bake` are on by default. `draco`, `meshopt`, `ktx2`, `webp` and
//! `exr` add codecs, and `webgl` adds WebGL2.

#![cfg_attr(
    not(all(feature = "bake", feature = "import")),
    allow(
        dead_code,
        unused_imports,
        reason = "parts of `scene` serve only those"
    )
)]

#[cfg(feature = "bake")]
mod bake;
mod effects;
mod error;
mod frame;
mod gpu;
#[cfg(feature = "import")]
mod import;
#[cfg(any(feature = "bake", feature = "import"))]
mod lfs;
mod render;
mod renderer;
mod scene;
mod settings;
mod stats;
mod target;
mod tone;
mod trace;
mod view;

#[cfg(feature = "bake")]
pub use bake::{Bake, BakeError, BakeSettings};
pub use effects::{AmbientOcclusion, AutoExposure, Effects};
pub use error::Error;
pub use frame::Frame;
#[doc(hidden)]
pub use gpu::DriverProfile;
#[cfg(feature = "import")]
pub use import::{ImportError, Model, ModelCameras, Prefab, Shadowless};
pub use render::Canvas;
pub use renderer::Renderer;
pub use scene::{
    Aabb, AlphaMode, AmbientLight, Animator, Appearance, Asset, Assets, Billboard, Camera, Clip,
    Cookie, CustomSurface, DirectionalLight, DrawDistance, Environment, Falloff, Filter, Fog,
    FullyBaked, Handle, Hidden, IesProfile, Layers, Map, Maps, Material, Mesh, MeshError,
    MorphTarget, MorphWeights, Movable, Name, Panorama, Parameter, Parent, Placement, PointLight,
    ProbeVolume, Projection, Ray, RectLight, ReflectionProbe, Sampler, Scattering, ShaderError,
    Shading, Skin, Sky, SpotLight, Sun, SurfaceShader, Surroundings, Texture, Topology, Transform,
    TubeLight, Wrap, animate, despawn_tree, despawn_trees, kelvin, place_by, world_matrices,
    world_matrix, world_matrix_with,
};
pub use settings::{
    DebugView, RenderPath, Settings, ShadowFilter, ShadowSettings, ToneCurve, Viewport,
};
pub use stats::{ExplainedGroup, ExplainedLight, ExplainedSurface, Explanation, PassTime, Stats};
pub use target::Target;
pub use view::View;
pub use {glam, hecs, wgpu};
