//! The `bake` command.

use std::{ops::ControlFlow, path::PathBuf};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use lampwick::{
    Bake, BakeSettings, DirectionalLight, FullyBaked, Movable, PointLight, SpotLight,
    hecs::{Entity, Or, World},
};

use crate::{
    flags::{
        effects::EnvironmentFlags,
        values::{self, number_in},
    },
    output::files::{self, Output},
    scenes::{Source, Wishes, mark_movable},
};

const STEPS: u64 = 1000;

#[derive(clap::Args)]
pub struct Options {
    /// A .gltf or .glb file
    #[arg(value_parser = values::file())]
    file: Source,
    /// The bake to write. One that is there stays whole until the new one is
    #[arg(long, short, value_name = "X.bake", value_parser = values::new_file())]
    out: PathBuf,
    /// The side of a lightmap's texel; light can leak past a thinner wall [default: 130,000 texels
    /// in all]
    #[arg(long, value_name = "METRES", value_parser = number_in(0.0001..=10_000.0_f32))]
    texel_size: Option<f32>,
    /// The paths traced from each texel
    #[arg(long, value_name = "N", default_value_t = BakeSettings::default().samples, value_parser = number_in(1..=65_536_u32))]
    samples: u32,
    /// About how many probes light what moves
    #[arg(long, value_name = "N", default_value_t = BakeSettings::default().probes, value_parser = number_in(0..=20_000_u32))]
    probes: u32,
    /// The same seed gives the same file
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Bake the lights' direct light too, so that they cost nothing to draw
    #[arg(long)]
    fully_baked: bool,
    /// Bake only the file's own lights, unless another flag asks for more
    #[arg(long)]
    plain: bool,
    #[command(flatten)]
    surroundings: EnvironmentFlags,
}

pub fn run(options: &Options) -> Result<()> {
    let &Options {
        texel_size,
        samples,
        probes,
        seed,
        plain,
        ..
    } = options;
    let output = Output {
        flag: "--out",
        path: Some(&options.out),
    };
    files::check(
        &[output],
        &options.file,
        options.surroundings.environment.as_deref(),
    )?;
    files::check_replaceable(&options.out)?;
    let has_panorama = options.surroundings.environment.is_some();
    let (mut stage, _) = options.file.open(&Wishes {
        aspect: 1.0,
        plain,
        has_panorama,
        ..Default::default()
    })?;
    options.surroundings.apply(&mut stage)?;
    mark_movable(&mut stage.world);
    if options.fully_baked {
        mark_fully_baked(&mut stage.world);
    }
    let progress = ProgressBar::new(STEPS)
        .with_style(ProgressStyle::with_template(
            "baking {msg} {wide_bar} {percent}%, {eta} left",
        )?)
        .with_message(options.file.to_string())
        .with_finish(ProgressFinish::AndClear);
    let report = |done: f32| {
        progress.set_position((done * STEPS as f32) as u64);
        ControlFlow::Continue(())
    };
    let bake = Bake::new(
        &stage.world,
        &stage.assets,
        &BakeSettings {
            texel_size,
            samples,
            probes,
            seed,
        },
        report,
    )?;
    Ok(bake.save(&options.out)?)
}

fn mark_fully_baked(world: &mut World) {
    let lights = world
        .query_mut::<Entity>()
        .with::<Or<&DirectionalLight, Or<&PointLight, &SpotLight>>>();
    let still: Vec<Entity> = lights.without::<&Movable>().into_iter().collect();
    still
        .into_iter()
        .for_each(|entity| _ = world.insert_one(entity, FullyBaked));
}
