//! The flags of `bench`.

use std::path::PathBuf;

use clap::Args;

use crate::{
    flags::{
        ProfileFlags, Setup,
        values::{self, number_in},
    },
    output::PictureFile,
    scenes::Source,
};

#[derive(Args)]
pub struct Bench {
    #[arg(value_name = "SCENE|FILE", help = Source::help(), value_parser = values::source())]
    pub source: Source,
    /// How many frames to time
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = number_in(1..=1_000_000_u32))]
    pub frames: u32,
    /// Save the last frame
    #[arg(long, short, value_name = "X.png|X.jpg|X.exr", value_parser = values::picture_file())]
    pub out: Option<PictureFile>,
    /// Save the results
    #[arg(long, value_name = "X.json", value_parser = values::new_file())]
    pub json: Option<PathBuf>,
    /// Save a log-log chart of frame time against lights
    #[arg(long, value_name = "X.svg", value_parser = values::new_file())]
    pub plot: Option<PathBuf>,
    #[command(flatten)]
    pub setup: Setup,
    #[command(flatten)]
    pub profile: ProfileFlags,
}
