//! The world's lights, in arrays that stay on the device, and each view's lists of those that reach
//! its pixels.

mod clustering;
mod crowd;
mod far;
mod footprint;
mod forward_cells;
mod forward_lists;
mod grid;
mod lists;
mod locals;
mod order;
mod patterns;
mod records;
mod run;
mod store;

pub(crate) use clustering::Clustering;
pub(crate) use crowd::Crowd;
pub(crate) use far::FarLights;
pub(crate) use forward_lists::{BLOCK_LIGHTS, ForwardLists};
pub(crate) use grid::{Grid, Slicing};
pub(crate) use lists::{LightListUniform, LightLists, ListedLights, Listing};
pub(crate) use records::{ExtendedLight, Light, LightParams, LightPosition};
pub(crate) use store::Lights;
