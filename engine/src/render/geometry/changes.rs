//! The places that casters have left, entered or changed in. Each view reads them at its own pace.

use std::collections::VecDeque;

use glam::{Affine3A, Vec3};

use super::{Drawable, Instance};
use crate::{Aabb, Layers};

/// Where a caster may be: inside a box, and no farther from its middle than a radius. Round things
/// fill little of their box's outline, and without the radius would have their neighbours redrawn
/// for nothing.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Extent {
    pub bounds: Aabb,
    pub radius: f32,
    /// Only lights on these layers are blocked.
    pub layers: Layers,
}

impl Extent {
    pub(super) fn of(drawable: &Drawable, matrix: &Affine3A, bounds: Aabb, layers: Layers) -> Self {
        // No direction is stretched more than this, by Gershgorin's theorem.
        let stretch = ((matrix.matrix3.transpose() * matrix.matrix3).abs() * Vec3::ONE)
            .max_element()
            .sqrt();
        let rounding = 8.0 * f32::EPSILON * bounds.center().abs().max_element();
        let radius = drawable.mesh.radius * stretch + drawable.material.reach + rounding;
        Self {
            bounds,
            radius: if drawable.is_deformed() {
                f32::MAX
            } else {
                radius
            },
            layers,
        }
    }

    fn union(self, other: Self) -> Self {
        let bounds = self.bounds.union(other.bounds);
        let reach = |part: Self| part.radius + part.bounds.center().distance(bounds.center());
        Self {
            bounds,
            radius: reach(self).max(reach(other)),
            layers: Layers(self.layers.0 | other.layers.0),
        }
    }
}

/// How far a reader has come in which table's changes.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct ChangeCursor {
    table: u64,
    position: u64,
}

pub(crate) struct Changes {
    extents: VecDeque<Extent>,
    end: ChangeCursor,
}

impl Changes {
    /// `table` tells this from every other table of the renderer, and is above zero.
    pub(super) fn new(table: u64) -> Self {
        Self {
            extents: VecDeque::new(),
            end: ChangeCursor { table, position: 0 },
        }
    }

    /// Those since a cursor, which is moved to the end. `None` if they are forgotten, or it belongs
    /// to another table.
    pub fn since(&self, cursor: &mut ChangeCursor) -> Option<Vec<Extent>> {
        let ChangeCursor { table, position } = std::mem::replace(cursor, self.end);
        let missed = (table == self.end.table).then(|| self.end.position - position)?;
        Some(
            self.extents
                .range(self.extents.len().checked_sub(missed as usize)?..)
                .copied()
                .collect(),
        )
    }

    pub(super) fn end(&self) -> ChangeCursor {
        self.end
    }

    /// Keeps only the latest. A view that has missed more is no worse off drawing its shadows
    /// afresh.
    pub(super) fn trim(&mut self, most: usize) {
        self.extents
            .drain(..self.extents.len().saturating_sub(most));
    }

    /// Notes what a slot held and holds, if its shadow differs.
    pub(super) fn note(&mut self, old: Option<&Instance>, new: Option<&Instance>) {
        let [old, new] = [old, new].map(|instance| {
            instance.and_then(|instance| Some((instance.matrix, instance.silhouette?)))
        });
        let before = self.extents.len();
        match [old, new].map(|caster| caster.map(|(_, silhouette)| silhouette.extent)) {
            _ if old == new => {}
            [Some(old), Some(new)] if old.bounds.contains(new.bounds.center()) => {
                self.extents.push_back(old.union(new))
            }
            both => self.extents.extend(both.into_iter().flatten()),
        }
        self.end.position += (self.extents.len() - before) as u64;
    }
}
