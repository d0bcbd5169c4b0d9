//! A log-log chart of frame time against lights.

use std::ops::RangeInclusive;

use indicatif::HumanCount;
use lampwick::glam::{DVec2, dvec2};
use svg::{
    Document, Node,
    node::element::{Circle, Line, Polyline, Rectangle, Text},
};

use super::{measure::Run, report::Report};

const WIDTH: f64 = 800.0;
const HEIGHT: f64 = 460.0;
const LEFT: f64 = 80.0;
const RIGHT: f64 = WIDTH - 50.0;
const TOP: f64 = 90.0;
const BOTTOM: f64 = HEIGHT - 60.0;
const INK: &str = "#30343c";

struct Series {
    name: &'static str,
    color: &'static str,
    time: fn(&Run) -> f64,
}

const SERIES: [Series; 3] = [
    Series {
        name: "worst frame",
        color: "#9aa3b2",
        time: |run| run.worst,
    },
    Series {
        name: "until submitted",
        color: "#3b7dd8",
        time: |run| run.cpu,
    },
    Series {
        name: "median frame",
        color: "#e0780f",
        time: |run| run.median,
    },
];

pub fn chart(report: &Report) -> Document {
    let mut runs: Vec<&Run> = report.runs.iter().collect();
    runs.sort_by_key(|run| run.lights);
    let lights = |run: &Run| f64::from(run.lights.max(1));
    let across = LogAxis::around(runs.iter().map(|run| lights(run)), LEFT, RIGHT);
    let up = LogAxis::around(
        runs.iter()
            .flat_map(|run| SERIES.map(|series| (series.time)(run))),
        BOTTOM,
        TOP,
    );

    let mut chart = Document::new()
        .set("viewBox", (0.0, 0.0, WIDTH, HEIGHT))
        .set("font-family", "sans-serif")
        .set("font-size", 13)
        .add(
            Rectangle::new()
                .set("width", WIDTH)
                .set("height", HEIGHT)
                .set("fill", "white"),
        )
        .add(
            text(
                &format!("{} at {}x{}", report.scene, report.size.x, report.size.y),
                LEFT,
                28.0,
                "start",
            )
            .set("font-size", 18),
        )
        .add(text(&report.device(), LEFT, 48.0, "start"))
        .add(text(
            "lights",
            (LEFT + RIGHT) / 2.0,
            HEIGHT - 16.0,
            "middle",
        ))
        .add(text("ms", LEFT - 10.0, TOP - 16.0, "end"));

    for (value, major) in across.ticks() {
        let x = across.place(value);
        chart.append(rule(dvec2(x, TOP), dvec2(x, BOTTOM), major));
        if major {
            chart.append(text(
                &HumanCount(value as u64).to_string(),
                x,
                BOTTOM + 20.0,
                "middle",
            ));
        }
    }
    for (value, major) in up.ticks() {
        let y = up.place(value);
        chart.append(rule(dvec2(LEFT, y), dvec2(RIGHT, y), major));
        if major {
            chart.append(text(
                &(value as f32).to_string(),
                LEFT - 10.0,
                y + 4.0,
                "end",
            ));
        }
    }

    for (index, Series { name, color, time }) in SERIES.into_iter().enumerate() {
        let dot = |(x, y)| {
            Circle::new()
                .set("cx", x)
                .set("cy", y)
                .set("r", 4)
                .set("fill", color)
        };
        let points: Vec<_> = runs
            .iter()
            .map(|run| (across.place(lights(run)), up.place(time(run))))
            .collect();
        let path: Vec<_> = points.iter().map(|(x, y)| format!("{x},{y}")).collect();
        let line = Polyline::new()
            .set("points", path.join(" "))
            .set("fill", "none");
        chart.append(line.set("stroke", color).set("stroke-width", 2));
        for point in points {
            chart.append(dot(point));
        }
        let key = RIGHT - 110.0 - 140.0 * index as f64;
        chart.append(dot((key, TOP - 20.0)));
        chart.append(text(name, key + 10.0, TOP - 16.0, "start"));
    }
    chart
}

/// `Text` escapes markup. Control characters, which a file's name may hold and XML may not, are
/// dropped here.
fn text(content: &str, x: f64, y: f64, anchor: &str) -> Text {
    let printable = content.replace(
        |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'),
        "",
    );
    Text::new(printable)
        .set("x", x)
        .set("y", y)
        .set("text-anchor", anchor)
        .set("fill", INK)
}

fn rule(from: DVec2, to: DVec2, major: bool) -> Line {
    let color = if major { "#c4c9d2" } else { "#eef0f3" };
    Line::new()
        .set("x1", from.x)
        .set("y1", from.y)
        .set("x2", to.x)
        .set("y2", to.y)
        .set("stroke", color)
}

/// Whole powers of ten, laid between two coordinates.
struct LogAxis {
    powers: RangeInclusive<i32>,
    from: f64,
    to: f64,
}

impl LogAxis {
    fn around(values: impl Iterator<Item = f64> + Clone, from: f64, to: f64) -> Self {
        let powers = values.map(|value| value.max(1e-3).log10());
        let least = powers.clone().fold(f64::INFINITY, f64::min).floor() as i32;
        let most = powers.fold(f64::NEG_INFINITY, f64::max).ceil() as i32;
        Self {
            powers: least..=most.max(least + 1),
            from,
            to,
        }
    }

    /// A value's coordinate, to a tenth of a pixel.
    fn place(&self, value: f64) -> f64 {
        let (least, most) = (
            f64::from(*self.powers.start()),
            f64::from(*self.powers.end()),
        );
        let share = ((value.log10() - least) / (most - least)).max(0.0);
        ((self.from + share * (self.to - self.from)) * 10.0).round() / 10.0
    }

    /// Each multiple of each power, and whether it is the power itself.
    fn ticks(&self) -> impl Iterator<Item = (f64, bool)> {
        self.powers.clone().flat_map(|power| {
            let multiples = if power == *self.powers.end() { 1 } else { 9 };
            (1..=multiples)
                .map(move |multiple| (f64::from(multiple) * 10_f64.powi(power), multiple == 1))
        })
    }
}
