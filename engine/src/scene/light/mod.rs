//! Lights, and the components that shape them.

mod area;
mod punctual;

pub use area::{RectLight, TubeLight};
pub use punctual::{AmbientLight, DirectionalLight, Falloff, PointLight, SpotLight};
