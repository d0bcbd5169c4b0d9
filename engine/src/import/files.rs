//! Reads what URIs point to.

use std::{
    borrow::Cow,
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;

use super::{
    locate::{Located, locate, strip_scheme},
    schema::Document,
    source::Warnings,
};
use crate::lfs;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// A part of the model's own file, or another file, which several buffers and images may share.
pub(super) type Bytes<'a> = Arc<Cow<'a, [u8]>>;

/// The files beside a model. Each is read once, however often it is named.
pub(super) struct Files<'a> {
    /// `None` for a model that came from memory.
    folder: Option<&'a Path>,
    read: FxHashMap<PathBuf, Bytes<'a>>,
    warnings: &'a Warnings,
}

impl<'a> Files<'a> {
    pub fn beside(model: Option<&'a Path>, warnings: &'a Warnings) -> Self {
        Self {
            folder: model.map(folder_of),
            read: FxHashMap::default(),
            warnings,
        }
    }

    pub fn fetch(&mut self, uri: &str) -> Result<Bytes<'a>> {
        match strip_scheme(uri, "data:") {
            Some(data) => Ok(Arc::new(
                decode_data(data).context("its data URI is broken")?.into(),
            )),
            None => self
                .fetch_file(uri)
                .with_context(|| format!("can't read \"{uri}\"")),
        }
    }

    /// The size of all that was read from disk.
    pub fn bytes_read(&self) -> u64 {
        self.read.values().map(|bytes| bytes.len() as u64).sum()
    }

    fn fetch_file(&mut self, uri: &str) -> Result<Bytes<'a>> {
        let folder = self
            .folder
            .context("a model loaded from bytes can't refer to other files")?;
        let Located { path, is_repaired } = locate(folder, uri)?;
        if is_repaired {
            self.warnings
                .add(format!("\"{uri}\" is taken to mean {}", path.display()));
        }
        if !self.read.contains_key(&path) {
            let bytes = read(&path)?;
            lfs::refuse_pointer(&bytes).map_err(anyhow::Error::msg)?;
            self.read.insert(path.clone(), Arc::new(bytes.into()));
        }
        Ok(self.read[&path].clone())
    }
}

/// Every file that a model's buffers and images lead to, whether or not loading would read it.
pub(super) fn named_by(document: &Document, model: &Path) -> Vec<PathBuf> {
    let uris = document
        .buffers
        .iter()
        .map(|buffer| &buffer.uri)
        .chain(document.images.iter().map(|image| &image.uri));
    let uris = uris.flatten().filter(|uri| !is_data(uri));
    let paths: BTreeSet<_> = uris
        .filter_map(|uri| Some(locate(folder_of(model), uri).ok()?.path))
        .collect();
    paths.into_iter().collect()
}

pub(super) fn is_data(uri: &str) -> bool {
    strip_scheme(uri, "data:").is_some()
}

fn folder_of(model: &Path) -> &Path {
    model
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// Names what is left in place of a file that never arrived.
pub(super) fn check_has_content(bytes: &[u8]) -> Result<()> {
    ensure!(!bytes.is_empty(), "it is empty");
    lfs::refuse_pointer(bytes).map_err(anyhow::Error::msg)
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    // A device or a pipe might never end.
    ensure!(fs::metadata(path)?.is_file(), "it is not a regular file");
    Ok(fs::read(path)?)
}

fn decode_data(uri: &str) -> Result<Vec<u8>> {
    let (kind, data) = uri.split_once(',').context("it has no comma")?;
    let data = Cow::from(percent_decode_str(data));
    Ok(if kind.ends_with(";base64") {
        BASE64.decode(data)?
    } else {
        data.into_owned()
    })
}
