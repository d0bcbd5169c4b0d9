//! The device's copy of the materials that are in use, with their textures and surface shaders.

mod blocks;
mod coverage;
mod custom;
mod factors;
mod maps;
mod mipmaps;
mod resident;
mod textures;
mod upload;

use std::sync::Arc;

pub(crate) use factors::{Blending, VertexFactors};
pub(crate) use resident::ResidentMaterial;
use rustc_hash::FxHashMap;

use super::loader::Loader;
use crate::{
    Assets, Handle, Material, SurfaceShader, Texture,
    gpu::{Recorder, RenderState},
};

pub(crate) struct Materials {
    /// `None` is the default material.
    resident: FxHashMap<Option<Handle<Material>>, Arc<ResidentMaterial>>,
    textures: textures::Textures,
    shaders: custom::SurfaceShaders,
    blocks: blocks::Blocks,
    /// The assets' stamps for all materials, and for all textures and shaders, as of
    /// `forget_stale`.
    materials_stamp: u64,
    sources_stamp: [u64; 2],
}

impl Materials {
    /// `shader_trial` is a draw that runs all of a user's code, to see whether the device takes it.
    pub fn new(shader_trial: RenderState) -> Self {
        Self {
            resident: FxHashMap::default(),
            textures: textures::Textures::default(),
            shaders: custom::SurfaceShaders::new(shader_trial),
            blocks: blocks::Blocks::default(),
            materials_stamp: 0,
            sources_stamp: [0; 2],
        }
    }

    /// Frees the copies of assets that were changed or removed.
    pub fn forget_stale(&mut self, assets: &Assets) {
        let sources = [
            assets.stamp_of_all::<Texture>(),
            assets.stamp_of_all::<SurfaceShader>(),
        ];
        let have_sources_changed = std::mem::replace(&mut self.sources_stamp, sources) != sources;
        if have_sources_changed {
            self.textures.forget_stale(assets);
            self.shaders.forget_stale(assets);
        }
        let stamp = assets.stamp_of_all::<Material>();
        if std::mem::replace(&mut self.materials_stamp, stamp) != stamp || have_sources_changed {
            self.resident.retain(|&handle, kept| {
                let Some(handle) = handle else { return true };
                assets.stamped(handle).is_some_and(|(material, stamp)| {
                    stamp == kept.stamp
                        && (!have_sources_changed
                            || resident::sources_stamp(assets, material) == kept.sources_stamp)
                })
            });
        }
    }

    pub fn has(&self, handle: Option<Handle<Material>>) -> bool {
        self.resident.contains_key(&handle)
    }

    pub fn is_current(
        &self,
        handle: Option<Handle<Material>>,
        material: &Arc<ResidentMaterial>,
    ) -> bool {
        self.resident
            .get(&handle)
            .is_some_and(|current| Arc::ptr_eq(current, material))
    }

    /// `None`, with a warning, if it can't be drawn.
    pub fn get(
        &mut self,
        loader: &mut Loader<'_>,
        handle: Option<Handle<Material>>,
    ) -> Option<Arc<ResidentMaterial>> {
        if let Some(known) = self.resident.get(&handle) {
            return Some(known.clone());
        }
        let resident = Arc::new(self.load(loader, handle)?);
        self.resident.insert(handle, resident.clone());
        Some(resident)
    }

    /// Sends as much more of a material's maps as a budget of bytes allows.
    pub fn send_maps(
        &mut self,
        loader: &mut Loader<'_>,
        handle: Handle<Material>,
        budget: &mut usize,
    ) {
        for slot in loader
            .assets
            .get(handle)
            .into_iter()
            .flat_map(maps::slots_of)
        {
            if let Some(map) = slot.map.filter(|_| *budget > 0) {
                self.textures
                    .send(loader.gpu, loader.assets, map.texture, slot.content, budget);
            }
        }
    }

    pub fn upload(&mut self, recorder: &mut Recorder<'_>) {
        self.blocks.upload(recorder);
    }
}
