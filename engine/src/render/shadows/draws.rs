//! Builds the draws that cover the stale parts of one map.

use std::ops::Range;

use lampwick_shaders::ShadowKey;

use super::{
    caster_records::{CasterIndex, CasterRecords},
    map::ShadowMap,
    projector::Rect,
    stale::Texels,
};
use crate::{
    render::geometry::{Drawable, DrawableId, Instance, PipelineKey},
    scene::Blocking,
};

/// A draw costs about as much as this many texels. A floor or a wall is drawn once for each stale
/// rectangle under it, if that is cheaper than drawing it whole and takes no more draws and
/// triangles than these.
const SPILL: u32 = 128 * 128;
const MOST_PIECES: usize = 64;
const MOST_PIECE_TRIANGLES: usize = 2048;

pub(super) struct Draw {
    pub drawable: DrawableId,
    pub key: PipelineKey,
    /// Which of `CasterRecords::buffers` its instances are in.
    pub buffer: usize,
    pub instances: Range<u32>,
    pub scissor: Rect,
}

/// A caster, or the part of it within a rectangle.
struct Piece<'a> {
    instance: &'a Instance,
    drawable: &'a Drawable,
    key: PipelineKey,
    scissor: Rect,
}

impl Piece<'_> {
    /// Equal for those that can share a draw. Most casters need no material, and so need only share
    /// a mesh.
    fn likeness(&self) -> impl Ord + use<> {
        let Self {
            instance,
            drawable,
            key,
            scissor,
        } = self;
        let material = drawable.casts_by_material().then_some(instance.drawable);
        let winding = key.cull_mode.map(|_| drawable.is_mirrored());
        (
            key.variant.mesh,
            key.variant.material,
            key.variant.shadows,
            winding,
            drawable.mesh.id(),
            material,
            scissor.start.to_array(),
            scissor.end.to_array(),
        )
    }
}

/// Adds their instances to `records`.
pub(super) fn draws<'a>(
    map: &ShadowMap,
    stale: &[Rect],
    nearby: impl Iterator<Item = (&'a Instance, &'a Drawable)>,
    records: &mut CasterRecords,
) -> Vec<Draw> {
    let mut pieces = pieces(map, stale, nearby);
    pieces.sort_by_cached_key(Piece::likeness);
    let mut draws = Vec::<Draw>::new();
    for run in pieces.chunk_by(|a, b| a.likeness() == b.likeness()) {
        let first_draw = draws.len();
        for &Piece {
            instance,
            drawable,
            key,
            scissor,
        } in run
        {
            let CasterIndex {
                buffer,
                instance: index,
            } = records.push(&map.projector, instance, drawable, key.variant);
            match draws[first_draw..]
                .last_mut()
                .filter(|draw| draw.buffer == buffer)
            {
                Some(draw) => draw.instances.end += 1,
                None => draws.push(Draw {
                    drawable: instance.drawable,
                    key,
                    buffer,
                    instances: index..index + 1,
                    scissor,
                }),
            }
        }
    }
    draws
}

fn pieces<'a>(
    map: &ShadowMap,
    stale: &[Rect],
    nearby: impl Iterator<Item = (&'a Instance, &'a Drawable)>,
) -> Vec<Piece<'a>> {
    let (projector, all_stale) = (
        &map.projector,
        stale
            .iter()
            .copied()
            .reduce(Rect::union)
            .expect("something is stale"),
    );
    let texels = (stale.len() > 1).then(|| Texels::of(stale, map.tile.size));
    let mut pieces = Vec::new();
    for (instance, drawable) in nearby {
        let rect = instance
            .caster_extent()
            .and_then(|extent| map.texels_of(extent)?.intersection(all_stale));
        let Some(rect) =
            rect.filter(|&rect| texels.as_ref().is_none_or(|texels| texels.any_in(rect)))
        else {
            continue;
        };
        let is_halved = match projector.blocking(drawable, instance) {
            Blocking::Nothing => continue,
            Blocking::FrontFaces => true,
            Blocking::AllFaces => {
                drawable.casts_as_solid() && projector.is_clear_of(&instance.bounds)
            }
        };
        let variant = drawable.caster.unwrap_or_default()
            | ShadowKey::BULB.when(projector.touches_bulb(&instance.bounds));
        let key = PipelineKey {
            variant,
            cull_mode: is_halved.then(|| projector.far_side()),
            blend: None,
        };
        let piece = |scissor| Piece {
            instance,
            drawable,
            key,
            scissor,
        };
        match cheaper_parts(rect, stale, drawable.mesh.triangles()) {
            Some(parts) => pieces.extend(parts.into_iter().map(piece)),
            None => pieces.push(piece(all_stale)),
        }
    }
    pieces
}

/// The stale rectangles under a large caster, if drawing it once for each costs less than drawing
/// it whole.
fn cheaper_parts(rect: Rect, stale: &[Rect], triangles: u32) -> Option<Vec<Rect>> {
    if rect.area() <= SPILL || stale.len() == 1 {
        return None;
    }
    let under: Vec<_> = stale
        .iter()
        .filter_map(|stale| stale.intersection(rect))
        .take(MOST_PIECES + 1)
        .collect();
    let is_few =
        under.len() <= MOST_PIECES && under.len() * triangles as usize <= MOST_PIECE_TRIANGLES;
    (is_few
        && under
            .iter()
            .map(|rect| u64::from(rect.area() + SPILL))
            .sum::<u64>()
            < rect.area().into())
    .then_some(under)
}
