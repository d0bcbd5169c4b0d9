//! Compiles a sample of shader variants with FXC. `scripts/check-direct3d` sets that up, and runs
//! this.

#[path = "../shaders/translate.rs"]
mod translate;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../shaders/variants.rs"]
mod variants;

use std::{
    collections::HashSet,
    fs,
    path::PathBuf,
    process::{Command, ExitCode},
};

use clap::{Parser, builder::PossibleValuesParser};
use lampwick_shaders::{Variant, compile as link, passes};
use naga::back::hlsl::shader_stage_to_hlsl_str;
use translate::{Hlsl, Outcome, to_hlsl, validated};
use variants::Devices;

/// No shader's `MODE` constant has more values.
const MODES: usize = 12;
const SLOWEST_SHOWN: usize = 8;

/// Compiles a seeded sample of shader variants with Microsoft's FXC, and prints the slowest.
#[derive(Parser)]
#[command(name = "check-direct3d", bin_name = "scripts/check-direct3d")]
struct Options {
    /// Only this pass. May be repeated
    #[arg(long, value_parser = PossibleValuesParser::new(passes()))]
    pass: Vec<String>,
    /// How many variants of each pass to try
    #[arg(long, value_name = "N", default_value_t = 8)]
    variants: usize,
    /// Chooses other variants
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Use the flags that wgpu gives FXC in a debug build
    #[arg(long)]
    debug: bool,
    #[arg(long, hide = true)]
    wine: PathBuf,
    /// Holds `fxc.exe`, and gets the HLSL.
    #[arg(long, hide = true)]
    folder: PathBuf,
}

struct Job {
    /// Where its HLSL is kept, within the folder.
    file: String,
    name: String,
    hlsl: Hlsl,
}

/// The distinct entry points among a pass's variants.
fn jobs_of(pass: &str, options: &Options) -> Outcome<Vec<Job>> {
    let modes = if link(pass, Variant::EMPTY).is_ok_and(|wgsl| wgsl.contains("override MODE")) {
        MODES
    } else {
        1
    };
    let samples =
        variants::mixtures(pass, options.seed, Devices::Fxc).take(options.variants.max(modes));
    let (mut jobs, mut seen) = (Vec::new(), HashSet::new());
    for (index, sample) in samples.enumerate() {
        let (module, info) = validated(&sample.wgsl, (index % modes) as u32)?;
        for hlsl in to_hlsl(&sample, &module, &info)?
            .into_iter()
            .filter(|hlsl| seen.insert(hlsl.source.clone()))
        {
            jobs.push(Job {
                file: format!("hlsl/{pass}-{index}-{}.hlsl", hlsl.entry_point),
                name: sample.name.clone(),
                hlsl,
            });
        }
    }
    Ok(jobs)
}

/// The seconds that FXC took, or what it had to say.
fn compile(Job { file, hlsl, .. }: &Job, options: &Options) -> Outcome<f32> {
    fs::write(options.folder.join(file), &hlsl.source)?;
    let profile = format!("{}_5_1", shader_stage_to_hlsl_str(hlsl.stage));
    let arguments = [
        "fxc.exe",
        file,
        &hlsl.entry_point,
        &profile,
        if options.debug { "debug" } else { "release" },
    ];
    let output = Command::new(&options.wine)
        .args(arguments)
        .current_dir(&options.folder)
        .output()?;
    let printed = String::from_utf8_lossy(&output.stdout);
    if !output.status.success() {
        let errors: Vec<_> = printed
            .lines()
            .filter(|line| !line.contains("warning X"))
            .collect();
        return Err(format!(
            "{}\n{}{}",
            output.status,
            errors.join("\n"),
            String::from_utf8_lossy(&output.stderr)
        )
        .into());
    }
    Ok(printed.trim().parse()?)
}

fn main() -> Outcome<ExitCode> {
    let options = Options::parse();
    fs::create_dir_all(options.folder.join("hlsl"))?;
    let (mut times, mut failures) = (Vec::new(), 0);
    for pass in
        passes().filter(|&pass| options.pass.is_empty() || options.pass.contains(&pass.into()))
    {
        let before = times.len();
        for job in jobs_of(pass, &options)? {
            match compile(&job, &options) {
                Ok(seconds) => times.push((seconds, job)),
                Err(error) => {
                    failures += 1;
                    println!("FAILED {}: {}\n{error}", job.file, job.name);
                }
            }
        }
        let longest = times[before..]
            .iter()
            .map(|(seconds, _)| *seconds)
            .fold(0.0, f32::max);
        println!(
            "{pass:<14}{:>3} compiled, the slowest in {longest:.1} s",
            times.len() - before
        );
    }
    times.sort_by(|a, b| b.0.total_cmp(&a.0));
    println!("\nThe slowest, in {}:", options.folder.display());
    for (seconds, job) in times.iter().take(SLOWEST_SHOWN) {
        println!("{seconds:>5.1} s  {}: {}", job.file, job.name);
    }
    println!("\n{} compiled and {failures} failed", times.len());
    Ok(if failures == 0 {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
