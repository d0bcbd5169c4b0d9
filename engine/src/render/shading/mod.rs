//! Lights surfaces, on the deferred or the forward path, from what the rooms before it have
//! prepared.

pub(crate) mod accumulate;
pub(crate) mod deferred;
pub(crate) mod forward;
mod lighting;
mod path;
mod rounds;
mod view_uniform;

pub(crate) use lighting::Lighting;
pub(crate) use path::{PathNeeds, choose_path};
pub(crate) use rounds::{Round, Workload};
pub(crate) use view_uniform::ViewUniform;
