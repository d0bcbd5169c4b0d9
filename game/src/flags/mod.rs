//! The flags that several commands share, and what each one sets.

pub mod effects;
mod look;
mod named;
mod profile;
mod setup;
pub mod values;

pub use named::Named;
pub use profile::ProfileFlags;
pub use setup::Setup;
