//! Lampwick's shaders: WGSL modules, joined and specialised by [WESL](https://wesl-lang.dev)'s
//! `import` and `@if`. Games use the `lampwick` crate, not this one.
//!
//! Each folder is a room of the renderer. It lists its modules, and has a key with the flags that
//! their `@if`s test.

#[macro_use]
mod macros;

mod camera;
mod debug;
mod gbuffer;
mod geometry;
mod gpu;
mod indirect;
mod lights;
mod link;
mod loop_turns;
mod materials;
mod post;
mod shading;
mod shadows;
mod transparency;
mod unroll;
mod user;
mod volumetrics;

pub use gbuffer::GBufferKey;
pub use geometry::MeshKey;
pub use gpu::DriverKey;
pub use indirect::IndirectKey;
pub use lights::LightKey;
pub use link::{binding_number, compile, passes};
pub use loop_turns::LoopTurns;
pub use materials::MaterialKey;
pub use post::PostKey;
pub use shading::ShadingKey;
pub use shadows::ShadowKey;
pub use transparency::TransparencyKey;
pub use user::{Declarations, ShaderError, UserShader};
pub use volumetrics::FogKey;

const ROOMS: &[link::Room] = &[
    gpu::ROOM,
    camera::ROOM,
    materials::ROOM,
    geometry::ROOM,
    gbuffer::ROOM,
    lights::ROOM,
    shadows::ROOM,
    indirect::ROOM,
    volumetrics::ROOM,
    shading::ROOM,
    transparency::ROOM,
    post::ROOM,
    debug::ROOM,
];

variant! {
    driver: DriverKey,
    material: MaterialKey,
    mesh: MeshKey,
    gbuffer: GBufferKey,
    lights: LightKey,
    shadows: ShadowKey,
    indirect: IndirectKey,
    fog: FogKey,
    shading: ShadingKey,
    transparency: TransparencyKey,
    post: PostKey,
}
