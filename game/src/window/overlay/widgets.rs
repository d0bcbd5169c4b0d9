//! The rows and menus of the settings panel.

use egui::{ComboBox, Ui};

use crate::flags::Named;

pub fn row(ui: &mut Ui, name: &str, widgets: impl FnOnce(&mut Ui)) {
    ui.label(name);
    ui.push_id(name, |ui| ui.horizontal(widgets));
    ui.end_row();
}

pub fn choice<T: Named>(ui: &mut Ui, value: &mut T) {
    menu(ui, value, value.name(), T::ALL.iter().copied());
}

pub fn menu<T: PartialEq>(
    ui: &mut Ui,
    value: &mut T,
    shown: &str,
    choices: impl Iterator<Item = (&'static str, T)>,
) {
    ComboBox::from_id_salt("menu")
        .selected_text(shown)
        .height(f32::INFINITY)
        .show_ui(ui, |ui| {
            for (name, choice) in choices {
                ui.selectable_value(value, choice, name);
            }
        });
}
