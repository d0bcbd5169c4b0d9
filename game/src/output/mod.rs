//! Where results go: the console, files and profiles.

pub mod console;
pub(crate) mod files;
mod picture_file;
mod profiler;
pub(crate) mod readout;

pub(crate) use picture_file::PictureFile;
pub(crate) use profiler::Profiler;
