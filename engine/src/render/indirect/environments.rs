//! The device's copies of environments, with room for their blurred forms.

use glam::Vec3;
use half::f16;
use wgpu::TextureUsages;

use super::prefilter::{LARGE_MAP, MAP_FORMAT, SMALL_MAP, Source, prefilter};
use crate::{
    Error, Panorama, Surroundings,
    gpu::{Gpu, Image, Recorder, Texture},
};

/// How many frames a map outlives its last use.
pub(super) const PATIENCE: u64 = 60;
/// An environment that keeps changing must not fill the memory with its past.
const MOST_ENVIRONMENTS: usize = 4;
/// The height of the panorama that a sky is painted into.
const SKY_HEIGHT: u16 = 128;
/// What a panorama's brightest value is stored as. A sun would otherwise overflow half floats.
const PEAK: f32 = 32768.0;

pub(super) struct ResidentEnvironment {
    surroundings: Surroundings,
    /// What was sent to the device, and its copy there.
    pub panorama: Panorama,
    pub source: Texture,
    /// See `reflection_map.wesl`.
    pub map: Texture,
    /// What brings the values of both to cd/m².
    pub scale: f32,
    /// The epoch in which the map was drawn.
    filtered: Option<u64>,
    used: u64,
}

#[derive(Default)]
pub(super) struct Environments {
    /// The last that was asked for comes first.
    resident: Vec<ResidentEnvironment>,
    frame: u64,
}

impl Environments {
    /// Frees what no view has asked for lately.
    pub fn begin_frame(&mut self) {
        self.frame += 1;
        self.resident
            .retain(|kept| self.frame - kept.used < PATIENCE);
    }

    pub fn get(
        &mut self,
        recorder: &mut Recorder<'_>,
        wanted: &Surroundings,
    ) -> Result<&ResidentEnvironment, Error> {
        let is_close = |kept: &ResidentEnvironment| match (&kept.surroundings, wanted) {
            (Surroundings::Sky(kept), Surroundings::Sky(wanted)) => kept.looks_like(wanted),
            (kept, wanted) => kept == wanted,
        };
        let mut environment = match self.resident.iter().position(is_close) {
            Some(index) => self.resident.remove(index),
            None => upload(recorder.gpu, wanted)?,
        };
        if environment.filtered.replace(recorder.gpu.epoch) != Some(recorder.gpu.epoch) {
            prefilter(
                recorder,
                Source::Panorama,
                &environment.source.view,
                &environment.map.view,
            )?;
        }
        environment.used = self.frame;
        self.resident.insert(0, environment);
        self.resident.truncate(MOST_ENVIRONMENTS);
        Ok(&self.resident[0])
    }
}

fn upload(gpu: &mut Gpu, surroundings: &Surroundings) -> Result<ResidentEnvironment, Error> {
    puffin::profile_function!();
    let mut panorama = match surroundings {
        Surroundings::Panorama(panorama) => panorama.clone(),
        Surroundings::Sky(sky) => {
            Panorama::from_fn(SKY_HEIGHT, |direction| sky.radiance(direction))
        }
    };
    while panorama.size().max_element() > gpu.limits.max_texture_dimension_2d {
        panorama = panorama.halved();
    }
    let scale = panorama
        .pixels()
        .iter()
        .copied()
        .fold(Vec3::splat(1e-20), Vec3::max)
        .max_element()
        / PEAK;
    let texel = |&pixel: &Vec3| (pixel / scale).extend(1.0).to_array().map(f16::from_f32);
    let texels: Vec<_> = panorama.pixels().iter().map(texel).collect();
    let image = Image::new(panorama.size(), MAP_FORMAT, TextureUsages::COPY_DST);
    let source = gpu.texture("a panorama", image)?;
    gpu.fill_texture(&source, 0, 0, bytemuck::cast_slice(&texels));
    let size = if panorama.size().y > SMALL_MAP.y {
        LARGE_MAP
    } else {
        SMALL_MAP
    };
    let map = gpu.texture(
        "a reflection map",
        Image::new(
            size,
            MAP_FORMAT,
            TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        ),
    )?;
    Ok(ResidentEnvironment {
        surroundings: surroundings.clone(),
        panorama,
        source,
        map,
        scale,
        filtered: None,
        used: 0,
    })
}
