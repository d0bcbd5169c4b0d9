//! Reads the entities that have a mesh.

use std::sync::Arc;

use glam::{Affine3A, Mat3A, Vec3};
use hecs::Entity;
use lampwick_shaders::Variant;
use rustc_hash::FxHashMap;

use super::{Lens, Shared, Source, baked::Applied, poses::Poses};
use crate::{
    Aabb, Appearance, Assets, Billboard, Handle, Hidden, Layers, Material, Mesh, MorphWeights, Parent, Placement, Skin,
    Topology,
    error::Warnings,
    gpu::Gpu,
    resident::{Blending, Resident, ResidentMaterial, ResidentMesh},
    scene::Lightmap,
};

const PLANES: Variant =
    Variant::DETAIL_PLANE.union(Variant::EMISSION_PLANE).union(Variant::FINISH_PLANE).union(Variant::BAKED);
const COORDINATES: Variant = Variant::UV0.union(Variant::UV1);

/// A mesh in the world, ready to be drawn.
pub(crate) struct Object {
    pub entity: Entity,
    pub matrix: Affine3A,
    pub bounds: Aabb,
    /// Its index in `Objects::kinds`.
    pub kind: u32,
    pub appearance: Appearance,
    pub layers: Layers,
    /// Its first row in `Objects::poses`, or its lightmap's origin, and a hash of its rows there.
    pub pose: (u32, u64),
}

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
type KindKey = (Handle<Mesh>, Option<Handle<Material>>, Variant, bool);

#[derive(Default)]
pub(crate) struct Objects {
    pub all: Vec<Object>,
    pub kinds: Vec<Kind>,
    pub poses: Poses,
    pub bake: Applied,
    /// The optional G-buffer planes that any of them needs. Those off screen count too, so that
    /// turning the camera never calls for new pipelines.
    pub planes: Variant,
}

type Components<'a, T> = (
    (Entity, &'a Handle<Mesh>, Option<&'a Handle<Material>>, Option<&'a Appearance>),
    (Option<&'a T>, Option<&'a Parent>, Option<&'a Layers>, hecs::Satisfies<&'a Billboard>),
    (Option<&'a Skin>, Option<&'a MorphWeights>, Option<&'a Lightmap>),
);

impl Objects {
    pub fn kind(&self, object: &Object) -> &Kind {
        &self.kinds[object.kind as usize]
    }

    pub fn read<T: Placement>(&mut self, gpu: &mut Gpu, source: &Source<'_, T>, shared: &mut Shared) {
        let (&Source { world, hierarchy, assets, lens, settings }, Shared { resident, lights, warnings, .. }) =
            (source, shared);
        puffin::profile_scope!("read meshes");
        self.all.clear();
        self.kinds.clear();
        self.poses.rows.clear();
        self.bake = Applied::of(world);
        resident.forget_stale(assets);
        let smoothing = Variant::SMOOTH_HIGHLIGHTS.when(settings.effects_in_use().smooth_highlights);
        let mut kinds = FxHashMap::<KindKey, Option<u32>>::default();
        let mut query = world.query::<Components<'_, T>>().without::<&Hidden>();
        for ((entity, &mesh, material, appearance), (local, parent, layers, is_billboard), (skin, morph, lightmap)) in
            &mut query
        {
            let Some(mut matrix) = hierarchy.place(local, parent) else { continue };
            let skin = skin
                .filter(|_| assets.get(mesh).is_some_and(|mesh| !mesh.joints.is_empty() && !mesh.weights.is_empty()));
            if let Some(skin) = skin {
                matrix = Poses::anchor(skin, hierarchy);
            } else if is_billboard {
                matrix.matrix3 = facing(lens, &matrix);
            }
            let (mesh, baked, lightmap_origin) = self.bake.dress(assets, mesh, lightmap.filter(|_| skin.is_none()));
            let is_unshadowed = appearance.is_some_and(|appearance| !appearance.receive_shadows);
            let flags = (Variant::UNSHADOWED | Variant::DETAIL_PLANE).when(is_unshadowed)
                | Variant::SKINNED.when(skin.is_some())
                | smoothing
                | baked;
            let key = (mesh, material.copied(), flags, matrix.matrix3.determinant() < 0.0);
            let kind = *kinds.entry(key).or_insert_with(|| {
                self.kinds.push(Kind::new(key, gpu, resident, assets, warnings)?);
                Some(self.kinds.len() as u32 - 1)
            });
            let Some(kind) = kind else { continue };

            let (bounds, pose) = self.poses.add(&self.kinds[kind as usize], hierarchy, &matrix, skin, morph);
            let pose = (lightmap_origin.unwrap_or(pose.0), pose.1);
            // Far from the origin, rounding could otherwise pull the box inside the mesh.
            let bounds = Aabb::around(bounds.center(), bounds.half() + bounds.center().abs() * (4.0 * f32::EPSILON));
            if let Some(appearance) = appearance {
                // These are added to the whole kind, so that they don't split its batch.
                let glows = Variant::EMISSION_PLANE.when(appearance.emission != Vec3::ZERO);
                self.kinds[kind as usize].variant |= Variant::TINTED | glows;
            }
            let mut appearance = appearance.copied().unwrap_or_default();
            appearance.cast_shadows &= !is_billboard && self.kinds[kind as usize].caster.is_some();
            let sum = bounds.half() + appearance.tint + appearance.emission + appearance.opacity;
            if !sum.is_finite() || bounds.is_empty() {
                warnings.report(format_args!(
                    "entity {entity:?} is not drawn: it has a value that isn't finite, or lacks a joint"
                ));
                continue;
            }
            let layers = hierarchy.layers(layers, parent).unwrap_or(Layers::FIRST);
            self.all.push(Object { entity, matrix, bounds, kind, appearance, layers, pose });
        }
        let opaque = self.kinds.iter().filter(|kind| kind.material.blending == Blending::Opaque);
        self.planes = opaque.map(|kind| kind.variant & PLANES).collect();
        self.planes |= (Variant::LAYERS | Variant::DETAIL_PLANE).when(lights.variant.contains(Variant::LAYERS));
    }
}

fn facing(lens: &Lens, matrix: &Affine3A) -> Mat3A {
    let scale = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(glam::Vec3A::length);
    Mat3A::from_cols((lens.right * scale[0]).into(), (lens.up * scale[1]).into(), (-lens.forward * scale[2]).into())
}

impl Kind {
    fn new(
        key: KindKey,
        gpu: &mut Gpu,
        resident: &mut Resident,
        assets: &Assets,
        warnings: &mut Warnings,
    ) -> Option<Self> {
        let (mesh, material, flags, is_mirrored) = key;
        let material = resident.material(gpu, assets, material, warnings)?;
        let mesh = resident.mesh(gpu, assets, (mesh, material.tangent_set), warnings)?;

        let is_surface = mesh.topology == Topology::Triangles;
        let has_normals = mesh.variant.contains(Variant::NORMALS);
        let wanted = Variant::NORMALS
            | Variant::COLORS
            | Variant::MORPHED
            | Variant::TANGENTS.when(material.tangent_set.is_some())
            | (material.variant & COORDINATES)
            | (flags & Variant::SKINNED);
        let mut variant = (mesh.variant & wanted) | (material.variant - COORDINATES) | (flags - Variant::SKINNED);
        variant |= Variant::UNLIT.when(!is_surface && !has_normals);
        variant -= (Variant::LIGHTMAPPED | Variant::PROBED).when(variant.contains(Variant::UNLIT));
        variant |= Variant::EMISSION_PLANE.when(variant.contains(Variant::UNLIT));

        let holes = Variant::ALBEDO_MAP | Variant::COLORS | COORDINATES;
        let has_holes = variant.contains(Variant::MASKED) || material.blending == Blending::Over;
        let caster =
            (variant & (Variant::SKINNED | Variant::MORPHED)) | (Variant::MASKED | (variant & holes)).when(has_holes);
        let casts = is_surface && matches!(material.blending, Blending::Opaque | Blending::Over);
        Some(Self { mesh, material, variant, is_mirrored, caster: casts.then_some(caster) })
    }
}
