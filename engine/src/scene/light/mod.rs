//! Lights, and the components that shape them.

mod area;
mod cookie;
mod lamp;
mod profile;
mod punctual;
mod units;
mod web;

pub use area::{RectLight, TubeLight};
pub use cookie::Cookie;
pub(crate) use cookie::{Gobo, Throw};
pub(crate) use lamp::{Arms, Lamp, Luminaire, Shape, radiance};
pub use profile::IesProfile;
pub use punctual::{AmbientLight, DirectionalLight, Falloff, PointLight, SpotLight};
pub use units::kelvin;
pub(crate) use web::{Photometry, Web};
