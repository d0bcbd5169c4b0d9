//! The drawables of one instance table, each for as long as an instance uses it.

use std::ops::Index;

use lampwick_shaders::{GBufferKey, IndirectKey, MaterialKey, MeshKey, Variant};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use slotmap::{Key, SlotMap};

use super::{Drawable, Meshes, drawable::DrawKey, level::MOST_LEVELS};
use crate::{
    Appearance,
    render::{loader::Loader, materials::Materials},
};

slotmap::new_key_type! {
    pub(crate) struct DrawableId;
}

impl DrawableId {
    /// A small number that no other drawable has at the same time.
    pub fn index(self) -> u32 {
        self.data().as_ffi() as u32
    }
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
    /// By index, the errors of the coarser levels of detail, as of so many levels being made.
    errors: Vec<[f32; MOST_LEVELS - 1]>,
    levels_made: u64,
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
                let id = self.insert(Drawable::new(key, mesh, material));
                self.ids.insert(key, id);
                self.unexamined.push(id);
                id
            }
        };
        self.count(id, usage, 1);
        Some(id)
    }

    /// A drawable with one user, that no entity asks for.
    pub(super) fn acquire_merged(&mut self, drawable: Drawable) -> DrawableId {
        let id = self.insert(drawable);
        self.count(id, usage(None), 1);
        id
    }

    fn insert(&mut self, drawable: Drawable) -> DrawableId {
        let errors = errors_of(&drawable);
        let id = self.entries.insert(Entry {
            drawable,
            users: [0; 3],
            is_stale: false,
        });
        self.errors
            .resize(self.errors.len().max(id.index() as usize + 1), errors);
        self.errors[id.index() as usize] = errors;
        id
    }

    pub(super) fn users(&self, id: DrawableId) -> u32 {
        self.entries[id].users[0]
    }

    /// Takes in the levels of detail that have been made since the last call.
    pub fn adopt_levels(&mut self, meshes: &Meshes) {
        if std::mem::replace(&mut self.levels_made, meshes.levels.made) != meshes.levels.made {
            for (id, entry) in &self.entries {
                self.errors[id.index() as usize] = errors_of(&entry.drawable);
            }
        }
    }

    /// The coarsest level whose error is under `allowed`, in the mesh's own units.
    #[inline(always)]
    pub fn level_within(&self, index: u32, allowed: f32) -> u8 {
        let errors = self.errors[index as usize].iter();
        errors.take_while(|&&error| error < allowed).count() as u8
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
            .filter(|drawable| drawable.may_cast_as_solid());
        casters.for_each(|drawable| meshes.examine(assets, drawable.key.mesh, &drawable.mesh));
    }
}

/// A user's shader may give a flat grid any shape, so such a mesh keeps all of its vertices.
fn errors_of(drawable: &Drawable) -> [f32; MOST_LEVELS - 1] {
    let levels = drawable.mesh.finest.chain().skip(1);
    let mut levels = levels.filter(|_| !drawable.variant.has(MaterialKey::DISPLACED));
    std::array::from_fn(|_| levels.next().map_or(f32::INFINITY, |level| level.error))
}
