//! What every scene is asked for, and what it must do.

use lampwick::View;

use crate::{stage::Stage, ui::Controls};

/// The time between two frames of a benchmark, in seconds.
pub const BENCH_STEP: f32 = 1.0 / 60.0;

/// What moves a stage. A new scene has put its stage at rest.
pub trait Scene {
    /// Lets time pass.
    fn update(&mut self, stage: &mut Stage, controls: &Controls, seconds: f32);

    /// Shows the scene's own panels and reads its own keys. Only a window calls it, before each
    /// update.
    fn ui(&mut self, stage: &mut Stage, view: &mut View, ui: &egui::Context);

    /// Moves to a frame of a benchmark. Frame 0 comes several times, and then each of the others in
    /// order.
    fn bench_frame(&mut self, stage: &mut Stage, frame: u32) {
        self.update(
            stage,
            &Controls::default(),
            if frame == 0 { 0.0 } else { BENCH_STEP },
        );
    }
}

/// What a scene is asked for as it is made.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wishes {
    /// The picture's width over its height.
    pub aspect: f32,
    /// How many lights the swarm has.
    pub lights: Option<u32>,
    /// The shape of the swarm's lights.
    pub light_shape: LightShape,
    /// How many shapes the swarm has.
    pub meshes: u32,
    /// Whether a file gets no lights but its own.
    pub plain: bool,
    /// Whether a file starts in its first clip, which a benchmark then plays once.
    pub animate: bool,
    /// Whether a panorama will light it, so that a file needs no lights to be seen.
    pub has_panorama: bool,
}

/// What kind of light the swarm has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum LightShape {
    /// Of no size.
    #[default]
    Point,
    /// An eighth of its range across.
    Sphere,
    /// Level, and a third of its range long.
    Tube,
    /// Facing down, and a third of its range long.
    Rect,
    /// Points, and one rectangle more
    OneRect,
}
