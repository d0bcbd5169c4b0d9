//! Drawing without a window.

mod bench;
mod canvas;
mod metering;
mod picture_file;

use anyhow::Result;
pub use bench::bench;
pub use canvas::Canvas;
use lampwick::{ToneCurve, View};
pub use metering::meter;
pub use picture_file::PictureFile;

use crate::{
    cli::{Render, Setup},
    gpu::Gpu,
    outputs::{self, Output},
    stage::Stage,
};

/// The `render` command.
pub fn render(Render { source, out, setup }: &Render) -> Result<()> {
    outputs::check(&[Output { flag: "--out", path: Some(out.path()) }], source, setup.look.inputs())?;
    let (mut stage, _) = source.open(&setup.wishes())?;
    let mut gpu = Gpu::headless()?;
    let (canvas, mut view) = set_up(&mut stage, &mut gpu, setup, Some(out))?;
    canvas.draw(&mut gpu, &stage, &mut view)?;
    out.save(&canvas.read(&gpu)?)
}

/// A canvas and a view that suit the flags and the file that the picture is meant for.
fn set_up(stage: &mut Stage, gpu: &mut Gpu, setup: &Setup, out: Option<&PictureFile>) -> Result<(Canvas, View)> {
    let linear = out.is_some_and(PictureFile::is_linear);
    if linear {
        stage.settings.tone_curve = ToneCurve::None;
    }
    Ok((Canvas::new(gpu, setup.size, linear)?, setup.look.view_of(stage, gpu)?))
}
