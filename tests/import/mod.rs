//! The importers and animation playback, on small files that the tests write or the reference
//! encoders made.

mod animation;
mod as_saved;
mod builder;
mod codecs;
mod errors;
mod files;
pub mod ies;
mod materials;
mod meshes;
pub mod mutation;
mod nodes;
mod shadows;
mod units;
