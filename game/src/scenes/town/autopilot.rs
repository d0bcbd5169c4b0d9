//! A player for benchmarks and tests. It has the same controls as anyone else.

use lampwick::glam::{Vec2, vec2};

use super::rules::{Intent, REACH, Round};

/// Corners of a walk that passes every lamp.
const ROUTE: [Vec2; 15] = [
    vec2(-23.0, 14.0),
    vec2(-16.0, 14.0),
    vec2(-16.0, 0.0),
    vec2(-30.0, 0.0),
    vec2(-30.0, -24.0),
    vec2(-5.0, -24.0),
    vec2(-7.0, 0.0),
    vec2(7.0, 0.0),
    vec2(5.0, -24.0),
    vec2(30.0, -24.0),
    vec2(30.0, 0.0),
    vec2(16.0, 0.0),
    vec2(16.0, 14.0),
    vec2(23.0, 14.0),
    vec2(7.0, 14.0),
];

/// Walks the town, and stops for each dark lamp that comes within reach.
#[derive(Clone, Copy, Debug, Default)]
pub struct Autopilot {
    next: usize,
}

impl Autopilot {
    /// The next step of the route, or the aim at a dark lamp within reach.
    pub fn intent(&mut self, round: &Round) -> Intent {
        if let Some(lamp) = round
            .dark_lamps()
            .find(|lamp| lamp.distance(round.position) < 0.9 * REACH)
        {
            return Intent {
                walk: Vec2::ZERO,
                aim: Some(lamp),
            };
        }
        if ROUTE[self.next].distance(round.position) < 0.8 {
            self.next = (self.next + 1) % ROUTE.len();
        }
        Intent {
            walk: (ROUTE[self.next] - round.position).normalize_or_zero(),
            aim: None,
        }
    }
}
