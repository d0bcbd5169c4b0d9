//! The layers that decide which lamp lights what.

use lampwick::Layers;

/// Fog is on layer 0, so a light that isn't on it makes no glow in the haze.
pub const HAZE: Layers = Layers::FIRST;
/// Every mesh is on this one.
pub const SET: Layers = Layers(1 << 1);
/// The sculpture is on this one too, and so is the light that is meant for it alone.
pub const SUBJECT: Layers = Layers(1 << 2);
