//! What a mesh and a material need of the shaders when they are drawn together.

use std::sync::Arc;

use lampwick_shaders::Variant;

use crate::{
    Assets, Handle, Material, Mesh, Topology,
    error::Warnings,
    gpu::Recorder,
    resident::{Blending, Resident, ResidentMaterial, ResidentMesh},
};

const COORDINATES: Variant = Variant::UV0.union(Variant::UV1);

/// What objects must share to be drawn together.
pub(crate) struct Kind {
    pub mesh: Arc<ResidentMesh>,
    pub material: Arc<ResidentMaterial>,
    pub variant: Variant,
    pub is_mirrored: bool,
    /// The variant that draws it into shadow maps, if it can cast a shadow.
    pub caster: Option<Variant>,
}

/// A mesh, a material, the flags that the entity adds, and whether it is mirrored.
pub(super) type KindKey = (Handle<Mesh>, Option<Handle<Material>>, Variant, bool);

impl Kind {
    /// Whether its material has a say in the shape of its shadow.
    pub fn casts_by_material(&self) -> bool {
        self.caster.is_some_and(|variant| variant.intersects(Variant::MASKED | Variant::CUSTOM))
    }

    /// Whether its shadow is that of its mesh alone, unmoved and without holes.
    pub fn casts_plainly(&self) -> bool {
        self.caster == Some(Variant::empty())
    }

    /// Whether half of its faces will do for its shadow.
    pub fn casts_as_solid(&self) -> bool {
        self.casts_plainly() && self.mesh.is_solid.get() == Some(&true)
    }

    /// Whether it has a pose.
    pub fn is_deformed(&self) -> bool {
        self.variant.intersects(Variant::SKINNED | Variant::MORPHED)
    }

    /// Whether its back faces must be drawn before its front ones, to blend in the right order.
    pub fn blends_by_side(&self) -> bool {
        let is_flat = self.mesh.bounds.half().min_element() == 0.0 && self.material.reach == 0.0;
        self.material.double_sided && !is_flat && matches!(self.material.blending, Blending::Over | Blending::Glass)
    }

    pub fn blends_in_one_draw(&self) -> bool {
        self.material.blending != Blending::Glass && !self.blends_by_side()
    }

    /// The faces that aren't drawn.
    pub fn culled(&self) -> Option<wgpu::Face> {
        (!self.material.double_sided).then_some(wgpu::Face::Back)
    }

    /// How many textures its material and its deformation bind.
    pub fn texture_count(&self) -> u32 {
        self.material.texture_count + u32::from(self.is_deformed()) + u32::from(self.mesh.morphs.is_some())
    }

    pub(super) fn new(
        key: KindKey,
        recorder: &mut Recorder<'_>,
        resident: &mut Resident,
        assets: &Assets,
        warnings: &mut Warnings,
    ) -> Option<Self> {
        let (mesh, material, flags, is_mirrored) = key;
        let material = resident.material(recorder, assets, material, warnings)?;
        let mesh = resident.mesh(recorder.gpu, assets, (mesh, material.tangent_set), warnings)?;

        let is_surface = mesh.topology == Topology::Triangles;
        let has_normals = mesh.variant.contains(Variant::NORMALS);
        let wanted = Variant::NORMALS
            | Variant::COLORS
            | Variant::MORPHED
            | Variant::TANGENTS.when(material.tangent_set.is_some())
            | (material.variant & COORDINATES)
            | (flags & (Variant::SKINNED | Variant::CURVED));
        let mut variant =
            (mesh.variant & wanted) | (material.variant - COORDINATES) | (flags - Variant::SKINNED - Variant::CURVED);
        variant -= Variant::CURVED.when(variant.intersects(Variant::UNLIT | Variant::DISPLACED));
        variant |= Variant::UNLIT.when(!is_surface && !has_normals);
        variant -= (Variant::LIGHTMAPPED | Variant::PROBED).when(variant.contains(Variant::UNLIT));
        variant |= Variant::EMISSION_PLANE.when(variant.contains(Variant::UNLIT));

        let holes = Variant::ALBEDO_MAP | Variant::CUT_OUT_MAP | Variant::COLORS | COORDINATES;
        let has_holes = variant.contains(Variant::MASKED)
            || material.blending == Blending::Over
            || material.shader.as_ref().is_some_and(|shader| shader.declarations.discards);
        let custom = Variant::CUSTOM | Variant::DISPLACED | Variant::NORMALS | Variant::UV0 | Variant::COLORS;
        let is_custom = variant.contains(Variant::DISPLACED) || (variant.contains(Variant::CUSTOM) && has_holes);
        let caster = (variant & (Variant::SKINNED | Variant::MORPHED | custom.when(is_custom)))
            | (Variant::MASKED | (variant & holes)).when(has_holes);
        let casts = is_surface && matches!(material.blending, Blending::Opaque | Blending::Over);
        Some(Self { mesh, material, variant, is_mirrored, caster: casts.then_some(caster) })
    }
}
