//! The drawables of one instance table, each for as long as an instance uses it.

use std::ops::Index;

use lampwick_shaders::{GBufferKey, IndirectKey, MeshKey, Variant};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use slotmap::SlotMap;

use super::{Drawable, Meshes, drawable::DrawKey};
use crate::{
    Appearance,
    render::{loader::Loader, materials::Materials},
};

slotmap::new_key_type! {
    pub(crate) struct DrawableId;
}

/// Where drawables get their meshes and materials.
pub(crate) struct Resources<'a> {
    pub loader: Loader<'a>,
    pub meshes: &'a mut Meshes,
    pub materials: &'a mut Materials,
}

#[derive(Default)]
pub(crate) struct Drawables {
    entries: SlotMap<DrawableId, Entry>,
    ids: FxHashMap<DrawKey, DrawableId>,
    /// Those whose users have changed since `settle`, and those that were made since shadows were
    /// last cast.
    touched: Vec<DrawableId>,
    unexamined: Vec<DrawableId>,
    assets_stamp: u64,
    has_stale: bool,
    /// Every flag of any of them, and the G-buffer that the opaque ones need. Those off screen
    /// count too, so that turning the camera never calls for new pipelines.
    pub flags: Variant,
    pub planes: Variant,
}

struct Entry {
    drawable: Drawable,
    /// How many instances use it, how many of those have an appearance, and how many glow by that.
    users: [u32; 3],
    /// Its mesh or its material has changed, so its instances must move to a new one.
    is_stale: bool,
}

/// What an instance adds to `Entry::users`.
pub(super) fn usage(appearance: Option<&Appearance>) -> [bool; 3] {
    [
        true,
        appearance.is_some(),
        appearance.is_some_and(|appearance| appearance.emission != glam::Vec3::ZERO),
    ]
}

impl Index<DrawableId> for Drawables {
    type Output = Drawable;

    fn index(&self, id: DrawableId) -> &Drawable {
        &self.entries[id].drawable
    }
}

impl Drawables {
    pub fn iter(&self) -> impl Iterator<Item = (DrawableId, &Drawable)> {
        self.entries.iter().map(|(id, entry)| (id, &entry.drawable))
    }

    pub(super) fn mark_stale(
        &mut self,
        Resources {
            loader: Loader { assets, .. },
            materials,
            ..
        }: &Resources<'_>,
    ) {
        self.has_stale = false;
        if std::mem::replace(&mut self.assets_stamp, assets.stamp()) == assets.stamp() {
            return;
        }
        for Entry {
            drawable:
                Drawable {
                    key,
                    mesh,
                    material,
                    ..
                },
            is_stale,
            ..
        } in self.entries.values_mut()
        {
            *is_stale = assets.stamp_of(key.mesh) != Some(mesh.stamp)
                || !materials.is_current(key.material, material);
            if *is_stale {
                self.ids.remove(key);
                self.has_stale = true;
            }
        }
    }

    pub(super) fn has_stale(&self) -> bool {
        self.has_stale
    }

    pub(super) fn is_stale(&self, id: DrawableId) -> bool {
        self.has_stale && self.entries[id].is_stale
    }

    /// The drawable of a key, with one more user. `None`, with a warning, if it can't be drawn.
    pub(super) fn acquire(
        &mut self,
        key: DrawKey,
        usage: [bool; 3],
        resources: &mut Resources<'_>,
    ) -> Option<DrawableId> {
        let id = match self.ids.get(&key) {
            Some(&id) => id,
            None => {
                let material = resources
                    .materials
                    .get(&mut resources.loader, key.material)?;
                let mesh =
                    resources
                        .meshes
                        .get(&mut resources.loader, key.mesh, material.tangent_set)?;
                let id = self.entries.insert(Entry {
                    drawable: Drawable::new(key, mesh, material),
                    users: [0; 3],
                    is_stale: false,
                });
                self.ids.insert(key, id);
                self.unexamined.push(id);
                id
            }
        };
        self.count(id, usage, 1);
        Some(id)
    }

    pub(super) fn release(&mut self, id: DrawableId, usage: [bool; 3]) {
        self.count(id, usage, -1);
    }

    fn count(&mut self, id: DrawableId, usage: [bool; 3], change: i32) {
        for (users, _) in self.entries[id]
            .users
            .iter_mut()
            .zip(usage)
            .filter(|(_, counts)| *counts)
        {
            *users = users.strict_add_signed(change);
            // Only the first and the last user of each sort change anything.
            if *users <= 1 {
                self.touched.push(id);
            }
        }
    }

    /// Drops those that have no users left, and brings the variants of the rest up to date.
    pub(super) fn settle(&mut self) {
        if self.touched.is_empty() {
            return;
        }
        for id in std::mem::take(&mut self.touched) {
            let Some(Entry {
                drawable,
                users: [all, tinted, glowing],
                is_stale,
            }) = self.entries.get_mut(id)
            else {
                continue;
            };
            if *all > 0 {
                // These go to the whole drawable, so that they don't split its batch.
                drawable.specialise(
                    Variant::from(MeshKey::TINTED.when(*tinted > 0))
                        | GBufferKey::EMISSION_PLANE.when(*glowing > 0),
                );
                continue;
            }
            if !*is_stale {
                self.ids.remove(&drawable.key);
            }
            self.entries.remove(id);
        }
        self.unexamined.retain(|&id| self.entries.contains_key(id));
        let planes = Variant::from(GBufferKey::all()) | IndirectKey::BAKED;
        (self.flags, self.planes) = self.iter().fold(
            Default::default(),
            |(flags, opaque): (Variant, Variant), (_, drawable)| {
                (
                    flags | drawable.variant,
                    opaque | (drawable.variant & planes).when(drawable.is_opaque()),
                )
            },
        );
    }

    /// Finds out which of the new ones are solid, and so can cast shadows for less.
    pub fn examine(&mut self, meshes: &Meshes, assets: &crate::Assets) {
        let unexamined = std::mem::take(&mut self.unexamined);
        let casters = unexamined
            .par_iter()
            .map(|&id| &self[id])
            .filter(|drawable| drawable.casts_plainly());
        casters.for_each(|drawable| meshes.examine(assets, drawable.key.mesh, &drawable.mesh));
    }
}
