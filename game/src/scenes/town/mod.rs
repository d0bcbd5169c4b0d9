//! Lamplighter: light every street lamp between dusk and dawn.
//!
//! [`rules`] plays on the [`map`]. `scenery` builds what stands still, and `actors` shows what the
//! rules decide.

mod actors;
pub mod autopilot;
mod hud;
pub mod map;
mod mode;
pub mod rules;
mod scenery;

use actors::{Actors, Shot};
use autopilot::Autopilot;
use egui::Key;
use lampwick::{
    AutoExposure, View,
    glam::{Vec3Swizzles, vec2},
};
pub use mode::Mode;
use rules::{Intent, NIGHT, Outcome, Round};

use super::scene::{BENCH_STEP, Scene};
use crate::{stage::Stage, ui::Controls};

/// The title shows the town just after sunset. Hours run from 0 at dusk to 1 at dawn.
const TITLE_HOUR: f32 = 0.102;
/// Once a round is won, the rest of the night passes at this many hours a second.
const HURRY: f32 = 0.12;
/// The cursor aims at this height, between a lamp's foot and its head, so that pointing at either
/// will do.
const AIM_HEIGHT: f32 = 1.6;

/// The sample game: a round, and the town that shows it.
pub struct Lamplighter {
    mode: Mode,
    round: Round,
    best_score: u32,
    hour: f32,
    actors: Actors,
    autopilot: Autopilot,
}

impl Lamplighter {
    /// Builds the town, and shows the title's view of it.
    pub fn new(stage: &mut Stage) -> Self {
        stage.adapts_resolution = true;
        // The camera stays near the player, and the sun turns on every frame: few, small cascades
        // are enough.
        let shadows = &mut stage.settings.shadows;
        (shadows.cascades, shadows.resolution, shadows.distance) = (2, 1024, 55.0);
        // The eye adapts a little between the square and the dark banks, but night stays night.
        stage.settings.effects.auto_exposure = Some(AutoExposure {
            compensation: -1.0,
            range: 0.5,
            ..Default::default()
        });

        let palette = scenery::build(stage);
        let actors = Actors::spawn(stage, &palette);
        let mut round = Round::default();
        (round.position, round.facing) = (vec2(0.2, 1.7), vec2(1.0, -0.12).normalize());
        round.warmth.fill(1.0);
        let mut game = Self {
            mode: Mode::Title,
            round,
            best_score: 0,
            hour: TITLE_HOUR,
            actors,
            autopilot: Autopilot::default(),
        };
        game.play(stage, Intent::default(), 0.0);
        game
    }

    /// What the game is doing.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// The round that is being played, or the last one.
    pub fn round(&self) -> &Round {
        &self.round
    }

    /// Starts a new round.
    pub fn restart(&mut self) {
        (self.mode, self.round, self.autopilot) =
            (Mode::Playing, Round::default(), Autopilot::default());
    }

    /// Pauses a round that is going on, or resumes it.
    pub fn set_paused(&mut self, paused: bool) {
        if self.mode != Mode::Title && self.round.outcome.is_none() {
            self.mode = if paused { Mode::Paused } else { Mode::Playing };
        }
    }

    fn play(&mut self, stage: &mut Stage, intent: Intent, seconds: f32) {
        let shot = match self.mode {
            Mode::Paused => return,
            Mode::Title => Shot::TITLE,
            Mode::Playing => {
                self.round.advance(intent, seconds);
                self.best_score = self.best_score.max(self.round.score);
                let won = self.round.outcome == Some(Outcome::Won);
                self.hour = if won {
                    self.hour + HURRY * seconds
                } else {
                    self.round.elapsed / NIGHT
                }
                .min(1.0);
                if self.round.outcome.is_some() {
                    Shot::CLOSING
                } else {
                    Shot::following(&self.round)
                }
            }
        };
        self.actors
            .update(stage, &self.round, shot, self.hour, seconds);
    }
}

impl Scene for Lamplighter {
    fn update(&mut self, stage: &mut Stage, controls: &Controls, seconds: f32) {
        let aim = controls.aim_at_height(AIM_HEIGHT).map(Vec3Swizzles::xz);
        self.play(
            stage,
            Intent {
                walk: controls.walk,
                aim,
            },
            seconds,
        );
    }

    fn ui(&mut self, _: &mut Stage, view: &mut View, ui: &egui::Context) {
        let pressed = |keys: &[Key]| keys.iter().any(|&key| Controls::pressed(ui, key));
        let between_rounds = self.mode == Mode::Title || self.round.outcome.is_some();
        if pressed(&[Key::R]) || between_rounds && pressed(&[Key::Space, Key::Enter]) {
            self.restart();
        } else if pressed(&[Key::P, Key::Escape, Key::Space]) {
            self.set_paused(self.mode == Mode::Playing);
        } else if ui.input(|input| input.events.contains(&egui::Event::WindowFocused(false))) {
            self.set_paused(true);
        }
        hud::show(ui, view, self.mode, &self.round, self.best_score);
    }

    fn bench_frame(&mut self, stage: &mut Stage, frame: u32) {
        if frame == 0 || self.round.outcome.is_some() {
            self.restart();
            self.actors.cut_to(Shot::following(&self.round));
        }
        let intent = self.autopilot.intent(&self.round);
        self.play(stage, intent, if frame == 0 { 0.0 } else { BENCH_STEP });
    }
}
