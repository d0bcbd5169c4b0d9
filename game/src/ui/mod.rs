//! The input and the panels that scenes and the window share.

mod controls;
pub(crate) mod explain;
pub(crate) mod orbit;

pub use controls::Controls;
