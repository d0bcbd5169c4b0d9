//! Finds the casters, and the changes, that are near enough to a light to matter to it.

use rstar::{
    AABB, RTree,
    primitives::{GeomWithData, Rectangle},
};

use super::{map::ShadowMap, stale::Texels};
use crate::{
    Aabb, Error,
    render::geometry::{Change, Geometry, Role},
};

/// All of a frame's work is in memory until it is submitted, and this much of it takes over 10 GB.
const MOST_PAIRS: u64 = 1 << 26;

pub(super) fn check_pairs(pairs: usize) -> Result<(), Error> {
    Error::unless_within(
        "the shadows to draw in one frame",
        pairs as u64,
        MOST_PAIRS,
        "or more pairs of a caster and a light",
    )
}

/// With its light's number, and the same box again.
type Reach = GeomWithData<Rectangle<[f32; 3]>, (usize, Aabb)>;

/// The boxes that local lights reach.
pub(super) struct Reaches {
    tree: RTree<Reach>,
    lights: usize,
}

impl Reaches {
    /// From one map of each light.
    pub fn of<'a>(maps: impl ExactSizeIterator<Item = &'a ShadowMap>) -> Self {
        let lights = maps.len();
        let entries = maps.enumerate().filter_map(|(light, map)| {
            let reach = map.projector.reach()?;
            Some(GeomWithData::new(
                Rectangle::from_aabb(envelope(&reach)),
                (light, reach),
            ))
        });
        Self {
            tree: RTree::bulk_load(entries.collect()),
            lights,
        }
    }

    /// For each local light, the changes that it may reach.
    pub fn changes<'a>(&self, changes: &'a [Change]) -> Result<Vec<Vec<&'a Change>>, Error> {
        self.gather(
            changes
                .iter()
                .map(|change| (&change.extent.bounds, [(change, &change.extent.bounds)])),
        )
    }

    /// For each local light, the slots of the casters that it may reach. It sees merged meshes as
    /// their parts, of which it reaches few, and any one of which may be its fixture.
    pub fn casters(&self, geometry: &Geometry<'_>) -> Result<Vec<Vec<u32>>, Error> {
        self.gather(
            geometry
                .table
                .grid
                .cells
                .iter()
                .filter(|cell| !cell.items.is_empty())
                .map(|cell| {
                    let casters = cell
                        .items
                        .iter()
                        .filter(|item| item.casts_shadow && item.role != Role::Merged);
                    (&cell.bounds, casters.map(|item| (item.slot, &item.bounds)))
                }),
        )
    }

    /// Things come in groups, each with a box around it.
    fn gather<'a, T, I>(
        &self,
        groups: impl Iterator<Item = (&'a Aabb, I)>,
    ) -> Result<Vec<Vec<T>>, Error>
    where
        I: IntoIterator<Item = (T, &'a Aabb)> + Clone,
    {
        let (mut found, mut pairs) = (Vec::new(), 0);
        found.resize_with(self.lights, Vec::new);
        for (around, group) in groups.take_while(|_| self.tree.size() > 0) {
            for entry in self.tree.locate_in_envelope_intersecting(&envelope(around)) {
                let (light, reach) = entry.data;
                let reached = group
                    .clone()
                    .into_iter()
                    .filter(|(_, bounds)| bounds.intersection(reach).is_some());
                found[light].extend(reached.map(|(thing, _)| thing).inspect(|_| pairs += 1));
            }
            check_pairs(pairs)?;
        }
        Ok(found)
    }
}

/// The slots of the casters that may cover some texels of a cascade.
pub(super) fn casters_over(map: &ShadowMap, stale: &Texels, geometry: &Geometry<'_>) -> Vec<u32> {
    let texels_of = map.projector.box_finder(map.tile.size);
    let cells = geometry.table.grid.cells.iter();
    let cells =
        cells.filter(|cell| texels_of(&cell.bounds).is_some_and(|rect| stale.may_meet(rect)));
    let mut slots = cells
        .flat_map(|cell| &cell.items)
        .filter(|item| item.casts_shadow && item.role != Role::Merged)
        .filter(|item| texels_of(&item.bounds).is_some_and(|rect| stale.meet(rect)))
        .map(|item| item.slot)
        .collect();
    if geometry.shortcuts.merges {
        geometry.table.merging.join_slots(&mut slots);
    }
    slots
}

fn envelope(bounds: &Aabb) -> AABB<[f32; 3]> {
    AABB::from_corners(bounds.min.to_array(), bounds.max.to_array())
}
