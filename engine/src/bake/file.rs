//! Reads and writes `.bake` files.

use std::{
    fs::{self, File},
    hash::{BuildHasher, RandomState},
    io::{self, Read, Write},
    path::Path,
};

use super::{Bake, BakeError};

/// Room for the largest image and the most triangles that a bake can have.
const MOST_BYTES: u64 = 1 << 31;

impl Bake {
    /// Reads a file that [`Bake::save`] wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, BakeError> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        let read = File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
        read.map_err(|source| BakeError::Io {
            verb: "read",
            path: path.into(),
            source,
        })?;
        Self::from_bytes(&bytes)
    }

    /// Writes a file. Whatever interrupts that, the path holds either its old contents or the whole
    /// bake.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), BakeError> {
        let path = path.as_ref();
        replace(path, &self.to_bytes()).map_err(|source| BakeError::Io {
            verb: "write",
            path: path.into(),
            source,
        })
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Beside it, since a rename is atomic only within one file system.
    let draft = path.with_file_name(format!(
        ".bake-{:016x}.tmp",
        RandomState::new().hash_one(())
    ));
    let written = File::create_new(&draft)
        .and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_all()));
    written
        .and_then(|()| fs::rename(&draft, path))
        .inspect_err(|_| _ = fs::remove_file(&draft))
}
