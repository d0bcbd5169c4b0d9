//! Widgets for what the flags set.

use egui::{ComboBox, Slider, SliderClamping, Ui};
use lampwick::{DebugView, Settings};

use crate::{look::Named, stage::Stage};

pub fn show(ui: &mut Ui, stage: &mut Stage, settings: &mut Settings) {
    egui::Grid::new("settings").num_columns(2).show(ui, |ui| {
        row(ui, "path", |ui| choice(ui, &mut settings.path));
        row(ui, "shadows", |ui| {
            ui.checkbox(&mut settings.shadows.directional, "sun");
            ui.checkbox(&mut settings.shadows.local, "local");
        });
        row(ui, "shadow filter", |ui| choice(ui, &mut settings.shadows.filter));
        row(ui, "EV100", |ui| {
            stage.edit_camera(|camera| {
                ui.add(Slider::new(&mut camera.ev100, -6.0..=18.0).max_decimals(1).clamping(SliderClamping::Edits));
            });
        });
        row(ui, "tone curve", |ui| choice(ui, &mut settings.tone_curve));
        super::effects::rows(ui, stage, &mut settings.effects);
        row(ui, "scale", |ui| {
            ui.spacing_mut().slider_width = 60.0;
            let slider = Slider::new(&mut settings.render_scale, 0.1..=2.0).clamping(SliderClamping::Edits);
            stage.adapts_resolution &= !ui.add(slider.step_by(0.05).max_decimals(2)).changed();
            ui.checkbox(&mut stage.adapts_resolution, "auto");
        });
        row(ui, "debug view", |ui| {
            let views = DebugView::ALL.iter().map(|&(name, view)| (name, Some(view)));
            let shown = settings.debug.map_or("off", Named::name);
            menu(ui, &mut settings.debug, shown, [("off", None)].into_iter().chain(views));
        });
    });
}

pub(super) fn row(ui: &mut Ui, name: &str, widgets: impl FnOnce(&mut Ui)) {
    ui.label(name);
    ui.push_id(name, |ui| ui.horizontal(widgets));
    ui.end_row();
}

fn choice<T: Named>(ui: &mut Ui, value: &mut T) {
    menu(ui, value, value.name(), T::ALL.iter().copied());
}

fn menu<T: PartialEq>(ui: &mut Ui, value: &mut T, shown: &str, choices: impl Iterator<Item = (&'static str, T)>) {
    ComboBox::from_id_salt("menu").selected_text(shown).height(f32::INFINITY).show_ui(ui, |ui| {
        for (name, choice) in choices {
            ui.selectable_value(value, choice, name);
        }
    });
}
