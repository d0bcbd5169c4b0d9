//! Decides which shadow maps a view needs, where they lie in its atlas and what in them is stale,
//! and draws that.

mod atlas;
mod cascades;
mod caster_records;
mod draws;
mod faces;
mod fixtures;
mod map;
mod parts;
mod pass;
mod projector;
mod records;
mod redraw;
mod stale;

pub(crate) use caster_records::shader_trial;
use glam::UVec2;
use lampwick_shaders::ShadowKey;
pub(crate) use map::ShadowInputs;
pub(crate) use records::ShadowAtlasUniform;
use rustc_hash::FxHashMap;

use self::{
    atlas::{Atlas, Request, Tile},
    cascades::{Cascade, Slice},
    faces::Face,
    map::{MapKey, ShadowMap},
    redraw::Redraw,
};
use super::{geometry::ChangeCursor, lights::Lights};
use crate::{
    Error, ShadowFilter, ShadowSettings, Stats,
    gpu::{Binding, Bindings, Gpu, Image, Recorder, Records, ShaderInputs},
};

#[derive(Default)]
pub(crate) struct Shadows {
    atlas: Atlas,
    texture: Option<wgpu::TextureView>,
    /// Those of each light lie together.
    maps: Vec<ShadowMap>,
    cascades: FxHashMap<MapKey, Cascade>,
    changes_read: ChangeCursor,
    epoch: u64,
    /// The kinds of shadow that are cast.
    kinds: ShadowKey,
    /// The slot of the first light of each part. There is one part, unless the maps can't all fit
    /// the atlas at once.
    pub part_starts: Vec<usize>,
    redraw: Redraw,
}

impl ShadowSettings {
    /// The kinds of shadow that the lights ask for and these settings allow.
    pub(crate) fn kinds_for(&self, lights: &Lights) -> ShadowKey {
        lights.shadows
            & (ShadowKey::SUN_SHADOWS.when(self.directional)
                | ShadowKey::LOCAL_SHADOWS.when(self.local))
    }
}

impl Shadows {
    pub fn plan(&mut self, gpu: &Gpu, inputs: &ShadowInputs<'_>) -> Result<(), Error> {
        puffin::profile_scope!("plan shadows");
        let (table, settings) = (inputs.geometry.table, inputs.settings);
        self.kinds = settings.kinds_for(inputs.lights);
        if self.kinds.is_empty() {
            *self = Self {
                part_starts: vec![0],
                ..Self::default()
            };
            return Ok(());
        }
        let is_cast = |kind| {
            self.kinds.contains(kind)
                && !table.caster_bounds.is_empty()
                && !inputs.receivers().is_empty()
        };
        let slices = if is_cast(ShadowKey::SUN_SHADOWS) {
            cascades::wanted(inputs)
        } else {
            Vec::new()
        };
        let mut faces = if is_cast(ShadowKey::LOCAL_SHADOWS) {
            faces::wanted(inputs)
        } else {
            Vec::new()
        };
        let slot_of = |light: usize| inputs.lights.extended[light].slot;
        faces.sort_by_key(|face| slot_of(face.light));
        let cascades = slices.iter().map(|slice| Request {
            key: slice.key,
            slot: slot_of(slice.light),
            ideal_size: None,
        });
        let sides = faces.iter().map(|face| Request {
            key: face.key,
            slot: slot_of(face.light),
            ideal_size: Some(face.ideal_size),
        });
        let requests: Vec<_> = cascades.chain(sides).collect();

        let (shape, part_count) = (self.atlas.shape(), self.part_starts.len());
        self.atlas.adopt(&gpu.limits, settings, inputs.camera.size);
        let parts = parts::split(&requests, self.atlas.capacity() as usize)?;
        self.part_starts = std::iter::once(0)
            .chain(parts[1..].iter().map(|part| part[0].slot))
            .collect();
        let mut tiles = Vec::new();
        for (number, part) in parts.iter().enumerate() {
            tiles.extend(
                self.atlas
                    .place(part)
                    .into_iter()
                    .map(|tile| (number, tile)),
            );
        }
        let changes = table.caster_changes.since(&mut self.changes_read);
        let is_intact =
            shape == self.atlas.shape() && part_count.max(parts.len()) == 1 && changes.is_some();
        let is_trusted = std::mem::replace(&mut self.epoch, gpu.epoch) == gpu.epoch
            && is_intact
            && settings.cache;

        let old: FxHashMap<_, _> = self
            .maps
            .drain(..)
            .filter(|_| is_trusted)
            .map(|map| (map.key, map))
            .collect();
        self.fit(inputs, &slices, &faces, &tiles, &old);
        self.redraw.plan(
            table,
            &self.maps,
            &changes.unwrap_or_default(),
            self.atlas.page_size,
            gpu.limits.max_buffer_size,
        )
    }

    /// Aims each map into its part's tile, and says which of the `old` ones still hold.
    fn fit(
        &mut self,
        inputs: &ShadowInputs<'_>,
        slices: &[Slice],
        faces: &[Face],
        tiles: &[(usize, Tile)],
        old: &FxHashMap<MapKey, ShadowMap>,
    ) {
        let mut add = |key, light: usize, (part, tile), projector, covered| {
            let layers = inputs.lights.extended[light].layers;
            let old = old
                .get(&key)
                .filter(|old| (old.layers, old.tile, old.projector) == (layers, tile, projector));
            let uncovered = old
                .and_then(|old| old.covered)
                .filter(|&before| Some(before) != covered);
            self.maps.push(ShadowMap {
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
        let (fitted, mut finer) = (std::mem::take(&mut self.cascades), None::<(usize, Cascade)>);
        for (slice, &(part, tile)) in slices.iter().zip(tiles) {
            let cascade = slice.fit(
                fitted.get(&slice.key),
                &inputs.geometry.table.caster_bounds,
                tile.size,
            );
            let finer = finer
                .replace((slice.light, cascade))
                .filter(|&(light, _)| light == slice.light);
            let covered = finer.and_then(|(_, finer)| cascade.covered_by(&finer));
            add(
                slice.key,
                slice.light,
                (part, tile),
                cascade.projector(),
                covered,
            );
            self.cascades.insert(slice.key, cascade);
        }
        for (face, &(part, tile)) in faces.iter().zip(&tiles[slices.len()..]) {
            add(
                face.key,
                face.light,
                (part, tile),
                face.projector(inputs, tile.size),
                None,
            );
        }
    }

    /// Sends the plan to the device, and adds its records.
    pub fn upload(
        &mut self,
        recorder: &mut Recorder<'_>,
        inputs: &ShadowInputs<'_>,
        records: &mut Records,
    ) -> Result<(ShaderInputs, ShadowAtlasUniform), Error> {
        if self.kinds.is_empty() {
            return Ok((ShaderInputs::default(), bytemuck::Zeroable::zeroed()));
        }
        self.redraw.upload(recorder)?;
        let page = Image::new(
            UVec2::splat(self.atlas.page_size),
            wgpu::TextureFormat::Depth32Float,
            wgpu::TextureUsages::RENDER_ATTACHMENT,
        );
        let atlas = self.texture.insert(recorder.texture(
            "the shadow atlas",
            Image {
                layers: self.atlas.pages,
                ..page
            },
        )?);
        let filter = match inputs.settings.filter {
            ShadowFilter::Hard => ShadowKey::HARD_FILTER,
            ShadowFilter::Pcf => ShadowKey::empty(),
            ShadowFilter::Soft => ShadowKey::SOFT_FILTER,
            ShadowFilter::Variance => ShadowKey::VARIANCE_FILTER,
        };
        let bindings = Bindings::of("shadow_atlas", Binding::texels(atlas))
            .with("nearest", Binding::Nearest(recorder.gpu.nearest.clone()));
        Ok((
            ShaderInputs::new(self.kinds | filter, bindings),
            records::append(records, inputs, &self.maps, self.atlas.page_size),
        ))
    }

    /// For a warm-up, replaces the plan's draws with ones that call for every pipeline, and cover
    /// no texel.
    pub fn cast_stand_ins(&mut self, inputs: &ShadowInputs<'_>) {
        if !self.kinds.is_empty() {
            self.redraw.plan_stand_ins(
                inputs.geometry.table,
                self.kinds.contains(ShadowKey::LOCAL_SHADOWS),
            );
        }
    }

    pub fn count(&self, stats: &mut Stats) {
        (stats.shadow_views_drawn, stats.shadow_views) =
            (self.redraw.jobs.len() as u32, self.maps.len() as u32);
        (stats.shadow_atlas_used, stats.shadow_pressure) =
            (self.atlas.used(), self.atlas.pressure as f32 / 2.0);
    }
}
