//! The renderer, on a real adapter.

mod faults;
mod lights;
mod materials;
mod meshes;
mod rig;
mod scenery;
mod shadow_cache;
mod shadows;
mod tools;
mod views;
