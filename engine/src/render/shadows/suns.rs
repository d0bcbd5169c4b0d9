//! Splits the view among each directional light's cascades, and decides which of those must move.
//!
//! Under a moving sun a cascade keeps the direction that it was drawn with, until its shadows would
//! be a texel off. Cascades take turns to catch up before that, and to change their size before
//! they must, so that no frame draws them all.

use glam::{DVec3, IVec2, Vec3};
use rustc_hash::FxHashMap;

use super::{
    atlas::Tile,
    cascades::{Cascade, MOST_CASCADES, Slice},
    cells::Cells,
    map::{MapKey, ShadowInputs},
    receivers::Receivers,
};

/// The lag from which a cascade catches up, in a frame that moves no other.
const EARLY_LAG: f32 = 0.6;
/// For how many frames a light must be still before any lag at all is made up.
const PATIENCE: u32 = 8;

/// One frame's slices of the view, which all suns share.
pub(super) struct Splits {
    receivers: Receivers,
    /// The corners of each, in the world. It has none if it holds no receiver.
    hulls: Vec<Vec<DVec3>>,
    /// Each cascade's name, and its light's index in `Lights::extended`.
    pub wanted: Vec<(MapKey, usize)>,
}

impl Splits {
    pub fn of(inputs: &ShadowInputs<'_>) -> Option<Self> {
        let (camera, count) = (
            inputs.camera,
            inputs.settings.cascades.clamp(1, MOST_CASCADES),
        );
        let receivers @ Receivers { near, far, .. } = Receivers::of(inputs)?;
        // Geometric steps give every cascade the same texels per pixel. A surface that is almost at
        // the camera mustn't draw them all towards itself, though.
        let start = near.max((far / 200.0).min(2.0));
        let split = |step: u32| match (step as f32 / count as f32, camera.is_perspective) {
            (0.0, _) => near,
            (share, true) => start * (far / start).powf(share),
            (share, false) => near + (far - near) * share,
        };
        let hull = |step| {
            let corners = receivers
                .hull(camera, split(step), split(step + 1))
                .into_iter();
            corners
                .map(|corner| corner.as_dvec3() + camera.eye.as_dvec3())
                .collect()
        };
        let hulls: Vec<Vec<_>> = (0..count).map(hull).collect();
        let suns = inputs
            .lights
            .extended
            .iter()
            .enumerate()
            .take_while(|(_, light)| light.is_sun());
        let wanted = suns
            .filter(|(_, sun)| sun.cast_shadows)
            .flat_map(|(light, sun)| {
                let steps = (0..).zip(&hulls).filter(|(_, hull)| !hull.is_empty());
                steps.map(move |(step, _)| (MapKey::of(sun, step), light))
            });
        Some(Self {
            wanted: wanted.collect(),
            receivers,
            hulls,
        })
    }

    fn slice(&self, inputs: &ShadowInputs<'_>, key: MapKey, to_light: Vec3) -> Slice {
        Slice::new(
            to_light,
            &self.hulls[usize::from(key.index)],
            &self.hulls,
            &inputs.geometry.table.caster_bounds,
        )
    }

    /// The farthest that a shadow falls from its caster.
    fn throw(&self, inputs: &ShadowInputs<'_>, to_light: Vec3) -> f32 {
        let (casters, receivers) = (inputs.geometry.table.caster_bounds, self.receivers.bounds);
        let gaps = Vec3::select(
            to_light.cmpge(Vec3::ZERO),
            casters.max - receivers.min,
            receivers.max - casters.min,
        );
        (gaps.max(Vec3::ZERO) / to_light.abs().max(Vec3::splat(1e-6))).min_element()
    }

    /// The cells of each cascade that the picture reads.
    pub fn needs(&self, inputs: &ShadowInputs<'_>, cascades: &[Fitted]) -> Vec<Cells> {
        // Fog is lit a little way behind surfaces, and to the side of them.
        if !inputs.settings.cache || inputs.air.is_some() {
            return vec![Cells::ALL; cascades.len()];
        }
        let (volume, mut cascades) = (self.receivers.volume(inputs), cascades.iter());
        let mut needs = Vec::new();
        for sun in self.wanted.chunk_by(|a, b| a.1 == b.1) {
            let mut boxes = volume.clone();
            let mut finer = None;
            for Fitted { cascade, .. } in cascades.by_ref().take(sun.len()) {
                let (eye, filter) = (inputs.camera.eye, inputs.settings.filter);
                let (cells, is_deep_enough) = cascade.claim(&mut boxes, eye, finer, filter);
                finer = is_deep_enough.then_some(cascade);
                needs.push(cells);
            }
        }
        needs
    }
}

#[derive(Clone, Copy)]
pub(super) struct Fitted {
    pub cascade: Cascade,
    /// By how many cells it has scrolled since the last frame. `None` if it was fitted afresh.
    pub scrolled: Option<IVec2>,
    /// Where its light is, and for how many frames it has been there.
    to_light: Vec3,
    still_frames: u32,
}

/// The cascades of a view's last frame.
#[derive(Default)]
pub(super) struct Suns(FxHashMap<MapKey, Fitted>);

impl Suns {
    /// A cascade for each that is wanted, in these tiles. `may_lag` says whether what was drawn in
    /// them is still there.
    pub fn fit(
        &mut self,
        inputs: &ShadowInputs<'_>,
        splits: &Splits,
        tiles: impl Iterator<Item = Tile>,
        page_size: u32,
        may_lag: bool,
    ) -> Vec<Fitted> {
        let (mut all, mut most_due) = (Vec::<Fitted>::new(), None);
        for (&(key, light), tile) in splits.wanted.iter().zip(tiles) {
            let to_light = inputs
                .lights
                .get(inputs.lights.extended[light].slot)
                .position
                .position;
            let old = self.0.get(&key);
            let still_frames = old
                .filter(|old| old.to_light == to_light)
                .map_or(0, |old| old.still_frames.saturating_add(1));
            let old = old.map(|old| &old.cascade);
            let kept = old
                .filter(|old| old.resolution() == tile.size)
                .and_then(|old| {
                    let (lag, slice) = (
                        old.lag(to_light, splits.throw(inputs, to_light)),
                        splits.slice(inputs, key, old.to_light),
                    );
                    let is_due = lag >= EARLY_LAG
                        || (lag > 0.0 && still_frames >= PATIENCE)
                        || slice.strains(old);
                    if is_due && most_due.is_none_or(|(most, _)| lag > most) {
                        most_due = Some((lag, all.len()));
                    }
                    let may_scroll = tile.can_wrap(page_size);
                    let is_usable = (lag == 0.0 || (may_lag && lag < 1.0))
                        && (may_scroll || old.scroll == IVec2::ZERO);
                    slice.keep(old, may_scroll).filter(|_| is_usable)
                });
            all.push(Fitted {
                cascade: kept
                    .unwrap_or_else(|| splits.slice(inputs, key, to_light).fit(old, tile.size)),
                scrolled: kept
                    .zip(old)
                    .map(|(kept, old)| kept.scroll.wrapping_sub(old.scroll)),
                to_light,
                still_frames,
            });
        }
        if let Some((_, index)) = most_due.filter(|_| all.iter().all(|one| one.scrolled.is_some()))
        {
            let Fitted {
                cascade,
                scrolled,
                to_light,
                ..
            } = &mut all[index];
            let slice = splits.slice(inputs, splits.wanted[index].0, *to_light);
            (*cascade, *scrolled) = (slice.fit(Some(cascade), cascade.resolution()), None);
        }
        self.0 = splits
            .wanted
            .iter()
            .map(|&(key, _)| key)
            .zip(all.iter().copied())
            .collect();
        all
    }
}
