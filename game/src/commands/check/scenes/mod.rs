//! A small scene for each feature, with the formula that it must follow.
//!
//! Compiling shaders is most of a check's time, so one scene holds as many features as one formula
//! can.

mod indirect;
mod lights;
mod picture;
mod shadows;
mod surfaces;

use anyhow::Result;
use lampwick::ShadowFilter;

use super::trial::Trial;

pub type Recipe = fn() -> Result<Trial>;

pub const ALL: &[(&str, Recipe)] = &[
    ("lights", lights::each_kind),
    ("scattered-lights", lights::scattered),
    ("stacked-lights", lights::stacked),
    ("far-lights", lights::far),
    ("area-lights", lights::areas),
    ("patterns", lights::patterns),
    ("shadows", || shadows::filtered(ShadowFilter::Pcf)),
    ("soft-shadows", || shadows::filtered(ShadowFilter::Soft)),
    ("variance-shadows", || {
        shadows::filtered(ShadowFilter::Variance)
    }),
    ("materials", surfaces::classes),
    ("textures", surfaces::textures),
    ("blending", surfaces::blending),
    ("deformation", surfaces::deformation),
    ("custom-surface", surfaces::custom),
    ("environment", indirect::environment),
    ("reflection-probe", indirect::reflection_probe),
    ("bake", indirect::bake),
    ("occlusion", indirect::occlusion),
    ("fog", picture::fog),
    ("glow", picture::glow),
    ("effects", picture::effects),
    ("explain", picture::explain),
];
