//! Reads what URIs point to.

use std::{
    borrow::Cow,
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
}

impl<'a> Files<'a> {
    pub fn beside(model: Option<&'a Path>) -> Self {
        Self { folder: model.and_then(Path::parent), read: FxHashMap::default() }
    }

    pub fn fetch(&mut self, uri: &str) -> Result<Bytes<'a>> {
        match uri.strip_prefix("data:") {
            Some(data) => Ok(Arc::new(decode_data(data).context("its data URI is broken")?.into())),
            None => self.fetch_file(uri).with_context(|| format!("can't read \"{uri}\"")),
        }
    }

    /// The size of all that was read from disk.
    pub fn bytes_read(&self) -> u64 {
        self.read.values().map(|bytes| bytes.len() as u64).sum()
    }

    fn fetch_file(&mut self, uri: &str) -> Result<Bytes<'a>> {
        ensure!(!uri.contains("://"), "only paths and data URIs are supported");
        let folder = self.folder.context("a model loaded from bytes can't refer to other files")?;
        // Exporters on Windows write backslashes, and some forget to escape a percent sign.
        let find = |name: &str| folder.join(name.replace('\\', "/")).canonicalize();
        let path = find(&percent_decode_str(uri).decode_utf8_lossy()).or_else(|_| find(uri))?;
        if !self.read.contains_key(&path) {
            self.read.insert(path.clone(), Arc::new(read(&path)?.into()));
        }
        Ok(self.read[&path].clone())
    }
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    // A device or a pipe might never end.
    ensure!(fs::metadata(path)?.is_file(), "it is not a regular file");
    Ok(fs::read(path)?)
}

fn decode_data(uri: &str) -> Result<Vec<u8>> {
    let (kind, data) = uri.split_once(',').context("it has no comma")?;
    let data = Cow::from(percent_decode_str(data));
    Ok(if kind.ends_with(";base64") { BASE64.decode(data)? } else { data.into_owned() })
}
