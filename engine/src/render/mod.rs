//! The renderer: a room for each feature, and `frame`, which alone knows them all.
//!
//! A room imports only from those that are listed before it here.

// In order of dependence, not of the alphabet.
mod loader;

mod camera;

mod materials;

mod geometry;

mod lights;

mod shadows;

mod gbuffer;

mod indirect;

mod volumetrics;

mod shading;

mod transparency;

mod post;

mod debug;

pub(crate) mod frame;

pub(crate) mod capture;

pub use camera::Canvas;
pub(crate) use camera::PlacedCamera;
pub(crate) use geometry::{InstanceTable, InstanceTables};
