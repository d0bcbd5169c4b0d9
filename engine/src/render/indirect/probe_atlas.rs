//! The reflection maps of probes, four to each layer of one texture. The first layer is for the
//! environment's.

use glam::{UVec3, uvec2};
use hecs::Entity;
use rustc_hash::FxHashMap;
use wgpu::{TextureUsages, TextureView};

use super::{
    environments::PATIENCE,
    prefilter::{LARGE_MAP, MAP_FORMAT, SMALL_MAP},
};
use crate::{
    Error,
    gpu::{Gpu, Image, Recorder, Texture},
};

/// The shape of a probe's six faces, and of its map.
pub(crate) const PROBE_MAP: Image = Image::new(
    SMALL_MAP,
    MAP_FORMAT,
    TextureUsages::RENDER_ATTACHMENT.union(TextureUsages::COPY_SRC),
);
const PER_LAYER: u32 = 4;
/// These take 1.6 GB.
const MOST_LAYERS: u32 = 512;

/// A probe's entity and id.
pub(crate) type ProbeKey = (Entity, u64);

pub(crate) struct Capture {
    pub request: u64,
    /// What brings its values to cd/m².
    pub scale: f32,
    slot: u32,
    frame: u64,
    used: u64,
}

impl Capture {
    /// Its first texel, and its layer.
    pub fn corner(&self) -> UVec3 {
        (uvec2(self.slot % 2, self.slot / 2 % 2) * SMALL_MAP).extend(1 + self.slot / PER_LAYER)
    }
}

#[derive(Default)]
pub(crate) struct ProbeAtlas {
    pub texture: Option<Texture>,
    pub captures: FxHashMap<ProbeKey, Capture>,
    vacant: Vec<u32>,
    /// The map that the first layer is a copy of.
    environment: Option<TextureView>,
    epoch: u64,
    frame: u64,
}

impl ProbeAtlas {
    /// The most probes that a device can hold.
    pub fn capacity(gpu: &Gpu) -> usize {
        (PER_LAYER * (gpu.limits.max_texture_array_layers.min(MOST_LAYERS) - 1)) as usize
    }

    /// Frees what no view has asked for lately, and captures that may never have been drawn.
    pub fn begin_frame(&mut self, epoch: u64) {
        self.frame += 1;
        let unused = self
            .captures
            .extract_if(|_, capture| self.frame - capture.used >= PATIENCE);
        self.vacant.extend(unused.map(|(_, capture)| capture.slot));
        if self.epoch != epoch || self.captures.is_empty() {
            *self = Self {
                epoch,
                ..Self::default()
            };
        }
    }

    /// Keeps a probe's capture, and says whether that is the one it asks for.
    pub fn keep(&mut self, key: ProbeKey, request: u64) -> bool {
        self.captures.get_mut(&key).is_some_and(|capture| {
            capture.used = self.frame;
            capture.request == request
        })
    }

    pub fn captured_on(&self, key: ProbeKey) -> Option<u64> {
        self.captures.get(&key).map(|capture| capture.frame)
    }

    /// Makes room for this many more probes, as far as the device has any.
    pub fn reserve(&mut self, recorder: &mut Recorder<'_>, more: usize) -> Result<(), Error> {
        let (slots, needed) = (
            self.captures.len() + self.vacant.len(),
            self.captures.len() + more,
        );
        let wanted = needed
            .max(slots + slots / 4)
            .min(Self::capacity(recorder.gpu));
        if needed <= slots || wanted <= slots {
            return Ok(());
        }
        let layers = 1 + (wanted as u32).div_ceil(PER_LAYER);
        let usage = TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        let image = Image {
            layers,
            ..Image::new(LARGE_MAP, MAP_FORMAT, usage)
        };
        let grown = recorder.gpu.texture("the reflection probes", image)?;
        if let Some(old) = &self.texture {
            // OpenGL copies only one layer at a time.
            (0..old.image.layers)
                .for_each(|layer| copy(recorder, &old.view, layer, &grown, UVec3::Z * layer));
        }
        self.vacant
            .extend((slots as u32..PER_LAYER * (layers - 1)).rev());
        self.texture = Some(grown);
        Ok(())
    }

    /// Takes a copy of a probe's map, after `reserve`. If there is no room, that of the probe
    /// longest unused gives way.
    pub fn insert(
        &mut self,
        recorder: &mut Recorder<'_>,
        key: ProbeKey,
        request: u64,
        scale: f32,
        map: &TextureView,
    ) {
        let slot = self
            .captures
            .get(&key)
            .map(|old| old.slot)
            .or_else(|| self.vacant.pop())
            .or_else(|| {
                let (&oldest, _) = self
                    .captures
                    .iter()
                    .min_by_key(|(_, capture)| capture.used)?;
                Some(self.captures.remove(&oldest)?.slot)
            });
        let (Some(slot), Some(atlas)) = (slot, &self.texture) else {
            return;
        };
        let capture = Capture {
            request,
            scale,
            slot,
            frame: self.frame,
            used: self.frame,
        };
        copy(recorder, map, 0, atlas, capture.corner());
        self.captures.insert(key, capture);
    }

    /// Makes the first layer a copy of an environment's map.
    pub fn show_environment(&mut self, recorder: &mut Recorder<'_>, map: &TextureView) {
        if let Some(atlas) = self
            .texture
            .as_ref()
            .filter(|_| self.environment.as_ref() != Some(map))
        {
            copy(recorder, map, 0, atlas, UVec3::ZERO);
            self.environment = Some(map.clone());
        }
    }
}

fn copy(
    recorder: &mut Recorder<'_>,
    source: &TextureView,
    layer: u32,
    atlas: &Texture,
    UVec3 { x, y, z }: UVec3,
) {
    let (source, atlas) = (source.texture(), atlas.view.texture());
    recorder.encoder.copy_texture_to_texture(
        wgpu::TexelCopyTextureInfo {
            origin: wgpu::Origin3d {
                x: 0,
                y: 0,
                z: layer,
            },
            ..source.as_image_copy()
        },
        wgpu::TexelCopyTextureInfo {
            origin: wgpu::Origin3d { x, y, z },
            ..atlas.as_image_copy()
        },
        wgpu::Extent3d {
            depth_or_array_layers: 1,
            ..source.size()
        },
    );
}
