//! Where a frame's time goes, and what it drew.

use std::collections::VecDeque;

use egui::{Align, Align2, Color32, FontId, Layout, Rect, Sense, Ui, pos2, vec2};
use lampwick::Stats;

use crate::{flags::Named, output::readout};

const WIDTH: f32 = 270.0;
const GRAPHED_FRAMES: usize = 135;
const AMBER: Color32 = Color32::from_rgb(240, 170, 70);
const RED: Color32 = Color32::from_rgb(235, 90, 80);

/// The latest frames' times in milliseconds, the newest first.
#[derive(Default)]
pub struct FrameTimes(VecDeque<f32>);

impl FrameTimes {
    pub fn push(&mut self, seconds: f32) {
        self.0.truncate(GRAPHED_FRAMES - 1);
        self.0.push_front(seconds * 1e3);
    }

    /// The median time of the last few frames.
    pub fn median_ms(&self) -> f32 {
        readout::median(self.0.iter().take(21).map(|&time| time.into())) as f32
    }

    /// A bar for each frame, red if it took over twice the median.
    pub fn graph(&self, ui: &mut Ui) {
        let (response, painter) =
            ui.allocate_painter(vec2(WIDTH + ui.spacing().indent, 56.0), Sense::hover());
        let (area, median) = (response.rect, self.median_ms());
        painter.rect_filled(area, 2.0, ui.visuals().extreme_bg_color);
        let width = area.width() / GRAPHED_FRAMES as f32;
        for (age, &time) in self.0.iter().enumerate() {
            let right = area.right() - age as f32 * width;
            let top = area.bottom() - area.height() * (time / (2.5 * median)).min(1.0);
            let bar = Rect::from_min_max(pos2(right - width, top), pos2(right, area.bottom()));
            painter.rect_filled(
                bar,
                0.0,
                if time > 2.0 * median { RED } else { AMBER }.gamma_multiply(0.7),
            );
        }
        let caption = format!(
            "{median:.1} ms, worst {:.1}",
            self.0.iter().copied().fold(0.0, f32::max)
        );
        let corner = area.left_top() + vec2(4.0, 2.0);
        painter.text(
            corner,
            Align2::LEFT_TOP,
            caption,
            FontId::monospace(11.0),
            Color32::WHITE,
        );
    }
}

pub fn passes(ui: &mut Ui, stats: &Stats) {
    let times = readout::pass_times(stats);
    if times.is_empty() {
        ui.weak("The device has reported no times.");
    }
    let total: f64 = times.iter().map(|pass| pass.milliseconds).sum();
    for readout::PassTime {
        name,
        milliseconds: time,
    } in times
    {
        let mut bar = row(ui, name, &format!("{time:.2} ms"));
        bar.set_width(bar.width() * (time / total.max(1e-9)) as f32);
        ui.painter()
            .rect_filled(bar, 2.0, AMBER.gamma_multiply(0.25));
    }
}

pub fn counters(ui: &mut Ui, stats: &Stats) {
    row(ui, "path", stats.path.name());
    for counter in readout::counters(stats) {
        row(ui, counter.name, &counter.text);
    }
}

fn row(ui: &mut Ui, name: &str, value: &str) -> Rect {
    let row = ui.allocate_ui_with_layout(
        vec2(WIDTH, 14.0),
        Layout::left_to_right(Align::Center),
        |ui| {
            ui.label(name);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.monospace(value)
            });
        },
    );
    row.response.rect
}
