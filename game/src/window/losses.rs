//! When to stop opening a device that keeps being lost.

use std::time::{Duration, Instant};

/// How often in a row a lost device is opened again.
pub const MOST_RETRIES: u32 = 3;
/// A device that lasted this long was sound, and ends the row.
const SOUND_AFTER: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Losses {
    in_a_row: u32,
    last: Option<Instant>,
}

impl Losses {
    /// Counts a loss, and says whether to try again.
    pub fn may_retry(&mut self, now: Instant) -> bool {
        let follows_another = self
            .last
            .replace(now)
            .is_some_and(|last| now - last < SOUND_AFTER);
        self.in_a_row = if follows_another {
            self.in_a_row + 1
        } else {
            1
        };
        self.in_a_row <= MOST_RETRIES
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_losses_in_quick_succession_end_the_game() {
        let (start, mut losses) = (Instant::now(), Losses::default());
        let retries = [0, 1, 2, 100, 200, 230, 260, 290]
            .map(|at| losses.may_retry(start + Duration::from_secs(at)));
        assert_eq!(retries, [true, true, true, true, true, true, true, false]);
    }
}
