//! The flags for the environment and for the picture's effects.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use lampwick::{AmbientLight, Environment, Panorama, ReflectionProbe, Sky, Transform};

use super::{
    named::{Named, named},
    values::number_in,
};
use crate::{scenes, stage::Stage};

#[derive(clap::Args, Clone, Debug)]
pub struct EnvironmentFlags {
    /// Light the scene with an equirectangular panorama, and show it behind
    #[arg(long, value_name = "X.hdr|X.exr")]
    pub environment: Option<PathBuf>,
    /// Do so with a sky that follows the scene's brightest directional light
    #[arg(long, conflicts_with = "environment")]
    sky: bool,
}

impl EnvironmentFlags {
    pub fn apply(&self, stage: &mut Stage) -> Result<()> {
        let panorama = self.environment.as_ref().map(Panorama::load).transpose()?;
        if let Some(environment) = panorama
            .map(Environment::from)
            .or(self.sky.then(|| Sky::default().into()))
        {
            stage.remove_all::<AmbientLight>();
            stage.remove_all::<Environment>();
            stage.world.spawn((environment,));
        }
        Ok(())
    }
}

/// What is left out stays as the scene, or `--plain`, has it.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Environment and effects")]
pub struct EffectFlags {
    #[command(flatten)]
    pub surroundings: EnvironmentFlags,
    /// Add a reflection probe whose box holds the whole scene
    #[arg(long)]
    reflection_probe: bool,
    /// Screen-space ambient occlusion
    #[arg(long, value_parser = switch(), num_args = 0..=1, default_missing_value = "on")]
    ssao: Option<bool>,
    /// The share of light that is spread into a glow; 0 is off [default: 0.04]
    #[arg(long, value_name = "SHARE", value_parser = number_in(0.0..=1.0_f32), num_args = 0..=1, default_missing_value = "0.04")]
    bloom: Option<f32>,
    /// Adapt the exposure to the picture on every frame
    #[arg(long, value_parser = switch(), num_args = 0..=1, default_missing_value = "on")]
    auto_exposure: Option<bool>,
    /// What is anti-aliased [default: all]
    #[arg(long, value_name = "WHAT", value_parser = named::<AntiAliasing>(), num_args = 0..=1, default_missing_value = "all")]
    anti_aliasing: Option<AntiAliasing>,
    /// Hide the bands in 8-bit gradients
    #[arg(long, value_parser = switch(), num_args = 0..=1, default_missing_value = "on")]
    dither: Option<bool>,
}

impl EffectFlags {
    pub fn apply(&self, stage: &mut Stage) -> Result<()> {
        self.surroundings.apply(stage)?;
        if self.reflection_probe {
            let bounds = scenes::bounds(stage);
            stage.world.spawn((
                Transform::from_translation(bounds.center()),
                ReflectionProbe::new(2.0 * bounds.half()),
            ));
        }

        let effects = &mut stage.settings.effects;
        effects.reflection_probes |= self.reflection_probe;
        effects.bloom = self.bloom.unwrap_or(effects.bloom);
        effects.dither = self.dither.unwrap_or(effects.dither);
        if let Some(is_on) = self.ssao {
            turn(&mut effects.ambient_occlusion, is_on);
        }
        if let Some(is_on) = self.auto_exposure {
            turn(&mut effects.auto_exposure, is_on);
        }
        if let Some(AntiAliasing { edges, highlights }) = self.anti_aliasing {
            (effects.smooth_edges, effects.smooth_highlights) = (edges, highlights);
        }
        Ok(())
    }
}

/// Turns an effect on or off. One that is on already keeps its numbers.
pub fn turn<T: Default>(effect: &mut Option<T>, is_on: bool) {
    *effect = is_on.then(|| effect.take().unwrap_or_default());
}

fn switch() -> impl TypedValueParser<Value = bool> {
    PossibleValuesParser::new(["on", "off"]).map(|word| word == "on")
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct AntiAliasing {
    /// FXAA.
    edges: bool,
    /// Specular anti-aliasing.
    highlights: bool,
}

impl Named for AntiAliasing {
    const ALL: &[(&str, Self)] = &[
        (
            "none",
            Self {
                edges: false,
                highlights: false,
            },
        ),
        (
            "edges",
            Self {
                edges: true,
                highlights: false,
            },
        ),
        (
            "highlights",
            Self {
                edges: false,
                highlights: true,
            },
        ),
        (
            "all",
            Self {
                edges: true,
                highlights: true,
            },
        ),
    ];
}
