//! Real-time lighting for games that keep their state in a hecs world and draw with wgpu.

mod import;
mod scene;

pub use import::{ImportError, Model, ModelCameras, Prefab};
pub use scene::*;
pub use {glam, hecs, wgpu};
