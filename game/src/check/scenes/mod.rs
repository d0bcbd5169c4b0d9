//! A small scene for each feature, with the formula that it must follow.
//!
//! Compiling shaders is most of a check's time, so one scene holds as many features as one formula can.

mod indirect;
mod lights;
mod picture;
mod shadows;
mod surfaces;

use anyhow::Result;
use lampwick::{PointLight, ShadowFilter, Transform, glam::Vec3};

use super::{formulas::Beam, trial::Trial};
use crate::stage::Stage;

pub type Recipe = fn() -> Result<Trial>;

pub const ALL: &[(&str, Recipe)] = &[
    ("lights", lights::each_kind),
    ("scattered-lights", lights::scattered),
    ("stacked-lights", lights::stacked),
    ("area-lights", lights::areas),
    ("patterns", lights::patterns),
    ("shadows", || shadows::filtered(ShadowFilter::Pcf)),
    ("soft-shadows", || shadows::filtered(ShadowFilter::Soft)),
    ("variance-shadows", || shadows::filtered(ShadowFilter::Variance)),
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

/// Hangs a lamp over the floor, and returns what it sends to each point.
fn hang_lamp(stage: &mut Stage) -> impl Fn(Vec3) -> Beam + use<> {
    let (place, lamp) = (Transform::from_xyz(0.5, 4.0, -2.0), PointLight::default());
    stage.world.spawn((place, lamp));
    move |at| Beam::of_point(&place, &lamp, at)
}
