//! Real-time lighting for games that keep their state in a hecs world and draw with wgpu.

mod scene;

pub use scene::*;
pub use {glam, hecs, wgpu};
