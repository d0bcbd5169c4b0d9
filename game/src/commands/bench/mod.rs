//! The `bench` command.

mod measure;
mod options;
mod plot;
mod report;

use std::path::Path;

use anyhow::{Context, Result};
pub use options::Bench;
use report::Report;

use crate::{
    gpu::Gpu,
    output::{
        PictureFile, console,
        files::{self, Output, cant_write},
    },
    scenes::Wishes,
};

pub fn run(options: &Bench) -> Result<()> {
    let Bench { source, setup, .. } = options;
    let outputs = [
        Output {
            flag: "--out",
            path: options.out.as_ref().map(PictureFile::path),
        },
        Output {
            flag: "--json",
            path: options.json.as_deref(),
        },
        Output {
            flag: "--plot",
            path: options.plot.as_deref(),
        },
        options.profile.output(),
    ];
    files::check(&outputs, source, setup.look.inputs())?;
    let mut profiler = options.profile.start()?;
    let sweep = setup.lights.iter().map(|&lights| Wishes {
        lights: Some(lights),
        ..setup.wishes()
    });
    let sweep = if setup.lights.is_empty() {
        vec![setup.wishes()]
    } else {
        sweep.collect()
    };

    let (mut runs, mut adapter) = (Vec::new(), None);
    for wishes in sweep {
        let (stage, scene) = source.open(&wishes)?;
        // A device for each run, so that none inherits another's buffers.
        let mut gpu = Gpu::headless()?;
        runs.push(measure::run(
            stage,
            scene,
            &mut gpu,
            &mut profiler,
            options,
            wishes.lights,
        )?);
        adapter = Some(gpu.adapter.get_info());
    }
    let adapter = adapter.context("there was nothing to time")?;
    let report = Report {
        scene: source.to_string(),
        size: setup.size,
        frames: options.frames,
        adapter,
        runs,
    };

    let json = report.json();
    if let Some(path) = &options.json {
        save(path, format!("{json:#}\n"))?;
    }
    if let Some(path) = &options.plot {
        save(path, plot::chart(&report).to_string())?;
    }
    console::print(format_args!(
        "{}\n\n{}\n{json}",
        report.title(),
        report.table()
    ))
}

fn save(path: &Path, text: String) -> Result<()> {
    std::fs::write(path, text).with_context(|| cant_write(path))
}
