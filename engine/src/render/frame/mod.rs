//! The frame, in three stages. This folder alone knows every room.
//!
//! `extract` reads the world once, into what all views share. `prepare` does one view's work on
//! that, and sends it to the device. `draw` records the view's passes.

mod draw;
mod extract;
mod prepare;

pub(crate) use draw::{History, draw};
pub(crate) use extract::{Scene, Source};
pub(crate) use prepare::{Plans, ViewRequest, prepare};

/// What one view keeps from frame to frame.
#[derive(Default)]
pub(crate) struct ViewState {
    pub plans: Plans,
    pub history: History,
}
