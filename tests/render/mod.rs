//! The renderer, on a real adapter.

mod effects;
mod environment;
mod faults;
mod lights;
mod materials;
mod meshes;
mod reflection_probes;
pub mod rig;
pub mod scenery;
mod shadow_cache;
mod shadows;
mod tools;
mod views;
