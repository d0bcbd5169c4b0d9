//! An instance table for each world that a renderer draws, so that two worlds don't undo each
//! other's.

use hecs::World;

use super::InstanceTable;
use crate::Assets;

const MOST_WORLDS: usize = 4;
/// For how many readings of other worlds a table is kept.
const PATIENCE: u64 = 60;

#[derive(Default)]
pub(crate) struct InstanceTables {
    /// The last that was asked for comes first.
    entries: Vec<Entry>,
    assets: u64,
    requests: u64,
}

struct Entry {
    /// A world has no name but its address. One that moves gets a new table, and one in another's
    /// place is compared with that one's, so a mix-up costs only time.
    world: usize,
    table: InstanceTable,
    used: u64,
}

impl InstanceTables {
    /// Makes a world's table the current one.
    pub fn select(&mut self, world: &World, assets: &Assets) -> &mut InstanceTable {
        let (address, is_same_store) = (
            std::ptr::from_ref(world).addr(),
            std::mem::replace(&mut self.assets, assets.id()) == assets.id(),
        );
        self.entries
            .retain(|entry| is_same_store && self.requests - entry.used < PATIENCE);
        let known = self
            .entries
            .iter()
            .position(|entry| entry.world == address)
            .map(|index| self.entries.remove(index).table);
        let table = known.unwrap_or_else(|| self.unlisted());
        self.requests += 1;
        self.entries.insert(
            0,
            Entry {
                world: address,
                table,
                used: self.requests,
            },
        );
        self.entries.truncate(MOST_WORLDS);
        &mut self.entries[0].table
    }

    pub fn current(&self) -> &InstanceTable {
        &self.entries[0].table
    }

    /// An empty table that no world will be given.
    pub fn unlisted(&mut self) -> InstanceTable {
        self.requests += 1;
        InstanceTable::new(self.requests)
    }
}
