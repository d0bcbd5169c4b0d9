//! The places that casters have left, entered or changed in. Each view reads them at its own pace.

use std::collections::VecDeque;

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
    pub(super) fn of(drawable: &Drawable, stretch: f32, bounds: Aabb, layers: Layers) -> Self {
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

/// A place whose shadows have changed.
#[derive(Clone, Copy)]
pub(crate) struct Change {
    pub extent: Extent,
    /// The most that anything there can be from where it has been at any time, in metres.
    pub sway: f32,
}

impl From<Extent> for Change {
    fn from(extent: Extent) -> Self {
        Self {
            extent,
            sway: f32::INFINITY,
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
    log: VecDeque<Change>,
    end: ChangeCursor,
}

impl Changes {
    /// `table` tells this from every other table of the renderer, and is above zero.
    pub(super) fn new(table: u64) -> Self {
        Self {
            log: VecDeque::new(),
            end: ChangeCursor { table, position: 0 },
        }
    }

    /// Those since a cursor, which is moved to the end. `None` if they are forgotten, or it belongs
    /// to another table.
    pub fn since(&self, cursor: &mut ChangeCursor) -> Option<Vec<Change>> {
        let ChangeCursor { table, position } = std::mem::replace(cursor, self.end);
        let missed = (table == self.end.table).then(|| self.end.position - position)?;
        Some(
            self.log
                .range(self.log.len().checked_sub(missed as usize)?..)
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
        self.log.drain(..self.log.len().saturating_sub(most));
    }

    /// Notes what a slot held and holds, if its shadow differs. `reach` is its material's now.
    pub(super) fn note(&mut self, old: Option<&Instance>, new: Option<&Instance>, reach: f32) {
        let [old, new] = [old, new].map(|instance| {
            instance.and_then(|instance| {
                Some(((instance.matrix, instance.range), instance.silhouette?))
            })
        });
        let before = self.log.len();
        match [old, new] {
            _ if old == new => {}
            [Some((from, old)), Some((to, new))] if from == to && old.is_like(&new) => {
                self.log.push_back(Change {
                    extent: new.extent,
                    sway: 2.0 * reach,
                })
            }
            [Some((_, old)), Some((_, new))]
                if old.extent.bounds.contains(new.extent.bounds.center()) =>
            {
                self.log.push_back(old.extent.union(new.extent).into())
            }
            both => self.log.extend(
                both.into_iter()
                    .flatten()
                    .map(|(_, caster)| Change::from(caster.extent)),
            ),
        }
        self.end.position += (self.log.len() - before) as u64;
    }
}
