//! Decides which shadow maps a view needs, where they lie in its atlas, and what in them is stale.

mod atlas;
mod body;
mod cascades;
mod caster_rows;
mod changes;
mod draws;
mod faces;
mod parts;
mod projector;
mod records;
mod redraw;
mod stale;

pub(crate) use atlas::Tile;
pub(crate) use draws::{Draw, Manner};
use glam::UVec4;
use lampwick_shaders::Variant;
pub(crate) use projector::Rect;
pub(crate) use redraw::{Job, Redraw};
use rustc_hash::FxHashMap;

use self::{atlas::Atlas, cascades::Cascade, projector::Projector};
use super::{Batches, Lens, Lights, Objects, lights::Shape};
use crate::{Aabb, Error, Layers, ShadowFilter, ShadowSettings, gpu::Gpu};

/// A light's identity, and one of its cascades or faces.
type MapKey = ((u32, Shape), u8);

/// A cascade or a face.
struct Map {
    key: MapKey,
    /// Its light's index in `Lights::special`.
    light: usize,
    layers: Layers,
    /// Its index in `Shadows::part_starts`.
    part: usize,
    tile: Tile,
    projector: Projector,
    /// Whether the atlas holds nothing of it yet.
    is_new: bool,
    /// The part that a finer cascade stands in for. It is never read, and so not kept up to date.
    covered: Option<Rect>,
    /// What was covered on the last frame, if that has changed.
    uncovered: Option<Rect>,
}

#[derive(Default)]
pub(crate) struct Shadows {
    pub atlas: Atlas,
    /// Those of each light lie together.
    maps: Vec<Map>,
    cascades: FxHashMap<MapKey, Cascade>,
    casters: changes::Casters,
    epoch: u64,
    /// The shadows that shading has to handle, and their filter.
    pub variant: Variant,
    /// The slot of the first light of each part. There is one part, unless the maps can't all fit the atlas at once.
    pub part_starts: Vec<usize>,
    pub records: Vec<UVec4>,
    pub redraw: Redraw,
}

/// What shadows are planned from.
pub(crate) struct Stage<'a> {
    pub lens: &'a Lens,
    pub lights: &'a Lights,
    pub objects: &'a Objects,
    pub batches: &'a Batches,
    pub settings: &'a ShadowSettings,
    /// OpenGL's depth runs from −1, which rounds away the precision that reversed depth has near zero.
    pub has_coarse_depth: bool,
}

impl ShadowSettings {
    /// The kinds of shadow that the lights ask for and these settings allow.
    pub(crate) fn kinds_in(&self, lights: Variant) -> Variant {
        lights & (Variant::SUN_SHADOWS.when(self.directional) | Variant::LOCAL_SHADOWS.when(self.local))
    }
}

impl Shadows {
    pub fn map_count(&self) -> usize {
        self.maps.len()
    }

    pub fn plan(&mut self, gpu: &Gpu, stage: &Stage<'_>) -> Result<(), Error> {
        puffin::profile_scope!("plan shadows");
        let Stage { lights, settings, .. } = stage;
        self.variant = settings.kinds_in(lights.variant);
        if self.variant.is_empty() {
            let redraw = std::mem::take(&mut self.redraw).cleared();
            *self = Self { records: records::write(stage, &[]), part_starts: vec![0], redraw, ..Self::default() };
            return Ok(());
        }

        let old: FxHashMap<_, _> = self.maps.drain(..).map(|map| (map.key, map)).collect();
        let casters = stage.objects.all.iter().filter(|object| object.appearance.cast_shadows);
        let caster_bounds = casters.fold(Aabb::EMPTY, |all, object| all.union(object.bounds));
        let (mut slices, mut faces) = (Vec::new(), Vec::new());
        if !caster_bounds.is_empty() && !stage.batches.bounds.is_empty() {
            slices = if self.variant.contains(Variant::SUN_SHADOWS) { cascades::wanted(stage) } else { slices };
            faces = if self.variant.contains(Variant::LOCAL_SHADOWS) { faces::wanted(stage) } else { faces };
        }

        let shape = (self.atlas.page_size, self.atlas.pages);
        self.atlas.adopt(&gpu.limits, settings);
        let slot_of = |light: usize| lights.special[light].slot;
        faces.sort_by_key(|face| slot_of(face.light));
        let cascades = slices.iter().map(|slice| (slot_of(slice.light), (slice.key, None)));
        let sides = faces.iter().map(|face| (slot_of(face.light), (face.key, Some(face.ideal_size))));
        let parts = parts::split(&cascades.chain(sides).collect::<Vec<_>>(), self.atlas.capacity() as usize)?;
        let mut tiles = Vec::new();
        for (number, part) in parts.iter().enumerate() {
            tiles.extend(self.atlas.place(&part.requests).into_iter().map(|tile| (number, tile)));
        }
        let old_starts = std::mem::replace(&mut self.part_starts, parts.iter().map(|part| part.first_slot).collect());
        let is_intact = shape == (self.atlas.page_size, self.atlas.pages) && old_starts.len().max(parts.len()) == 1;
        let is_trusted = std::mem::replace(&mut self.epoch, gpu.epoch) == gpu.epoch && is_intact && settings.cache;

        let fitted = std::mem::take(&mut self.cascades);
        let mut add = |key, light: usize, (part, tile), projector, covered| {
            let layers = lights.special[light].layers;
            let is_alike = |old: &&Map| (old.layers, old.tile, old.projector) == (layers, tile, projector);
            let old = old.get(&key).filter(|old| is_trusted && is_alike(old));
            let uncovered = old.and_then(|old| old.covered).filter(|&before| Some(before) != covered);
            self.maps.push(Map {
                key,
                light,
                layers,
                part,
                tile,
                projector,
                is_new: old.is_none(),
                covered,
                uncovered,
            });
        };
        let mut finer = None::<(usize, Cascade)>;
        for (slice, &(part, tile)) in slices.iter().zip(&tiles) {
            let cascade = slice.fit(fitted.get(&slice.key), &caster_bounds, tile.size);
            let finer = finer.replace((slice.light, cascade)).filter(|&(light, _)| light == slice.light);
            let covered = finer.and_then(|(_, finer)| cascade.covered_by(&finer));
            add(slice.key, slice.light, (part, tile), cascade.projector(), covered);
            self.cascades.insert(slice.key, cascade);
        }
        for (face, &(part, tile)) in faces.iter().zip(&tiles[slices.len()..]) {
            add(face.key, face.light, (part, tile), face.projector(stage, tile.size), None);
        }

        let changes = self.casters.changes(stage.objects);
        let casters = (stage.objects, &self.casters);
        self.redraw.plan(casters, &self.maps, &changes, self.atlas.page_size, gpu.limits.max_buffer_size)?;
        self.records = records::write(stage, &self.maps);
        self.variant |= Variant::COARSE_DEPTH.when(stage.has_coarse_depth);
        self.variant |= match settings.filter {
            ShadowFilter::Hard => Variant::HARD_FILTER,
            ShadowFilter::Pcf => Variant::empty(),
            ShadowFilter::Soft => Variant::SOFT_FILTER,
            ShadowFilter::Variance => Variant::VARIANCE_FILTER,
        };
        Ok(())
    }
}
