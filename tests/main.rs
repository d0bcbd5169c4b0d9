//! Every test of Lampwick, through its public API.

mod bake;
mod faults;
mod import;
mod render;
mod shaders;
