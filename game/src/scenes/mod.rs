//! Everything that can be played, rendered or timed. These files are the examples to copy from.

mod file;
mod four_lights;
mod scene;
mod spheres;
mod studio;
pub mod swarm;
pub mod town;

use std::{fmt, path::PathBuf};

pub(crate) use file::{bounds, mark_movable};
pub use scene::{LightShape, Scene, Wishes};

use crate::stage::Stage;

/// Where a scene comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// Lamplighter, the sample game.
    Town,
    /// One light of each kind.
    FourLights,
    /// The material classes.
    Spheres,
    /// Any number of moving lights.
    Swarm,
    /// Area lights, patterns, haze, layers and a custom surface.
    Studio,
    /// A glTF file.
    File(PathBuf),
}

const BUILT_IN: [(&str, Source); 5] = [
    ("town", Source::Town),
    ("four-lights", Source::FourLights),
    ("spheres", Source::Spheres),
    ("swarm", Source::Swarm),
    ("studio", Source::Studio),
];

impl Source {
    /// The built-in scene of that name, or else the file.
    pub fn find(name: PathBuf) -> Result<Self, String> {
        match BUILT_IN
            .into_iter()
            .find(|(known, _)| name.as_os_str() == *known)
        {
            Some((_, source)) => Ok(source),
            None if name.extension().is_some() || name.exists() => Ok(Self::File(name)),
            None => Err(format!("expected {}", Self::help())),
        }
    }

    /// What [`Source::find`] takes.
    pub fn help() -> String {
        format!(
            "{} or a glTF file",
            BUILT_IN.map(|(name, _)| name).join(", ")
        )
    }

    /// Makes the scene.
    pub fn open(&self, wishes: &Wishes) -> anyhow::Result<(Stage, Box<dyn Scene>)> {
        let mut stage = Stage::default();
        let scene: Box<dyn Scene> = match self {
            Self::Town => Box::new(town::Lamplighter::new(&mut stage)),
            Self::FourLights => Box::new(four_lights::FourLights::new(&mut stage)),
            Self::Spheres => Box::new(spheres::Spheres::new(&mut stage)),
            Self::Swarm => Box::new(swarm::Swarm::new(&mut stage, wishes)),
            Self::Studio => Box::new(studio::Studio::new(&mut stage)?),
            Self::File(path) => Box::new(file::Viewer::load(&mut stage, path, wishes)?),
        };
        Ok((stage, scene))
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.file_name().unwrap_or_default().display().fmt(f),
            _ => f.write_str(
                BUILT_IN
                    .iter()
                    .find(|(_, source)| source == self)
                    .map_or("", |(name, _)| name),
            ),
        }
    }
}
