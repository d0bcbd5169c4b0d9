use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::{Result, anyhow};

/// What any file may decode to, however small. One 16384 × 16384 image fits.
const BASE: u64 = 1 << 30;
/// What each byte of input adds. Textured models grow by 10 to 100 times.
const PER_INPUT_BYTE: u64 = 256;

/// The memory that a file may still decode to. Whatever is sized by a number in the file is paid
/// for before it is allocated, which keeps memory linear in the size of the input.
pub(super) struct Budget(AtomicU64);

impl Budget {
    pub fn for_input(bytes: u64) -> Self {
        Self(AtomicU64::new(
            (BASE + PER_INPUT_BYTE * bytes).min(isize::MAX as u64),
        ))
    }

    /// Pays for `count` things of `size` bytes each.
    pub fn spend(&self, count: usize, size: usize) -> Result<()> {
        let bytes = (count as u64).saturating_mul(size as u64);
        let paid = self
            .0
            .fetch_update(Relaxed, Relaxed, |left| left.checked_sub(bytes));
        paid.map(drop).map_err(|left| {
            let (bytes, left) = (bytes.div_ceil(1 << 20), left >> 20);
            anyhow!("it claims {bytes} MiB of memory, and the limit for a file of this size leaves {left} MiB")
        })
    }

    #[cfg(feature = "draco")]
    pub fn left(&self) -> u64 {
        self.0.load(Relaxed)
    }
}
