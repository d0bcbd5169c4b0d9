//! Showing a scene in a window.

mod losses;
mod overlay;
mod pacer;
mod painter;
mod screen;
mod session;

use anyhow::{Context, Result};
pub use session::Launch;
use session::Session;
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    window::WindowId,
};

/// Runs until the window is closed.
pub fn show(event_loop: EventLoop<()>, launch: Launch) -> Result<()> {
    let mut app = App {
        launch: Some(launch),
        session: None,
        outcome: Ok(()),
    };
    event_loop.run_app(&mut app).context("the window failed")?;
    app.outcome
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
            let outcome =
                Session::open(event_loop, launch).map(|session| self.session = Some(session));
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
