//! The components that steer a bake, and those that an applied bake leaves for the renderer.

use glam::{UVec2, UVec3, Vec3};
use half::f16;

use super::{Handle, Mesh};

/// Keeps a mesh, and those of its descendants, out of the bake. Probes light them.
///
/// Meshes that are skinned, morphed, billboards or moved by an [`Animator`](crate::Animator) need
/// no mark.
#[derive(Clone, Copy, Debug, Default)]
pub struct Movable;

/// Has a light's direct light baked too, not only its bounces.
///
/// While that bake is applied the light costs nothing, makes no highlights, and is shadowed by
/// nothing that moves.
#[derive(Clone, Copy, Debug, Default)]
pub struct FullyBaked;

/// A box around its transform's origin, which a bake fills with probes. They light meshes that have
/// no lightmap.
///
/// A box that is turned is grown to lie along the world's axes. Where boxes overlap, the finer one
/// counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ProbeVolume {
    /// The lengths of its sides.
    pub size: Vec3,
    /// The most that neighbouring probes lie apart, in metres.
    pub spacing: f32,
}

/// On a light that the applied bake holds whole, so that frames leave it out.
pub(crate) struct InBake;

/// On a mesh that the applied bake has a lightmap for.
#[derive(Clone, Copy)]
pub(crate) struct Lightmap {
    /// The stamp of the mesh that was baked. The lightmap fits no other mesh, nor that one once it
    /// is changed.
    pub stamp: u64,
    /// The copy of that mesh that has lightmap coordinates.
    pub unwrapped: Handle<Mesh>,
    /// The texel corner that those coordinates count from.
    pub origin: UVec2,
}

/// One image of every lightmap and probe. An applied bake is an entity with an `Arc` of it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct BakedLight {
    pub size: UVec2,
    /// Times RGB, the luminance of a white surface in cd/m².
    pub scale: f32,
    pub texels: Vec<[f16; 4]>,
    /// Finest first.
    pub grids: Vec<ProbeGrid>,
}

impl BakedLight {
    /// The longest side of a texture that WebGL2 is sure to allow.
    pub const MOST_SIDE: u32 = 2048;
    pub const MOST_GRIDS: usize = 32;
}

/// A box of cells, with a probe in the middle of each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ProbeGrid {
    pub corner: Vec3,
    pub cell: Vec3,
    pub counts: UVec3,
    /// The row of the image at which its probes' tiles start.
    pub row: u32,
}

impl ProbeGrid {
    /// The side of a probe's tile. It is odd, so that the six axes fall on texels.
    pub const TILE: u32 = 13;

    pub fn probes(&self) -> u32 {
        self.counts
            .to_array()
            .into_iter()
            .fold(1, u32::saturating_mul)
    }

    /// The rows that its tiles take in an image of this width.
    pub fn rows(&self, width: u32) -> u32 {
        self.probes()
            .div_ceil((width / Self::TILE).max(1))
            .saturating_mul(Self::TILE)
    }
}
