//! Tests of the `lampwick` command, most of them through the real binary.

mod bake;
mod bench;
mod check;
mod effects;
mod errors;
mod lamplighter;
mod outputs;
mod render;
mod support;
#[cfg(target_os = "linux")]
mod window;
