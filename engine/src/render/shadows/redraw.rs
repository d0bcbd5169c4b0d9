//! Works out the draws that bring the shadow maps up to date.
//!
//! Where a caster has changed, its rectangle is wiped and every caster that overlaps it is drawn
//! again. Drawing a caster over its own depths changes nothing, so those may spill outside the
//! rectangle, and there is no need for separate maps of still and moving things.

use std::ops::Range;

use glam::{UVec2, Vec4, vec4};
use lampwick_shaders::ShadowKey;
use rayon::prelude::*;

use super::{
    atlas::Tile,
    caster_records::CasterRecords,
    draws::{Draw, Piece, draws, pieces},
    map::{ShadowInputs, ShadowMap},
    nearby::{Reaches, check_pairs},
    projector::Rect,
    stale::Stale,
};
use crate::{
    Error,
    gpu::{Mirror, Recorder},
    render::geometry::{Batch, Change, InstanceTable, PipelineKey, SkinnedDraw},
};

/// How many maps' casters are held in memory at once, as all cores sort them.
const MAPS_AT_ONCE: usize = 64;

/// What to draw in one tile.
pub(super) struct Job {
    pub part: usize,
    pub tile: Tile,
    /// Whether all of it is stale.
    pub is_whole: bool,
    pub wipes: Range<u32>,
    pub draws: Vec<Draw>,
}

pub(super) struct Redraw {
    /// In order of part, and then of page.
    pub jobs: Vec<Job>,
    /// Two corners of each rectangle, in its page's clip space.
    pub wipes: Mirror<Vec4>,
    pub casters: CasterRecords,
    pub skinned: Vec<SkinnedDraw>,
}

impl Default for Redraw {
    fn default() -> Self {
        let usage = wgpu::BufferUsages::VERTEX;
        Self {
            jobs: Vec::new(),
            wipes: Mirror::buffer("shadow wipes", usage),
            casters: CasterRecords::default(),
            skinned: Vec::new(),
        }
    }
}

impl Redraw {
    pub fn upload(&mut self, recorder: &mut Recorder<'_>) -> Result<(), Error> {
        if !self.jobs.is_empty() {
            self.wipes.upload(recorder)?;
            self.casters.upload(recorder)?;
        }
        Ok(())
    }

    /// Plans a wipe, and a draw in each way that any drawable may cast, none of which covers a
    /// texel.
    pub fn plan_stand_ins(&mut self, table: &InstanceTable, has_bulbs: bool) {
        let mut draws = Vec::new();
        for (id, drawable) in table.drawables.iter() {
            let (Some(caster), glows) = (drawable.caster, drawable.material.occluder.glows) else {
                continue;
            };
            for bulb in [ShadowKey::empty(), ShadowKey::BULB.when(has_bulbs)] {
                // Only a solid or a glowing mesh is ever drawn without its far side.
                let may_be_halved = glows || (drawable.may_cast_as_solid() && bulb.is_empty());
                let halves =
                    [wgpu::Face::Front, wgpu::Face::Back].map(|face| may_be_halved.then_some(face));
                draws.extend(halves.into_iter().chain([None]).map(|cull_mode| {
                    let key = PipelineKey {
                        variant: caster | bulb,
                        cull_mode,
                        blend: None,
                    };
                    Draw {
                        batch: Batch {
                            drawable: id,
                            level: 0,
                            instances: 0..1,
                        },
                        key,
                        buffer: 0,
                        scissor: Rect::square(1),
                    }
                }));
            }
        }
        let tile = Tile {
            page: 0,
            corner: UVec2::ZERO,
            size: 1,
        };
        self.jobs = vec![Job {
            part: 0,
            tile,
            is_whole: false,
            wipes: 0..1,
            draws,
        }];
        self.wipes.set(&[Vec4::ZERO]);
        self.casters.begin(u64::MAX);
        self.casters.push_stand_in();
        self.casters.finish();
    }

    pub(super) fn plan(
        &mut self,
        inputs: &ShadowInputs<'_>,
        maps: &mut [ShadowMap],
        changes: &[Change],
        page_size: u32,
        most_bytes: u64,
    ) -> Result<(), Error> {
        self.jobs.clear();
        self.skinned.clear();
        let lights = stale_lights(maps, changes)?;
        if lights.is_empty() {
            return Ok(());
        }
        let nearby = Reaches::of(lights.iter().map(|maps| maps[0].0)).casters(inputs.geometry)?;
        let lights = lights.iter().zip(&nearby);
        let mut work: Vec<_> = lights
            .flat_map(|(maps, nearby)| maps.iter().map(move |(map, stale)| (*map, stale, nearby)))
            .collect();
        work.sort_by_key(|(map, ..)| (map.part, map.tile.page));

        let (mut wipes, mut sun_pairs) = (Vec::new(), 0);
        self.casters.begin(most_bytes);
        for work in work.chunks(MAPS_AT_ONCE) {
            let casters_of = |&(map, stale, nearby): &(&ShadowMap, &Stale, &Vec<u32>)| {
                let parts = map.unwrapped(&stale.rects);
                parts
                    .map(|(part, rects)| (pieces(inputs, &part, &rects, nearby), part, rects))
                    .collect::<Vec<_>>()
            };
            for (&(map, stale, _), parts) in work
                .iter()
                .zip(work.par_iter().map(casters_of).collect::<Vec<_>>())
            {
                sun_pairs += map
                    .coverage
                    .as_ref()
                    .map_or(0, |_| parts.iter().map(|part| part.0.len()).sum());
                check_pairs(sun_pairs)?;
                let (first_wipe, corners) = (wipes.len() as u32, |rect: &Rect| {
                    clip_corners(rect, map.tile, page_size)
                });
                match stale.is_whole {
                    true => wipes.push(corners(&Rect::square(map.tile.size))),
                    false => wipes.extend(parts.iter().flat_map(|(.., rects)| rects).map(corners)),
                }
                let all = parts.iter().flat_map(|(pieces, ..)| pieces);
                self.skinned.extend(all.filter_map(Piece::skinned));
                let draws = parts
                    .iter()
                    .flat_map(|(pieces, part, _)| draws(part, pieces, &mut self.casters));
                self.jobs.push(Job {
                    part: map.part,
                    tile: map.tile,
                    is_whole: stale.is_whole,
                    wipes: first_wipe..wipes.len() as u32,
                    draws: draws.collect(),
                });
            }
        }
        self.wipes.set(&wipes);
        self.casters.finish();
        Ok(())
    }
}

/// For each light that has any, its maps that have something to draw again.
fn stale_lights<'a>(
    maps: &'a mut [ShadowMap],
    changes: &[Change],
) -> Result<Vec<Vec<(&'a ShadowMap, Stale)>>, Error> {
    let lights: Vec<_> = maps.chunk_by_mut(|a, b| a.light == b.light).collect();
    let nearby = match changes.is_empty() {
        true => vec![Vec::new(); lights.len()],
        false => Reaches::of(lights.iter().map(|maps| &maps[0])).changes(changes)?,
    };
    let of_light = |(maps, nearby): (&'a mut [ShadowMap], Vec<&Change>)| {
        let stale = maps.iter_mut().map(|map| {
            let stale = match map.projector.bulb {
                Some(_) => map.take_stale(nearby.iter().copied()),
                None => map.take_stale(changes.iter()),
            };
            (&*map, stale)
        });
        stale
            .filter(|(_, stale)| !stale.rects.is_empty())
            .collect::<Vec<_>>()
    };
    Ok(lights
        .into_iter()
        .zip(nearby)
        .map(of_light)
        .filter(|maps| !maps.is_empty())
        .collect())
}

fn clip_corners(rect: &Rect, tile: Tile, page_size: u32) -> Vec4 {
    let [start, end] = [rect.start, rect.end]
        .map(|corner| (tile.corner + corner).as_vec2() * (2.0 / page_size as f32) - 1.0);
    vec4(start.x, -start.y, end.x, -end.y)
}
