//! Lamplighter's rules. They know nothing of drawing or of input devices.

use lampwick::glam::Vec2;

use super::map::{self, LAMPS};

/// From dusk to dawn, in seconds.
pub const NIGHT: f32 = 100.0;
/// In metres a second.
pub const WALK_SPEED: f32 = 5.5;
/// How near the lantern must be to light a lamp, in metres.
pub const REACH: f32 = 4.0;

const PLAYER_RADIUS: f32 = 0.4;
/// How far the lantern's aim may be off, in radians.
const AIM_TOLERANCE: f32 = 0.7;
/// In radians a second.
const TURN_SPEED: f32 = 14.0;
/// How many seconds a lamp takes to catch. It cools as fast when it is left.
const KINDLING: f32 = 0.8;
/// A lamp that is lit within this many seconds of the last is worth one more lamp than that was.
const STREAK_WINDOW: f32 = 6.0;
const LAMP_POINTS: u32 = 100;
const POINTS_PER_SPARE_SECOND: f32 = 50.0;
/// Longer frames are cut into steps this short, so that nothing is walked through.
const LONGEST_STEP: f32 = 1.0 / 120.0;

/// How a round ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Every lamp was lit.
    Won,
    /// Dawn came first.
    Lost,
}

/// What the player does.
#[derive(Clone, Copy, Debug, Default)]
pub struct Intent {
    /// Which way to walk. A length of 1 is full speed.
    pub walk: Vec2,
    /// The place to point the lantern at. Without one, it points the way of walking.
    pub aim: Option<Vec2>,
}

/// One night's play.
#[derive(Clone, Debug, PartialEq)]
pub struct Round {
    /// Where the player stands.
    pub position: Vec2,
    /// Which way the lantern points.
    pub facing: Vec2,
    /// How near each of [`LAMPS`] is to catching. At 1 it is lit for good.
    pub warmth: [f32; LAMPS.len()],
    /// Seconds since dusk.
    pub elapsed: f32,
    /// The points so far.
    pub score: u32,
    /// How many lamps were lit in quick succession, up to now.
    pub streak: u32,
    /// `None` while it goes on.
    pub outcome: Option<Outcome>,
    last_lit: f32,
}

impl Default for Round {
    fn default() -> Self {
        Self {
            position: map::START,
            facing: Vec2::NEG_Y,
            warmth: [0.0; LAMPS.len()],
            elapsed: 0.0,
            score: 0,
            streak: 0,
            outcome: None,
            last_lit: 0.0,
        }
    }
}

impl Round {
    /// Lets time pass, until the round is over.
    pub fn advance(&mut self, intent: Intent, seconds: f32) {
        let steps = (seconds / LONGEST_STEP).ceil();
        for _ in 0..steps as u32 {
            if self.outcome.is_none() {
                self.step(intent, seconds / steps);
            }
        }
    }

    /// Where the lamps are that are still to be lit.
    pub fn dark_lamps(&self) -> impl Iterator<Item = Vec2> {
        LAMPS
            .into_iter()
            .zip(self.warmth)
            .filter(|&(_, warmth)| warmth < 1.0)
            .map(|(lamp, _)| lamp)
    }

    /// How many lamps are lit.
    pub fn lit(&self) -> usize {
        LAMPS.len() - self.dark_lamps().count()
    }

    fn step(&mut self, intent: Intent, seconds: f32) {
        self.elapsed += seconds;
        let stride = intent.walk.clamp_length_max(1.0) * WALK_SPEED * seconds;
        self.position = map::nearest_free(self.position + stride, PLAYER_RADIUS);
        if let Some(wanted) = intent
            .aim
            .map_or(intent.walk, |aim| aim - self.position)
            .try_normalize()
        {
            self.facing = self
                .facing
                .rotate_towards(wanted, TURN_SPEED * seconds)
                .normalize();
        }
        if self.elapsed - self.last_lit > STREAK_WINDOW {
            self.streak = 0;
        }
        self.kindle(seconds);

        if self.lit() == LAMPS.len() {
            self.score += ((NIGHT - self.elapsed) * POINTS_PER_SPARE_SECOND) as u32;
            self.outcome = Some(Outcome::Won);
        } else if self.elapsed >= NIGHT {
            self.outcome = Some(Outcome::Lost);
        }
    }

    fn kindle(&mut self, seconds: f32) {
        for (lamp, warmth) in LAMPS
            .iter()
            .zip(&mut self.warmth)
            .filter(|(_, warmth)| **warmth < 1.0)
        {
            let towards = *lamp - self.position;
            let in_beam =
                towards.length() <= REACH && self.facing.angle_to(towards).abs() <= AIM_TOLERANCE;
            *warmth =
                (*warmth + if in_beam { seconds } else { -seconds } / KINDLING).clamp(0.0, 1.0);
            if *warmth == 1.0 {
                self.streak += 1;
                self.score += LAMP_POINTS * self.streak;
                self.last_lit = self.elapsed;
            }
        }
    }
}
