//! Lays meshes out flat. Copies of a mesh that are about the same size share a layout, and so still
//! draw together.

use glam::{Affine3A, UVec2, Vec2, Vec3, uvec2};
use rustc_hash::FxHashMap;
use uvunwrap::{Density, MeshInput, Options};

use super::{
    BakeError,
    pieces::{Piece, Shape},
};
use crate::scene::BakedLight;

/// The texels around each chart. Filtering reads one; the second keeps it clear of the next
/// chart's.
const PADDING: u32 = 2;

/// A layout of a mesh, and the copies that use it.
#[derive(Clone, PartialEq)]
pub(super) struct Sheet {
    pub shape: Shape,
    /// In texels, for each corner of each triangle. Empty if no side is lit.
    pub corners: Vec<Vec2>,
    pub copies: Vec<Instance>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Instance {
    pub matrix: Affine3A,
    /// The front's lightmap lies to the right of this point, and the back's is its mirror image to
    /// the left.
    pub origin: UVec2,
}

/// A sheet while it is baked.
pub(super) struct Draft {
    pub sheet: Sheet,
    /// The size of one side's lightmap, in texels.
    pub size: UVec2,
    /// The piece of each copy.
    pub pieces: Vec<usize>,
}

fn scale_of(piece: &Piece<'_>) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| piece.matrix.matrix3.col(axis).length()))
}

/// The indices of pieces that can share a sheet: their scales are within a factor of two along each
/// axis.
pub(super) fn group(pieces: &[Piece<'_>]) -> Vec<Vec<usize>> {
    let (mut groups, mut known) = (Vec::<Vec<usize>>::new(), FxHashMap::default());
    for (index, piece) in pieces.iter().enumerate() {
        let octaves = scale_of(piece).map(f32::log2).round().as_ivec3();
        let group = *known
            .entry((piece.stamp, piece.shape, octaves))
            .or_insert(groups.len());
        groups.resize(groups.len().max(group + 1), Vec::new());
        groups[group].push(index);
    }
    groups
}

impl Draft {
    /// Keeps the islands of the mesh's own lightmap coordinates, or else of its second set, where
    /// they are sound.
    pub fn unwrap(
        pieces: &[Piece<'_>],
        group: &[usize],
        texel_size: f32,
    ) -> Result<Self, BakeError> {
        let Piece { mesh, shape, .. } = pieces[group[0]];
        let copies = group.iter().map(|&index| Instance {
            matrix: pieces[index].matrix,
            origin: UVec2::ZERO,
        });
        let sheet = Sheet {
            shape,
            corners: Vec::new(),
            copies: copies.collect(),
        };
        let mut draft = Self {
            sheet,
            size: UVec2::ZERO,
            pieces: group.to_vec(),
        };
        if shape.sides == 0 {
            return Ok(draft);
        }

        let scale = group
            .iter()
            .map(|&index| scale_of(&pieces[index]))
            .fold(Vec3::ZERO, Vec3::max)
            / texel_size;
        let positions: Vec<[f32; 3]> = mesh
            .positions
            .iter()
            .map(|&position| (position * scale).into())
            .collect();
        let indices: Vec<u32> = mesh
            .triangles()
            .flatten()
            .map(|vertex| vertex as u32)
            .collect();
        let is_usable = |uvs: &&Vec<Vec2>| !uvs.is_empty() && uvs.iter().all(|uv| uv.is_finite());
        let own = [&mesh.lightmap_uvs, &mesh.uvs[1]]
            .into_iter()
            .find(is_usable);
        let input = MeshInput {
            existing_uvs: own.map(|uvs| bytemuck::cast_slice(uvs)),
            ..MeshInput::new(&positions, &indices)
        };
        let options = Options {
            density: Density::Fixed {
                texels_per_unit: 1.0,
                page_size: None,
            },
            padding: PADDING,
            max_chart_size: BakedLight::MOST_SIDE / shape.sides - 4 * PADDING,
            max_area_distortion: 2.0,
            ..Default::default()
        };
        let flat = uvunwrap::generate(&[input], &options)
            .map_err(|error| BakeError::Unwrap(error.to_string()))?;
        draft.size = uvec2(flat.width, flat.height).max(UVec2::ONE);
        let corner = |&vertex: &u32| {
            Vec2::from(flat.meshes[0].vertices[vertex as usize].uv) * draft.size.as_vec2()
        };
        draft.sheet.corners = flat.meshes[0].indices.iter().map(corner).collect();
        Ok(draft)
    }

    /// Each lit side of each copy.
    pub fn sides(&self) -> impl Iterator<Item = Side> {
        self.pieces
            .iter()
            .zip(&self.sheet.copies)
            .flat_map(|(&piece, &Instance { origin, .. })| {
                (0..self.sheet.shape.sides).map(move |side| Side {
                    piece,
                    origin,
                    is_back: side == 1,
                })
            })
    }
}

/// One lightmap.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub piece: usize,
    pub is_back: bool,
    origin: UVec2,
}

impl Side {
    /// Maps a point from the sheet's coordinates to the atlas's.
    pub fn place(&self, point: Vec2) -> Vec2 {
        self.origin.as_vec2()
            + if self.is_back {
                point.with_x(-point.x)
            } else {
                point
            }
    }
}
