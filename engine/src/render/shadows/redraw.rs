//! Works out the draws that bring the shadow maps up to date.
//!
//! Where a caster has changed, its rectangle is wiped and every caster that overlaps it is drawn
//! again. Drawing a caster over its own depths changes nothing, so those may spill outside the
//! rectangle, and there is no need for separate maps of still and moving things.

use std::ops::Range;

use glam::{UVec2, Vec4, vec4};
use lampwick_shaders::ShadowKey;
use rstar::{
    AABB, RTree,
    primitives::{GeomWithData, Rectangle},
};

use super::{
    atlas::Tile,
    caster_records::CasterRecords,
    draws::{Draw, draws},
    map::ShadowMap,
    projector::Rect,
    stale::stale_rects,
};
use crate::{
    Aabb, Error,
    gpu::{Mirror, Recorder},
    render::geometry::{Extent, InstanceTable, PipelineKey},
};

/// All of a frame's work is in memory until it is submitted, and this much of it takes over 10 GB.
const MOST_PAIRS: u64 = 1 << 26;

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
}

impl Default for Redraw {
    fn default() -> Self {
        let usage = wgpu::BufferUsages::VERTEX;
        Self {
            jobs: Vec::new(),
            wipes: Mirror::buffer("shadow wipes", usage),
            casters: CasterRecords::default(),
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
                let may_be_halved = glows || (drawable.casts_plainly() && bulb.is_empty());
                let halves =
                    [wgpu::Face::Front, wgpu::Face::Back].map(|face| may_be_halved.then_some(face));
                draws.extend(halves.into_iter().chain([None]).map(|cull_mode| {
                    let key = PipelineKey {
                        variant: caster | bulb,
                        cull_mode,
                        blend: None,
                    };
                    Draw {
                        drawable: id,
                        key,
                        buffer: 0,
                        instances: 0..1,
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
        table: &InstanceTable,
        maps: &[ShadowMap],
        changes: &[Extent],
        page_size: u32,
        most_bytes: u64,
    ) -> Result<(), Error> {
        self.jobs.clear();
        let lights: Vec<&[ShadowMap]> = maps.chunk_by(|a, b| a.light == b.light).collect();
        let nearby = within_reach(
            &lights,
            (0..).zip(changes.iter().map(|change| &change.bounds)),
        )?;
        let stale = lights.into_iter().zip(nearby).map(|(maps, nearby)| {
            (
                maps,
                maps.iter()
                    .map(|map| {
                        stale_rects(map, nearby.iter().map(|&change| &changes[change as usize]))
                    })
                    .collect::<Vec<_>>(),
            )
        });
        let (lights, stale): (Vec<_>, Vec<_>) = stale
            .filter(|(_, stale)| stale.iter().any(|rects| !rects.is_empty()))
            .unzip();
        if lights.is_empty() {
            return Ok(());
        }

        let nearby = within_reach(&lights, table.casters())?;
        let mut wipes = Vec::new();
        self.casters.begin(most_bytes);
        let mut work = Vec::new();
        for ((maps, stale), nearby) in lights.iter().zip(&stale).zip(&nearby) {
            work.extend(
                maps.iter()
                    .zip(stale)
                    .filter(|(_, rects)| !rects.is_empty())
                    .map(|(map, rects)| (map, rects, nearby)),
            );
        }
        work.sort_by_key(|(map, ..)| (map.part, map.tile.page));
        for (map, rects, nearby) in work {
            let (first_wipe, is_whole) =
                (wipes.len() as u32, rects[0].area() == map.tile.size.pow(2));
            wipes.extend(
                rects
                    .iter()
                    .map(|rect| clip_corners(rect, map.tile, page_size)),
            );
            let nearby = nearby.iter().map(|&slot| table.get(slot));
            let draws = draws(map, rects, nearby, &mut self.casters);
            self.jobs.push(Job {
                part: map.part,
                tile: map.tile,
                is_whole,
                wipes: first_wipe..wipes.len() as u32,
                draws,
            });
        }
        self.wipes.set(&wipes);
        self.casters.finish();
        Ok(())
    }
}

/// For each light, the numbers of the boxes that it may reach.
fn within_reach<'a>(
    lights: &[&[ShadowMap]],
    boxes: impl Iterator<Item = (u32, &'a Aabb)>,
) -> Result<Vec<Vec<u32>>, Error> {
    let mut boxes = boxes.peekable();
    let mut found = vec![Vec::new(); lights.len()];
    if boxes.peek().is_none() {
        return Ok(found);
    }
    let envelope = |bounds: &Aabb| AABB::from_corners(bounds.min.to_array(), bounds.max.to_array());
    let reaches = lights
        .iter()
        .map(|maps| maps[0].projector.reach())
        .enumerate();
    let suns: Vec<usize> = reaches
        .clone()
        .filter(|(_, reach)| reach.is_none())
        .map(|(light, _)| light)
        .collect();
    let locals = reaches.filter_map(|(light, reach)| {
        Some(GeomWithData::new(
            Rectangle::from_aabb(envelope(&reach?)),
            light,
        ))
    });
    let locals = RTree::bulk_load(locals.collect());
    let mut pairs = 0;
    for (number, bounds) in boxes {
        let near = locals
            .locate_in_envelope_intersecting(&envelope(bounds))
            .map(|entry| entry.data);
        near.chain(suns.iter().copied()).for_each(|light| {
            found[light].push(number);
            pairs += 1;
        });
        Error::unless_within(
            "the shadows to draw in one frame",
            pairs,
            MOST_PAIRS,
            "or more pairs of a caster and a light",
        )?;
    }
    Ok(found)
}

fn clip_corners(rect: &Rect, tile: Tile, page_size: u32) -> Vec4 {
    let [start, end] = [rect.start, rect.end]
        .map(|corner| (tile.corner + corner).as_vec2() * (2.0 / page_size as f32) - 1.0);
    vec4(start.x, -start.y, end.x, -end.y)
}
