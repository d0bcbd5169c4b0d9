//! The image that is being baked: lightmaps at the top, and the probes' tiles below them.

use glam::{UVec2, Vec4, uvec2};
use half::f16;

use super::{
    BakeError,
    pieces::Piece,
    sheets::{self, Draft, Sheet},
    work::Work,
};
use crate::scene::{BakedLight, ProbeGrid};

/// How many texels the surfaces share if no size is asked for.
const USUAL_TEXELS: f64 = 130_000.0;
/// How often their size is then raised by half, if padding keeps them from fitting.
const RETRIES: i32 = 8;
/// What the brightest texel is stored as. Half floats then reach 28 stops below it.
const BRIGHTEST: f32 = 16_384.0;

pub(super) struct Atlas {
    pub size: UVec2,
    /// In metres.
    pub texel_size: f32,
    pub drafts: Vec<Draft>,
    pub grids: Vec<ProbeGrid>,
    /// RGB is the luminance of a white surface. Probes keep distances in A.
    pub texels: Vec<Vec4>,
}

impl Atlas {
    /// Finds room for everything. The texels are left black.
    pub fn plan(
        pieces: &[Piece<'_>],
        mut grids: Vec<ProbeGrid>,
        wanted_size: Option<f32>,
        work: &mut Work<'_>,
    ) -> Result<Self, BakeError> {
        let lit_area = |piece: &Piece<'_>| {
            let areas = piece
                .mesh
                .triangles()
                .map(|triangle| f64::from(piece.area_normal(triangle).length()));
            areas.sum::<f64>() * f64::from(piece.shape.sides)
        };
        let area: f64 = pieces.iter().map(lit_area).sum();
        let first_size = wanted_size.unwrap_or(((area / USUAL_TEXELS).sqrt() as f32).max(1e-6));
        if area.sqrt() / f64::from(first_size) > f64::from(BakedLight::MOST_SIDE) {
            return Err(BakeError::TooLarge);
        }
        let groups = sheets::group(pieces);
        for retry in 0..=if wanted_size.is_some() { 0 } else { RETRIES } {
            let texel_size = first_size * 1.5_f32.powi(retry);
            let drafts = work.map(groups.len(), 0, |group, _| {
                Draft::unwrap(pieces, &groups[group], texel_size)
            })?;
            let mut drafts = drafts.into_iter().collect::<Result<Vec<_>, _>>()?;
            if let Some(size) = pack(&mut drafts, &mut grids) {
                let texels = vec![Vec4::ZERO; size.element_product() as usize];
                return Ok(Self {
                    size,
                    texel_size,
                    drafts,
                    grids,
                    texels,
                });
            }
        }
        Err(BakeError::TooLarge)
    }

    pub fn texel(&mut self, at: UVec2) -> &mut Vec4 {
        let at = at.min(self.size - 1);
        &mut self.texels[(at.y * self.size.x + at.x) as usize]
    }

    pub fn finish(self) -> (Vec<Sheet>, BakedLight) {
        let Self {
            size,
            drafts,
            grids,
            texels,
            ..
        } = self;
        let sound = |texel: &Vec4| {
            if texel.is_finite() {
                texel.max(Vec4::ZERO)
            } else {
                Vec4::ZERO
            }
        };
        let scale = texels
            .iter()
            .map(|texel| sound(texel).truncate().max_element())
            .fold(1e-20, f32::max)
            / BRIGHTEST;
        let stored = |texel| {
            (sound(texel) / Vec4::splat(scale).with_w(1.0))
                .to_array()
                .map(f16::from_f32)
        };
        let light = BakedLight {
            size,
            scale,
            texels: texels.iter().map(stored).collect(),
            grids,
        };
        (drafts.into_iter().map(|draft| draft.sheet).collect(), light)
    }
}

/// Puts the lightmaps on shelves, tallest first, and the grids under them. Returns the size of it
/// all, if it fits.
///
/// Atlas crates fill a bin of a given size as requests come. Here all sizes are known and the
/// height is free, and for thousands of lightmaps sorted shelves are both tighter and far faster.
fn pack(drafts: &mut [Draft], grids: &mut [ProbeGrid]) -> Option<UVec2> {
    let most = BakedLight::MOST_SIDE;
    let room = |draft: &Draft| draft.size * uvec2(draft.sheet.shape.sides, 1);
    let lightmaps = drafts
        .iter()
        .map(|draft| room(draft).as_vec2().element_product() * draft.pieces.len() as f32);
    let tiles = grids
        .iter()
        .map(|grid| grid.probes() as f32 * ProbeGrid::TILE.pow(2) as f32);
    let square = (1.25 * lightmaps.chain(tiles).sum::<f32>().sqrt()) as u32;
    let width = drafts
        .iter()
        .map(|draft| room(draft).x)
        .fold(square.clamp(ProbeGrid::TILE, most), u32::max);

    drafts.sort_by_key(|draft| std::cmp::Reverse(draft.size.y));
    let (mut next, mut bottom) = (UVec2::ZERO, 1);
    for draft in drafts
        .iter_mut()
        .filter(|draft| draft.sheet.shape.sides > 0)
    {
        let room = room(draft);
        for copy in &mut draft.sheet.copies {
            if next.x + room.x > width {
                next = uvec2(0, bottom);
            }
            copy.origin = next + uvec2(room.x - draft.size.x, 0);
            (next.x, bottom) = (next.x + room.x, bottom.max(next.y.saturating_add(room.y)));
        }
    }
    for grid in grids {
        (grid.row, bottom) = (bottom, bottom.saturating_add(grid.rows(width)));
    }
    Some(uvec2(width, bottom)).filter(|size| size.max_element() <= most)
}
