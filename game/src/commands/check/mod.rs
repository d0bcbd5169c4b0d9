//! The `check` command: does the library draw rightly on this adapter?

mod adapter;
mod floor;
mod formulas;
mod scenes;
mod sweep;
mod trial;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    time::Instant,
};

use anyhow::{Result, anyhow, ensure};
use clap::{Args, builder::PossibleValuesParser};
use indicatif::HumanCount;
use lampwick::RenderPath;
use trial::{Picture, Trial};

use crate::{gpu::Gpu, output::console};

const SWEEP: &str = "sweep";

#[derive(Args)]
pub struct Options {
    /// Run only these checks
    #[arg(value_name = "NAME", value_parser = PossibleValuesParser::new(scenes::ALL.iter().map(|scene| scene.0).chain([SWEEP])))]
    only: Vec<String>,
}

impl Options {
    fn wants(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|wanted| wanted == name)
    }
}

pub fn run(options: &Options) -> Result<()> {
    let start = Instant::now();
    let mut checker = Checker::new(console::print)?;
    console::print(adapter::describe(&checker.gpu))?;
    for (name, trial) in scenes::ALL.iter().filter(|scene| options.wants(scene.0)) {
        checker.check_scene(name, *trial)?;
    }
    for lights in sweep::LIGHTS.into_iter().filter(|_| options.wants(SWEEP)) {
        let what = format!("{} lights", HumanCount(lights.into()));
        let outcome = checker.attempt(|gpu| sweep::time(gpu, lights));
        checker.record(SWEEP, &what, outcome)?;
    }
    let Checker { passed, failed, .. } = checker;
    console::print(format_args!(
        "\n{passed} passed and {failed} failed in {:.0} s",
        start.elapsed().as_secs_f32()
    ))?;
    ensure!(
        failed == 0,
        "{failed} of the checks failed: please report a bug, with all that was printed"
    );
    Ok(())
}

/// Prints each result as it comes, so that a crash in the driver still leaves a report.
struct Checker<P> {
    gpu: Gpu,
    /// Whether something failed on the device, which may have left it lost or its pipelines
    /// invalid.
    is_spoiled: bool,
    print: P,
    passed: u32,
    failed: u32,
}

impl<P: FnMut(String) -> Result<()>> Checker<P> {
    fn new(print: P) -> Result<Self> {
        Ok(Self {
            gpu: Gpu::headless()?,
            is_spoiled: false,
            print,
            passed: 0,
            failed: 0,
        })
    }

    fn check_scene(&mut self, name: &str, trial: scenes::Recipe) -> Result<()> {
        let trial = match trial() {
            Ok(trial) => trial,
            Err(error) => return self.record(name, "scene", Err(error)),
        };
        let deferred = self.check_path(name, &trial, RenderPath::Deferred)?;
        if trial.is_deferred_only {
            return Ok(());
        }
        match deferred.zip(self.check_path(name, &trial, RenderPath::Forward)?) {
            Some((deferred, forward)) => {
                self.record(name, "both paths", deferred.compare(&forward))
            }
            None => Ok(()),
        }
    }

    /// Returns the picture, right or wrong, if there is one.
    fn check_path(
        &mut self,
        name: &str,
        trial: &Trial,
        path: RenderPath,
    ) -> Result<Option<Picture>> {
        let what = format!("{path:?}").to_lowercase();
        match self.attempt(|gpu| trial.draw(gpu, path)) {
            Ok(Some(picture)) => self
                .record(name, &what, trial.judge(&picture))
                .map(|()| Some(picture)),
            Ok(None) => self
                .line("absent", name, &what, "the adapter lacks this path")
                .map(|()| None),
            Err(error) => self.record(name, &what, Err(error)).map(|()| None),
        }
    }

    /// Runs a job on a sound device. wgpu panics on some of a driver's faults, and that is an error
    /// too.
    fn attempt<T>(&mut self, job: impl FnOnce(&mut Gpu) -> Result<T>) -> Result<T> {
        if self.is_spoiled {
            self.gpu = Gpu::headless()?;
        }
        let outcome =
            catch_unwind(AssertUnwindSafe(|| job(&mut self.gpu))).unwrap_or_else(|panic| {
                let message = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or(panic.downcast_ref().copied());
                Err(anyhow!("a panic: {}", message.unwrap_or("no message")))
            });
        self.is_spoiled = outcome.is_err();
        outcome
    }

    fn record(&mut self, name: &str, what: &str, outcome: Result<String>) -> Result<()> {
        match outcome {
            Ok(finding) => {
                self.passed += 1;
                self.line("ok", name, what, &finding)
            }
            Err(error) => {
                self.failed += 1;
                self.line(
                    "FAILED",
                    name,
                    what,
                    &format!("{error:#}")
                        .split_whitespace()
                        .collect::<Vec<_>>()
                        .join(" "),
                )
            }
        }
    }

    fn line(&mut self, verdict: &str, name: &str, what: &str, finding: &str) -> Result<()> {
        (self.print)(format!("{verdict:<7}{name:<18}{what:<18}{finding}"))
    }
}

#[cfg(test)]
mod tests {
    use lampwick::wgpu;

    use super::*;

    #[test]
    fn a_validation_error_or_a_panic_is_a_failed_line_and_later_checks_still_pass() {
        let mut lines = Vec::new();
        let keep = |line| {
            lines.push(line);
            Ok(())
        };
        let mut checker = Checker::new(keep).unwrap();
        let invalid = checker.attempt(|gpu| {
            let source = wgpu::ShaderSource::Wgsl("no shader".into());
            drop(
                gpu.device
                    .create_shader_module(wgpu::ShaderModuleDescriptor {
                        label: None,
                        source,
                    }),
            );
            gpu.wait().map(|()| String::new())
        });
        checker.record("invalid", "", invalid).unwrap();
        let panicked = checker.attempt(|_| panic!("the driver gave up"));
        checker.record("panicked", "", panicked).unwrap();
        let (name, trial) = scenes::ALL[0];
        checker.check_scene(name, trial).unwrap();

        let Checker { passed, failed, .. } = checker;
        let report = lines.join("\n");
        assert!(
            lines[0].starts_with("FAILED") && lines[0].contains("Validation Error"),
            "{report}"
        );
        assert!(
            lines[1].starts_with("FAILED") && lines[1].contains("the driver gave up"),
            "{report}"
        );
        assert_eq!(
            (passed, failed, report.lines().count()),
            (3, 2, 5),
            "{report}"
        );
    }
}
