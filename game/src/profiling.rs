//! Where puffin's frames go: to `puffin_viewer`, to a file, or nowhere.

use std::{
    fs::File,
    io::Write,
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
    sync::{Arc, mpsc},
};

use anyhow::{Context, Result};
use puffin::{FrameData, FrameSinkId, GlobalProfiler};

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Profiling")]
pub struct ProfileFlags {
    /// Serve profiles to puffin_viewer, on this machine only
    #[arg(long)]
    profile: bool,
    /// The port for --profile
    #[arg(long, value_name = "PORT", default_value_t = puffin_http::DEFAULT_PORT, requires = "profile")]
    #[arg(value_parser = crate::cli::number_in(1..=u16::MAX))]
    profile_port: u16,
    /// Save every frame's profile, for puffin_viewer
    #[arg(long, value_name = "X.puffin")]
    profile_out: Option<PathBuf>,
}

/// While it has nowhere to send frames, puffin's scopes stay off and cost one atomic load each.
pub struct Profiler {
    server: Option<puffin_http::Server>,
    capture: Option<Capture>,
}

impl Profiler {
    pub fn start(flags: &ProfileFlags) -> Result<Self> {
        let server = flags.profile.then(|| serve(flags.profile_port)).transpose()?;
        let capture = flags.profile_out.clone().map(Capture::create).transpose()?;
        let profiler = Self { server, capture };
        profiler.set_watched(false);
        Ok(profiler)
    }

    /// Says whether something else, such as the window's profiler, wants frames too.
    pub fn set_watched(&self, watched: bool) {
        puffin::set_scopes_on(watched || self.server.is_some() || self.capture.is_some());
    }

    /// Call it outside of all scopes.
    pub fn end_frame(&mut self) -> Result<()> {
        if puffin::are_scopes_on() {
            GlobalProfiler::lock().new_frame();
        }
        self.capture.as_mut().map_or(Ok(()), Capture::save_new_frames)
    }
}

fn serve(port: u16) -> Result<puffin_http::Server> {
    let address = SocketAddr::from((Ipv4Addr::LOCALHOST, port)).to_string();
    let server = puffin_http::Server::new(&address).with_context(|| format!("can't serve profiles on {address}"))?;
    eprintln!("Serving profiles. To see them, run: puffin_viewer --url {address}");
    Ok(server)
}

/// A file that grows by a frame at a time, so it takes no memory and survives a Ctrl+C.
struct Capture {
    path: PathBuf,
    file: File,
    sink: FrameSinkId,
    frames: mpsc::Receiver<Arc<FrameData>>,
}

impl Capture {
    fn create(path: PathBuf) -> Result<Self> {
        let file = File::create(&path).map_err(anyhow::Error::from).and_then(|mut file| {
            // A capture of no frames is the format's header.
            puffin::FrameView::default().write(&mut file)?;
            Ok(file)
        });
        let file = file.with_context(|| format!("can't write {}", path.display()))?;
        let (sender, frames) = mpsc::channel();
        let mut profiler = GlobalProfiler::lock();
        let sink = profiler.add_sink(Box::new(move |frame| _ = sender.send(frame)));
        profiler.emit_scope_snapshot();
        Ok(Self { path, file, sink, frames })
    }

    fn save_new_frames(&mut self) -> Result<()> {
        for frame in self.frames.try_iter() {
            let mut bytes = Vec::new();
            frame.write_into(None, &mut bytes)?;
            self.file.write_all(&bytes).with_context(|| format!("can't write {}", self.path.display()))?;
        }
        Ok(())
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        GlobalProfiler::lock().remove_sink(self.sink);
    }
}
