//! The tools that every window has: figures, settings, puffin's profiler and the explained pixel.

mod effects;
mod figures;
mod settings;
mod widgets;

use egui::{Align2, CollapsingHeader, Key, vec2};
use figures::FrameTimes;
use lampwick::View;
use puffin_egui::GlobalProfilerUi;

use crate::{
    stage::Stage,
    ui::{Controls, explain},
};

const MARGIN: f32 = 8.0;

#[derive(Default)]
pub struct Overlay {
    frame_times: FrameTimes,
    tools_open: bool,
    explaining: bool,
    /// It gathers frames only while it exists.
    profiler: Option<GlobalProfilerUi>,
}

impl Overlay {
    pub fn is_profiling(&self) -> bool {
        self.profiler.is_some()
    }

    pub fn show(
        &mut self,
        ui: &egui::Context,
        stage: &mut Stage,
        view: &mut View,
        frame_seconds: f32,
    ) {
        self.frame_times.push(frame_seconds);
        let mut profiling = self.is_profiling();
        let panel = egui::Window::new("overlay")
            .title_bar(false)
            .resizable(false);
        panel
            .anchor(Align2::RIGHT_TOP, vec2(-MARGIN, MARGIN))
            .frame(translucent(ui))
            .show(ui, |ui| {
                ui.horizontal(|ui| {
                    ui.monospace(format!("{:3.0} fps", 1e3 / self.frame_times.median_ms()));
                    switch(ui, Key::F1, "tools", &mut self.tools_open);
                    switch(ui, Key::F2, "profiler", &mut profiling);
                    switch(ui, Key::F3, "explain", &mut self.explaining);
                });
                if self.tools_open {
                    let room = ui.ctx().available_rect().height() - 8.0 * MARGIN;
                    let scroll = egui::ScrollArea::vertical()
                        .max_height(room)
                        .min_scrolled_height(room);
                    scroll.show(ui, |ui| self.tools(ui, stage, view));
                }
            });
        view.settings.time_passes = self.tools_open;

        if self.explaining {
            explain::ask_about_cursor(ui, view);
            let panel = egui::Window::new("This pixel")
                .open(&mut self.explaining)
                .resizable(false);
            let corner = ui.available_rect().left_top() + vec2(MARGIN, 80.0);
            panel
                .default_pos(corner)
                .frame(translucent(ui))
                .show(ui, |ui| explain::show(ui, &stage.world, view));
        }
        if !(profiling && self.profiler.get_or_insert_default().window(ui)) {
            self.profiler = None;
        }
    }

    fn tools(&self, ui: &mut egui::Ui, stage: &mut Stage, view: &mut View) {
        self.frame_times.graph(ui);
        let section = |title| CollapsingHeader::new(title).default_open(true);
        section("Settings").show(ui, |ui| settings::show(ui, stage, &mut view.settings));
        section("GPU passes").show(ui, |ui| figures::passes(ui, view.stats()));
        section("Counters").show(ui, |ui| figures::counters(ui, view.stats()));
    }
}

/// A button that a key presses too.
fn switch(ui: &mut egui::Ui, key: Key, name: &str, on: &mut bool) {
    ui.toggle_value(on, format!("{} {name}", key.name()));
    *on ^= Controls::pressed(ui.ctx(), key);
}

fn translucent(ui: &egui::Context) -> egui::Frame {
    egui::Frame::window(&ui.style())
        .fill(egui::Color32::from_black_alpha(215))
        .shadow(egui::Shadow::NONE)
}
