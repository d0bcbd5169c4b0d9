//! The command line.

mod values;

use std::{ffi::OsString, path::PathBuf};

use anyhow::{Result, bail};
use clap::{Args, Parser, Subcommand};
use lampwick::glam::UVec2;
pub use values::{file, new_file, number_in};

use crate::{
    headless::PictureFile,
    look::Look,
    profiling::ProfileFlags,
    scenes::{Source, Wishes, swarm},
};

/// Real-time lighting: play the sample game, view a glTF file, render a picture or time a scene.
#[derive(Parser)]
#[command(name = "lampwick", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Play a scene in a window. It is what `lampwick` does by itself
    Play(Play),
    /// Look around a glTF file in a window, and play its animations
    View(View),
    /// Draw a scene or a glTF file, at rest, into a picture
    Render(Render),
    /// Time a scene or a glTF file. The last line printed is JSON
    Bench(Bench),
    /// Bake a glTF file's indirect light, for --baked. It needs no GPU
    Bake(crate::bake::Options),
    /// Check that this machine draws each feature rightly, and print a report for a bug
    Check(crate::check::Options),
}

#[derive(Args)]
pub struct Play {
    #[arg(value_name = "SCENE", default_value = "town", help = Source::help(), value_parser = values::source())]
    pub source: Source,
    #[command(flatten)]
    pub setup: Setup,
    #[command(flatten)]
    pub profile: ProfileFlags,
}

#[derive(Args)]
pub struct View {
    /// A .gltf or .glb file
    #[arg(value_parser = values::file())]
    pub file: Source,
    #[command(flatten)]
    pub setup: Setup,
    #[command(flatten)]
    pub profile: ProfileFlags,
}

#[derive(Args)]
pub struct Render {
    #[arg(value_name = "SCENE|FILE", help = Source::help(), value_parser = values::source())]
    pub source: Source,
    /// The picture to write: PNG, JPEG, or EXR for linear light
    #[arg(long, short, value_name = "X.png|X.jpg|X.exr", value_parser = values::picture_file())]
    pub out: PictureFile,
    #[command(flatten)]
    pub setup: Setup,
}

#[derive(Args)]
pub struct Bench {
    #[arg(value_name = "SCENE|FILE", help = Source::help(), value_parser = values::source())]
    pub source: Source,
    /// How many frames to time
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = number_in(1..=1_000_000_u32))]
    pub frames: u32,
    /// Save the last frame
    #[arg(long, short, value_name = "X.png|X.jpg|X.exr", value_parser = values::picture_file())]
    pub out: Option<PictureFile>,
    /// Save the results
    #[arg(long, value_name = "X.json", value_parser = values::new_file())]
    pub json: Option<PathBuf>,
    /// Save a log-log chart of frame time against lights
    #[arg(long, value_name = "X.svg", value_parser = values::new_file())]
    pub plot: Option<PathBuf>,
    #[command(flatten)]
    pub setup: Setup,
    #[command(flatten)]
    pub profile: ProfileFlags,
}

/// The flags of every command that draws.
#[derive(Args, Clone)]
pub struct Setup {
    /// The picture's size in pixels, or the window's in logical pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = values::size)]
    pub size: UVec2,
    /// How many lights swarm has; bench takes a list, such as 8,1000,100000 [default: 1000]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = number_in(1..=swarm::MOST_LIGHTS))]
    pub lights: Vec<u32>,
    /// What kind of light swarm has [default: point]
    #[arg(long, value_name = "SHAPE")]
    pub light_shape: Option<swarm::LightShape>,
    /// How many shapes swarm has
    #[arg(long, value_name = "N", default_value_t = swarm::USUAL_MESHES, value_parser = number_in(0..=1_000_000_u32))]
    pub meshes: u32,
    #[command(flatten)]
    pub look: Look,
}

impl Setup {
    pub fn wishes(&self) -> Wishes {
        let aspect = self.size.x as f32 / self.size.y as f32;
        let has_panorama = self.look.effects.surroundings.environment.is_some();
        Wishes {
            aspect,
            lights: self.lights.first().copied(),
            light_shape: self.light_shape.unwrap_or_default(),
            meshes: self.meshes,
            plain: self.look.plain,
            has_panorama,
        }
    }
}

/// Prints the help or the version and exits, if that is what was asked for.
pub fn parse(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Command> {
    let mut arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    let is_for_play =
        |first: &OsString| first.to_string_lossy().starts_with("--") && first != "--help" && first != "--version";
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
        | Command::View(View { file: source, setup, .. })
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
    if setup.lights.len() > 1 && !matches!(command, Command::Bench(_)) {
        bail!("only bench takes a list of --lights");
    }
    Ok(command)
}

/// What was wrong and clap's tip, if it has one.
fn without_usage(error: &clap::Error) -> String {
    let text = error.to_string();
    let paragraphs = text.trim_start_matches("error: ").split("\n\n").map(str::trim);
    paragraphs
        .take_while(|text| !text.starts_with("Usage:") && !text.starts_with("For more"))
        .collect::<Vec<_>>()
        .join("; ")
}
