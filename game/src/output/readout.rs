//! A frame's figures, as the overlay and the benchmark show them.

use std::time::Duration;

use indicatif::{BinaryBytes, HumanCount};
use lampwick::Stats;

/// One of a frame's counters.
pub struct Counter {
    pub name: &'static str,
    /// As the overlay and the table show it.
    pub text: String,
    /// As the JSON holds it.
    pub value: serde_json::Value,
}

pub fn counters(stats: &Stats) -> Vec<Counter> {
    let count = |name, value: u64| Counter {
        name,
        text: HumanCount(value).to_string(),
        value: value.into(),
    };
    let bytes = |name, value: u64| Counter {
        name,
        text: BinaryBytes(value).to_string(),
        value: value.into(),
    };
    let share = |name, value: f32| Counter {
        name,
        text: format!("{value:.2}"),
        value: rounded(value.into()).into(),
    };
    vec![
        count("lights", stats.lights.into()),
        count("visible lights", stats.visible_lights.into()),
        count("lights in tree", stats.lights_in_tree.into()),
        share("lights per pixel", stats.lights_per_pixel),
        share("lights tested per pixel", stats.lights_tested_per_pixel),
        count("meshes", stats.meshes.into()),
        count("meshes drawn", stats.meshes_drawn.into()),
        count("meshes occluded", stats.meshes_occluded.into()),
        count("meshes simplified", stats.meshes_simplified.into()),
        count("draws", stats.draws.into()),
        count("triangles", stats.triangles),
        count("shadow views", stats.shadow_views.into()),
        count("shadow views drawn", stats.shadow_views_drawn.into()),
        share("shadow atlas used", stats.shadow_atlas_used),
        share("shadow pressure", stats.shadow_pressure),
        bytes("bytes uploaded", stats.bytes_uploaded),
        count("resources created", stats.resources_created.into()),
        bytes("GPU memory", stats.gpu_memory),
    ]
}

/// How long a pass took on the GPU.
pub struct PassTime {
    pub name: &'static str,
    pub milliseconds: f64,
}

/// In the order that the passes ran. Those that share a name are added up.
pub fn pass_times(stats: &Stats) -> Vec<PassTime> {
    let mut times = Vec::<PassTime>::new();
    for pass in &stats.passes {
        match times.iter_mut().find(|time| time.name == pass.name) {
            Some(time) => time.milliseconds += milliseconds(pass.duration),
            None => times.push(PassTime {
                name: pass.name,
                milliseconds: milliseconds(pass.duration),
            }),
        }
    }
    times
}

pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}

/// The middle value, or the upper of the two. Zero if there are none.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}

/// Rounds to three decimals.
pub fn rounded(value: f64) -> f64 {
    (value * 1e3).round() / 1e3
}
