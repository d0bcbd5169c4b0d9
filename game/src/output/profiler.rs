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

use super::{console, files::cant_write};

/// While it has nowhere to send frames, puffin's scopes stay off and cost one atomic load each.
pub struct Profiler {
    server: Option<puffin_http::Server>,
    capture: Option<Capture>,
}

impl Profiler {
    /// Serves frames on a port, saves them to a file, or does both or neither.
    pub fn start(port: Option<u16>, file: Option<PathBuf>) -> Result<Self> {
        let server = port.map(serve).transpose()?;
        let capture = file.map(Capture::new);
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
        self.capture.as_mut().map_or(Ok(()), |capture| {
            capture
                .save_new_frames()
                .with_context(|| cant_write(&capture.path))
        })
    }
}

fn serve(port: u16) -> Result<puffin_http::Server> {
    let address = SocketAddr::from((Ipv4Addr::LOCALHOST, port)).to_string();
    let server = puffin_http::Server::new(&address)
        .with_context(|| format!("can't serve profiles on {address}"))?;
    console::tell(format_args!(
        "Serving profiles. To see them, run: puffin_viewer --url {address}"
    ));
    Ok(server)
}

/// A file that grows by a frame at a time, so it takes no memory and survives a Ctrl+C.
struct Capture {
    path: PathBuf,
    /// `None` until the first frame, so that a run that never starts spares the last capture.
    file: Option<File>,
    sink: FrameSinkId,
    frames: mpsc::Receiver<Arc<FrameData>>,
}

impl Capture {
    fn new(path: PathBuf) -> Self {
        let (sender, frames) = mpsc::channel();
        let mut profiler = GlobalProfiler::lock();
        let sink = profiler.add_sink(Box::new(move |frame| _ = sender.send(frame)));
        profiler.emit_scope_snapshot();
        Self {
            path,
            file: None,
            sink,
            frames,
        }
    }

    fn save_new_frames(&mut self) -> Result<()> {
        for frame in self.frames.try_iter() {
            let mut bytes = Vec::new();
            let file = match &mut self.file {
                Some(file) => file,
                unopened => {
                    // A capture of no frames is the format's header.
                    puffin::FrameView::default().write(&mut bytes)?;
                    unopened.insert(File::create(&self.path)?)
                }
            };
            frame.write_into(None, &mut bytes)?;
            file.write_all(&bytes)?;
        }
        Ok(())
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        GlobalProfiler::lock().remove_sink(self.sink);
    }
}
