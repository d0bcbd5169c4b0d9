//! The `lampwick` command: a sample game, a glTF viewer, an offline renderer and a benchmark.
//!
//! It uses only the library's public API. Each module imports only from those that are listed
//! before it: [`stage`], `gpu`, [`ui`], [`scenes`], [`output`], `flags`, `window` and `commands`.

mod commands;
mod flags;
mod gpu;
pub mod output;
pub mod scenes;
pub mod stage;
pub mod ui;
mod window;

pub use commands::run;
