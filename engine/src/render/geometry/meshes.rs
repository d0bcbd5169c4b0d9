//! The device's copy of the meshes that are in use.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ResidentMesh, mesh::MeshPools, solids};
use crate::{Assets, Handle, Mesh, gpu::Recorder, render::loader::Loader};

#[derive(Default)]
pub(crate) struct Meshes {
    /// By handle, and by the set of coordinates that tangents had to be made for.
    resident: FxHashMap<(Handle<Mesh>, Option<usize>), Entry>,
    /// Those that have changed since they were first drawn.
    edited: FxHashSet<Handle<Mesh>>,
    pools: MeshPools,
    /// The assets' stamp for all meshes, as of `forget_stale`.
    stamp: u64,
}

struct Entry {
    stamp: u64,
    /// `None` if it can't be drawn.
    mesh: Option<Arc<ResidentMesh>>,
}

impl Meshes {
    /// Frees the copies of meshes that were changed or removed.
    pub fn forget_stale(&mut self, assets: &Assets) {
        if std::mem::replace(&mut self.stamp, assets.stamp_of_all::<Mesh>()) != self.stamp {
            let stale = self
                .resident
                .extract_if(|&(handle, _), entry| assets.stamp_of(handle) != Some(entry.stamp));
            self.edited.extend(stale.map(|((handle, _), _)| handle));
            self.edited.retain(|&handle| assets.get(handle).is_some());
        }
    }

    /// `None`, with a warning, if it can't be drawn.
    pub fn get(
        &mut self,
        loader: &mut Loader<'_>,
        handle: Handle<Mesh>,
        tangent_set: Option<usize>,
    ) -> Option<Arc<ResidentMesh>> {
        let Loader {
            gpu,
            assets,
            warnings,
        } = loader;
        let Some((mesh, stamp)) = assets.stamped(handle) else {
            warnings.report(format_args!(
                "mesh {handle:?} is not drawn: it was removed, or belongs to other assets"
            ));
            return None;
        };
        let tangent_set = tangent_set.filter(|_| mesh.tangents.is_empty());
        let entry = self
            .resident
            .entry((handle, tangent_set))
            .or_insert_with(|| {
                let uploaded = mesh
                    .validate()
                    .map_err(|error| error.to_string())
                    .and_then(|()| {
                        if mesh.is_inside_out() {
                            warnings.report(format_args!(
                                "mesh {handle:?} is inside out: its winding contradicts its \
                         normals, and fronts are counter-clockwise"
                            ));
                        }
                        self.pools
                            .insert(gpu, mesh, tangent_set, stamp)
                            .map_err(|error| error.to_string())
                    });
                let report = |error: &String| {
                    warnings.report(format_args!("mesh {handle:?} is not drawn: {error}"))
                };
                Entry {
                    stamp,
                    mesh: uploaded
                        .inspect_err(report)
                        .ok()
                        .filter(|mesh| mesh.corners > 0)
                        .map(Arc::new),
                }
            });
        entry.mesh.clone()
    }

    /// Works out whether a mesh is solid, unless it was edited: it may well be again, and that
    /// would cost more than it saves.
    pub fn examine(&self, assets: &Assets, handle: Handle<Mesh>, resident: &ResidentMesh) {
        resident.is_solid.get_or_init(|| {
            !self.edited.contains(&handle)
                && assets
                    .get(handle)
                    .is_some_and(|mesh| solids::is_solid(mesh, &resident.bounds))
        });
    }

    pub fn upload(&mut self, recorder: &mut Recorder<'_>) {
        self.pools.upload(recorder);
    }
}
