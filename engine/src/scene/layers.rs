/// A mask of 32 layers, on a mesh, a light or a camera, or on an ancestor of one. The nearest one
/// counts.
///
/// A camera sees the meshes that it shares a layer with. A light shines on those that it shares a
/// layer with, and only they cast its shadows. Without one, a mesh is on layer 0, and lights and
/// cameras are on all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layers(pub u32);

impl Layers {
    /// Every layer.
    pub const ALL: Self = Self(u32::MAX);
    /// Layer 0 alone, which is where meshes are unless they say otherwise.
    pub const FIRST: Self = Self(1);

    /// Whether the two share a layer.
    pub(crate) const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}
