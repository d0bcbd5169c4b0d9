//! Printing that, unlike `println!`, doesn't panic when nobody reads it.

use std::{
    fmt::Display,
    io::{ErrorKind, Write, stderr, stdout},
};

use anyhow::{Context, Result};

/// A line of results, on standard output. A reader that has left, as `head` does, is no error.
pub fn print(line: impl Display) -> Result<()> {
    match writeln!(stdout(), "{line}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("can't print the results"),
    }
}

/// A line on standard error. If that fails, there is nowhere left to say so.
pub fn tell(line: impl Display) {
    _ = writeln!(stderr(), "{line}");
}
