//! What is written over the picture.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, pos2, vec2};
use lampwick::{
    View,
    glam::{Vec2, Vec3},
};

use super::{
    map::{self, LAMPS, STREETS, TOWN},
    mode::Mode,
    rules::{NIGHT, Outcome, Round},
};

const GOLD: Color32 = Color32::from_rgb(255, 205, 120);
const CREAM: Color32 = Color32::from_rgb(245, 238, 225);
const COLD: Color32 = Color32::from_rgb(130, 175, 255);
const URGENT: Color32 = Color32::from_rgb(255, 110, 90);
const SHADE: Color32 = Color32::from_rgba_premultiplied(4, 6, 14, 175);
const MARGIN: f32 = 14.0;
const CONTROLS: &str =
    "WASD walk  ·  mouse aim the lantern  ·  P pause  ·  R restart  ·  Ctrl+Q quit";

pub fn show(ui: &egui::Context, view: &View, mode: Mode, round: &Round, best_score: u32) {
    let painter = &ui.layer_painter(egui::LayerId::background());
    let screen = ui.content_rect();
    if mode != Mode::Title {
        status(painter, screen.left_top() + vec2(MARGIN, MARGIN), round);
    }
    let score = format!("Score {}  ·  best {best_score}", round.score);
    match (mode, round.outcome) {
        (Mode::Title, _) => {
            let goal = format!(
                "Turn your lantern on all {} street lamps before dawn.",
                LAMPS.len()
            );
            banner(painter, screen, "Lamplighter", &goal, "Space to begin");
        }
        (Mode::Paused, _) => banner(painter, screen, "Paused", &score, "Space to go on"),
        (_, Some(Outcome::Won)) => banner(
            painter,
            screen,
            "Every lamp is lit",
            &score,
            "Space to play again",
        ),
        (_, Some(Outcome::Lost)) => banner(
            painter,
            screen,
            "Dawn came first",
            &score,
            "Space to try again",
        ),
        (Mode::Playing, None) => {
            kindling(painter, view, round);
            chart(painter, screen.right_bottom() - vec2(MARGIN, MARGIN), round);
        }
    }
    text(
        painter,
        screen.left_bottom() + vec2(MARGIN, -MARGIN),
        Align2::LEFT_BOTTOM,
        CONTROLS,
        14.0,
        CREAM,
    );
}

fn status(painter: &Painter, corner: Pos2, round: &Round) {
    let card = Rect::from_min_size(corner, vec2(300.0, 58.0));
    painter.rect_filled(card, 8.0, SHADE);
    let inside = card.shrink2(vec2(12.0, 7.0));
    let lamps = format!("{} of {} lamps", round.lit(), LAMPS.len());
    let score = if round.streak > 1 {
        format!("×{}   {}", round.streak, round.score)
    } else {
        round.score.to_string()
    };
    text(
        painter,
        inside.left_top(),
        Align2::LEFT_TOP,
        &lamps,
        20.0,
        GOLD,
    );
    text(
        painter,
        inside.right_top(),
        Align2::RIGHT_TOP,
        &score,
        20.0,
        CREAM,
    );

    let left = (NIGHT - round.elapsed).max(0.0);
    let color = if left < 15.0 { URGENT } else { COLD };
    text(
        painter,
        inside.right_bottom(),
        Align2::RIGHT_BOTTOM,
        &format!("{:.0} s to dawn", left.ceil()),
        13.0,
        color,
    );
    let mut bar = Rect::from_min_size(inside.left_bottom() - vec2(0.0, 10.0), vec2(180.0, 5.0));
    painter.rect_filled(bar, 2.0, Color32::from_white_alpha(25));
    bar.set_width(bar.width() * left / NIGHT);
    painter.rect_filled(bar, 2.0, color);
}

fn banner(painter: &Painter, screen: Rect, title: &str, detail: &str, prompt: &str) {
    let middle = pos2(screen.center().x, screen.bottom() - 125.0);
    painter.rect_filled(
        Rect::from_center_size(middle, vec2(480.0, 140.0)),
        12.0,
        SHADE,
    );
    for (down, words, size, color) in [
        (-32.0, title, 44.0, GOLD),
        (14.0, detail, 17.0, CREAM),
        (44.0, prompt, 17.0, COLD),
    ] {
        text(
            painter,
            middle + vec2(0.0, down),
            Align2::CENTER_CENTER,
            words,
            size,
            color,
        );
    }
}

/// A ring that closes around each lamp that is catching.
fn kindling(painter: &Painter, view: &View, round: &Round) {
    for (lamp, warmth) in LAMPS
        .into_iter()
        .zip(round.warmth)
        .filter(|&(_, warmth)| 0.0 < warmth && warmth < 1.0)
    {
        let Some(head) = view.project(map::on_ground(lamp) + Vec3::Y * super::actors::FLAME_HEIGHT)
        else {
            continue;
        };
        let ring = (0..=32).map(|step| {
            let out =
                Vec2::from_angle(std::f32::consts::TAU * (warmth * step as f32 / 32.0 - 0.25))
                    * 26.0;
            pos2(head.x, head.y) / painter.pixels_per_point() + vec2(out.x, out.y)
        });
        painter.add(Shape::line(ring.collect(), Stroke::new(3.0_f32, GOLD)));
    }
}

/// The streets from above, with the lamps and the player.
fn chart(painter: &Painter, corner: Pos2, round: &Round) {
    const POINTS_PER_METRE: f32 = 2.4;
    let place = |at: Vec2| {
        corner - vec2(8.0, 8.0) + vec2(at.x - TOWN.max.x, at.y - TOWN.max.y) * POINTS_PER_METRE
    };
    painter.rect_filled(
        Rect::from_min_max(place(TOWN.min), place(TOWN.max)).expand(8.0),
        8.0,
        SHADE,
    );
    for street in STREETS {
        painter.rect_filled(
            Rect::from_min_max(place(street.min), place(street.max)),
            0.0,
            Color32::from_rgb(44, 50, 68),
        );
    }
    for (lamp, warmth) in LAMPS.into_iter().zip(round.warmth) {
        if warmth < 1.0 {
            painter.circle_stroke(place(lamp), 3.0, Stroke::new(1.5_f32, COLD));
        } else {
            painter.circle_filled(place(lamp), 3.5, GOLD);
        }
    }
    painter.circle_filled(place(round.position), 3.0, Color32::WHITE);
    painter.line_segment(
        [
            place(round.position),
            place(round.position + 3.5 * round.facing),
        ],
        (1.5, Color32::WHITE),
    );
}

/// Text with a drop shadow, so that it reads against lamps and night alike.
fn text(painter: &Painter, at: Pos2, anchor: Align2, words: &str, size: f32, color: Color32) {
    painter.text(
        at + vec2(1.0, 1.0),
        anchor,
        words,
        FontId::proportional(size),
        Color32::BLACK,
    );
    painter.text(at, anchor, words, FontId::proportional(size), color);
}
