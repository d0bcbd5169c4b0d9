//! A view's camera, and the picture that it is drawn into.

mod canvas;
mod frustum;
mod placed;
mod uniform;

pub use canvas::Canvas;
pub(crate) use frustum::Frustum;
pub(crate) use placed::PlacedCamera;
pub(crate) use uniform::CameraUniform;
