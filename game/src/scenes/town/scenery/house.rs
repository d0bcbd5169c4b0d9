//! Timber-framed houses, no two alike.

use std::f32::consts::FRAC_PI_2;

use fastrand::Rng;
use lampwick::{
    RectLight, Transform,
    glam::{Vec3, vec2, vec3},
};

use super::{
    mason::Mason,
    palette::{Paint, Palette, STONE, TIMBER},
};
use crate::stage::Stage;

pub const DEPTH: f32 = 7.0;
const STOREY: f32 = 2.6;
/// How far the upper floors jut over the street.
const JETTY: f32 = 0.35;

const WASHES: [Vec3; 6] = [
    vec3(0.8, 0.68, 0.5),
    vec3(0.75, 0.4, 0.28),
    vec3(0.8, 0.58, 0.24),
    vec3(0.42, 0.56, 0.62),
    vec3(0.8, 0.76, 0.68),
    vec3(0.5, 0.6, 0.42),
];
const ROOFS: [Vec3; 3] = [
    vec3(0.55, 0.2, 0.12),
    vec3(0.24, 0.28, 0.36),
    vec3(0.45, 0.24, 0.16),
];
const BLOSSOMS: [Vec3; 3] = [
    vec3(0.8, 0.06, 0.08),
    vec3(0.8, 0.25, 0.5),
    vec3(0.85, 0.7, 0.2),
];
const LEAVES: Vec3 = vec3(0.05, 0.14, 0.04);
const SHUTTERS: [Vec3; 3] = [
    vec3(0.05, 0.18, 0.16),
    vec3(0.3, 0.05, 0.04),
    vec3(0.06, 0.12, 0.28),
];

/// Houses shoulder to shoulder from one x to another, with their fronts at `z`, facing south.
pub fn row(
    stage: &mut Stage,
    palette: &Palette,
    random: &mut Rng,
    [west, east]: [f32; 2],
    z: f32,
    reflected: bool,
) {
    let count = ((east - west) / 5.6).round() as usize;
    let width = (east - west) / count as f32;
    let mut wash = random.usize(..WASHES.len());
    for index in 0..count {
        // Never the same as next door.
        wash = (wash + random.usize(1..3)) % WASHES.len();
        let mut house = House {
            palette,
            width,
            storeys: random.u32(2..=3),
            wall: palette.plaster.tinted(WASHES[wash]),
            shutters: palette
                .trim
                .tinted(SHUTTERS[random.usize(..SHUTTERS.len())]),
            open_sides: [(0, -1.0), (count - 1, 1.0)]
                .into_iter()
                .filter(|end| end.0 == index)
                .map(|end| end.1)
                .collect(),
            random: random.fork(),
            lights: Vec::new(),
        };
        let mut mason = Mason::default();
        mason.at(
            vec3(west + (index as f32 + 0.5) * width, 0.0, z),
            0.0,
            |mason| house.build(mason),
        );
        stage.world.spawn_batch(house.lights);
        if reflected {
            mason.finish_reflected(stage)
        } else {
            mason.finish(stage, None)
        }
    }
}

/// A house, whose origin is at the foot of its front.
struct House<'a> {
    palette: &'a Palette,
    width: f32,
    storeys: u32,
    wall: Paint,
    shutters: Paint,
    /// −1 for the left and 1 for the right, unless a neighbour hides it.
    open_sides: Vec<f32>,
    random: Rng,
    lights: Vec<(Transform, RectLight)>,
}

impl House<'_> {
    fn build(&mut self, mason: &mut Mason) {
        let (width, eaves) = (self.width, self.storeys as f32 * STOREY);
        mason.block(
            self.palette.masonry.tinted(STONE),
            vec3(0.0, 0.0, -DEPTH / 2.0),
            vec3(width, STOREY, DEPTH),
        );
        let upper = vec3(0.0, STOREY, (JETTY - DEPTH) / 2.0);
        mason.block(self.wall, upper, vec3(width, eaves - STOREY, DEPTH + JETTY));
        self.ground_floor(mason);
        for side in self.open_sides.clone() {
            mason.at(
                vec3(side * width / 2.0, 0.0, -DEPTH / 2.0),
                side * FRAC_PI_2,
                |mason| {
                    self.street_window(mason, Vec3::NEG_X * 1.7);
                    self.street_window(mason, Vec3::X * 1.7);
                },
            );
        }

        for storey in 1..self.storeys {
            let floor = upper.with_y(storey as f32 * STOREY);
            mason.block(
                self.timber(),
                floor - Vec3::Y * 0.1,
                vec3(width + 0.14, 0.22, DEPTH + JETTY + 0.14),
            );
            mason.at(floor.with_z(JETTY), 0.0, |mason| {
                self.framing(mason, width, 1)
            });
            for side in self.open_sides.clone() {
                mason.at(
                    floor.with_x(side * width / 2.0),
                    side * FRAC_PI_2,
                    |mason| self.framing(mason, DEPTH + JETTY, 2),
                );
            }
        }
        mason.at(vec3(0.0, eaves, JETTY), 0.0, |mason| self.roof(mason));
    }

    fn ground_floor(&mut self, mason: &mut Mason) {
        let (door, bay) = (self.random.i32(-1..=1), self.width / 3.2);
        for place in -1..=1 {
            let foot = Vec3::X * place as f32 * bay;
            if place == door {
                mason.block(self.timber(), foot, vec3(1.25, 2.15, 0.12));
                mason.panel(self.shutters, foot + vec3(0.0, 1.05, 0.08), vec2(0.95, 1.9));
                mason.block(
                    self.palette.masonry.tinted(STONE),
                    foot,
                    vec3(1.5, 0.12, 0.7),
                );
            } else {
                self.street_window(mason, foot);
            }
        }
    }

    /// A window over a box of flowers. If it is lit, it lights the street.
    fn street_window(&mut self, mason: &mut Mason, foot: Vec3) {
        mason.block(
            self.palette.trim.tinted(LEAVES),
            foot + vec3(0.0, 0.68, 0.14),
            vec3(1.2, 0.26, 0.28),
        );
        let blossom = self
            .palette
            .trim
            .tinted(BLOSSOMS[self.random.usize(..BLOSSOMS.len())]);
        for x in [-0.45, -0.15, 0.15, 0.45] {
            mason.turn(
                blossom,
                foot + vec3(x, 0.9, 0.2),
                4,
                &[(0.15, 0.0), (0.0, 0.12 + 0.1 * self.random.f32())],
            );
        }
        if self.window(mason, foot + Vec3::Y * 1.45, 1.05) {
            let (color, size) = (vec3(1.0, 0.5, 0.17), vec2(1.05, 1.1));
            let spill = RectLight {
                color,
                size,
                intensity: 18.0,
                range: 4.5,
                cast_shadows: false,
            };
            let [pane, street] = [0.06, 1.0].map(|out| mason.locate(foot + vec3(0.0, 1.45, out)));
            self.lights
                .push((Transform::from_translation(pane).looking_at(street), spill));
        }
    }

    /// One storey of a wall that faces +Z: three bays, with a window in every `spacing`th and
    /// braces in the others.
    fn framing(&mut self, mason: &mut Mason, width: f32, spacing: usize) {
        let bay = (width - 0.2) / 3.0;
        let point = |bays: f32, height: f32| vec3((bays - 1.5) * bay, height, 0.03);
        for post in [0.0, 1.0, 2.0, 3.0] {
            mason.strip(self.timber(), point(post, 0.0), point(post, STOREY), 0.2);
        }
        for index in 0..3 {
            let left = index as f32;
            let glazed = (index + 1) % spacing == 0;
            let top = if glazed { 0.8 } else { STOREY };
            mason.strip(
                self.timber(),
                point(left, 0.0),
                point(left + 1.0, top),
                0.12,
            );
            mason.strip(
                self.timber(),
                point(left + 1.0, 0.0),
                point(left, top),
                0.12,
            );
            if glazed {
                mason.strip(
                    self.timber(),
                    point(left, top),
                    point(left + 1.0, top),
                    0.12,
                );
                self.window(mason, point(left + 0.5, 1.55), 0.75);
            }
        }
    }

    /// Builds a window, and returns whether it is lit.
    fn window(&mut self, mason: &mut Mason, center: Vec3, width: f32) -> bool {
        let brightness = [0, 1, 1, 2][self.random.usize(..4)];
        let out = |metres: f32| center + Vec3::Z * metres;
        mason.panel(self.shutters, out(0.02), vec2(width + 0.7, 1.15));
        mason.panel(self.timber(), out(0.035), vec2(width + 0.14, 1.26));
        mason.panel(
            self.palette.windows[brightness].tinted(Vec3::ONE),
            out(0.05),
            vec2(width, 1.1),
        );
        brightness > 0
    }

    /// A gable to the street, with its origin at the middle of the front eaves.
    fn roof(&mut self, mason: &mut Mason) {
        let (half, length) = (self.width / 2.0, DEPTH + JETTY);
        let peak = Vec3::Y * half * (1.1 + 0.5 * self.random.f32());
        mason.solid(
            self.wall,
            &[Vec3::NEG_X * half, Vec3::X * half, peak],
            Vec3::NEG_Z * length,
        );
        mason.block(
            self.timber(),
            vec3(0.0, -0.1, -length / 2.0),
            vec3(self.width + 0.14, 0.22, length + 0.14),
        );
        self.window(mason, Vec3::Y * 1.05, 0.7);
        let collar = (peak * 0.6).with_z(0.03);
        mason.strip(
            self.timber(),
            collar.with_x(-0.4 * half),
            collar.with_x(0.4 * half),
            0.14,
        );
        mason.strip(self.timber(), collar, peak.with_z(0.03), 0.14);

        let tiles = self
            .palette
            .tiles
            .tinted(ROOFS[self.random.usize(..ROOFS.len())]);
        let (overhang, thickness) = (Vec3::Z * 0.45, Vec3::Y * 0.22);
        let [left, right] = [-half, half].map(|x| peak.lerp(Vec3::X * x, 1.1));
        for (from, to) in [(left, peak), (peak, right)] {
            let slope =
                [from, to, to + thickness, from + thickness].map(|corner| corner + overhang);
            mason.solid(tiles, &slope, Vec3::NEG_Z * length - 2.0 * overhang);
            mason.strip(
                self.timber(),
                from + overhang * 1.05,
                to + overhang * 1.05,
                0.3,
            );
        }
        let flue = vec3(
            half * (self.random.f32() - 0.5),
            1.0,
            -2.0 - 3.0 * self.random.f32(),
        );
        mason.block(
            self.palette.masonry.tinted(vec3(0.45, 0.27, 0.2)),
            flue,
            vec3(0.7, peak.y, 0.7),
        );
        mason.block(
            self.palette.masonry.tinted(STONE),
            flue + peak,
            vec3(0.9, 0.16, 0.9),
        );
    }

    fn timber(&self) -> Paint {
        self.palette.trim.tinted(TIMBER)
    }
}
