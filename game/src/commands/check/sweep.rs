//! Times the swarm, from a few lights to a million.

use std::time::{Duration, Instant};

use anyhow::Result;
use lampwick::{View, glam::UVec2};

use crate::{
    gpu::{Canvas, Gpu},
    output::readout::{median, milliseconds},
    scenes::{Source, Wishes, swarm},
};

pub const LIGHTS: [u32; 4] = [8, 1000, 100_000, 1_000_000];

const SIZE: UVec2 = UVec2::new(1280, 720);
/// Pipelines are compiled and buffers grown during these.
const WARM_UP_FRAMES: u32 = 2;
const MOST_FRAMES: u32 = 30;
/// No further frame is begun after this.
const PATIENCE: Duration = Duration::from_millis(500);

pub fn time(gpu: &mut Gpu, lights: u32) -> Result<String> {
    let aspect = SIZE.x as f32 / SIZE.y as f32;
    let wishes = Wishes {
        aspect,
        lights: Some(lights),
        meshes: swarm::USUAL_MESHES,
        ..Default::default()
    };
    let (mut stage, mut scene) = Source::Swarm.open(&wishes)?;
    let (canvas, mut view) = (Canvas::new(gpu, SIZE, false)?, View::new(stage.camera));
    let mut draw = |frame| -> Result<f64> {
        let start = Instant::now();
        scene.bench_frame(&mut stage, frame);
        canvas.draw(gpu, &stage, &mut view)?;
        gpu.wait()?;
        Ok(milliseconds(start.elapsed()))
    };
    for _ in 0..WARM_UP_FRAMES {
        draw(0)?;
    }
    let start = Instant::now();
    let frames = (1..=MOST_FRAMES).take_while(|&frame| frame == 1 || start.elapsed() < PATIENCE);
    let times = frames.map(draw).collect::<Result<Vec<_>>>()?;
    Ok(format!(
        "{:.2} ms a frame at {}x{}",
        median(times),
        SIZE.x,
        SIZE.y
    ))
}
