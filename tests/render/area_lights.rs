//! area_lights
