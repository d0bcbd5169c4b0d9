//! The size of the picture, and what the scene is asked for.

use anyhow::Result;
use clap::Args;
use lampwick::{ToneCurve, View, glam::UVec2};

use super::{
    look::Look,
    values::{self, number_in},
};
use crate::{
    gpu::{Canvas, Gpu},
    output::PictureFile,
    scenes::{LightShape, Wishes, swarm},
    stage::Stage,
};

/// The flags of every command that draws.
#[derive(Args, Clone)]
pub struct Setup {
    /// The picture's size in pixels, or the window's in logical pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = values::size)]
    pub size: UVec2,
    /// How many lights swarm has; bench takes a list, such as 8,1000,100000 [default: 1000]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = number_in(1..=swarm::MOST_LIGHTS))]
    pub lights: Vec<u32>,
    /// What kind of light swarm has [default: point]
    #[arg(long, value_name = "SHAPE")]
    pub light_shape: Option<LightShape>,
    /// How many shapes swarm has
    #[arg(long, value_name = "N", default_value_t = swarm::USUAL_MESHES, value_parser = number_in(0..=1_000_000_u32))]
    pub meshes: u32,
    /// Pose a glTF file by its first clip, which bench plays once at 60 frames a second
    #[arg(long)]
    pub animate: bool,
    #[command(flatten)]
    pub look: Look,
}

impl Setup {
    pub fn wishes(&self) -> Wishes {
        let aspect = self.size.x as f32 / self.size.y as f32;
        let has_panorama = self.look.effects.surroundings.environment.is_some();
        Wishes {
            aspect,
            lights: self.lights.first().copied(),
            light_shape: self.light_shape.unwrap_or_default(),
            meshes: self.meshes,
            plain: self.look.plain,
            animate: self.animate,
            has_panorama,
        }
    }

    /// A canvas and a view that suit the flags and the file that the picture is meant for.
    pub fn offscreen(
        &self,
        stage: &mut Stage,
        gpu: &mut Gpu,
        out: Option<&PictureFile>,
    ) -> Result<(Canvas, View)> {
        let linear = out.is_some_and(PictureFile::is_linear);
        if linear {
            stage.settings.tone_curve = ToneCurve::None;
        }
        Ok((
            Canvas::new(gpu, self.size, linear)?,
            self.look.view_of(stage, gpu)?,
        ))
    }
}
