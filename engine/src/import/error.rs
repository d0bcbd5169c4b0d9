use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
};

use anyhow::{Result, anyhow};

/// Why a model, a panorama or an IES profile can't be loaded. It displays as one line, with the
/// file and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ImportError {
    /// The file, or one that it names, isn't there.
    #[error("{0}")]
    Missing(String),
    /// The system wouldn't read one of them, for want of permission for example.
    #[error("{0}")]
    Unreadable(String),
    /// It is damaged, of another format, over a limit, or needs what isn't supported.
    #[error("{0}")]
    Broken(String),
}

impl ImportError {
    pub(super) fn new(path: Option<&Path>, cause: &anyhow::Error) -> Self {
        let file = path.map_or("glTF in memory".into(), Path::to_string_lossy);
        let mut causes: Vec<String> = cause.chain().map(ToString::to_string).collect();
        // Some crates' errors both quote their source and return it.
        causes.dedup_by(|source, error| error.ends_with(source.as_str()));
        let message = one_line(&format!("{file}: {}", causes.join(": ")));
        match cause.downcast_ref::<io::Error>() {
            Some(error) if error.kind() == io::ErrorKind::NotFound => Self::Missing(message),
            Some(_) => Self::Unreadable(message),
            None => Self::Broken(message),
        }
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
