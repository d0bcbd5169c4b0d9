//! Every test of Lampwick, through its public API.

mod import;
mod render;
mod shaders;
