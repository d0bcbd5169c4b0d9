//! A loose grid over the instances, so that views and shadow maps can pass over most of a level.
//!
//! An instance lies in the cell around its middle, among cells that suit its size. Moving one takes
//! constant time, and there is no tree to rebuild.

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::{Drawable, Instance};
use crate::{Aabb, Layers};

/// A cell is between this many and four times as many of its instances wide.
const LEAST_SIDE: f32 = 24.0;

/// An instance's part in merged meshes. See `merging.rs`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Alone,
    /// It is also a part of a merged mesh, so only one of the two is drawn.
    Part,
    Merged,
}

/// The little of an instance that culling reads for every one.
#[derive(Clone, Copy)]
pub(crate) struct CullData {
    pub bounds: Aabb,
    pub slot: u32,
    pub layers: Layers,
    /// The index of its drawable's id.
    pub(super) drawable: u32,
    pub(super) stretch: f32,
    /// How many entities it draws.
    pub(super) entities: u16,
    pub role: Role,
    pub casts_shadow: bool,
    pub(super) is_opaque: bool,
    pub(super) is_billboard: bool,
    pub(super) has_range: bool,
    pub(super) occludes: bool,
}

impl CullData {
    pub(super) fn of(slot: u32, instance: &Instance, drawable: &Drawable) -> Self {
        Self {
            bounds: instance.bounds,
            slot,
            layers: instance.layers,
            drawable: instance.drawable.index(),
            stretch: instance.stretch,
            entities: 1,
            role: Role::Alone,
            casts_shadow: instance.silhouette.is_some(),
            is_opaque: drawable.is_opaque(),
            is_billboard: instance.is_billboard,
            has_range: instance.range.is_some(),
            occludes: drawable.occludes() && !instance.is_billboard,
        }
    }
}

/// The logarithm of a cell's side to base four, and its place among cells of that side.
type CellKey = (i32, IVec3);

pub(crate) struct Cell {
    key: CellKey,
    /// Around all that it has held since it was last empty, and around those that cast shadows now.
    pub bounds: Aabb,
    casters: Option<Aabb>,
    pub items: Vec<CullData>,
}

impl Cell {
    /// No instance in it is longer than this.
    pub(super) fn largest(&self) -> f32 {
        4_f32.powi(self.key.0) / LEAST_SIDE
    }
}

#[derive(Default)]
pub(crate) struct Grid {
    /// Some may be empty.
    pub cells: Vec<Cell>,
    numbers: FxHashMap<CellKey, u32>,
    vacant: Vec<u32>,
    /// For each slot, its cell and its index there.
    places: Vec<Option<(u32, u32)>>,
}

impl Grid {
    /// Returns its cell.
    pub(super) fn set(&mut self, data: CullData) -> u32 {
        let (key, slot) = (key_of(&data.bounds), data.slot as usize);
        self.places.resize(self.places.len().max(slot + 1), None);
        let kept = self.places[slot].filter(|&(cell, _)| self.cells[cell as usize].key == key);
        let (number, index) = kept.unwrap_or_else(|| {
            self.remove(data.slot);
            let number = self.open(key);
            let items = &mut self.cells[number as usize].items;
            items.push(data);
            (number, items.len() as u32 - 1)
        });
        let cell = &mut self.cells[number as usize];
        (cell.items[index as usize], cell.casters) = (data, None);
        cell.bounds = cell.bounds.union(data.bounds);
        self.places[slot] = Some((number, index));
        number
    }

    pub(super) fn remove(&mut self, slot: u32) {
        let Some((number, index)) = self.places.get_mut(slot as usize).and_then(Option::take)
        else {
            return;
        };
        let cell = &mut self.cells[number as usize];
        cell.items.swap_remove(index as usize);
        cell.casters = None;
        if let Some(moved) = cell.items.get(index as usize) {
            self.places[moved.slot as usize] = Some((number, index));
        }
        if cell.items.is_empty() {
            (cell.items, cell.bounds) = (Vec::new(), Aabb::EMPTY);
            self.numbers.remove(&cell.key);
            self.vacant.push(number);
        }
    }

    /// Returns its cell.
    pub(super) fn set_role(&mut self, slot: u32, role: Role) -> Option<u32> {
        let (cell, index) = self.places[slot as usize]?;
        self.cells[cell as usize].items[index as usize].role = role;
        Some(cell)
    }

    /// Around all that cast shadows.
    pub(super) fn caster_bounds(&mut self) -> Aabb {
        let of_cell = |Cell { casters, items, .. }: &mut Cell| {
            let casting = items.iter().filter(|item| item.casts_shadow);
            *casters.get_or_insert_with(|| {
                casting.fold(Aabb::EMPTY, |all, item| all.union(item.bounds))
            })
        };
        self.cells
            .iter_mut()
            .map(of_cell)
            .fold(Aabb::EMPTY, Aabb::union)
    }

    fn open(&mut self, key: CellKey) -> u32 {
        *self.numbers.entry(key).or_insert_with(|| {
            let number = self.vacant.pop().unwrap_or(self.cells.len() as u32);
            match self.cells.get_mut(number as usize) {
                Some(cell) => cell.key = key,
                None => self.cells.push(Cell {
                    key,
                    bounds: Aabb::EMPTY,
                    casters: None,
                    items: Vec::new(),
                }),
            }
            number
        })
    }
}

fn key_of(bounds: &Aabb) -> CellKey {
    let side = (LEAST_SIDE * 2.0 * bounds.half().max_element()).max(1e-3);
    let scale = (0.5 * side.log2()).ceil().min(60.0) as i32;
    (
        scale,
        (bounds.center() * 4_f32.powi(-scale)).floor().as_ivec3(),
    )
}
