//! The `play` and `view` commands.

use anyhow::Result;
use clap::Args;
use winit::event_loop::EventLoop;

use super::render::{self, Render};
use crate::{
    flags::{ProfileFlags, Setup, values},
    output::{PictureFile, console, files},
    scenes::Source,
    window::{self, Launch},
};

#[derive(Args)]
pub struct Play {
    #[arg(value_name = "SCENE", default_value = "town", help = Source::help(), value_parser = values::source())]
    pub source: Source,
    #[command(flatten)]
    pub setup: Setup,
    #[command(flatten)]
    pub profile: ProfileFlags,
}

#[derive(Args)]
pub struct View {
    /// A .gltf or .glb file
    #[arg(value_parser = values::file())]
    pub file: Source,
    #[command(flatten)]
    pub setup: Setup,
    #[command(flatten)]
    pub profile: ProfileFlags,
}

pub fn run(source: &Source, setup: &Setup, profile: &ProfileFlags) -> Result<()> {
    files::check(&[profile.output()], source, setup.look.inputs())?;
    let Ok(event_loop) = EventLoop::new() else {
        return render_instead(source, setup);
    };
    let profiler = profile.start()?;
    let (stage, scene) = source.open(&setup.wishes())?;
    let launch = Launch {
        title: format!("Lampwick: {source}"),
        stage,
        scene,
        setup: setup.clone(),
        profiler,
    };
    window::show(event_loop, launch)
}

fn render_instead(source: &Source, setup: &Setup) -> Result<()> {
    let path = std::path::absolute(format!("lampwick-{source}.png"))?;
    let out = PictureFile::new(path.clone()).map_err(anyhow::Error::msg)?;
    render::run(&Render {
        source: source.clone(),
        out,
        setup: setup.clone(),
    })?;
    console::tell(format_args!(
        "There is no display, so the first frame was saved as {}",
        path.display()
    ));
    Ok(())
}
