//! Works out the draws that bring the shadow maps up to date.
//!
//! Where a caster has changed, its rectangle is wiped and every caster that overlaps it is drawn again.
//! Drawing a caster over its own depths changes nothing, so those may spill outside the rectangle, and
//! there is no need for separate maps of still and moving things.

use std::ops::Range;

use glam::{Vec4, vec4};
use rstar::{
    AABB, RTree,
    primitives::{GeomWithData, Rectangle},
};

use super::{
    Map, Tile,
    caster_rows::CasterRows,
    changes::Casters,
    draws::{Draw, draws},
    projector::{Extent, Rect},
    stale::stale_rects,
};
use crate::{
    Aabb, Error,
    frame::Objects,
    gpu::{Mirror, Recorder},
};

/// All of a frame's work is in memory until it is submitted, and this much of it takes over 10 GB.
const MOST_PAIRS: u64 = 1 << 26;

/// What to draw in one tile.
pub(crate) struct Job {
    pub part: usize,
    pub tile: Tile,
    /// Whether all of it is stale.
    pub is_whole: bool,
    pub wipes: Range<u32>,
    pub draws: Vec<Draw>,
}

pub(crate) struct Redraw {
    /// In order of part, and then of page.
    pub jobs: Vec<Job>,
    /// Two corners of each rectangle, in its page's clip space.
    pub wipes: Mirror<Vec4>,
    pub casters: CasterRows,
}

impl Default for Redraw {
    fn default() -> Self {
        let usage = wgpu::BufferUsages::VERTEX;
        Self { jobs: Vec::new(), wipes: Mirror::buffer("shadow wipes", usage), casters: CasterRows::default() }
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

    pub(super) fn cleared(mut self) -> Self {
        self.jobs.clear();
        self
    }

    pub(super) fn plan(
        &mut self,
        (objects, casting): (&Objects, &Casters),
        maps: &[Map],
        changes: &[Extent],
        page_size: u32,
        most_bytes: u64,
    ) -> Result<(), Error> {
        self.jobs.clear();
        let lights: Vec<&[Map]> = maps.chunk_by(|a, b| a.light == b.light).collect();
        let nearby = within_reach(&lights, changes.iter().map(|change| &change.bounds))?;
        let stale = lights.into_iter().zip(nearby).map(|(maps, nearby)| {
            (
                maps,
                maps.iter()
                    .map(|map| stale_rects(map, nearby.iter().map(|&change| &changes[change as usize])))
                    .collect::<Vec<_>>(),
            )
        });
        let (lights, stale): (Vec<_>, Vec<_>) =
            stale.filter(|(_, stale)| stale.iter().any(|rects| !rects.is_empty())).unzip();
        if lights.is_empty() {
            return Ok(());
        }

        let nearby = within_reach(&lights, casting.bounds())?;
        let mut wipes = Vec::new();
        self.casters.begin(most_bytes);
        let mut work = Vec::new();
        for ((maps, stale), nearby) in lights.iter().zip(&stale).zip(&nearby) {
            work.extend(
                maps.iter().zip(stale).filter(|(_, rects)| !rects.is_empty()).map(|(map, rects)| (map, rects, nearby)),
            );
        }
        work.sort_by_key(|(map, ..)| (map.part, map.tile.page));
        for (map, rects, nearby) in work {
            let (first_wipe, is_whole) = (wipes.len() as u32, rects[0].area() == map.tile.size.pow(2));
            wipes.extend(rects.iter().map(|rect| clip_corners(rect, map.tile, page_size)));
            let nearby = nearby.iter().map(|&index| casting.get(objects, index));
            let draws = draws(map, rects, (objects, nearby), &mut self.casters);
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
fn within_reach<'a>(lights: &[&[Map]], boxes: impl Iterator<Item = &'a Aabb>) -> Result<Vec<Vec<u32>>, Error> {
    let mut boxes = boxes.peekable();
    let mut found = vec![Vec::new(); lights.len()];
    if boxes.peek().is_none() {
        return Ok(found);
    }
    let envelope = |bounds: &Aabb| AABB::from_corners(bounds.min.to_array(), bounds.max.to_array());
    let reaches = lights.iter().map(|maps| maps[0].projector.reach()).enumerate();
    let suns: Vec<usize> = reaches.clone().filter(|(_, reach)| reach.is_none()).map(|(light, _)| light).collect();
    let locals =
        reaches.filter_map(|(light, reach)| Some(GeomWithData::new(Rectangle::from_aabb(envelope(&reach?)), light)));
    let locals = RTree::bulk_load(locals.collect());
    let mut pairs = 0;
    for (bounds, number) in boxes.zip(0..) {
        let near = locals.locate_in_envelope_intersecting(&envelope(bounds)).map(|entry| entry.data);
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
    let [start, end] =
        [rect.start, rect.end].map(|corner| (tile.corner + corner).as_vec2() * (2.0 / page_size as f32) - 1.0);
    vec4(start.x, -start.y, end.x, -end.y)
}
