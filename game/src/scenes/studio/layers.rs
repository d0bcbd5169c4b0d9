//! The layers that decide which lamp lights what.

use lampwick::Layers;

/// Fog is on layer 0, so a light that isn't on it adds no volumetric light.
pub const HAZE: Layers = Layers::FIRST;
/// The layer of every mesh.
pub const SET: Layers = Layers(1 << 1);
/// The sculpture's second layer, which it shares only with the rim light.
pub const SUBJECT: Layers = Layers(1 << 2);
