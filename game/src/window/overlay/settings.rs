//! Widgets for what the flags set.

use egui::{Slider, SliderClamping, Ui};
use lampwick::{DebugView, Settings};

use super::{
    effects,
    widgets::{choice, menu, row},
};
use crate::{flags::Named, stage::Stage};

pub fn show(ui: &mut Ui, stage: &mut Stage, settings: &mut Settings) {
    egui::Grid::new("settings").num_columns(2).show(ui, |ui| {
        row(ui, "path", |ui| choice(ui, &mut settings.path));
        row(ui, "shadows", |ui| {
            ui.checkbox(&mut settings.shadows.directional, "sun");
            ui.checkbox(&mut settings.shadows.local, "local");
        });
        row(ui, "shadow filter", |ui| {
            choice(ui, &mut settings.shadows.filter)
        });
        row(ui, "lights", |ui| {
            ui.checkbox(&mut settings.group_far_lights, "group far ones");
        });
        row(ui, "meshes", |ui| {
            ui.checkbox(&mut settings.cull_occluded, "occlusion");
            ui.checkbox(&mut settings.levels_of_detail, "LOD");
            ui.checkbox(&mut settings.merge_meshes, "merge");
        });
        row(ui, "EV100", |ui| {
            stage.edit_camera(|camera| {
                ui.add(
                    Slider::new(&mut camera.ev100, -6.0..=18.0)
                        .max_decimals(1)
                        .clamping(SliderClamping::Edits),
                );
            });
        });
        row(ui, "tone curve", |ui| choice(ui, &mut settings.tone_curve));
        effects::rows(ui, stage, &mut settings.effects);
        row(ui, "scale", |ui| {
            ui.spacing_mut().slider_width = 60.0;
            let slider =
                Slider::new(&mut settings.render_scale, 0.1..=2.0).clamping(SliderClamping::Edits);
            stage.adapts_resolution &= !ui.add(slider.step_by(0.05).max_decimals(2)).changed();
            ui.checkbox(&mut stage.adapts_resolution, "auto");
        });
        row(ui, "debug view", |ui| {
            let views = DebugView::ALL
                .iter()
                .map(|&(name, view)| (name, Some(view)));
            let shown = settings.debug.map_or("off", Named::name);
            menu(
                ui,
                &mut settings.debug,
                shown,
                [("off", None)].into_iter().chain(views),
            );
        });
    });
}
