//! Widgets for the environment and the effects.

use egui::{DragValue, Ui};
use lampwick::{Effects, Environment, ReflectionProbe};

use super::widgets::row;
use crate::{flags::effects::turn, stage::Stage};

pub fn rows(ui: &mut Ui, stage: &mut Stage, effects: &mut Effects) {
    row(ui, "auto exposure", |ui| {
        if let Some(exposure) = switch(ui, &mut effects.auto_exposure) {
            ui.add(
                DragValue::new(&mut exposure.compensation)
                    .range(-5.0..=5.0)
                    .speed(0.02)
                    .suffix(" stops"),
            );
        }
    });
    row(ui, "occlusion", |ui| {
        if let Some(occlusion) = switch(ui, &mut effects.ambient_occlusion) {
            let speed = 0.01 * occlusion.radius;
            ui.add(
                DragValue::new(&mut occlusion.radius)
                    .range(1e-4..=1e4)
                    .speed(speed)
                    .suffix(" m"),
            );
        }
    });
    row(ui, "bloom", |ui| {
        ui.add(
            DragValue::new(&mut effects.bloom)
                .range(0.0..=1.0)
                .speed(0.002),
        );
        ui.checkbox(&mut effects.dither, "dither");
    });
    row(ui, "anti-aliasing", |ui| {
        ui.checkbox(&mut effects.smooth_edges, "edges");
        ui.checkbox(&mut effects.smooth_highlights, "highlights");
    });
    if let Some(environment) = stage
        .world
        .query_mut::<&mut Environment>()
        .into_iter()
        .next()
    {
        row(ui, "environment", |ui| {
            ui.add(
                DragValue::new(&mut environment.intensity)
                    .range(0.0..=1e6)
                    .speed(0.01)
                    .prefix("× "),
            );
            ui.drag_angle(&mut environment.rotation);
            ui.checkbox(&mut environment.is_background, "shown");
        });
    }
    let probes: Vec<_> = stage
        .world
        .query_mut::<&mut ReflectionProbe>()
        .into_iter()
        .collect();
    if !probes.is_empty() {
        row(ui, "reflection probes", |ui| {
            ui.checkbox(&mut effects.reflection_probes, "on");
            if ui.button("capture").clicked() {
                probes.into_iter().for_each(ReflectionProbe::recapture);
            }
        });
    }
}

/// A checkbox for an effect, and its numbers if it is on.
fn switch<'a, T: Default>(ui: &mut Ui, effect: &'a mut Option<T>) -> Option<&'a mut T> {
    let mut is_on = effect.is_some();
    ui.checkbox(&mut is_on, "on");
    turn(effect, is_on);
    effect.as_mut()
}
