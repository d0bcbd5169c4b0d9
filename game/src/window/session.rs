//! One scene in one window, frame after frame.

use std::{sync::Arc, time::Instant};

use anyhow::{Context, Result};
use egui::{Key, Modifiers};
use lampwick::View;
use winit::{dpi::LogicalSize, event::WindowEvent, event_loop::ActiveEventLoop, window::Window};

use super::{
    losses::{Losses, MOST_RETRIES},
    overlay::Overlay,
    pacer::Pacer,
    screen::Screen,
};
use crate::{
    flags::Setup,
    output::Profiler,
    scenes::Scene,
    stage::{Shadows, Stage},
    ui::Controls,
};

/// After a stall, such as being minimised, the scene moves on by no more than this many seconds.
const LONGEST_STEP: f32 = 0.25;

/// What is ready before winit allows a window.
pub struct Launch {
    pub title: String,
    pub stage: Stage,
    pub scene: Box<dyn Scene>,
    pub setup: Setup,
    pub profiler: Profiler,
}

pub struct Session {
    window: Arc<Window>,
    /// `None` only while it is being replaced: a window can't have two surfaces.
    screen: Option<Screen>,
    stage: Stage,
    scene: Box<dyn Scene>,
    view: View,
    overlay: Overlay,
    pacer: Pacer,
    losses: Losses,
    profiler: Profiler,
    /// The `--shadows` flag, which also goes for lights that are spawned later.
    shadows: Option<Shadows>,
    last_frame: Instant,
}

impl Session {
    pub fn open(event_loop: &ActiveEventLoop, launch: Launch) -> Result<Self> {
        let Launch {
            title,
            mut stage,
            scene,
            setup,
            profiler,
        } = launch;
        // Windowing systems count physical pixels in 16 bits.
        let scale = event_loop
            .available_monitors()
            .map(|monitor| monitor.scale_factor())
            .fold(1.0, f64::max);
        let size = setup.size.min(lampwick::glam::UVec2::splat(
            (f64::from(i16::MAX) / scale) as u32,
        ));
        let attributes = Window::default_attributes()
            .with_title(title)
            .with_inner_size(LogicalSize::new(size.x, size.y));
        let window = Arc::new(
            event_loop
                .create_window(attributes)
                .context("can't open a window")?,
        );
        let mut screen = Screen::new(event_loop, &window)?;
        let view = setup.look.view_of(&mut stage, &mut screen.gpu)?;
        window.request_redraw();
        Ok(Self {
            window,
            screen: Some(screen),
            stage,
            scene,
            view,
            overlay: Overlay::default(),
            pacer: Pacer::default(),
            losses: Losses::default(),
            profiler,
            shadows: setup.look.shadows,
            last_frame: Instant::now(),
        })
    }

    pub fn handle(&mut self, event_loop: &ActiveEventLoop, event: &WindowEvent) -> Result<()> {
        let Some(mut screen) = self.screen.take() else {
            return Ok(());
        };
        screen.take_event(event);
        let mut outcome = Ok(());
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            // Each frame asks for the next. Once that stops, any event will start it again.
            WindowEvent::RedrawRequested if self.window.is_minimized() == Some(true) => {}
            WindowEvent::RedrawRequested => {
                outcome = self
                    .frame(event_loop, &mut screen)
                    .and(self.profiler.end_frame())
            }
            _ => self.window.request_redraw(),
        }
        if screen.gpu.is_lost() {
            if !self.losses.may_retry(Instant::now()) {
                let advice = "try a smaller --size, a newer driver or another WGPU_BACKEND";
                return screen.gpu.check().context(format!(
                    "gave up after {MOST_RETRIES} new devices; {advice}"
                ));
            }
            // The assets are in main memory, so a new renderer needs only to be shown the same
            // stage.
            log::warn!("the graphics device was lost, and is being opened again");
            // Direct3D 12 opens no new device while anything holds on to the lost one.
            drop(screen);
            screen = Screen::new(event_loop, &self.window)?;
            self.window.request_redraw();
            outcome = Ok(());
        }
        self.screen = Some(screen);
        outcome
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop, screen: &mut Screen) -> Result<()> {
        puffin::profile_scope!("frame");
        let Some(target) = screen.next_target()? else {
            return Ok(());
        };
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now())
            .elapsed()
            .as_secs_f32();
        self.view.settings.frame_seconds = seconds;
        if self.stage.adapts_resolution {
            self.pacer
                .adapt(seconds, &mut self.view.settings, &self.stage.settings);
        }

        let (ui, entities) = (screen.begin_ui(), self.stage.world.len());
        {
            puffin::profile_scope!("panels");
            self.scene.ui(&mut self.stage, &mut self.view, &ui);
            self.overlay
                .show(&ui, &mut self.stage, &mut self.view, seconds);
        }
        self.profiler.set_watched(self.overlay.is_profiling());
        let [quits, loses_device, loses_surface] = [Key::Q, Key::L, Key::U]
            .map(|key| ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, key)));
        if quits {
            event_loop.exit();
        }
        // Real losses are too rare to wait for, so two keys rehearse them.
        if loses_device {
            screen.gpu.device.destroy();
        }
        {
            puffin::profile_scope!("move the scene");
            self.scene.update(
                &mut self.stage,
                &Controls::read(&ui, &self.view),
                seconds.min(LONGEST_STEP),
            );
        }
        if let Some(shadows) = self.shadows.filter(|_| self.stage.world.len() != entities) {
            shadows.mark_lights(&mut self.stage.world);
        }

        screen.present(target, &self.stage, &mut self.view)?;
        if loses_surface {
            screen.lose_surface();
        }
        self.window.request_redraw();
        Ok(())
    }
}
