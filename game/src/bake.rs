//! The `bake` command, and the `--baked` flag.

use std::{
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use lampwick::{
    Bake, BakeSettings, DirectionalLight, FullyBaked, Movable, Name, PointLight, SpotLight,
    hecs::{Entity, Or, World},
};

use crate::{
    cli::{self, number_in},
    effects::EnvironmentFlags,
    outputs::{self, Output},
    scenes::{self, Source, Wishes},
    stage::Stage,
};

const STEPS: u64 = 1000;

#[derive(clap::Args)]
pub struct Options {
    /// A .gltf or .glb file
    #[arg(value_parser = cli::file())]
    file: Source,
    /// The bake to write. One that is there stays whole until the new one is
    #[arg(long, short, value_name = "X.bake", value_parser = cli::new_file())]
    out: PathBuf,
    /// The side of a lightmap's texel; light can leak past a thinner wall [default: 130,000 texels in all]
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
    let &Options { texel_size, samples, probes, seed, plain, .. } = options;
    let output = Output { flag: "--out", path: Some(&options.out) };
    outputs::check(&[output], &options.file, options.surroundings.environment.as_deref())?;
    outputs::check_replaceable(&options.out)?;
    let has_panorama = options.surroundings.environment.is_some();
    let (mut stage, _) = options.file.open(&Wishes { aspect: 1.0, plain, has_panorama, ..Default::default() })?;
    options.surroundings.apply(&mut stage)?;
    mark_movable(&mut stage.world);
    if options.fully_baked {
        mark_fully_baked(&mut stage.world);
    }
    let progress = ProgressBar::new(STEPS)
        .with_style(ProgressStyle::with_template("baking {msg} {wide_bar} {percent}%, {eta} left")?)
        .with_message(options.file.to_string())
        .with_finish(ProgressFinish::AndClear);
    let report = |done: f32| {
        progress.set_position((done * STEPS as f32) as u64);
        ControlFlow::Continue(())
    };
    let bake = Bake::new(&stage.world, &stage.assets, &BakeSettings { texel_size, samples, probes, seed }, report)?;
    Ok(bake.save(&options.out)?)
}

pub fn apply(path: &Path, Stage { world, assets, .. }: &mut Stage) -> Result<()> {
    mark_movable(world);
    Bake::load(path).and_then(|bake| bake.apply(world, assets)).with_context(|| format!("can't use {}", path.display()))
}

/// Keeps the nodes that a benchmark moves out of the bake.
fn mark_movable(world: &mut World) {
    let nodes = world.query_mut::<(Entity, &Name)>().into_iter();
    let moving: Vec<Entity> = nodes.filter(|(_, name)| scenes::is_moving(name)).map(|(entity, _)| entity).collect();
    moving.into_iter().for_each(|entity| _ = world.insert_one(entity, Movable));
}

fn mark_fully_baked(world: &mut World) {
    let lights = world.query_mut::<Entity>().with::<Or<&DirectionalLight, Or<&PointLight, &SpotLight>>>();
    let still: Vec<Entity> = lights.without::<&Movable>().into_iter().collect();
    still.into_iter().for_each(|entity| _ = world.insert_one(entity, FullyBaked));
}
