//! The `render` command.

use anyhow::Result;
use clap::Args;

use crate::{
    flags::{Setup, values},
    gpu::Gpu,
    output::{
        PictureFile,
        files::{self, Output},
    },
    scenes::Source,
};

#[derive(Args)]
pub struct Render {
    #[arg(value_name = "SCENE|FILE", help = Source::help(), value_parser = values::source())]
    pub source: Source,
    /// The picture to write: PNG, JPEG, or EXR for linear light
    #[arg(long, short, value_name = "X.png|X.jpg|X.exr", value_parser = values::picture_file())]
    pub out: PictureFile,
    #[command(flatten)]
    pub setup: Setup,
}

pub fn run(Render { source, out, setup }: &Render) -> Result<()> {
    files::check(
        &[Output {
            flag: "--out",
            path: Some(out.path()),
        }],
        source,
        setup.look.inputs(),
    )?;
    let (mut stage, _) = source.open(&setup.wishes())?;
    let mut gpu = Gpu::headless()?;
    let (canvas, mut view) = setup.offscreen(&mut stage, &mut gpu, Some(out))?;
    canvas.draw(&mut gpu, &stage, &mut view)?;
    out.save(&canvas.read(&gpu)?)
}
