//! Checks, before a command's work, that it can write its files and would destroy nothing that it
//! needs.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use lampwick::Model;
use same_file::Handle;

use crate::scenes::Source;

/// A flag that names a file to write, and that file if the flag was given.
pub struct Output<'a> {
    pub flag: &'static str,
    pub path: Option<&'a Path>,
}

/// Refuses an output that can't be written, or is by whatever path an input or another output. It
/// changes no file.
pub fn check<'a>(
    outputs: &[Output],
    source: &Source,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    let mut claims = Vec::<Claim>::new();
    for &Output { flag, path } in outputs {
        let Some(path) = path else { continue };
        let Some(claim) = Claim::new(flag, path).with_context(|| cant_write(path))? else {
            continue;
        };
        if let Some(other) = claims.iter().find(|other| other.handle == claim.handle) {
            bail!("{other} and {claim} are the same file");
        }
        claims.push(claim);
    }

    inputs
        .into_iter()
        .try_for_each(|input| spare(input, &claims))?;
    let Source::File(model) = source else {
        return Ok(());
    };
    spare(model, &claims)?;
    // Only a file that was there already can be one of the model's, so this often saves parsing it.
    if claims.iter().any(|claim| claim.placeholder.is_none()) {
        Model::files_named_by(model)?
            .iter()
            .try_for_each(|input| spare(input, &claims))?;
    }
    Ok(())
}

/// What more an output needs if it is written beside its place, and then moved there.
pub fn check_replaceable(path: &Path) -> Result<()> {
    ensure!(
        path.is_file() || !path.exists(),
        "{}: it is not a regular file",
        cant_write(path)
    );
    let folder = std::path::absolute(path)?.with_file_name("");
    tempfile::tempfile_in(folder)
        .map(drop)
        .with_context(|| cant_write(path))
}

pub fn cant_write(path: &Path) -> String {
    format!("can't write {}", path.display())
}

fn spare(input: &Path, claims: &[Claim]) -> Result<()> {
    // Opening a pipe might wait for ever. An input that can't be read is reported when it is
    // loaded.
    let handle = input
        .is_file()
        .then(|| Handle::from_path(input).ok())
        .flatten();
    match claims
        .iter()
        .find(|claim| Some(&claim.handle) == handle.as_ref())
    {
        Some(claim) => bail!("{claim} would overwrite an input, {}", input.display()),
        None => Ok(()),
    }
}

/// An output, held open so that the file system can say which file it is.
struct Claim<'a> {
    flag: &'static str,
    path: &'a Path,
    handle: Handle,
    /// It comes after the handle, so that the file is closed before it is removed.
    placeholder: Option<Placeholder>,
}

impl<'a> Claim<'a> {
    /// `None` for a pipe or a device, such as `/dev/stdout`: it holds nothing to lose, and would
    /// notice being opened.
    fn new(flag: &'static str, path: &'a Path) -> Result<Option<Self>> {
        let existing = fs::metadata(path).ok();
        if existing
            .as_ref()
            .is_some_and(|found| !found.is_file() && !found.is_dir())
        {
            return Ok(None);
        }
        let file = File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)?;
        // Through a dangling link, what was made is its target.
        let placeholder = existing
            .is_none()
            .then(|| Placeholder(path.canonicalize().unwrap_or(path.into())));
        Ok(Some(Self {
            flag,
            path,
            handle: Handle::from_file(file)?,
            placeholder,
        }))
    }
}

impl std::fmt::Display for Claim<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.flag, self.path.display())
    }
}

/// An empty file that was made only to see that it can be.
struct Placeholder(PathBuf);

impl Drop for Placeholder {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0);
    }
}
