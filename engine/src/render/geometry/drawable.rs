//! A mesh and a material together, and what they need of the shaders.

use std::{hash::BuildHasher, sync::Arc};

use lampwick_shaders::{GBufferKey, IndirectKey, MaterialKey, MeshKey, Variant};
use rustc_hash::FxBuildHasher;

use super::ResidentMesh;
use crate::{
    Handle, Material, Mesh, Topology,
    gpu::Group,
    render::materials::{Blending, ResidentMaterial},
};

const COORDINATES: MeshKey = MeshKey::UV0.union(MeshKey::UV1);
const DEFORMED: MeshKey = MeshKey::SKINNED.union(MeshKey::MORPHED);
const BAKED: MeshKey = MeshKey::LIGHTMAPPED.union(MeshKey::PROBED);

/// What instances must share to be drawn together.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct DrawKey {
    pub mesh: Handle<Mesh>,
    pub material: Option<Handle<Material>>,
    /// Those that the entity adds: for its skin, its baked light and its appearance.
    pub flags: MeshKey,
    pub is_mirrored: bool,
}

/// A draw key, with its assets on the device.
pub(crate) struct Drawable {
    pub(super) key: DrawKey,
    pub mesh: Arc<ResidentMesh>,
    pub material: Arc<ResidentMaterial>,
    /// The textures of a merged mesh's parts, if they differ.
    pub(super) part_maps: Option<Group>,
    pub variant: Variant,
    /// The variant that draws it into shadow maps, if it can cast a shadow.
    pub caster: Option<Variant>,
    /// Equal for those that share a pipeline, so that draws can be sorted by that.
    pub pipeline: u64,
}

impl Drawable {
    pub(super) fn new(
        key: DrawKey,
        mesh: Arc<ResidentMesh>,
        material: Arc<ResidentMaterial>,
    ) -> Self {
        let mut drawable = Self {
            key,
            mesh,
            material,
            part_maps: None,
            variant: Variant::EMPTY,
            caster: None,
            pipeline: 0,
        };
        drawable.specialise(Variant::EMPTY);
        drawable.caster = drawable.caster_variant();
        drawable
    }

    /// Works out its variant, given the flags that any of its instances' appearances need.
    pub(super) fn specialise(&mut self, appearances: Variant) {
        let (mesh, material, flags) = (&self.mesh, &self.material, self.key.flags);
        let has_normals = mesh.attributes.contains(MeshKey::NORMALS);
        let is_unlit = material.variant.has(MaterialKey::UNLIT)
            || (mesh.topology != Topology::Triangles && !has_normals);
        let wanted = MeshKey::NORMALS
            | MeshKey::COLORS
            | MeshKey::MORPHED
            | MeshKey::TANGENTS.when(material.tangent_set.is_some())
            | MeshKey::CURVED.when(!is_unlit && !material.variant.has(MaterialKey::DISPLACED))
            | (material.variant.mesh & COORDINATES)
            | (flags & MeshKey::SKINNED);
        let own = (mesh.attributes & wanted) | (flags - MeshKey::SKINNED - BAKED.when(is_unlit));
        self.variant = Variant { mesh: own, ..material.variant }
            | appearances
            | MaterialKey::UNLIT.when(is_unlit)
            | IndirectKey::BAKED.when(flags.intersects(BAKED))
            // The G-buffer keeps baked light and unlit colour with the emission.
            | GBufferKey::EMISSION_PLANE.when(is_unlit || flags.intersects(BAKED))
            | GBufferKey::DETAIL_PLANE.when(flags.contains(MeshKey::UNSHADOWED));
        let state = (
            self.key.is_mirrored,
            mesh.topology as u8,
            material.double_sided,
            material.shader.as_ref().map(Arc::as_ptr),
        );
        self.pipeline = FxBuildHasher.hash_one((self.variant.mesh, self.variant.material, state));
    }

    fn caster_variant(&self) -> Option<Variant> {
        let (variant, material) = (self.variant, &self.material);
        let has_holes = variant.has(MaterialKey::MASKED)
            || material.blending == Blending::Over
            || material
                .shader
                .as_ref()
                .is_some_and(|shader| shader.declarations.discards);
        let is_custom =
            variant.has(MaterialKey::DISPLACED) || (variant.has(MaterialKey::CUSTOM) && has_holes);
        let holes = Variant::from(MaterialKey::ALBEDO_MAP | MaterialKey::CUT_OUT_MAP)
            | MeshKey::COLORS
            | COORDINATES;
        let custom = Variant::from(MaterialKey::CUSTOM | MaterialKey::DISPLACED)
            | MeshKey::NORMALS
            | MeshKey::UV0
            | MeshKey::COLORS;
        let caster = (variant & (holes.when(has_holes) | custom.when(is_custom) | DEFORMED))
            | MaterialKey::MASKED.when(has_holes);
        let casts = self.mesh.topology == Topology::Triangles
            && matches!(material.blending, Blending::Opaque | Blending::Over);
        casts.then_some(caster)
    }

    pub fn is_mirrored(&self) -> bool {
        self.key.is_mirrored
    }

    /// A triangle of its mesh, wound so that its front stays its front once it is placed.
    pub(super) fn wound<T>(&self, [a, b, c]: [T; 3]) -> [T; 3] {
        if self.is_mirrored() {
            [a, c, b]
        } else {
            [a, b, c]
        }
    }

    pub fn is_opaque(&self) -> bool {
        self.material.blending == Blending::Opaque
    }

    /// Whether it has a pose.
    pub fn is_deformed(&self) -> bool {
        self.variant.has(DEFORMED)
    }

    /// Whether its material has a say in the shape of its shadow.
    pub fn casts_by_material(&self) -> bool {
        self.caster
            .is_some_and(|variant| variant.has(MaterialKey::MASKED | MaterialKey::CUSTOM))
    }

    /// Whether its shadow is that of its mesh alone, unmoved and without holes.
    pub fn casts_plainly(&self) -> bool {
        self.caster == Some(Variant::EMPTY)
    }

    /// Whether it hides all that lies behind its triangles.
    pub fn occludes(&self) -> bool {
        self.is_opaque() && self.casts_plainly()
    }

    /// Whether half of its faces will do for its shadow.
    pub fn casts_as_solid(&self) -> bool {
        self.may_cast_as_solid() && self.mesh.is_solid.get() == Some(&true)
    }

    /// Whether that is so if its mesh is solid. Skinning leaves a solid closed.
    pub fn may_cast_as_solid(&self) -> bool {
        self.caster
            .is_some_and(|variant| variant - MeshKey::SKINNED == Variant::EMPTY)
    }

    /// Whether its back faces must be drawn before its front ones, to blend in the right order.
    pub fn blends_by_side(&self) -> bool {
        let is_flat = self.mesh.bounds.half().min_element() == 0.0 && self.material.reach == 0.0;
        self.material.double_sided
            && !is_flat
            && matches!(self.material.blending, Blending::Over | Blending::Glass)
    }

    pub fn blends_in_one_draw(&self) -> bool {
        self.material.blending != Blending::Glass && !self.blends_by_side()
    }

    /// The faces that aren't drawn.
    pub fn cull_mode(&self) -> Option<wgpu::Face> {
        (!self.material.double_sided).then_some(wgpu::Face::Back)
    }

    /// How many textures its material and its deformation bind.
    pub fn texture_count(&self) -> u32 {
        self.material.texture_count
            + u32::from(self.is_deformed())
            + u32::from(self.mesh.morphs.is_some())
    }
}
