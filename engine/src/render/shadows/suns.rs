//! Decides which cascades must move, and spreads that over frames.
//!
//! Under a moving sun a cascade keeps the direction that it was drawn with, until its shadows would
//! be a texel off. Cascades take turns to catch up before that. One that will soon need another
//! size gets a successor, which is drawn in a spare tile over a few frames.

use glam::{IVec2, Vec3};
use rustc_hash::FxHashMap;

use super::{
    atlas::{Atlas, Tile},
    cascades::{Cascade, Slice},
    cells::Cells,
    map::{Coverage, MapKey, ShadowInputs, ShadowMap},
    splits::Splits,
};

/// The lag from which a cascade catches up, in a frame that moves no other.
const EARLY_LAG: f32 = 0.6;
/// For how many frames a light must be still before any lag at all is made up.
const PATIENCE: u32 = 8;
/// Over how many frames a successor is drawn.
const SUCCESSION: u32 = 4;

/// One cascade of this frame.
#[derive(Clone, Copy)]
struct Fitted {
    cascade: Cascade,
    /// The last frame's map that it carries on from, and by how many cells it has scrolled since.
    source: Option<(MapKey, IVec2)>,
    /// Where its light is, and for how many frames it has been there.
    to_light: Vec3,
    still_frames: u32,
}

struct Successor {
    key: MapKey,
    fitted: Fitted,
    frames: u32,
}

/// What one frame's cascades are fitted to.
pub(super) struct Fitting<'a> {
    pub inputs: &'a ShadowInputs<'a>,
    pub splits: &'a Splits,
    /// The last frame's maps, if the atlas still holds them.
    pub old: Option<&'a FxHashMap<MapKey, ShadowMap>>,
    /// The part and the tile of each cascade that is wanted.
    pub tiles: &'a [(usize, Tile)],
    pub page_size: u32,
    /// A tile like those, which no map has.
    pub spare: Option<Tile>,
}

/// The cascades of a view's last frame.
#[derive(Default)]
pub(super) struct Suns {
    cascades: FxHashMap<MapKey, Fitted>,
    successor: Option<Successor>,
}

impl Suns {
    /// A map for each cascade that is wanted, and one for the successor if that is to be drawn.
    pub fn maps(
        &mut self,
        fitting: &Fitting<'_>,
        atlas: &mut Atlas,
    ) -> (Vec<ShadowMap>, Option<ShadowMap>) {
        let Fitting { inputs, splits, .. } = fitting;
        let mut all: Vec<_> = (0..splits.wanted.len())
            .map(|index| self.carry_on(fitting, index))
            .collect();
        let promoted = self.advance_successor(fitting, &mut all);
        self.catch_up(fitting, &mut all);
        let keys = splits.wanted.iter().map(|&(key, _)| key);
        self.cascades = keys.zip(all.iter().copied()).collect();

        let mut cascades: Vec<_> = all.iter().map(|fitted| fitted.cascade).collect();
        let needs = splits.needs(inputs, &cascades).into_iter().enumerate();
        let maps = needs
            .map(|(index, needed)| {
                let spare = fitting.spare.filter(|_| promoted == Some(index));
                if spare.is_some() {
                    atlas.move_to_spare(splits.wanted[index].0);
                }
                fitting.map(
                    index,
                    &all[index],
                    spare.unwrap_or(fitting.tiles[index].1),
                    needed,
                )
            })
            .collect();
        let successor = self
            .successor
            .as_ref()
            .filter(|_| fitting.old.is_some() && promoted.is_none())
            .and_then(|next| {
                let index = fitting.index_of(next.key)?;
                cascades[index] = next.fitted.cascade;
                let needed = splits.needs(inputs, &cascades)[index]
                    .first(next.frames as f32 / SUCCESSION as f32);
                Some(ShadowMap {
                    key: next.key.successor(),
                    ..fitting.map(index, &next.fitted, fitting.spare?, needed)
                })
            });
        (maps, successor)
    }

    /// The last frame's cascade if that will still do, or else a new one.
    fn carry_on(&self, fitting: &Fitting<'_>, index: usize) -> Fitted {
        let (key, light) = fitting.splits.wanted[index];
        let lights = fitting.inputs.lights;
        let to_light = lights.get(lights.extended[light].slot).position.position;
        let old = self.cascades.get(&key);
        let unmoved = old.filter(|old| old.to_light == to_light);
        let still_frames = unmoved.map_or(0, |old| old.still_frames.saturating_add(1));
        let old = old.map(|old| &old.cascade);
        let kept = old.and_then(|old| fitting.keep(index, old, to_light));
        Fitted {
            cascade: kept.map_or_else(
                || fitting.refit(index, old, to_light),
                |(cascade, _)| cascade,
            ),
            source: kept.map(|(_, scrolled)| (key, scrolled)),
            to_light,
            still_frames,
        }
    }

    /// Returns the index of the cascade that the successor has replaced, if it has.
    fn advance_successor(&mut self, fitting: &Fitting<'_>, all: &mut [Fitted]) -> Option<usize> {
        let Successor {
            key,
            fitted,
            frames,
        } = self.successor.take().filter(|_| fitting.spare.is_some())?;
        let index = fitting.index_of(key)?;
        let (cascade, scrolled) = fitting.keep(index, &fitted.cascade, all[index].to_light)?;
        let fitted = Fitted {
            cascade,
            source: Some((key.successor(), scrolled)),
            ..all[index]
        };
        let frames = frames + 1;
        if frames < SUCCESSION && all[index].source.is_some() {
            self.successor = Some(Successor {
                key,
                fitted,
                frames,
            });
            return None;
        }
        all[index] = fitted;
        Some(index)
    }

    /// In a frame that draws no cascade afresh, moves the one that most needs it.
    fn catch_up(&mut self, fitting: &Fitting<'_>, all: &mut [Fitted]) {
        let mut sources = all.iter().zip(&fitting.splits.wanted);
        if self.successor.is_some()
            || sources.any(|(one, &(key, _))| one.source.is_none_or(|(from, _)| from != key))
        {
            return;
        }
        let due = all.iter().enumerate().filter_map(
            |(
                index,
                Fitted {
                    cascade,
                    to_light,
                    still_frames,
                    ..
                },
            )| {
                let lag = fitting.lag(cascade, *to_light);
                let is_late = lag >= EARLY_LAG || (lag > 0.0 && *still_frames >= PATIENCE);
                let is_due = is_late || fitting.slice(index, cascade.to_light).strains(cascade);
                is_due.then_some((lag, index))
            },
        );
        let Some((lag, index)) = due.min_by(|a, b| b.0.total_cmp(&a.0)) else {
            return;
        };
        let old = all[index];
        let fitted = Fitted {
            cascade: fitting.refit(index, Some(&old.cascade), old.to_light),
            source: None,
            ..old
        };
        // Under a moving sun, a successor would be out of date by the time that it was ready.
        if lag == 0.0 && fitting.spare.is_some() {
            self.successor = Some(Successor {
                key: fitting.splits.wanted[index].0,
                fitted,
                frames: 1,
            });
        } else {
            all[index] = fitted;
        }
    }
}

impl Fitting<'_> {
    fn index_of(&self, key: MapKey) -> Option<usize> {
        self.splits.wanted.iter().position(|&(own, _)| own == key)
    }

    fn slice(&self, index: usize, to_light: Vec3) -> Slice {
        self.splits
            .slice(self.inputs, self.splits.wanted[index].0, to_light)
    }

    fn lag(&self, cascade: &Cascade, to_light: Vec3) -> f32 {
        cascade.lag(to_light, self.splits.throw(self.inputs, to_light))
    }

    fn refit(&self, index: usize, old: Option<&Cascade>, to_light: Vec3) -> Cascade {
        self.slice(index, to_light)
            .fit(old, self.tiles[index].1.size)
    }

    /// An old cascade as it can still be used, and by how many cells it had to scroll for that.
    fn keep(&self, index: usize, old: &Cascade, to_light: Vec3) -> Option<(Cascade, IVec2)> {
        let (tile, lag) = (self.tiles[index].1, self.lag(old, to_light));
        let may_scroll = tile.can_wrap(self.page_size);
        let is_usable = old.resolution() == tile.size
            && (lag == 0.0 || (self.old.is_some() && lag < 1.0))
            && (may_scroll || old.scroll == IVec2::ZERO);
        let kept = self
            .slice(index, old.to_light)
            .keep(old, may_scroll)
            .filter(|_| is_usable)?;
        Some((kept, kept.scroll.wrapping_sub(old.scroll)))
    }

    fn map(&self, index: usize, fitted: &Fitted, tile: Tile, needed: Cells) -> ShadowMap {
        let (key, light) = self.splits.wanted[index];
        let map = ShadowMap::new(
            self.inputs,
            key,
            light,
            (self.tiles[index].0, tile),
            fitted.cascade.projector(),
        );
        let valid = fitted.source.and_then(|(source, scrolled)| {
            let old = self.old?.get(&source).filter(|old| map.can_reuse(old))?;
            Some(old.coverage.as_ref()?.valid.scrolled(scrolled))
        });
        let coverage = Coverage {
            needed,
            valid: valid.unwrap_or_default(),
            wrap: fitted.cascade.wrap(),
        };
        ShadowMap {
            is_new: valid.is_none(),
            coverage: Some(Box::new(coverage)),
            ..map
        }
    }
}
