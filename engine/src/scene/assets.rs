use std::{
    fmt,
    hash::{BuildHasher, Hash, Hasher, RandomState},
    marker::PhantomData,
};

use slotmap::{DefaultKey, Key, SlotMap};

use super::{Material, Mesh, SurfaceShader, Texture};

/// The meshes, materials, textures and shaders of a game, in main memory. Renderers mirror what
/// they draw.
///
/// ```
/// use lampwick::{Assets, Material};
///
/// let mut assets = Assets::new();
/// let brass = assets.add(Material { metallic: 1.0, ..Default::default() });
/// assets.get_mut(brass).unwrap().roughness = 0.2; // shows on the next frame
/// assets.remove(brass);
/// assert!(assets.get(brass).is_none());
/// ```
#[derive(Debug)]
pub struct Assets {
    meshes: Store<Mesh>,
    materials: Store<Material>,
    textures: Store<Texture>,
    shaders: Store<SurfaceShader>,
    /// Ticks with every change. It starts at random, so that two stores never share a stamp.
    clock: u64,
    /// The clock's first reading.
    id: u64,
}

impl Assets {
    /// An empty store.
    pub fn new() -> Self {
        let clock = RandomState::new().hash_one(()) >> 1;
        Self {
            meshes: Store::new(clock),
            materials: Store::new(clock),
            textures: Store::new(clock),
            shaders: Store::new(clock),
            clock,
            id: clock,
        }
    }

    /// Stores an asset. The handle is also the component that gives an entity its mesh or material.
    pub fn add<T: Asset>(&mut self, asset: T) -> Handle<T> {
        let stamp = self.tick::<T>();
        let key = T::store_mut(self).slots.insert(Slot {
            asset: Box::new(asset),
            added: stamp,
            changed: stamp,
        });
        Handle {
            key,
            added: stamp,
            kind: PhantomData,
        }
    }

    /// The asset, unless it was removed or belongs to another store.
    pub fn get<T: Asset>(&self, handle: Handle<T>) -> Option<&T> {
        self.stamped(handle).map(|(asset, _)| asset)
    }

    /// The asset, to be changed. Renderers upload it again, so ask only when there is a change to
    /// make.
    pub fn get_mut<T: Asset>(&mut self, handle: Handle<T>) -> Option<&mut T> {
        self.get(handle)?;
        let stamp = self.tick::<T>();
        let slot = &mut T::store_mut(self).slots[handle.key];
        slot.changed = stamp;
        Some(&mut slot.asset)
    }

    /// Takes an asset out. Renderers free their copy on their next frame.
    pub fn remove<T: Asset>(&mut self, handle: Handle<T>) -> Option<T> {
        self.get(handle)?;
        self.tick::<T>();
        T::store_mut(self)
            .slots
            .remove(handle.key)
            .map(|slot| *slot.asset)
    }

    /// The asset, and a stamp that changes whenever it does.
    pub(crate) fn stamped<T: Asset>(&self, handle: Handle<T>) -> Option<(&T, u64)> {
        let slot = T::store(self).slots.get(handle.key)?;
        // Another store hands out the same keys.
        (slot.added == handle.added).then_some((&slot.asset, slot.changed))
    }

    pub(crate) fn stamp_of<T: Asset>(&self, handle: Handle<T>) -> Option<u64> {
        self.stamped(handle).map(|(_, stamp)| stamp)
    }

    /// A stamp that changes whenever any asset of a type does.
    pub(crate) fn stamp_of_all<T: Asset>(&self) -> u64 {
        T::store(self).changed
    }

    /// A stamp that changes whenever anything in the store does.
    pub(crate) fn stamp(&self) -> u64 {
        self.clock
    }

    /// Tells it from every other store.
    pub(crate) fn id(&self) -> u64 {
        self.id
    }

    fn tick<T: Asset>(&mut self) -> u64 {
        self.clock += 1;
        T::store_mut(self).changed = self.clock;
        self.clock
    }
}

impl Default for Assets {
    fn default() -> Self {
        Self::new()
    }
}

/// Names an asset in an [`Assets`]. A stale handle names nothing, never a newer asset.
pub struct Handle<T> {
    key: DefaultKey,
    added: u64,
    kind: PhantomData<fn() -> T>,
}

impl<T> Handle<T> {
    /// Tells it from every other handle. It is never zero.
    pub(crate) fn id(self) -> u64 {
        self.added
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.added == other.added
    }
}

impl<T> Eq for Handle<T> {}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.added.hash(state);
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The low half of a key is its slot, from one.
        write!(f, "#{}", self.key.data().as_ffi() as u32 - 1)
    }
}

/// What an [`Assets`] can hold: a [`Mesh`], a [`Material`], a [`Texture`] or a [`SurfaceShader`].
pub trait Asset: Stored {}

// `Stored` and `Store` are public only to bound `Asset`. They aren't exported, which seals it.
pub trait Stored: Sized {
    fn store(assets: &Assets) -> &Store<Self>;
    fn store_mut(assets: &mut Assets) -> &mut Store<Self>;
}

#[derive(Debug)]
pub struct Store<T> {
    slots: SlotMap<DefaultKey, Slot<T>>,
    changed: u64,
}

impl<T> Store<T> {
    fn new(clock: u64) -> Self {
        Self {
            slots: SlotMap::new(),
            changed: clock,
        }
    }
}

#[derive(Debug)]
struct Slot<T> {
    /// Boxed, so that renderers can look over many stamps quickly.
    asset: Box<T>,
    added: u64,
    changed: u64,
}

macro_rules! stored_in {
    ($($kind:ty => $field:ident),*) => {$(
        impl Asset for $kind {}
        impl Stored for $kind {
            fn store(assets: &Assets) -> &Store<Self> {
                &assets.$field
            }
            fn store_mut(assets: &mut Assets) -> &mut Store<Self> {
                &mut assets.$field
            }
        }
    )*};
}

stored_in!(Mesh => meshes, Material => materials, Texture => textures, SurfaceShader => shaders);
