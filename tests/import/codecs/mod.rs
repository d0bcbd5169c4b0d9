//! Compressed meshes and images. `scripts/make-codec-files` makes `files/` with the reference
//! encoders.

mod images;
mod meshes;
mod torus;

pub use images::{ETC1S_FILE, UASTC_FILE, ktx2};
pub use meshes::{draco, meshopt};
