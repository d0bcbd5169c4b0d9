//! Everything that can be played, rendered or timed. These files are the examples to copy from.

mod controls;
mod file;
mod four_lights;
mod orbit;
mod spheres;
mod studio;
pub mod swarm;
pub mod town;

use std::{fmt, path::PathBuf};

pub use controls::Controls;
pub(crate) use file::{bounds, is_moving};
use lampwick::{View, glam::Vec3};

use crate::stage::Stage;

/// The time between two frames of a benchmark, in seconds.
const BENCH_STEP: f32 = 1.0 / 60.0;

/// What moves a stage. A new scene has put its stage at rest.
pub trait Scene {
    /// Lets time pass.
    fn update(&mut self, stage: &mut Stage, controls: &Controls, seconds: f32);

    /// Shows the scene's own panels and reads its own keys. Only a window calls it, before each update.
    fn ui(&mut self, stage: &mut Stage, view: &mut View, ui: &egui::Context);

    /// Moves to a frame of a benchmark. Frame 0 comes several times, and then each of the others in order.
    fn bench_frame(&mut self, stage: &mut Stage, frame: u32) {
        self.update(stage, &Controls::default(), if frame == 0 { 0.0 } else { BENCH_STEP });
    }
}

/// What a scene is asked for as it is made.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wishes {
    /// The picture's width over its height.
    pub aspect: f32,
    /// How many lights the swarm has.
    pub lights: Option<u32>,
    /// What kind they are.
    pub light_shape: swarm::LightShape,
    /// How many shapes the swarm has.
    pub meshes: u32,
    /// Whether a file gets no lights but its own.
    pub plain: bool,
    /// Whether a panorama will light it, so that a file needs no lights to be seen.
    pub has_panorama: bool,
}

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
        match BUILT_IN.into_iter().find(|(known, _)| name.as_os_str() == *known) {
            Some((_, source)) => Ok(source),
            None if name.extension().is_some() || name.exists() => Ok(Self::File(name)),
            None => Err(format!("expected {}", Self::help())),
        }
    }

    /// What [`Source::find`] takes.
    pub fn help() -> String {
        format!("{} or a glTF file", BUILT_IN.map(|(name, _)| name).join(", "))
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
            _ => f.write_str(BUILT_IN.iter().find(|(_, source)| source == self).map_or("", |(name, _)| name)),
        }
    }
}

/// The linear colour of a hue, which goes once round the rainbow from 0 to 1.
fn hue(hue: f32, saturation: f32) -> Vec3 {
    egui::ecolor::rgb_from_hsv((hue.rem_euclid(1.0), saturation, 1.0)).into()
}
