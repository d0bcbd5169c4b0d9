//! The device's mirror of the assets that are in use.
//!
//! A changed asset gets new buffers and textures, filled through the queue. Frames that were recorded
//! earlier keep the old ones, and a dropped encoder loses nothing. Only a custom material's numbers,
//! which may change on every frame, are rewritten in place.

mod baked;
mod coverage;
mod custom;
mod factors;
mod material;
mod mesh;
mod mipmaps;
mod pattern_atlas;
mod prefilter;
mod probe_atlas;
mod reflection_maps;
mod slide;
mod solids;
mod textures;

use std::sync::Arc;

pub(crate) use baked::BakedUniform;
#[cfg(test)]
pub(crate) use baked::GridUniform;
pub(crate) use baked::ResidentBakes;
#[cfg(test)]
pub(crate) use custom::CustomUniform;
pub(crate) use factors::Blending;
#[cfg(test)]
pub(crate) use factors::{MapPlacement, MaterialUniform};
pub(crate) use material::ResidentMaterial;
pub(crate) use mesh::{INSTANCE_SLOT, ResidentMesh};
pub(crate) use pattern_atlas::{PatternAtlas, PatternKey};
pub(crate) use prefilter::{Step, prefilter};
pub(crate) use probe_atlas::{Capture, ProbeAtlas, ProbeKey};
pub(crate) use reflection_maps::{ReflectionMap, ReflectionMaps};
use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use slide::Slide;

use crate::{
    Assets, Handle, Material, Mesh,
    error::Warnings,
    gpu::{Gpu, Recorder},
};

/// A mesh, and the set of coordinates that tangents had to be made for.
type MeshKey = (Handle<Mesh>, Option<usize>);

#[derive(Default)]
pub(crate) struct Resident {
    /// With their stamps. `None` for meshes that can't be drawn.
    meshes: FxHashMap<MeshKey, (u64, Option<Arc<ResidentMesh>>)>,
    /// The meshes that have changed since they were first drawn.
    edited: FxHashSet<Handle<Mesh>>,
    /// `None` is the default material.
    materials: FxHashMap<Option<Handle<Material>>, Arc<ResidentMaterial>>,
    textures: textures::Textures,
    customs: custom::Customs,
    stamp: u64,
}

impl Resident {
    /// Frees the copies of assets that were changed or removed.
    pub fn forget_stale(&mut self, assets: &Assets) {
        if std::mem::replace(&mut self.stamp, assets.stamp()) == assets.stamp() {
            return;
        }
        let stale = self
            .meshes
            .extract_if(|&(handle, _), (stamp, _)| assets.stamped(handle).is_none_or(|(_, now)| now != *stamp));
        self.edited.extend(stale.map(|((handle, _), _)| handle));
        self.edited.retain(|&handle| assets.get(handle).is_some());
        self.materials
            .retain(|&handle, kept| handle.is_none_or(|handle| material::stamp(assets, handle) == Some(kept.stamp)));
        self.textures.forget_stale(assets);
        self.customs.forget_stale(assets);
    }

    /// `None`, with a warning, if it can't be drawn.
    pub fn mesh(
        &mut self,
        gpu: &mut Gpu,
        assets: &Assets,
        (handle, tangent_set): MeshKey,
        warnings: &mut Warnings,
    ) -> Option<Arc<ResidentMesh>> {
        let Some((mesh, stamp)) = assets.stamped(handle) else {
            warnings.report(format_args!("mesh {handle:?} is not drawn: it was removed, or belongs to other assets"));
            return None;
        };
        let tangent_set = tangent_set.filter(|_| mesh.tangents.is_empty());
        let (_, resident) = self.meshes.entry((handle, tangent_set)).or_insert_with(|| {
            let uploaded = mesh.validate().map_err(|error| error.to_string()).and_then(|()| {
                if mesh.is_inside_out() {
                    warnings.report(format_args!(
                        "mesh {handle:?} is inside out: its winding contradicts its normals, and fronts are counter-clockwise"
                    ));
                }
                ResidentMesh::upload(gpu, mesh, tangent_set, stamp).map_err(|error| error.to_string())
            });
            let report = |error: &String| warnings.report(format_args!("mesh {handle:?} is not drawn: {error}"));
            (stamp, uploaded.inspect_err(report).ok().filter(|mesh| mesh.corners > 0).map(Arc::new))
        });
        resident.clone()
    }

    /// Works out whether a mesh is solid, unless it was edited: it may well be again, and that would cost more than it saves.
    pub fn examine(&self, assets: &Assets, handle: Handle<Mesh>, resident: &ResidentMesh) {
        resident.is_solid.get_or_init(|| {
            !self.edited.contains(&handle)
                && assets.get(handle).is_some_and(|mesh| solids::is_solid(mesh, &resident.bounds))
        });
    }

    /// `None`, with a warning, if it can't be drawn.
    pub fn material(
        &mut self,
        recorder: &mut Recorder<'_>,
        assets: &Assets,
        handle: Option<Handle<Material>>,
        warnings: &mut Warnings,
    ) -> Option<Arc<ResidentMaterial>> {
        if let Some(known) = self.materials.get(&handle) {
            handle.inspect(|&handle| self.customs.refresh(recorder, handle));
            return Some(known.clone());
        }
        let parts = (&mut self.textures, &mut self.customs);
        let resident = Arc::new(ResidentMaterial::upload(recorder, assets, handle, parts, warnings)?);
        self.materials.insert(handle, resident.clone());
        Some(resident)
    }
}
