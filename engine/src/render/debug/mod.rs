//! Ways to see why the picture is as it is: debug views, light gizmos and explain-this-pixel.

pub(crate) mod debug_view;
mod explain;
mod gizmos;
mod question;

pub(crate) use explain::{Explainer, Subject};
pub(crate) use gizmos::Gizmos;
