//! Reads one entity that has a mesh. This runs for every one on every frame, on all cores.

use glam::{Affine3A, UVec2};
use hecs::{Entity, World};
use lampwick_shaders::MeshKey;

use super::{drawable::DrawKey, poses};
use crate::{
    Appearance, Assets, Billboard, DrawDistance, Handle, Hidden, Layers, Material, Mesh,
    MorphWeights, Parent, Skin, Transform,
    scene::{BakedLight, DrawRange, Hierarchy, Lightmap, Siblings},
};

#[derive(hecs::Query)]
pub(super) struct Components<'a> {
    entity: Entity,
    mesh: &'a Handle<Mesh>,
    material: Option<&'a Handle<Material>>,
    transform: Option<&'a Transform>,
    parent: Option<&'a Parent>,
    appearance: Option<&'a Appearance>,
    layers: Option<&'a Layers>,
    skin: Option<&'a Skin>,
    weights: Option<&'a MorphWeights>,
    lightmap: Option<&'a Lightmap>,
    billboard: Option<&'a Billboard>,
    distance: Option<&'a DrawDistance>,
    hidden: Option<&'a Hidden>,
}

#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub world: &'a World,
    pub hierarchy: &'a Hierarchy<'a>,
    pub assets: &'a Assets,
    pub bake: Option<&'a BakedLight>,
    /// For a warm-up, hidden entities are read too.
    pub is_warm_up: bool,
}

/// What the world says of an entity.
pub(super) struct Reading<'a> {
    pub entity: Entity,
    pub matrix: Affine3A,
    pub mesh: Handle<Mesh>,
    pub material: Option<Handle<Material>>,
    pub flags: MeshKey,
    pub layers: Layers,
    pub is_billboard: bool,
    pub appearance: Option<&'a Appearance>,
    pub range: Option<DrawRange>,
    pub lightmap_origin: Option<UVec2>,
    pub skin: Option<&'a Skin>,
    pub weights: Option<&'a MorphWeights>,
}

/// The part of a reading that all entities have, packed close so that a still world is quick to
/// compare.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Fingerprint {
    matrix: [f32; 12],
    /// The bits of the entity, and the ids of its mesh and its material.
    ids: [u64; 3],
    layers: u32,
    flags: u16,
    is_billboard: bool,
    has_extras: bool,
}

impl<'a> Reader<'a> {
    /// `None` if it is hidden, or its ancestry is broken.
    #[inline(always)]
    pub(super) fn read(
        &self,
        components: Components<'a>,
        parents: &mut Siblings<'_>,
    ) -> Option<Reading<'a>> {
        let Components {
            entity,
            mesh: &mesh,
            parent,
            ..
        } = components;
        let matrix = match (self.is_warm_up, components.hidden.is_some()) {
            (true, _) => self.hierarchy.matrix(entity),
            (false, true) => None,
            (false, false) => parents.place((entity, components.transform), parent),
        }?;
        let has_joints = |mesh: &Mesh| !mesh.joints.is_empty() && !mesh.weights.is_empty();
        let skin = components
            .skin
            .filter(|_| self.assets.get(mesh).is_some_and(has_joints));
        let appearance = self.hierarchy.appearance(components.appearance, parent);
        let fits = |lightmap: &&Lightmap| {
            self.bake.is_some()
                && skin.is_none()
                && self.assets.stamp_of(mesh) == Some(lightmap.stamp)
        };
        let lightmap = components.lightmap.filter(fits);
        let is_unshadowed = appearance.is_some_and(|appearance| !appearance.receive_shadows);
        let has_probes = self.bake.is_some_and(|bake| !bake.grids.is_empty());
        let flags = MeshKey::SKINNED.when(skin.is_some())
            | MeshKey::UNSHADOWED.when(is_unshadowed)
            | MeshKey::LIGHTMAPPED.when(lightmap.is_some())
            | MeshKey::PROBED.when(lightmap.is_none() && has_probes)
            // A drawable needs another pipeline whenever none of its instances has an appearance.
            | MeshKey::TINTED.when(self.is_warm_up && appearance.is_some());
        Some(Reading {
            range: self.hierarchy.range(components.distance, &matrix, parent),
            entity,
            matrix: skin.map_or(matrix, |skin| poses::anchor(skin, self.hierarchy)),
            mesh: lightmap.map_or(mesh, |lightmap| lightmap.unwrapped),
            material: components.material.copied(),
            flags,
            layers: self
                .hierarchy
                .layers(components.layers, parent)
                .unwrap_or(Layers::FIRST),
            is_billboard: components.billboard.is_some() && skin.is_none(),
            appearance,
            lightmap_origin: lightmap.map(|lightmap| lightmap.origin),
            skin,
            weights: components.weights,
        })
    }
}

impl Reading<'_> {
    #[inline(always)]
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint {
            matrix: self.matrix.to_cols_array(),
            ids: [
                self.entity.to_bits().get(),
                self.mesh.id(),
                self.material.map_or(0, Handle::id),
            ],
            layers: self.layers.0,
            flags: self.flags.bits() as u16,
            is_billboard: self.is_billboard,
            has_extras: self.has_extras(),
        }
    }

    /// Whether there is more to compare than its fingerprint.
    #[inline(always)]
    pub fn has_extras(&self) -> bool {
        self.appearance.is_some()
            || self.range.is_some()
            || self.lightmap_origin.is_some()
            || self.is_posed()
    }

    #[inline(always)]
    pub fn is_posed(&self) -> bool {
        self.skin.is_some() || self.weights.is_some()
    }

    pub fn draw_key(&self) -> DrawKey {
        let is_mirrored = !self.is_billboard && self.matrix.matrix3.determinant() < 0.0;
        DrawKey {
            mesh: self.mesh,
            material: self.material,
            flags: self.flags,
            is_mirrored,
        }
    }
}
