//! Builds the draws that cover the stale parts of one map.

use std::ops::Range;

use glam::{Affine3A, vec4};
use lampwick_shaders::Variant;

use super::{
    Map,
    caster_rows::CasterRows,
    projector::{Extent, Rect},
    stale::Texels,
};
use crate::{
    frame::{Object, Objects, poses::rows_of},
    scene::Blocking,
};

/// A draw costs about as much as this many texels. A floor or a wall is drawn once for each stale rectangle
/// under it, if that is cheaper than drawing it whole and takes no more draws and triangles than these.
const SPILL: u32 = 128 * 128;
const MOST_PIECES: usize = 64;
const MOST_PIECE_TRIANGLES: usize = 2048;

/// How a caster is drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Manner {
    pub variant: Variant,
    pub culled: Option<wgpu::Face>,
}

impl Manner {
    pub const MOST_ROWS: usize = 8;

    /// The length of each instance in `Redraw::casters`.
    pub fn rows(self) -> usize {
        if self.variant.contains(Variant::CUSTOM) { Self::MOST_ROWS } else { 5 }
    }
}

pub(crate) struct Draw {
    pub kind: u32,
    pub manner: Manner,
    /// Which of `CasterRows::buffers` its instances are in.
    pub buffer: usize,
    pub instances: Range<u32>,
    pub scissor: Rect,
}

/// Adds their instances to `casters`.
pub(super) fn draws<'a>(
    map: &Map,
    stale: &[Rect],
    (objects, nearby): (&Objects, impl Iterator<Item = (&'a Object, &'a Extent)>),
    casters: &mut CasterRows,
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
        let blocking = projector.blocking(kind, object);
        if blocking == Blocking::Nothing {
            continue;
        }
        let variant = kind.caster.unwrap_or_default() | Variant::BULB.when(projector.touches_bulb(&object.bounds));
        let is_halved =
            blocking == Blocking::FrontFaces || (kind.casts_as_solid() && projector.is_clear_of(&object.bounds));
        let manner = Manner { variant, culled: is_halved.then(|| projector.far_side()) };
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
    let mut draws = Vec::<Draw>::new();
    for run in pieces.chunk_by(|a, b| likeness(a) == likeness(b)) {
        let (first_draw, (first, manner, scissor)) = (draws.len(), run[0]);
        for (object, ..) in run {
            // A user's code works in the world, and gets the world matrix as well.
            let is_custom = manner.variant.contains(Variant::CUSTOM);
            let unturned = Affine3A::from_translation(object.matrix.translation.into());
            let [x, y, z, w] = projector.rows_for(if is_custom { &unturned } else { &object.matrix });
            let extras = vec4(to_radius.x, to_radius.y, object.appearance.opacity, object.pose.0 as f32);
            let [world_x, world_y, world_z] = if is_custom { rows_of(&object.matrix) } else { Default::default() };
            let (buffer, index) = casters.push(&[x, y, z, w, extras, world_x, world_y, world_z][..manner.rows()]);
            match draws[first_draw..].last_mut().filter(|draw| draw.buffer == buffer) {
                Some(draw) => draw.instances.end += 1,
                None => draws.push(Draw { kind: first.kind, manner, buffer, instances: index..index + 1, scissor }),
            }
        }
    }
    draws
}
