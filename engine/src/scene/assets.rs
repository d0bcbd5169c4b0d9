use std::{
    fmt,
    hash::{BuildHasher, Hash, Hasher, RandomState},
    marker::PhantomData,
};

use super::{Material, Mesh, SurfaceShader, Texture};

/// The meshes, materials, textures and shaders of a game, in main memory. Renderers mirror what they draw.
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
}

impl Assets {
    /// An empty store.
    pub fn new() -> Self {
        let clock = RandomState::new().hash_one(()) >> 1;
        Self {
            meshes: Store::default(),
            materials: Store::default(),
            textures: Store::default(),
            shaders: Store::default(),
            clock,
        }
    }

    /// Stores an asset. The handle is also the component that gives an entity its mesh or material.
    pub fn add<T: Asset>(&mut self, asset: T) -> Handle<T> {
        let stamp = self.tick();
        let store = T::store_mut(self);
        let index = store.vacant.pop().unwrap_or_else(|| {
            store.slots.push(None);
            store.slots.len() - 1
        });
        store.slots[index] = Some(Slot { asset, added: stamp, changed: stamp });
        Handle { index, added: stamp, kind: PhantomData }
    }

    /// The asset, unless it was removed or belongs to another store.
    pub fn get<T: Asset>(&self, handle: Handle<T>) -> Option<&T> {
        self.stamped(handle).map(|(asset, _)| asset)
    }

    /// The asset, to be changed. Renderers upload it again, so ask only when there is a change to make.
    pub fn get_mut<T: Asset>(&mut self, handle: Handle<T>) -> Option<&mut T> {
        self.get(handle)?;
        let stamp = self.tick();
        let slot = T::store_mut(self).slots[handle.index].as_mut()?;
        slot.changed = stamp;
        Some(&mut slot.asset)
    }

    /// Takes an asset out. Renderers free their copy on their next frame.
    pub fn remove<T: Asset>(&mut self, handle: Handle<T>) -> Option<T> {
        self.get(handle)?;
        self.tick();
        let store = T::store_mut(self);
        store.vacant.push(handle.index);
        store.slots[handle.index].take().map(|slot| slot.asset)
    }

    /// The asset, and a stamp that changes whenever it does.
    pub(crate) fn stamped<T: Asset>(&self, handle: Handle<T>) -> Option<(&T, u64)> {
        let slot = T::store(self).slots.get(handle.index)?.as_ref()?;
        (slot.added == handle.added).then_some((&slot.asset, slot.changed))
    }

    /// A stamp that changes whenever anything in the store does.
    pub(crate) fn stamp(&self) -> u64 {
        self.clock
    }

    fn tick(&mut self) -> u64 {
        self.clock += 1;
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
    index: usize,
    added: u64,
    kind: PhantomData<fn() -> T>,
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
        write!(f, "#{}", self.index)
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
    slots: Vec<Option<Slot<T>>>,
    vacant: Vec<usize>,
}

impl<T> Default for Store<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), vacant: Vec::new() }
    }
}

#[derive(Debug)]
struct Slot<T> {
    asset: T,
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
