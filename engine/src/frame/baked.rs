//! Decides how the applied bake lights each mesh.

use std::sync::Arc;

use hecs::World;
use lampwick_shaders::Variant;

use crate::{
    Assets, Handle, Mesh,
    scene::{BakedLight, Lightmap},
};

/// The bake that is applied to a world, if any is.
#[derive(Default)]
pub(crate) struct Applied(pub Option<Arc<BakedLight>>);

impl Applied {
    pub fn of(world: &World) -> Self {
        Self(world.query::<&Arc<BakedLight>>().iter().next().cloned())
    }

    /// The mesh to draw for an entity, the flags that the bake adds, and the origin of its lightmap.
    ///
    /// A lightmapped mesh has no pose, so its origin travels in the pose's place, and instances need no more room.
    #[inline(always)]
    pub fn dress(
        &self,
        assets: &Assets,
        mesh: Handle<Mesh>,
        lightmap: Option<&Lightmap>,
    ) -> (Handle<Mesh>, Variant, Option<u32>) {
        // The G-buffer keeps baked light with the emission.
        const PLANES: Variant = Variant::BAKED.union(Variant::EMISSION_PLANE);
        let Some(light) = &self.0 else { return (mesh, Variant::empty(), None) };
        match lightmap.filter(|lightmap| assets.stamped(mesh).is_some_and(|(_, stamp)| stamp == lightmap.stamp)) {
            Some(&Lightmap { unwrapped, origin, .. }) => {
                (unwrapped, Variant::LIGHTMAPPED | PLANES, Some(origin.x | origin.y << 12))
            }
            None => (mesh, (Variant::PROBED | PLANES).when(!light.grids.is_empty()), None),
        }
    }
}
