//! The renderer, on a real adapter.

mod area_lights;
mod crowds;
mod effects;
mod environment;
pub mod fixtures;
mod fog;
mod hierarchy;
mod layers;
mod lights;
mod materials;
mod meshes;
mod mipmaps;
pub mod patterns;
mod reflection_probes;
mod retained;
pub mod rig;
pub mod scenery;
mod shadow_cache;
mod shadow_contacts;
mod shadows;
mod surface_errors;
mod surfaces;
mod tools;
mod unlit;
mod views;
mod warm_up;
