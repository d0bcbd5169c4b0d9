//! The flags for puffin's profiles.

use std::path::PathBuf;

use anyhow::Result;

use super::values::number_in;
use crate::output::{Profiler, files::Output};

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Profiling")]
pub struct ProfileFlags {
    /// Serve profiles to puffin_viewer, on this machine only
    #[arg(long)]
    profile: bool,
    /// The port for --profile
    #[arg(long, value_name = "PORT", default_value_t = puffin_http::DEFAULT_PORT, requires = "profile")]
    #[arg(value_parser = number_in(1..=u16::MAX))]
    profile_port: u16,
    /// Save every frame's profile, for puffin_viewer
    #[arg(long, value_name = "X.puffin")]
    profile_out: Option<PathBuf>,
}

impl ProfileFlags {
    pub fn output(&self) -> Output<'_> {
        Output {
            flag: "--profile-out",
            path: self.profile_out.as_deref(),
        }
    }

    pub fn start(&self) -> Result<Profiler> {
        Profiler::start(
            self.profile.then_some(self.profile_port),
            self.profile_out.clone(),
        )
    }
}
