//! Builds the draws that cover the stale parts of one map.

use lampwick_shaders::ShadowKey;

use super::{
    caster_records::{CasterIndex, CasterRecords},
    map::{ShadowInputs, ShadowMap},
    nearby::casters_over,
    projector::Rect,
    stale::Texels,
};
use crate::{
    render::geometry::{Batch, Drawable, Instance, PipelineKey, SkinnedDraw},
    scene::Blocking,
};

/// A draw costs about as much as this many texels. A floor or a wall is drawn once for each stale
/// rectangle under it, if that is cheaper than drawing it whole and takes no more draws and
/// triangles than these.
const SPILL: u32 = 128 * 128;
const MOST_PIECES: usize = 64;
const MOST_PIECE_TRIANGLES: usize = 2048;
/// How far a caster's level of detail may stray, in texels. That is less than receivers are lifted
/// by, so that it doesn't shadow its own finer surface.
const LEVEL_ERROR: f32 = 0.3;

pub(super) struct Draw {
    pub batch: Batch,
    pub key: PipelineKey,
    /// Which of `CasterRecords::buffers` its instances are in.
    pub buffer: usize,
    pub scissor: Rect,
}

/// A caster, or the part of it within a rectangle.
pub(super) struct Piece<'a> {
    level: u8,
    instance: &'a Instance,
    drawable: &'a Drawable,
    key: PipelineKey,
    scissor: Rect,
}

impl Piece<'_> {
    pub fn skinned(&self) -> Option<SkinnedDraw> {
        SkinnedDraw::of(self.instance, self.drawable, self.level)
    }

    /// Equal for those that can share a draw. Most casters need no material, and so need only share
    /// a mesh.
    fn likeness(&self) -> impl Ord + use<> {
        let Self {
            instance,
            drawable,
            key,
            scissor,
            level,
        } = self;
        let material = drawable.casts_by_material().then_some(instance.drawable);
        let winding = key.cull_mode.map(|_| drawable.is_mirrored());
        (
            key.variant.mesh,
            key.variant.material,
            key.variant.shadows,
            winding,
            (drawable.mesh.id(), *level),
            material,
            scissor.start.to_array(),
            scissor.end.to_array(),
        )
    }
}

/// Adds their instances to `records`.
pub(super) fn draws(
    map: &ShadowMap,
    pieces: &[Piece<'_>],
    records: &mut CasterRecords,
) -> Vec<Draw> {
    let mut draws = Vec::<Draw>::new();
    for run in pieces.chunk_by(|a, b| a.likeness() == b.likeness()) {
        let first_draw = draws.len();
        for &Piece {
            instance,
            drawable,
            key,
            scissor,
            level,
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
                Some(draw) => draw.batch.instances.end += 1,
                None => draws.push(Draw {
                    batch: Batch {
                        drawable: instance.drawable,
                        level,
                        instances: index..index + 1,
                    },
                    key,
                    buffer,
                    scissor,
                }),
            }
        }
    }
    draws
}

/// The casters that cover stale texels, in the order to draw them. `nearby` has the slots of those
/// near a local light.
pub(super) fn pieces<'a>(
    inputs: &ShadowInputs<'a>,
    map: &ShadowMap,
    stale: &[Rect],
    nearby: &[u32],
) -> Vec<Piece<'a>> {
    let (table, simplifies) = (inputs.geometry.table, inputs.geometry.shortcuts.simplifies);
    let (projector, texels) = (&map.projector, Texels::of(stale, map.tile.size));
    let slots = match projector.bulb {
        Some(_) => nearby,
        None => &casters_over(map, &texels, inputs.geometry),
    };
    let mut pieces = Vec::new();
    for (instance, drawable) in slots.iter().map(|&slot| table.get(slot)) {
        let rect = instance
            .caster_extent()
            .and_then(|extent| map.texels_of(extent)?.intersection(texels.bounds));
        let Some(rect) =
            rect.filter(|&rect| texels.meet(rect) && instance.is_in_range(inputs.camera.eye))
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
        let allowed = LEVEL_ERROR
            * f32::from(simplifies)
            * projector.texel_at(&instance.bounds, map.tile.size);
        let level = table
            .drawables
            .level_within(instance.drawable.index(), allowed / instance.stretch);
        let piece = |scissor| Piece {
            level,
            instance,
            drawable,
            key,
            scissor,
        };
        match cheaper_parts(rect, stale, drawable.mesh.triangles(level)) {
            Some(parts) => pieces.extend(parts.into_iter().map(piece)),
            None => pieces.push(piece(texels.bounds)),
        }
    }
    pieces.sort_by_cached_key(Piece::likeness);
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
