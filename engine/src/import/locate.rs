//! Finds the file that a URI names, and keeps a model from naming what is none of its business.

use std::{
    ffi::OsStr,
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail, ensure};
use percent_encoding::percent_decode_str;

/// The file extensions of glTF's buffers and images.
const RESOURCE_EXTENSIONS: [&str; 8] = [
    "bin", "glbin", "glbuf", "png", "jpg", "jpeg", "webp", "ktx2",
];
/// How many of an absolute path's last names are looked for in the model's folder.
const LONGEST_TAIL: usize = 8;

pub(super) struct Located {
    /// Absolute, with links resolved.
    pub path: PathBuf,
    /// Whether the URI only resembles it: it is absolute, or in another case.
    pub is_repaired: bool,
}

/// The file that a model in `folder` means by `uri`.
pub(super) fn locate(folder: &Path, uri: &str) -> Result<Located> {
    let file_uri = strip_scheme(uri, "file:");
    ensure!(
        file_uri.is_some() || !uri.contains("://"),
        "only paths and data URIs are supported"
    );
    let (folder, name) = (folder.canonicalize()?, file_uri.unwrap_or(uri));
    // Exporters on Windows write backslashes, and some forget to escape a percent sign.
    let spellings = [percent_decode_str(name).decode_utf8_lossy(), name.into()]
        .map(|name| name.replace('\\', "/"));
    for name in &spellings {
        let found = if is_absolute(name) {
            find_tail(&folder, name)?
        } else {
            find(&folder, name.split('/'))?
        };
        let Some(found) = found else { continue };
        // Links are followed first, so that they are judged by where they lead.
        let path = found.path.canonicalize()?;
        ensure!(
            path.starts_with(&folder) || has_resource_extension(&path),
            "it leads out of the model's folder, to a file that isn't one of .{}",
            RESOURCE_EXTENSIONS.join(", .")
        );
        return Ok(Located { path, ..found });
    }
    let why = match is_absolute(&spellings[0]) {
        true => "an absolute path isn't followed, and there is no such file in the model's folder",
        false => "there is no such file",
    };
    Err(io::Error::new(io::ErrorKind::NotFound, why).into())
}

/// Schemes, such as `data:`, may be written in any case.
pub(super) fn strip_scheme<'a>(uri: &'a str, scheme: &str) -> Option<&'a str> {
    uri.split_at_checked(scheme.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(scheme))
        .map(|(_, rest)| rest)
}

/// Whether a path is absolute on any system, since the model may come from another.
fn is_absolute(name: &str) -> bool {
    matches!(name.as_bytes(), [b'/', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', ..])
}

fn has_resource_extension(path: &Path) -> bool {
    path.extension().is_some_and(|own| {
        RESOURCE_EXTENSIONS
            .iter()
            .any(|known| own.eq_ignore_ascii_case(known))
    })
}

/// The longest end of an absolute path that the folder holds. The path itself is never touched: it
/// is a place on the artist's machine, or a share on some server.
fn find_tail(folder: &Path, name: &str) -> Result<Option<Located>> {
    let name = Path::new(name)
        .strip_prefix(folder)
        .ok()
        .and_then(Path::to_str)
        .unwrap_or(name);
    let last_first: Vec<&str> = name
        .rsplit('/')
        .take_while(|&name| name != "..")
        .take(LONGEST_TAIL)
        .collect();
    for length in (1..=last_first.len()).rev() {
        if let Some(found) = find(folder, last_first[..length].iter().rev().copied())? {
            return Ok(Some(Located {
                is_repaired: true,
                ..found
            }));
        }
    }
    Ok(None)
}

/// Walks down from a folder, ignoring case where a name has no exact match, as Windows and macOS
/// do.
fn find<'a>(folder: &Path, names: impl Iterator<Item = &'a str>) -> Result<Option<Located>> {
    let mut found = Located {
        path: folder.into(),
        is_repaired: false,
    };
    for name in names {
        // On Windows, joining a drive would start the path afresh.
        if cfg!(windows) && name.contains(':') {
            return Ok(None);
        }
        match fs::symlink_metadata(found.path.join(name)) {
            Ok(_) => found.path.push(name),
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                return Err(error.into());
            }
            Err(_) => match in_any_case(&found.path, name)? {
                Some(path) => {
                    found = Located {
                        path,
                        is_repaired: true,
                    }
                }
                None => return Ok(None),
            },
        }
    }
    Ok(Some(found))
}

fn in_any_case(folder: &Path, name: &str) -> Result<Option<PathBuf>> {
    let wanted = name.to_lowercase();
    let is_alike = |other: &OsStr| {
        other
            .to_str()
            .is_some_and(|other| other.to_lowercase() == wanted)
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut alike = entries
        .map(|entry| entry.file_name())
        .filter(|other| is_alike(other));
    match (alike.next(), alike.next()) {
        (Some(one), Some(other)) => bail!(
            "it could mean \"{}\" or \"{}\"",
            one.display(),
            other.display()
        ),
        (only, _) => Ok(only.map(|name| folder.join(name))),
    }
}
