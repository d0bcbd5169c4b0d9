//! Decides which shadow maps a view needs, where they lie in its atlas and what in them is stale,
//! and draws that.

mod atlas;
mod cascades;
mod caster_records;
mod cells;
mod draws;
mod faces;
mod fixtures;
mod map;
mod nearby;
mod parts;
mod pass;
mod projector;
mod receivers;
mod records;
mod redraw;
mod splits;
mod stale;
mod suns;

pub(crate) use caster_records::shader_trial;
use glam::{UVec2, Vec3};
use lampwick_shaders::ShadowKey;
pub(crate) use map::ShadowInputs;
pub(crate) use records::ShadowAtlasUniform;
use rustc_hash::FxHashMap;

use self::{
    atlas::{Atlas, Request, Tile},
    faces::Face,
    map::ShadowMap,
    redraw::Redraw,
    splits::Splits,
    suns::{Fitting, Suns},
};
use super::{
    geometry::{ChangeCursor, SkinnedDraw},
    lights::Lights,
};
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
    /// How many of them the picture reads. A cascade's successor may follow those.
    maps_read: usize,
    suns: Suns,
    changes_read: ChangeCursor,
    /// Where the camera was, which decides the casters that are within their draw distance.
    eye: Vec3,
    /// The device's epoch, and whether casters were simplified.
    drawn_with: (u64, bool),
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
        let splits = is_cast(ShadowKey::SUN_SHADOWS)
            .then(|| Splits::of(inputs))
            .flatten();
        let mut faces = if is_cast(ShadowKey::LOCAL_SHADOWS) {
            faces::wanted(inputs)
        } else {
            Vec::new()
        };
        let slot_of = |light: usize| inputs.lights.extended[light].slot;
        faces.sort_by_key(|face| slot_of(face.light));
        let cascades = splits
            .iter()
            .flat_map(|splits| &splits.wanted)
            .map(|&(key, light)| Request {
                key,
                slot: slot_of(light),
                ideal_size: None,
            });
        let sides = faces.iter().map(|face| Request {
            key: face.key,
            slot: slot_of(face.light),
            ideal_size: Some(face.ideal_size),
        });
        let requests: Vec<_> = cascades.chain(sides).collect();

        let part_count = self.part_starts.len();
        let (tiles, is_kept) = self.place(gpu, inputs, &requests)?;
        let changes = table.caster_changes.since(&mut self.changes_read);
        let drawn_with = (gpu.epoch, inputs.geometry.shortcuts.simplifies);
        let is_trusted = std::mem::replace(&mut self.drawn_with, drawn_with) == drawn_with
            && is_kept
            && part_count.max(self.part_starts.len()) == 1
            && changes.is_some()
            && settings.cache;
        self.fit(inputs, splits.as_ref(), &faces, &tiles, is_trusted);

        let eyes = [
            std::mem::replace(&mut self.eye, inputs.camera.eye),
            inputs.camera.eye,
        ];
        let mut changes = changes.unwrap_or_default();
        changes.extend(table.casters_between(eyes));
        let (page_size, most_bytes) = (self.atlas.page_size, gpu.limits.max_buffer_size);
        self.redraw
            .plan(inputs, &mut self.maps, &changes, page_size, most_bytes)
    }

    /// Each request's part and tile, and whether the atlas keeps what it held.
    fn place(
        &mut self,
        gpu: &Gpu,
        inputs: &ShadowInputs<'_>,
        requests: &[Request],
    ) -> Result<(Vec<(usize, Tile)>, bool), Error> {
        let pages = self.atlas.pages;
        self.atlas
            .adopt(&gpu.limits, inputs.settings, inputs.camera.size);
        let is_same_atlas = self.atlas.pages == pages;
        let parts = parts::split(requests, self.atlas.capacity() as usize)?;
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
        Ok((
            tiles,
            is_same_atlas && (self.atlas.pages == pages || gpu.driver.copies_depth),
        ))
    }

    /// Aims each map into its part's tile, and says which still hold what was drawn in them.
    fn fit(
        &mut self,
        inputs: &ShadowInputs<'_>,
        splits: Option<&Splits>,
        faces: &[Face],
        tiles: &[(usize, Tile)],
        is_trusted: bool,
    ) {
        let old = self.maps.drain(..).filter(|_| is_trusted);
        let old: FxHashMap<_, _> = old.map(|map| (map.key, map)).collect();
        let (for_cascades, for_faces) = tiles.split_at(tiles.len() - faces.len());
        let mut successor = None;
        if let Some(splits) = splits {
            // Parts take turns with the same tiles.
            let like = for_cascades.first().filter(|_| self.part_starts.len() == 1);
            let fitting = Fitting {
                inputs,
                splits,
                old: is_trusted.then_some(&old),
                tiles: for_cascades,
                page_size: self.atlas.page_size,
                spare: like.and_then(|(_, tile)| self.atlas.spare(tile.size)),
            };
            (self.maps, successor) = self.suns.maps(&fitting, &mut self.atlas);
        }
        let ranges = old
            .values()
            .filter_map(|map| Some((map.key.light(), map.projector.bulb?.range)));
        let ranges: FxHashMap<_, _> = ranges.collect();
        for (face, &(part, tile)) in faces.iter().zip(for_faces) {
            let range = ranges.get(&face.key.light()).copied();
            let projector = face.projector(inputs, tile.size, range);
            let map = ShadowMap::new(inputs, face.key, face.light, (part, tile), projector);
            let is_kept = old
                .get(&map.key)
                .is_some_and(|old| map.can_reuse(old) && old.projector == projector);
            self.maps.push(ShadowMap {
                is_new: !is_kept,
                ..map
            });
        }
        self.maps_read = self.maps.len();
        self.maps.extend(successor);
    }

    /// The atlas's texture. When that gains pages, it is given what the old one held.
    fn texture(&mut self, recorder: &mut Recorder<'_>) -> Result<&wgpu::TextureView, Error> {
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT
            | wgpu::TextureUsages::COPY_SRC
            | wgpu::TextureUsages::COPY_DST;
        let page = Image::new(
            UVec2::splat(self.atlas.page_size),
            wgpu::TextureFormat::Depth32Float,
            usage,
        );
        let view = recorder.texture(
            "the shadow atlas",
            Image {
                layers: self.atlas.pages,
                ..page
            },
        )?;
        let (old, new) = (
            self.texture.as_ref().map(wgpu::TextureView::texture),
            view.texture(),
        );
        if let Some(old) = old.filter(|&old| old != new && self.maps.iter().any(|map| !map.is_new))
        {
            recorder.encoder.copy_texture_to_texture(
                old.as_image_copy(),
                new.as_image_copy(),
                old.size(),
            );
        }
        Ok(self.texture.insert(view))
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
        let atlas = self.texture(recorder)?;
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
            records::append(
                records,
                inputs,
                &self.maps[..self.maps_read],
                self.atlas.page_size,
            ),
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
            self.redraw.skinned = inputs.geometry.skinned_draws().collect();
        }
    }

    /// Those of this frame's maps. `None` if no light casts shadows.
    pub fn take_skinned_draws(&mut self) -> Option<Vec<SkinnedDraw>> {
        (!self.kinds.is_empty()).then(|| std::mem::take(&mut self.redraw.skinned))
    }

    pub fn count(&self, stats: &mut Stats) {
        (stats.shadow_views_drawn, stats.shadow_views) =
            (self.redraw.jobs.len() as u32, self.maps.len() as u32);
        (stats.shadow_atlas_used, stats.shadow_pressure) =
            (self.atlas.used(), self.atlas.pressure as f32 / 2.0);
    }
}
