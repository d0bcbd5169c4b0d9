//! The states of the game, around its rounds.

/// What the game is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Waiting for the first round.
    Title,
    /// In a round, or showing how it ended.
    Playing,
    /// Time stands still.
    Paused,
}
