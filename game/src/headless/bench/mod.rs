//! The `bench` command.

mod measure;
mod plot;
mod report;

use std::{io::Write, path::Path};

use anyhow::{Context, Result};
use report::Report;

use crate::{cli::Bench, gpu::Gpu, profiling::Profiler, scenes::Wishes};

pub fn bench(options: &Bench) -> Result<()> {
    let Bench { source, setup, .. } = options;
    let mut profiler = Profiler::start(&options.profile)?;
    let sweep = setup.lights.iter().map(|&lights| Wishes { lights: Some(lights), ..setup.wishes() });
    let sweep = if setup.lights.is_empty() { vec![setup.wishes()] } else { sweep.collect() };

    let (mut runs, mut adapter) = (Vec::new(), None);
    for wishes in sweep {
        let (stage, scene) = source.open(&wishes)?;
        // A device for each run, so that none inherits another's buffers.
        let mut gpu = Gpu::headless()?;
        runs.push(measure::run(stage, scene, &mut gpu, &mut profiler, options, wishes.lights)?);
        adapter = Some(gpu.adapter.get_info());
    }
    let adapter = adapter.context("there was nothing to time")?;
    let report = Report { scene: source.to_string(), size: setup.size, frames: options.frames, adapter, runs };

    let json = report.json();
    if let Some(path) = &options.json {
        save(path, format!("{json:#}\n"))?;
    }
    if let Some(path) = &options.plot {
        save(path, plot::chart(&report).to_string())?;
    }
    writeln!(std::io::stdout(), "{}\n\n{}\n{json}", report.title(), report.table()).context("can't print the results")
}

fn save(path: &Path, text: String) -> Result<()> {
    std::fs::write(path, text).with_context(|| format!("can't write {}", path.display()))
}
