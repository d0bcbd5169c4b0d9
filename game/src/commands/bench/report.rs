//! A benchmark's results, as a table and as JSON.

use indicatif::HumanCount;
use lampwick::{glam::UVec2, wgpu};
use serde_json::{Map, Value, json};

use super::measure::{Run, names, time_of};
use crate::{
    flags::Named,
    output::readout::{counters, rounded},
};

pub struct Report {
    pub scene: String,
    pub size: UVec2,
    pub frames: u32,
    pub adapter: wgpu::AdapterInfo,
    pub runs: Vec<Run>,
}

impl Report {
    pub fn title(&self) -> String {
        format!(
            "{} at {}x{}, {} frames, on {}",
            self.scene,
            self.size.x,
            self.size.y,
            self.frames,
            self.device()
        )
    }

    pub fn device(&self) -> String {
        let software = if self.is_software() {
            ", a software driver"
        } else {
            ""
        };
        format!(
            "{} through {}{software}",
            self.adapter.name, self.adapter.backend
        )
    }

    fn is_software(&self) -> bool {
        self.adapter.device_type == wgpu::DeviceType::Cpu
    }

    /// A row for each figure and a column for each run.
    pub fn table(&self) -> String {
        let mut table = String::new();
        let mut row = |name: &str, cell: &dyn Fn(usize, &Run) -> String| {
            let cells = self
                .runs
                .iter()
                .enumerate()
                .map(|(index, run)| format!("{:>18}", cell(index, run)));
            table += format!("{name:<28}{}", cells.collect::<String>()).trim_end();
            table.push('\n');
        };
        row("frame, ms", &|_, run| {
            format!("{} lights", HumanCount(run.lights.into()))
        });
        row("  median", &|_, run| format!("{:.2}", run.median));
        row("  worst", &|_, run| format!("{:.2}", run.worst));
        row("  best", &|_, run| format!("{:.2}", run.best));
        row("  until submitted", &|_, run| format!("{:.2}", run.cpu));
        if self.runs.len() > 1 {
            row("  ns per added light", &|index, _| {
                self.added_cost(index)
                    .map_or("-".into(), |ns| format!("{ns:.1}"))
            });
        }
        let timed = self.runs.iter().any(|run| !run.passes.is_empty());
        row(
            if timed {
                "GPU passes, ms"
            } else {
                "GPU passes: this device has no timestamps"
            },
            &|_, _| String::new(),
        );
        for name in names(self.runs.iter().map(|run| &run.passes)) {
            row(&format!("  {name}"), &|_, run| {
                format!("{:.2}", time_of(&run.passes, name))
            });
        }
        row("last frame", &|_, _| String::new());
        row("  path", &|_, run| run.stats.path.name().into());
        for (index, counter) in counters(&Default::default()).iter().enumerate() {
            row(&format!("  {}", counter.name), &|_, run| {
                counters(&run.stats).swap_remove(index).text
            });
        }
        table
    }

    /// The last run's figures are at the top level. A sweep lists all of its runs as well.
    pub fn json(&self) -> Value {
        let runs: Vec<Value> = (0..self.runs.len())
            .map(|index| self.run_json(index))
            .collect();
        let mut json = runs.last().cloned().unwrap_or_default();
        json["scene"] = json!(self.scene);
        json["size"] = json!(self.size.to_array());
        json["frames"] = json!(self.frames);
        json["adapter"] = json!(self.adapter.name);
        json["backend"] = json!(self.adapter.backend.to_str());
        json["software"] = json!(self.is_software());
        if runs.len() > 1 {
            json["runs"] = runs.into();
        }
        json
    }

    fn run_json(&self, index: usize) -> Value {
        let run = &self.runs[index];
        let passes = run
            .passes
            .iter()
            .map(|pass| (pass.name.to_owned(), rounded(pass.milliseconds).into()));
        let counters = counters(&run.stats).into_iter();
        let counters =
            counters.map(|counter| (counter.name.to_lowercase().replace(' ', "_"), counter.value));
        json!({
            "lights": run.lights,
            "path": run.stats.path.name(),
            "frame_ms": rounded(run.median),
            "worst_ms": rounded(run.worst),
            "best_ms": rounded(run.best),
            "cpu_ms": rounded(run.cpu),
            "ns_per_added_light": self.added_cost(index).map(rounded),
            "passes_ms": passes.collect::<Map<_, _>>(),
            "counters": counters.collect::<Map<_, _>>(),
        })
    }

    /// Nanoseconds for each light that a run has beyond the one before.
    fn added_cost(&self, index: usize) -> Option<f64> {
        let (before, run) = (&self.runs[index.checked_sub(1)?], &self.runs[index]);
        let added = f64::from(run.lights) - f64::from(before.lights);
        (added != 0.0).then(|| (run.median - before.median) * 1e6 / added)
    }
}
