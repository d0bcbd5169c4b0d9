//! The flags that choose how a stage is drawn, and what each one sets.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use lampwick::{
    AmbientLight, Bake, DebugView, Effects, Environment, Fog, RenderPath, ShadowFilter, ToneCurve,
    View, glam::Vec3,
};

use super::{effects::EffectFlags, named::named, values::number_in};
use crate::{
    gpu::{self, Gpu},
    scenes::mark_movable,
    stage::{Shadows, Stage},
};

/// The flags that change the picture.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Picture")]
pub struct Look {
    /// How opaque surfaces are lit
    #[arg(long, value_parser = named::<RenderPath>(), default_value = "auto")]
    pub path: RenderPath,
    /// Which lights cast shadows [default: the scene's choice]
    #[arg(long, value_parser = named::<Shadows>())]
    pub shadows: Option<Shadows>,
    /// How shadows' edges are softened
    #[arg(long, value_name = "NAME", value_parser = named::<ShadowFilter>())]
    pub shadow_filter: Option<ShadowFilter>,
    /// How bright light is brought into range
    #[arg(long, value_name = "NAME", value_parser = named::<ToneCurve>())]
    pub tone_curve: Option<ToneCurve>,
    /// The exposure; each step up halves the brightness [default: the scene's, or measured]
    #[arg(long, value_name = "EV", allow_negative_numbers = true, value_parser = number_in(-30.0..=30.0_f32))]
    pub ev100: Option<f32>,
    /// The size at which the picture is lit, as a share of its own
    #[arg(long, value_name = "SHARE", value_parser = number_in(0.1..=2.0_f32))]
    pub scale: Option<f32>,
    /// Draw a diagnostic in place of the picture
    #[arg(long, value_name = "NAME", value_parser = named::<DebugView>())]
    pub debug: Option<DebugView>,
    /// Draw every light and triangle, with fresh shadows, to check the shortcuts
    #[arg(long)]
    pub brute_force: bool,
    /// Light a glTF file with what `lampwick bake` made of it
    #[arg(long, value_name = "X.bake")]
    pub baked: Option<PathBuf>,
    /// Draw only the scene's own camera and lights: EV100 0, no background, ambient light,
    /// environment, effects or tone curve, unless another flag asks for one
    #[arg(long)]
    pub plain: bool,
    #[command(flatten)]
    pub effects: EffectFlags,
}

impl Look {
    /// The files that these flags name.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        [&self.baked, &self.effects.surroundings.environment]
            .into_iter()
            .flat_map(Option::as_deref)
    }

    /// Changes the stage as the flags ask, and returns a view of it.
    pub fn view_of(&self, stage: &mut Stage, gpu: &mut Gpu) -> Result<View> {
        if self.plain {
            make_plain(stage);
        }
        if let Some(shadows) = self.shadows {
            shadows.mark_lights(&mut stage.world);
            stage.settings.shadows.directional = shadows != Shadows::None;
            stage.settings.shadows.local = shadows == Shadows::All;
        }
        stage.settings.path = self.path;
        if self.ev100.is_some() {
            stage.settings.effects.auto_exposure = None;
        }
        self.effects.apply(stage)?;
        if let Some(path) = &self.baked {
            apply_bake(path, stage)?;
        }
        match self.ev100 {
            Some(ev100) => stage.edit_camera(|camera| camera.ev100 = ev100),
            None if stage.needs_metering => gpu::meter(stage, gpu)?,
            None => {}
        }
        stage.adapts_resolution &= self.scale.is_none();

        let mut view = View::new(stage.camera);
        view.settings = stage.settings.clone();
        let settings = &mut view.settings;
        settings.shadows.filter = self.shadow_filter.unwrap_or(settings.shadows.filter);
        settings.tone_curve = self.tone_curve.unwrap_or(settings.tone_curve);
        settings.render_scale = self.scale.unwrap_or(settings.render_scale);
        settings.debug = self.debug;
        if self.brute_force {
            settings.use_brute_force();
        }
        Ok(view)
    }
}

fn make_plain(stage: &mut Stage) {
    stage.remove_all::<AmbientLight>();
    stage.remove_all::<Environment>();
    stage.remove_all::<Fog>();
    stage.settings.effects = Effects::NONE;
    stage.edit_camera(|camera| (camera.ev100, camera.background) = (0.0, Vec3::ZERO));
    stage.settings.tone_curve = ToneCurve::None;
    stage.needs_metering = false;
}

fn apply_bake(path: &Path, Stage { world, assets, .. }: &mut Stage) -> Result<()> {
    mark_movable(world);
    Bake::load(path)
        .and_then(|bake| bake.apply(world, assets))
        .with_context(|| format!("can't use {}", path.display()))
}
