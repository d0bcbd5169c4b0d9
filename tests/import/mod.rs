//! The glTF importer and animation playback, on small files that the tests write.

mod animation;
mod builder;
mod codecs;
mod errors;
mod files;
mod materials;
mod meshes;
mod mutation;
mod nodes;
