use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
};

use anyhow::{Result, anyhow};

/// Why a model, a panorama or an IES profile can't be loaded. It displays as one line, with the file and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}: {cause}")]
pub struct ImportError {
    file: String,
    cause: String,
}

impl ImportError {
    pub(super) fn new(path: Option<&Path>, cause: &anyhow::Error) -> Self {
        let file = path.map_or("glTF in memory".into(), Path::to_string_lossy);
        Self { file: one_line(&file), cause: one_line(&format!("{cause:#}")) }
    }
}

/// Messages quote the file, whose strings may hold line breaks and terminal escapes.
pub(super) fn one_line(text: &str) -> String {
    text.trim_end().replace(char::is_control, " ")
}

pub(super) fn missing_feature(subject: &str, feature: &str) -> anyhow::Error {
    anyhow!("{subject} needs lampwick's `{feature}` cargo feature")
}

/// Runs another crate's decoder, so that a bug in it costs the file and not the game.
pub(super) fn guarded<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err(anyhow!("its data is corrupt")))
}
