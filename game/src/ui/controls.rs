//! What the player is doing, free of any window, so that tests and benchmarks can play too.

use egui::{Event, Key, PointerButton};
use lampwick::{
    Ray, View,
    glam::{Vec2, Vec3, vec2},
};

/// The player's wishes for one frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Controls {
    /// Which way to walk: x is right and y is towards the viewer, as the world's x and z. At most 1
    /// long.
    pub walk: Vec2,
    /// The ray under the cursor.
    pub aim: Option<Ray>,
    /// How far the cursor was dragged with the left button, in heights of the window.
    pub turn: Vec2,
    /// How far it was dragged with the right or middle button.
    pub pan: Vec2,
    /// How far the wheel was turned to come nearer, in heights of the window.
    pub zoom: f32,
}

impl Controls {
    /// Reads whatever input the panels have left. Call it after they are shown.
    pub fn read(ui: &egui::Context, view: &View) -> Self {
        let (typing, on_panel) = (
            ui.wants_keyboard_input(),
            ui.is_pointer_over_area() || ui.is_using_pointer(),
        );
        let aim = Self::cursor(ui).and_then(|cursor| view.ray(cursor));
        let height = ui.content_rect().height();
        ui.input(|input| {
            let held = |keys: [Key; 2]| {
                f32::from(!typing && keys.into_iter().any(|key| input.key_down(key)))
            };
            let right = held([Key::D, Key::ArrowRight]) - held([Key::A, Key::ArrowLeft]);
            let back = held([Key::S, Key::ArrowDown]) - held([Key::W, Key::ArrowUp]);
            let mouse = |moved: egui::Vec2| {
                if on_panel {
                    Vec2::ZERO
                } else {
                    vec2(moved.x, moved.y) / height
                }
            };
            let drag = |button| {
                mouse(input.pointer.delta()) * f32::from(input.pointer.button_down(button))
            };
            Self {
                walk: vec2(right, back).normalize_or_zero(),
                aim,
                turn: drag(PointerButton::Primary),
                pan: drag(PointerButton::Secondary) + drag(PointerButton::Middle),
                zoom: mouse(input.smooth_scroll_delta).y,
            }
        })
    }

    /// Whether a key went down since the last frame. Holding it doesn't count again.
    pub fn pressed(ui: &egui::Context, wanted: Key) -> bool {
        let is_press = |event: &Event| matches!(event, Event::Key { key, pressed: true, repeat: false, .. } if *key == wanted);
        !ui.wants_keyboard_input() && ui.input(|input| input.events.iter().any(is_press))
    }

    /// The cursor's place in the target's pixels, while it is over the picture.
    pub fn cursor(ui: &egui::Context) -> Option<Vec2> {
        let at = ui
            .pointer_hover_pos()
            .filter(|_| !ui.is_pointer_over_area())?;
        Some(vec2(at.x, at.y) * ui.pixels_per_point())
    }

    /// The point under the cursor at some height above the ground.
    pub fn aim_at_height(&self, height: f32) -> Option<Vec3> {
        self.aim?.hit_plane(Vec3::Y * height, Vec3::Y)
    }
}
