//! From the lit picture to the target: exposure, bloom, anti-aliasing, the tone curve and dither.

pub(crate) mod bloom;
mod exposure;
pub(crate) mod fxaa;
mod output;
mod unlit_layer;

pub(crate) use exposure::Exposure;
pub(crate) use output::Output;
pub(crate) use unlit_layer::UnlitLayer;
