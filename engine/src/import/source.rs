use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Context, Result, bail, ensure};

use super::{
    budget::Budget,
    error::{missing_feature, one_line},
    files::{Bytes, Files},
    schema::{Buffer, Document, Int},
};

/// What was ignored or repaired, in an order that doesn't depend on threads, and without repeats.
#[derive(Default)]
pub(super) struct Warnings(Mutex<BTreeSet<String>>);

impl Warnings {
    pub fn add(&self, warning: impl AsRef<str>) {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(one_line(warning.as_ref()));
    }

    pub fn into_list(self) -> Vec<String> {
        self.0
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)
            .into_iter()
            .collect()
    }
}

/// A document and its buffers: what every step of decoding reads, from any thread.
pub(super) struct Source<'a> {
    pub document: &'a Document,
    pub warnings: &'a Warnings,
    pub budget: Budget,
    /// `None` for one that only stands in for compressed views.
    buffers: Vec<Option<Bytes<'a>>>,
    /// The views that were compressed, by index.
    unpacked: Vec<Option<Vec<u8>>>,
}

impl<'a> Source<'a> {
    /// `size` is that of the model's own file. All images must have been fetched, as they add to
    /// the budget.
    pub fn new(
        document: &'a Document,
        mut binary: Option<&'a [u8]>,
        size: usize,
        files: &mut Files<'a>,
        warnings: &'a Warnings,
    ) -> Result<Self> {
        let buffers = each(&document.buffers, "buffer", |buffer| {
            fetch(buffer, &mut binary, files)
        })?;
        let budget = Budget::for_input(size as u64 + files.bytes_read());
        let source = Self {
            document,
            warnings,
            budget,
            buffers,
            unpacked: Vec::new(),
        };
        #[cfg(feature = "meshopt")]
        let source = Self {
            unpacked: super::meshopt::unpack_views(&source)?,
            ..source
        };
        Ok(source)
    }

    /// A buffer view's bytes.
    pub fn view(&self, index: Int) -> Result<&[u8]> {
        let view = index.of(&self.document.buffer_views, "buffer view")?;
        match self.unpacked.get(index.get()) {
            Some(Some(bytes)) => Ok(bytes),
            _ => self
                .range(view.buffer, view.byte_offset, view.byte_length)
                .with_context(|| format!("buffer view {index}")),
        }
    }

    /// A part of a buffer.
    pub fn range(&self, buffer: Int, offset: Int, length: Int) -> Result<&[u8]> {
        match buffer.of(&self.buffers, "buffer")? {
            Some(bytes) => slice(bytes, offset, length.0.into()),
            None if !self.document.buffers[buffer.get()].is_fallback() => {
                bail!("buffer {buffer} has no URI, and the file has no binary chunk for it")
            }
            None if cfg!(feature = "meshopt") => bail!("buffer {buffer} holds no data"),
            None => Err(missing_feature("its compression", "meshopt")),
        }
    }
}

pub(super) fn slice(bytes: &[u8], offset: Int, length: u64) -> Result<&[u8]> {
    let end = length.saturating_add(offset.0.into());
    ensure!(
        end <= bytes.len() as u64,
        "it ends at byte {end}, past the {} that there are",
        bytes.len()
    );
    Ok(&bytes[offset.get()..end as usize])
}

/// Converts a list, and says which item an error is about.
pub(super) fn each<'a, T, U>(
    list: &'a [T],
    kind: &str,
    mut convert: impl FnMut(&'a T) -> Result<U>,
) -> Result<Vec<U>> {
    list.iter()
        .enumerate()
        .map(|(index, item)| convert(item).with_context(|| format!("{kind} {index}")))
        .collect()
}

/// The first buffer without a URI takes the `binary` chunk. Any other is a placeholder for
/// compressed views.
fn fetch<'a>(
    buffer: &Buffer,
    binary: &mut Option<&'a [u8]>,
    files: &mut Files<'a>,
) -> Result<Option<Bytes<'a>>> {
    let bytes = match &buffer.uri {
        uri if buffer.is_fallback() && (uri.is_none() || cfg!(feature = "meshopt")) => {
            return Ok(None);
        }
        Some(uri) => files.fetch(uri)?,
        None => match binary.take() {
            Some(chunk) => Arc::new(chunk.into()),
            None => return Ok(None),
        },
    };
    let claimed = buffer.byte_length;
    ensure!(
        claimed.get() <= bytes.len(),
        "it is truncated: it claims {claimed} bytes, and has {}",
        bytes.len()
    );
    Ok(Some(bytes))
}
