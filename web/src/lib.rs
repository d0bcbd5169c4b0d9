//! Lampwick in a browser. `index.html` drives it, and `scripts/check-web` builds and checks it.

#[cfg(target_arch = "wasm32")]
mod page;
pub mod scene;
pub mod variations;
