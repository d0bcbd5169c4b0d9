//! The device's copies of environments, with room for their blurred forms.

use glam::{UVec2, Vec3, uvec2};
use half::f16;
use wgpu::{TextureFormat, TextureUsages};

use super::ProbeAtlas;
use crate::{
    Error, Panorama, Surroundings,
    gpu::{Gpu, Image, Texture},
};

/// How many frames a map outlives its last use.
pub(super) const PATIENCE: u64 = 60;
/// An environment that keeps changing must not fill the memory with its past.
const MOST_ENVIRONMENTS: usize = 4;
/// The height of the panorama that a sky is painted into.
const SKY_HEIGHT: u16 = 128;
/// What a panorama's brightest value is stored as. A sun would otherwise overflow half floats.
const PEAK: f32 = 32768.0;

/// See `reflection_map.wesl`.
pub(crate) struct ReflectionMap {
    /// The panorama.
    pub source: Texture,
    pub tiles: Texture,
    /// What brings the values of both to cd/m².
    pub scale: f32,
    /// The epoch in which the tiles were drawn.
    pub filtered: Option<u64>,
    used: u64,
}

impl ReflectionMap {
    pub const FORMAT: TextureFormat = TextureFormat::Rgba16Float;
    /// The size of a probe's faces and of its tiles, and of the tiles of a small panorama.
    pub const SMALL: UVec2 = uvec2(384, 256);
    pub const LARGE: UVec2 = uvec2(768, 512);

    fn new(gpu: &mut Gpu, source: Texture, scale: f32, used: u64) -> Result<Self, Error> {
        let size = if source.image.size.y > Self::SMALL.y { Self::LARGE } else { Self::SMALL };
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let tiles = gpu.texture("a reflection map", Image::new(size, Self::FORMAT, usage))?;
        Ok(Self { source, tiles, scale, filtered: None, used })
    }
}

pub(crate) struct ResidentEnvironment {
    pub surroundings: Surroundings,
    /// What was sent to the device.
    pub panorama: Panorama,
    pub map: ReflectionMap,
}

#[derive(Default)]
pub(crate) struct ReflectionMaps {
    /// The last that was asked for comes first.
    pub environments: Vec<ResidentEnvironment>,
    pub probes: ProbeAtlas,
    frame: u64,
}

impl ReflectionMaps {
    /// Frees what no view has asked for lately, and captures that may never have been drawn.
    pub fn begin_frame(&mut self, epoch: u64) {
        self.frame += 1;
        self.environments.retain(|kept| self.frame - kept.map.used < PATIENCE);
        self.probes.begin_frame(epoch);
    }

    /// Makes these surroundings the first of `environments`.
    pub fn keep_environment(&mut self, gpu: &mut Gpu, wanted: &Surroundings) -> Result<(), Error> {
        let is_close = |kept: &ResidentEnvironment| match (&kept.surroundings, wanted) {
            (Surroundings::Sky(kept), Surroundings::Sky(wanted)) => kept.looks_like(wanted),
            (kept, wanted) => kept == wanted,
        };
        let mut environment = match self.environments.iter().position(is_close) {
            Some(index) => self.environments.remove(index),
            None => upload(gpu, wanted)?,
        };
        environment.map.used = self.frame;
        self.environments.insert(0, environment);
        self.environments.truncate(MOST_ENVIRONMENTS);
        Ok(())
    }
}

fn upload(gpu: &mut Gpu, surroundings: &Surroundings) -> Result<ResidentEnvironment, Error> {
    puffin::profile_function!();
    let mut panorama = match surroundings {
        Surroundings::Panorama(panorama) => panorama.clone(),
        Surroundings::Sky(sky) => Panorama::from_fn(SKY_HEIGHT, |direction| sky.radiance(direction)),
    };
    while panorama.size().max_element() > gpu.limits.max_texture_dimension_2d {
        panorama = panorama.halved();
    }
    let scale = panorama.pixels().iter().copied().fold(Vec3::splat(1e-20), Vec3::max).max_element() / PEAK;
    let texel = |&pixel: &Vec3| (pixel / scale).extend(1.0).to_array().map(f16::from_f32);
    let texels: Vec<_> = panorama.pixels().iter().map(texel).collect();
    let image = Image::new(panorama.size(), ReflectionMap::FORMAT, TextureUsages::COPY_DST);
    let source = gpu.texture("a panorama", image)?;
    gpu.fill_texture(&source, 0, bytemuck::cast_slice(&texels));
    let map = ReflectionMap::new(gpu, source, scale, 0)?;
    Ok(ResidentEnvironment { surroundings: surroundings.clone(), panorama, map })
}
