//! Lists why the pixel under the cursor has its colour.

use egui::{Color32, Rgba, Ui, vec2};
use lampwick::{
    DirectionalLight, Explanation, Name, PointLight, RectLight, SpotLight, TubeLight, View,
    glam::Vec3,
    hecs::{Entity, World},
};

use super::controls::Controls;

/// Dimmer lights are summed in one row.
const MOST_ROWS: usize = 10;
/// Less than this would read as zero.
const FAINTEST: f32 = 0.0005;

/// The answer comes a frame or two later, so nothing waits for the GPU.
pub fn ask_about_cursor(ui: &egui::Context, view: &mut View) {
    if let Some(cursor) = Controls::cursor(ui).filter(|cursor| cursor.min_element() >= 0.0) {
        view.explain(cursor.as_uvec2());
    }
}

pub fn show(ui: &mut Ui, world: &World, view: &mut View) {
    let tone_curve = view.settings.tone_curve;
    let Some(explanation) = view.explanation() else {
        ui.weak("Point at the picture.");
        return;
    };
    let shown = srgb(tone_curve.apply(explanation.color));
    ui.horizontal(|ui| {
        egui::color_picker::show_color(ui, shown, vec2(48.0, 32.0));
        ui.vertical(|ui| {
            ui.monospace(format!(
                "RGB {:3} {:3} {:3}",
                shown.r(),
                shown.g(),
                shown.b()
            ));
            ui.weak(format!(
                "at pixel {}, {}",
                explanation.pixel.x, explanation.pixel.y
            ));
        });
    });
    if let Some(surface) = &explanation.surface {
        egui::Grid::new("surface").show(ui, |ui| {
            for (name, value) in [
                ("surface", describe(world, surface.entity)),
                ("position", triple(surface.position, 2)),
                ("normal", triple(surface.normal, 2)),
                ("albedo", triple(surface.albedo, 2)),
                ("metallic", format!("{:6.2}", surface.metallic)),
                ("roughness", format!("{:6.2}", surface.roughness)),
            ] {
                ui.label(name);
                ui.monospace(value);
                ui.end_row();
            }
        });
    }
    ui.add_space(6.0);
    egui::Grid::new("parts")
        .striped(true)
        .min_col_width(0.0)
        .show(ui, |ui| parts(ui, world, explanation));
}

/// Rows of linear light that add up to the last.
fn parts(ui: &mut Ui, world: &World, explanation: &Explanation) {
    let mut row = |name: &str, light: Vec3| {
        let hue = light.max(Vec3::ZERO) / light.max_element().max(1e-6);
        egui::color_picker::show_color(ui, srgb(hue), vec2(10.0, 10.0));
        ui.label(name);
        ui.monospace(triple(light, 3));
        ui.end_row();
    };
    let (listed, rest) = explanation
        .lights
        .split_at(explanation.lights.len().min(MOST_ROWS));
    for light in listed {
        let shadow = 100.0 * (1.0 - light.visibility);
        let note = if shadow >= 0.5 {
            format!("\n{shadow:.0}% in shadow")
        } else {
            String::new()
        };
        row(&(describe(world, light.entity) + &note), light.contribution);
    }
    if !rest.is_empty() {
        row(
            &format!("{} more", rest.len()),
            rest.iter().map(|light| light.contribution).sum(),
        );
    }
    if let Some(brightest) = explanation.groups.first() {
        let (groups, lights) = (
            &explanation.groups,
            explanation
                .groups
                .iter()
                .map(|group| group.lights)
                .sum::<u32>(),
        );
        let name = format!(
            "{lights} lights in {} groups\nthe brightest of {}",
            groups.len(),
            brightest.lights
        );
        row(&name, groups.iter().map(|group| group.contribution).sum());
    }
    let Explanation {
        ambient,
        emission,
        fog,
        blended,
        background,
        color,
        ..
    } = *explanation;
    let others = [
        ("ambient", ambient),
        ("emission", emission),
        ("fog", fog),
        ("blended", blended),
        ("background", background),
    ];
    for (name, light) in others
        .into_iter()
        .filter(|(_, light)| light.abs().max_element() >= FAINTEST)
    {
        row(name, light);
    }
    row("sum", color);
}

fn describe(world: &World, entity: Entity) -> String {
    let kind = match world.entity(entity) {
        Ok(found) if let Some(name) = found.get::<&Name>() => return name.0.to_string(),
        Ok(found) if found.has::<DirectionalLight>() => "directional",
        Ok(found) if found.has::<PointLight>() => "point",
        Ok(found) if found.has::<SpotLight>() => "spot",
        Ok(found) if found.has::<RectLight>() => "rectangle",
        Ok(found) if found.has::<TubeLight>() => "tube",
        _ => "entity",
    };
    format!("{kind} #{}", entity.id())
}

fn triple(value: Vec3, decimals: usize) -> String {
    value
        .to_array()
        .map(|part| format!("{part:6.decimals$}"))
        .join(" ")
}

fn srgb(linear: Vec3) -> Color32 {
    Rgba::from_rgb(linear.x, linear.y, linear.z).into()
}
