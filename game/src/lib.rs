//! The `lampwick` command: a sample game, a glTF viewer, an offline renderer and a benchmark.
//!
//! It uses only the library's public API. The [`scenes`] fill a [`Stage`](stage::Stage) and move it on;
//! `window` shows one to a player, and `headless` draws one to a file or times it.

mod bake;
mod check;
mod cli;
pub mod console;
mod effects;
mod explain;
mod gpu;
mod headless;
mod look;
mod outputs;
mod profiling;
mod readout;
pub mod scenes;
pub mod stage;
mod window;

use std::ffi::OsString;

use cli::{Command, Play, View};

/// Runs a command line. The first argument is the program's name.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> anyhow::Result<()> {
    match cli::parse(arguments)? {
        Command::Play(Play { source, setup, profile }) => window::play(&source, &setup, &profile),
        Command::View(View { file, setup, profile }) => window::play(&file, &setup, &profile),
        Command::Render(options) => headless::render(&options),
        Command::Bench(options) => headless::bench(&options),
        Command::Bake(options) => bake::run(&options),
        Command::Check(options) => check::run(&options),
    }
}
