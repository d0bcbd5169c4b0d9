//! Reads glTF 2.0, panoramas and IES profiles into the scene's assets and components.
//!
//! A glTF file is parsed into the `schema`, its bytes are gathered in a `Source`, and everything is
//! decoded and checked into a [`Model`]. Nothing after that can fail.

mod accessor;
mod budget;
mod clip;
mod container;
#[cfg(feature = "draco")]
mod draco;
mod error;
mod files;
mod graph;
mod ies;
mod image;
mod locate;
mod material;
#[cfg(feature = "meshopt")]
mod meshopt;
mod model;
mod node;
mod nulls;
mod panorama;
mod prefab;
mod primitive;
mod schema;
mod source;
mod template;
mod texture;
mod vertices;

pub use error::ImportError;
pub use model::Model;
pub use prefab::{ModelCameras, Prefab, Shadowless};
