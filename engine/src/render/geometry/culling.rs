//! Finds the instances that one view sees, and the level of detail that each needs.

use glam::Affine3A;
use rayon::prelude::*;

use super::{
    InstanceTable, OcclusionBuffer,
    grid::{Cell, CullData, Role},
    level::area_of,
    sort_key::SortKey,
};
use crate::{
    Aabb,
    render::camera::{Frustum, PlacedCamera},
};

/// The most error that a level of detail may have, in pixels. Its farthest point may be a third
/// more than that off, which is still within the pixel that `surface.wesl` allows for.
const LEVEL_ERROR: f32 = 0.7;
/// An occluder is at least this share of the picture's height long, and each of its triangles may
/// cover at least this share of that height's square.
const LEAST_OCCLUDER: f32 = 1.0 / 16.0;
const LEAST_TRIANGLE: f32 = 1.0 / 4096.0;
const MOST_OCCLUDER_TRIANGLES: usize = 4096;
/// How many instances are worth a thread.
const SHARE: usize = 8192;

/// The shortcuts that a view takes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Shortcuts {
    pub culls_occluded: bool,
    pub simplifies: bool,
    pub merges: bool,
}

/// In entities.
#[derive(Clone, Copy, Default)]
pub(crate) struct CullCounts {
    pub drawn: u32,
    pub occluded: u32,
    pub simplified: u32,
}

/// What one thread has found in view.
pub(super) struct Seen {
    pub opaque: Vec<SortKey>,
    /// Each with its distance.
    pub blended: Vec<(f32, SortKey)>,
    pub bounds: Aabb,
    pub counts: CullCounts,
    pub has_billboards: bool,
}

pub(super) struct Culler<'a> {
    table: &'a InstanceTable,
    camera: &'a PlacedCamera,
    frustum: Frustum,
    shortcuts: Shortcuts,
    cells: Vec<&'a Cell>,
}

impl<'a> Culler<'a> {
    pub fn new(table: &'a InstanceTable, camera: &'a PlacedCamera, shortcuts: Shortcuts) -> Self {
        let frustum = Frustum::of(camera);
        let is_seen = |cell: &&Cell| !cell.items.is_empty() && frustum.sees(&cell.bounds);
        let cells = table.grid.cells.iter().filter(is_seen).collect();
        Self {
            table,
            camera,
            frustum,
            shortcuts,
            cells,
        }
    }

    /// Draws the large meshes in view from front to back, each at the level that the device will.
    pub fn occlusion(&self) -> Option<OcclusionBuffer> {
        puffin::profile_scope!("draw occluders");
        let (camera, mut buffer) = (self.camera, None);
        let height_at =
            |bounds: &Aabb| camera.pixel_at(self.nearest(bounds)) * camera.size.y as f32;
        let is_large = |length: f32, bounds: &Aabb| length >= LEAST_OCCLUDER * height_at(bounds);
        let cells = self
            .cells
            .iter()
            .filter(|cell| self.shortcuts.culls_occluded && is_large(cell.largest(), &cell.bounds));
        let mut occluders: Vec<_> = cells
            .flat_map(|cell| &cell.items)
            .filter(|item| {
                item.occludes
                    && is_large(2.0 * item.bounds.half().max_element(), &item.bounds)
                    && self.frustum.sees(&item.bounds)
                    && self.is_shown(item)
            })
            .map(|item| (self.nearest(&item.bounds), item))
            .collect();
        occluders.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.slot.cmp(&b.1.slot)));

        let mut budget = MOST_OCCLUDER_TRIANGLES;
        for (distance, item) in occluders {
            let buffer = buffer.get_or_insert_with(|| OcclusionBuffer::new(camera));
            if budget == 0 || buffer.hides(&item.bounds) {
                continue;
            }
            let (instance, drawable) = self.table.get(item.slot);
            let translation = instance.matrix.translation - glam::Vec3A::from(camera.eye);
            let matrix = Affine3A {
                translation,
                ..instance.matrix
            };
            let least = LEAST_TRIANGLE * (height_at(&item.bounds) / item.stretch).powi(2);
            let triangles = drawable
                .mesh
                .level(self.level_of(item, distance))
                .occluder
                .iter();
            for &triangle in triangles
                .take_while(|&&triangle| area_of(triangle) >= least)
                .take(budget)
            {
                let corners = drawable.wound(triangle);
                buffer.draw(
                    corners.map(|corner| matrix.transform_point3(corner)),
                    drawable.material.double_sided,
                );
                budget -= 1;
            }
        }
        buffer
    }

    /// With `is_inverted`, it finds what is occluded in place of what isn't.
    pub fn cull(&self, occlusion: Option<&OcclusionBuffer>, is_inverted: bool) -> Vec<Seen> {
        let items: usize = self.cells.iter().map(|cell| cell.items.len()).sum();
        let share = self.cells.len().div_ceil(items / SHARE + 1).max(1);
        self.cells
            .par_chunks(share)
            .map(|cells| self.cull_cells(cells, occlusion, is_inverted))
            .collect()
    }

    fn cull_cells(
        &self,
        cells: &[&Cell],
        occlusion: Option<&OcclusionBuffer>,
        is_inverted: bool,
    ) -> Seen {
        let mut seen = Seen {
            opaque: Vec::with_capacity(cells.iter().map(|cell| cell.items.len()).sum()),
            blended: Vec::new(),
            bounds: Aabb::EMPTY,
            counts: CullCounts::default(),
            has_billboards: false,
        };
        let skipped = if self.shortcuts.merges {
            Role::Part
        } else {
            Role::Merged
        };
        let hides = |bounds: &Aabb| occlusion.is_some_and(|buffer| buffer.hides(bounds));
        for cell in cells {
            let (is_cell_hidden, is_cell_inside) =
                (hides(&cell.bounds), self.frustum.holds(&cell.bounds));
            let is_in_view = |item: &CullData| {
                (is_cell_inside || self.frustum.sees(&item.bounds)) && self.is_shown(item)
            };
            for item in cell
                .items
                .iter()
                .filter(|item| item.role != skipped && is_in_view(item))
            {
                let is_hidden = is_cell_hidden || hides(&item.bounds);
                seen.counts.occluded += u32::from(is_hidden) * u32::from(item.entities);
                if is_hidden == is_inverted {
                    self.add(item, &mut seen);
                }
            }
        }
        seen
    }

    #[inline(always)]
    fn add(&self, item: &CullData, seen: &mut Seen) {
        let (nearest, farthest) = self.camera.distances_of(&item.bounds);
        let level = self.level_of(item, nearest.max(self.camera.near));
        // Opaque ones go by their far side, so that floors and walls come after what stands before
        // them.
        let key = SortKey::new(item.drawable, level, farthest, item.slot);
        match item.is_opaque {
            true => seen.opaque.push(key),
            false => seen.blended.push((nearest.midpoint(farthest), key)),
        }
        seen.bounds = seen.bounds.union(item.bounds);
        seen.has_billboards |= item.is_billboard;
        seen.counts.drawn += u32::from(item.entities);
        seen.counts.simplified += u32::from(level > 0);
    }

    #[inline(always)]
    fn is_shown(&self, item: &CullData) -> bool {
        self.camera.layers.meets(item.layers)
            && (!item.has_range || self.table.get(item.slot).0.is_in_range(self.camera.eye))
    }

    fn nearest(&self, bounds: &Aabb) -> f32 {
        self.camera.distances_of(bounds).0.max(self.camera.near)
    }

    #[inline(always)]
    fn level_of(&self, item: &CullData, distance: f32) -> u8 {
        if item.role == Role::Part && self.shortcuts.merges {
            return 0;
        }
        let allowed =
            LEVEL_ERROR * f32::from(self.shortcuts.simplifies) * self.camera.pixel_at(distance);
        self.table
            .drawables
            .level_within(item.drawable, allowed / item.stretch)
    }
}
