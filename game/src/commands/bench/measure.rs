//! Times one scene.

use std::time::Instant;

use anyhow::Result;
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use lampwick::{Stats, View};

use super::options::Bench;
use crate::{
    gpu::Gpu,
    output::{
        Profiler,
        readout::{PassTime, median, milliseconds, pass_times},
    },
    scenes::Scene,
    stage::Stage,
};

/// Pipelines are compiled and buffers grown during these.
const WARM_UP_FRAMES: u32 = 3;
/// Timestamps slow a frame, so passes are timed on a few more frames of their own.
const MOST_PASS_FRAMES: u32 = 9;

/// What was measured, in milliseconds.
pub struct Run {
    /// What the run is plotted at: the lights that were asked for, or else those that were found.
    pub lights: u32,
    pub median: f64,
    pub best: f64,
    pub worst: f64,
    /// The median of the part of a frame up to its submission.
    pub cpu: f64,
    pub passes: Vec<PassTime>,
    /// The counters of the last timed frame.
    pub stats: Stats,
}

struct FrameTime {
    cpu: f64,
    whole: f64,
}

pub fn run(
    mut stage: Stage,
    mut scene: Box<dyn Scene>,
    gpu: &mut Gpu,
    profiler: &mut Profiler,
    Bench {
        frames,
        setup,
        out,
        source,
        ..
    }: &Bench,
    lights: Option<u32>,
) -> Result<Run> {
    let (canvas, mut view) = setup.offscreen(&mut stage, gpu, out.as_ref())?;
    let pass_frames = MOST_PASS_FRAMES.min(*frames);
    let progress = ProgressBar::new((WARM_UP_FRAMES + frames + pass_frames).into())
        .with_style(ProgressStyle::with_template(
            "{msg} {wide_bar} {pos}/{len} frames",
        )?)
        .with_message(lights.map_or(source.to_string(), |lights| {
            format!("{} lights", HumanCount(lights.into()))
        }))
        .with_finish(ProgressFinish::AndClear);

    let mut draw = |gpu: &mut Gpu, view: &mut View, frame: u32| -> Result<FrameTime> {
        let start = Instant::now();
        {
            puffin::profile_scope!("move the scene");
            scene.bench_frame(&mut stage, frame);
        }
        canvas.draw(gpu, &stage, view)?;
        let cpu = milliseconds(start.elapsed());
        gpu.wait()?;
        let whole = milliseconds(start.elapsed());
        // Collects the GPU's times, so that they land in this frame's profile.
        view.stats();
        profiler.end_frame()?;
        progress.inc(1);
        Ok(FrameTime { cpu, whole })
    };

    for _ in 0..WARM_UP_FRAMES {
        draw(gpu, &mut view, 0)?;
    }
    let times = (0..*frames)
        .map(|frame| draw(gpu, &mut view, frame))
        .collect::<Result<Vec<_>>>()?;
    let stats = view.stats().clone();
    if let Some(out) = out {
        out.save(&canvas.read(gpu)?)?;
    }

    view.settings.time_passes = true;
    let mut passes = Vec::new();
    for frame in *frames..frames + pass_frames {
        draw(gpu, &mut view, frame)?;
        passes.push(pass_times(view.stats()));
    }

    let whole = || times.iter().map(|time| time.whole);
    Ok(Run {
        lights: lights.unwrap_or(stats.lights),
        median: median(whole()),
        best: whole().fold(f64::INFINITY, f64::min),
        worst: whole().fold(0.0, f64::max),
        cpu: median(times.iter().map(|time| time.cpu)),
        passes: names(&passes)
            .map(|name| PassTime {
                name,
                milliseconds: median(passes.iter().map(|frame| time_of(frame, name))),
            })
            .collect(),
        stats,
    })
}

/// Each name in some lists of pass times, once, in order.
pub fn names<'a>(
    lists: impl IntoIterator<Item = &'a Vec<PassTime>>,
) -> impl Iterator<Item = &'static str> {
    let mut seen = std::collections::HashSet::new();
    lists
        .into_iter()
        .flatten()
        .map(|pass| pass.name)
        .filter(move |&name| seen.insert(name))
}

/// A pass's milliseconds, or zero if it didn't run.
pub fn time_of(passes: &[PassTime], name: &str) -> f64 {
    passes
        .iter()
        .find(|pass| pass.name == name)
        .map_or(0.0, |pass| pass.milliseconds)
}
