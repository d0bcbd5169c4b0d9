//! Lights, and the components that shape them.

mod area;
mod cookie;
mod profile;
mod punctual;
mod source;
mod units;
mod web;

pub use area::{RectLight, TubeLight};
pub use cookie::Cookie;
pub(crate) use cookie::{Gobo, Throw};
pub use profile::IesProfile;
pub use punctual::{AmbientLight, DirectionalLight, Falloff, PointLight, SpotLight};
pub(crate) use source::{
    Arms, LightSource, LightType, LightVisitor, Luminaire, for_each_light_type,
    for_each_local_type, radiance,
};
pub use units::kelvin;
pub(crate) use web::{Photometry, Web};
