//! Showing a scene in a window.

mod losses;
mod overlay;
mod pacer;
mod painter;
mod screen;
mod session;

use anyhow::{Context, Result};
use session::Session;
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    window::WindowId,
};

use crate::{
    cli::{Render, Setup},
    console,
    headless::{self, PictureFile},
    outputs,
    profiling::{ProfileFlags, Profiler},
    scenes::{Scene, Source},
    stage::Stage,
};

/// The `play` and `view` commands.
pub fn play(source: &Source, setup: &Setup, profile: &ProfileFlags) -> Result<()> {
    outputs::check(&[profile.output()], source, setup.look.inputs())?;
    let Ok(event_loop) = EventLoop::new() else { return render_instead(source, setup) };
    let profiler = Profiler::start(profile)?;
    let (stage, scene) = source.open(&setup.wishes())?;
    let launch = Launch { title: format!("Lampwick: {source}"), stage, scene, setup: setup.clone(), profiler };
    let mut app = App { launch: Some(launch), session: None, outcome: Ok(()) };
    event_loop.run_app(&mut app).context("the window failed")?;
    app.outcome
}

fn render_instead(source: &Source, setup: &Setup) -> Result<()> {
    let path = std::path::absolute(format!("lampwick-{source}.png"))?;
    let out = PictureFile::new(path.clone()).map_err(anyhow::Error::msg)?;
    headless::render(&Render { source: source.clone(), out, setup: setup.clone() })?;
    console::tell(format_args!("There is no display, so the first frame was saved as {}", path.display()));
    Ok(())
}

/// What is ready before winit allows a window.
struct Launch {
    title: String,
    stage: Stage,
    scene: Box<dyn Scene>,
    setup: Setup,
    profiler: Profiler,
}

struct App {
    launch: Option<Launch>,
    session: Option<Session>,
    outcome: Result<()>,
}

impl App {
    fn exit_on_error(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(launch) = self.launch.take() {
            let outcome = Session::open(event_loop, launch).map(|session| self.session = Some(session));
            self.exit_on_error(event_loop, outcome);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(session) = self.session.as_mut().filter(|_| !event_loop.exiting()) {
            let outcome = session.handle(event_loop, &event);
            self.exit_on_error(event_loop, outcome);
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while its display is still connected.
        self.session = None;
    }
}
