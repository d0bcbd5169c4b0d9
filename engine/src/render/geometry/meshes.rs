//! The device's copy of the meshes that are in use.

use std::{
    borrow::Cow,
    collections::VecDeque,
    sync::{Arc, Weak},
};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    ResidentMesh, drawables::Drawables, level_queue::LevelQueue, mesh::MeshPools, solids,
    weld::welded,
};
use crate::{
    Assets, Error, Handle, Mesh,
    gpu::{Gpu, Recorder},
    render::loader::Loader,
};

/// For how many frames an edited mesh must be left alone before it is given levels of detail.
const PATIENCE: u64 = 30;

#[derive(Default)]
pub(crate) struct Meshes {
    /// By handle, and by the set of coordinates that tangents had to be made for.
    resident: FxHashMap<(Handle<Mesh>, Option<usize>), Entry>,
    /// Those that have changed since they were first drawn.
    edited: FxHashSet<Handle<Mesh>>,
    /// The latest copies of those, oldest first, each with the frame that made it.
    resting: VecDeque<(u64, Handle<Mesh>, Weak<ResidentMesh>)>,
    frame: u64,
    pub(super) pools: MeshPools,
    pub(super) levels: LevelQueue,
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

    pub fn has(&self, handle: Handle<Mesh>) -> bool {
        [None, Some(0), Some(1)]
            .iter()
            .any(|&set| self.resident.contains_key(&(handle, set)))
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
        if let Some(entry) = self.resident.get(&(handle, tangent_set)) {
            return entry.mesh.clone();
        }
        let uploaded = mesh
            .validate()
            .map_err(|error| error.to_string())
            .and_then(|()| {
                if mesh.is_inside_out() {
                    warnings.report(format_args!(
                        "mesh {handle:?} is inside out: its winding contradicts its normals, and \
                     fronts are counter-clockwise"
                    ));
                }
                let mut mesh = Cow::Borrowed(mesh);
                if let Some(set) = tangent_set {
                    mesh.to_mut().generate_tangents(set);
                }
                self.insert(gpu, handle, mesh, stamp)
                    .map_err(|error| error.to_string())
            });
        let mesh = uploaded
            .inspect_err(|error| {
                warnings.report(format_args!("mesh {handle:?} is not drawn: {error}"))
            })
            .ok()
            .filter(|mesh| mesh.finest.corners > 0);
        self.resident.insert(
            (handle, tangent_set),
            Entry {
                stamp,
                mesh: mesh.clone(),
            },
        );
        mesh
    }

    fn insert(
        &mut self,
        gpu: &mut Gpu,
        handle: Handle<Mesh>,
        mesh: Cow<'_, Mesh>,
        stamp: u64,
    ) -> Result<Arc<ResidentMesh>, Error> {
        let is_edited = self.was_edited(handle);
        let mesh = (!is_edited)
            .then(|| welded(&mesh))
            .flatten()
            .map_or(mesh, Cow::Owned);
        let resident = Arc::new(self.pools.insert(gpu, &mesh, &[], stamp)?);
        match mesh {
            Cow::Borrowed(_) if is_edited => {
                self.resting
                    .push_back((self.frame, handle, Arc::downgrade(&resident)))
            }
            Cow::Owned(_) if is_edited => {}
            _ => self.levels.add(&resident, handle, mesh),
        }
        Ok(resident)
    }

    /// Such a mesh may well be edited again, so work that would speed up its draws is put off.
    pub(super) fn was_edited(&self, handle: Handle<Mesh>) -> bool {
        self.edited.contains(&handle)
    }

    /// Does one frame's share of making levels of detail.
    pub fn simplify(
        &mut self,
        gpu: &mut Gpu,
        assets: &Assets,
        drawables: &Drawables,
        is_loading: bool,
    ) {
        self.frame += 1;
        while let Some((_, handle, resident)) = self
            .resting
            .pop_front_if(|(made, ..)| self.frame - *made > PATIENCE)
        {
            if let Some((resident, (mesh, stamp))) = resident.upgrade().zip(assets.stamped(handle))
                && resident.stamp == stamp
            {
                self.levels.add(&resident, handle, Cow::Borrowed(mesh));
            }
        }
        self.levels.prioritise(
            drawables
                .iter()
                .map(|(id, drawable)| (&drawable.mesh, drawables.users(id))),
        );
        self.levels
            .advance(gpu, &mut self.pools.indices, assets, is_loading);
    }

    /// How many still lack some of their levels of detail.
    pub fn unsimplified(&self) -> usize {
        self.levels.len()
    }

    /// Works out whether a mesh is solid.
    pub fn examine(&self, assets: &Assets, handle: Handle<Mesh>, resident: &ResidentMesh) {
        resident.is_solid.get_or_init(|| {
            !self.was_edited(handle)
                && assets
                    .get(handle)
                    .is_some_and(|mesh| solids::is_solid(mesh, &resident.bounds))
        });
    }

    pub fn upload(&mut self, recorder: &mut Recorder<'_>) {
        self.pools.upload(recorder);
    }
}
