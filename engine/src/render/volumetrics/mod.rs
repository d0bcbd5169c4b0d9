//! Distance and height fog, and the volumetric light that it scatters.

mod fog;
mod froxels;

pub(crate) use fog::{FogUniform, apply_fog, read_fog};
pub(crate) use froxels::Froxels;
