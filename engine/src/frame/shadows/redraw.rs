//! Works out the draws that bring the shadow maps up to date.
//!
//! Where a caster has changed, its rectangle is wiped and every caster that overlaps it is drawn again.
//! Drawing a caster over its own depths changes nothing, so those may spill outside the rectangle, and
//! there is no need for separate maps of still and moving things.

use std::ops::Range;

use glam::{Affine3A, UVec2, Vec4, vec4};
use lampwick_shaders::Variant;
use rstar::{
    AABB, RTree,
    primitives::{GeomWithData, Rectangle},
};

use super::{
    Map, Tile,
    changes::Casters,
    projector::{Extent, Rect},
};
use crate::{
    Aabb, Error,
    frame::{Object, Objects, poses::rows_of},
    gpu::{Mirror, Recorder},
};

/// A draw costs about as much as this many texels. A floor or a wall is drawn once for each stale rectangle
/// under it, if that is cheaper than drawing it whole and takes no more draws and triangles than these.
const SPILL: u32 = 128 * 128;
const MOST_PIECES: usize = 64;
const MOST_PIECE_TRIANGLES: usize = 2048;

/// What to draw in one tile.
pub(crate) struct Job {
    pub tile: Tile,
    /// Whether all of it is stale.
    pub is_whole: bool,
    pub wipes: Range<u32>,
    pub draws: Vec<Draw>,
}

/// How a caster is drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Manner {
    pub variant: Variant,
    pub culled: Option<wgpu::Face>,
}

pub(crate) struct Draw {
    pub kind: u32,
    pub manner: Manner,
    pub instances: Range<u32>,
    pub scissor: Rect,
}

impl Draw {
    /// The length of each of its instances in `Redraw::casters`.
    pub fn rows(&self) -> usize {
        rows_in(self.manner.variant)
    }
}

fn rows_in(variant: Variant) -> usize {
    if variant.contains(Variant::CUSTOM) { 8 } else { 5 }
}

pub(crate) struct Redraw {
    /// In order of page.
    pub jobs: Vec<Job>,
    /// Two corners of each rectangle, in its page's clip space.
    pub wipes: Mirror<Vec4>,
    /// See `Caster` in `shadows.wesl`. Each draw's start at a multiple of their length.
    pub casters: Mirror<Vec4>,
}

impl Default for Redraw {
    fn default() -> Self {
        let usage = wgpu::BufferUsages::VERTEX;
        Self {
            jobs: Vec::new(),
            wipes: Mirror::buffer("shadow wipes", usage),
            casters: Mirror::buffer("shadow casters", usage),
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

    pub(super) fn cleared(mut self) -> Self {
        self.jobs.clear();
        self
    }

    /// Plans a wipe, and a draw in each way that any kind may cast, none of which covers a texel.
    pub(super) fn rehearse(&mut self, objects: &Objects, has_bulbs: bool) {
        let bulbs = [Variant::empty(), Variant::BULB.when(has_bulbs)];
        let mut draws = Vec::new();
        for (index, kind, caster) in
            (0..).zip(&objects.kinds).filter_map(|(index, kind)| Some((index, kind, kind.caster?)))
        {
            let whole = bulbs.map(|bulb| Manner { variant: caster | bulb, culled: None });
            let halves =
                [wgpu::Face::Front, wgpu::Face::Back].map(|face| Manner { variant: caster, culled: Some(face) });
            let manners = whole.into_iter().chain(halves.into_iter().filter(|_| kind.casts_as_solid()));
            draws.extend(manners.map(|manner| Draw { kind: index, manner, instances: 0..1, scissor: Rect::square(1) }));
        }
        let tile = Tile { page: 0, corner: UVec2::ZERO, size: 1 };
        self.jobs = vec![Job { tile, is_whole: false, wipes: 0..1, draws }];
        self.wipes.set(&[Vec4::ZERO]);
        self.casters.set(&vec![Vec4::ZERO; rows_in(Variant::CUSTOM)]);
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
        let most = most_bytes / size_of::<[Vec4; 5]>() as u64;
        let lights: Vec<&[Map]> = maps.chunk_by(|a, b| a.light == b.light).collect();
        let nearby = within_reach(&lights, changes.iter().map(|change| &change.bounds), most)?;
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

        let nearby = within_reach(&lights, casting.bounds(), most)?;
        let (mut wipes, mut casters) = (Vec::new(), Vec::new());
        let mut work = Vec::new();
        for ((maps, stale), nearby) in lights.iter().zip(&stale).zip(&nearby) {
            work.extend(
                maps.iter().zip(stale).filter(|(_, rects)| !rects.is_empty()).map(|(map, rects)| (map, rects, nearby)),
            );
        }
        work.sort_by_key(|(map, ..)| map.tile.page);
        for (map, rects, nearby) in work {
            let (first_wipe, is_whole) = (wipes.len() as u32, rects[0].area() == map.tile.size.pow(2));
            wipes.extend(rects.iter().map(|rect| clip_corners(rect, map.tile, page_size)));
            let nearby = nearby.iter().map(|&index| casting.get(objects, index));
            let draws = draws(map, rects, (objects, nearby), &mut casters);
            within_limit(casters.len().div_ceil(5) as u64, most)?;
            self.jobs.push(Job { tile: map.tile, is_whole, wipes: first_wipe..wipes.len() as u32, draws });
        }
        self.wipes.set(&wipes);
        self.casters.set(&casters);
        Ok(())
    }
}

fn within_limit(pairs: u64, most: u64) -> Result<(), Error> {
    Error::unless_within(
        "the shadows to draw in one frame",
        pairs,
        most,
        "or more pairs of a caster and a light's face",
    )
}

/// For each light, the numbers of the boxes that it may reach.
fn within_reach<'a>(
    lights: &[&[Map]],
    boxes: impl Iterator<Item = &'a Aabb>,
    most: u64,
) -> Result<Vec<Vec<u32>>, Error> {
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
        // Many of these turn out to touch no face in view.
        within_limit(pairs / 8, most)?;
    }
    Ok(found)
}

impl Map {
    /// The texels that a caster may cover, unless none of them is ever read.
    fn texels_of(&self, extent: &Extent) -> Option<Rect> {
        if !self.layers.meets(extent.layers) {
            return None;
        }
        let is_covered = |rect: Rect| self.covered.is_some_and(|covered| covered.union(rect) == covered);
        self.projector.texels_of(extent, self.tile.size).filter(|&rect| !is_covered(rect))
    }
}

fn stale_rects<'a>(map: &Map, changes: impl Iterator<Item = &'a Extent>) -> Vec<Rect> {
    let whole = Rect::square(map.tile.size);
    if map.is_new {
        return vec![whole];
    }
    let rects: Vec<_> = changes.filter_map(|change| map.texels_of(change)).chain(map.uncovered).collect();
    let area: u64 = rects.iter().map(|rect| u64::from(rect.area())).sum();
    if area >= whole.area().into() { vec![whole] } else { rects }
}

fn clip_corners(rect: &Rect, tile: Tile, page_size: u32) -> Vec4 {
    let [start, end] =
        [rect.start, rect.end].map(|corner| (tile.corner + corner).as_vec2() * (2.0 / page_size as f32) - 1.0);
    vec4(start.x, -start.y, end.x, -end.y)
}

fn draws<'a>(
    map: &Map,
    stale: &[Rect],
    (objects, nearby): (&Objects, impl Iterator<Item = (&'a Object, &'a Extent)>),
    casters: &mut Vec<Vec4>,
) -> Vec<Draw> {
    let (projector, all_stale) =
        (&map.projector, stale.iter().copied().reduce(Rect::union).expect("something is stale"));
    let texels = (stale.len() > 1).then(|| Texels::of(stale, map.tile.size));
    let mut pieces = Vec::new();
    for (object, extent) in nearby {
        let Some(rect) = map.texels_of(extent).and_then(|rect| rect.intersection(all_stale)) else {
            continue;
        };
        if texels.as_ref().is_some_and(|texels| !texels.any_in(rect)) {
            continue;
        }
        let kind = objects.kind(object);
        let variant = kind.caster.unwrap_or_default() | Variant::BULB.when(projector.touches_bulb(&object.bounds));
        let manner =
            Manner { variant, culled: kind.casts_as_solid().then(|| projector.far_side_of(&object.bounds)).flatten() };
        if rect.area() > SPILL && stale.len() > 1 {
            let under: Vec<_> =
                stale.iter().filter_map(|stale| stale.intersection(rect)).take(MOST_PIECES + 1).collect();
            let is_cheap =
                under.len() <= MOST_PIECES && under.len() * kind.mesh.triangles() as usize <= MOST_PIECE_TRIANGLES;
            if is_cheap && under.iter().map(|rect| u64::from(rect.area() + SPILL)).sum::<u64>() < rect.area().into() {
                pieces.extend(under.into_iter().map(|scissor| (object, manner, scissor)));
                continue;
            }
        }
        pieces.push((object, manner, all_stale));
    }

    // Most casters need no material, and all of those that share a mesh can share a draw.
    let likeness = |&(object, manner, scissor): &(&Object, Manner, Rect)| {
        let kind = objects.kind(object);
        let material = if kind.casts_by_material() { object.kind } else { 0 };
        let winding = manner.culled.map(|_| kind.is_mirrored);
        (manner.variant, winding, kind.mesh.id(), material, scissor.start.to_array(), scissor.end.to_array())
    };
    pieces.sort_by_cached_key(likeness);
    let to_radius =
        projector.bulb.map_or(glam::Vec2::ZERO, |bulb| glam::vec2(bulb.tangent, 1.0) / bulb.radius.max(1e-9));
    let draw = |run: &[(&Object, Manner, Rect)]| {
        let (&(object, manner, scissor), rows) = (&run[0], rows_in(run[0].1.variant));
        let first = casters.len().div_ceil(rows);
        casters.resize(first * rows, Vec4::ZERO);
        for (object, ..) in run {
            let is_custom = manner.variant.contains(Variant::CUSTOM);
            let unturned = Affine3A::from_translation(object.matrix.translation.into());
            let [x, y, z, w] = projector.rows_for(if is_custom { &unturned } else { &object.matrix });
            casters.extend([
                x,
                y,
                z,
                w,
                vec4(to_radius.x, to_radius.y, object.appearance.opacity, object.pose.0 as f32),
            ]);
            if is_custom {
                casters.extend(rows_of(&object.matrix));
            }
        }
        Draw { kind: object.kind, manner, instances: first as u32..(first + run.len()) as u32, scissor }
    };
    pieces.chunk_by(|a, b| likeness(a) == likeness(b)).map(draw).collect()
}

/// A bit for each texel of a tile.
struct Texels {
    words: Vec<u64>,
    stride: u32,
}

impl Texels {
    fn of(rects: &[Rect], size: u32) -> Self {
        let stride = size.div_ceil(64);
        let mut words = vec![0; (stride * size) as usize];
        rects.iter().flat_map(|&rect| Self::masks(rect, stride)).for_each(|(word, mask)| words[word] |= mask);
        Self { words, stride }
    }

    fn any_in(&self, rect: Rect) -> bool {
        Self::masks(rect, self.stride).any(|(word, mask)| self.words[word] & mask != 0)
    }

    fn masks(rect: Rect, stride: u32) -> impl Iterator<Item = (usize, u64)> {
        (rect.start.x / 64..rect.end.x.div_ceil(64)).flat_map(move |column| {
            let (before, after) =
                (rect.start.x.saturating_sub(64 * column), (64 * column + 64).saturating_sub(rect.end.x));
            (rect.start.y..rect.end.y)
                .map(move |row| ((row * stride + column) as usize, (u64::MAX << before) & (u64::MAX >> after)))
        })
    }
}
