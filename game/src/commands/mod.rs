//! The command line, and a module for each command.

mod bake;
mod bench;
mod check;
mod play;
mod render;

use std::ffi::OsString;

use anyhow::{Result, bail};
use bench::Bench;
use clap::{Parser, Subcommand};
use play::{Play, View};
use render::Render;

use crate::scenes::Source;

/// Real-time lighting: play the sample game, view a glTF file, render a picture or time a scene.
#[derive(Parser)]
#[command(name = "lampwick", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Play a scene in a window. It is what `lampwick` does by itself
    Play(Play),
    /// Look around a glTF file in a window, and play its animations
    View(View),
    /// Draw a scene or a glTF file, at rest, into a picture
    Render(Render),
    /// Time a scene or a glTF file. The last line printed is JSON
    Bench(Bench),
    /// Bake a glTF file's indirect light, for --baked. It needs no GPU
    Bake(bake::Options),
    /// Check that this machine draws each feature rightly, and print a report for a bug
    Check(check::Options),
}

/// Runs a command line. The first argument is the program's name.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Result<()> {
    match parse(arguments)? {
        Command::Play(Play {
            source,
            setup,
            profile,
        }) => play::run(&source, &setup, &profile),
        Command::View(View {
            file,
            setup,
            profile,
        }) => play::run(&file, &setup, &profile),
        Command::Render(options) => render::run(&options),
        Command::Bench(options) => bench::run(&options),
        Command::Bake(options) => bake::run(&options),
        Command::Check(options) => check::run(&options),
    }
}

/// Prints the help or the version and exits, if that is what was asked for.
fn parse(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Command> {
    let mut arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    let is_for_play = |first: &OsString| {
        first.to_string_lossy().starts_with("--") && first != "--help" && first != "--version"
    };
    if arguments.get(1).is_none_or(is_for_play) {
        arguments.insert(arguments.len().min(1), "play".into());
    }
    let command = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli.command,
        Err(error) if !error.use_stderr() => error.exit(),
        Err(error) => bail!(without_usage(&error)),
    };
    let (source, setup) = match &command {
        Command::Play(Play { source, setup, .. })
        | Command::View(View {
            file: source,
            setup,
            ..
        })
        | Command::Render(Render { source, setup, .. })
        | Command::Bench(Bench { source, setup, .. }) => (source, setup),
        Command::Bake(_) | Command::Check(_) => return Ok(command),
    };
    if !setup.lights.is_empty() && *source != Source::Swarm {
        bail!("--lights applies only to swarm");
    }
    if setup.light_shape.is_some() && *source != Source::Swarm {
        bail!("--light-shape applies only to swarm");
    }
    if setup.animate && !matches!(source, Source::File(_)) {
        bail!("--animate applies only to a glTF file");
    }
    if setup.lights.len() > 1 && !matches!(command, Command::Bench(_)) {
        bail!("only bench takes a list of --lights");
    }
    Ok(command)
}

/// What was wrong and clap's tip, if it has one.
fn without_usage(error: &clap::Error) -> String {
    let text = error.to_string();
    let paragraphs = text
        .trim_start_matches("error: ")
        .split("\n\n")
        .map(str::trim);
    paragraphs
        .take_while(|text| !text.starts_with("Usage:") && !text.starts_with("For more"))
        .collect::<Vec<_>>()
        .join("; ")
}
