//! Reads the entities that have a mesh.

use glam::{Affine3A, Mat3A, Vec3};
use hecs::Entity;
use lampwick_shaders::Variant;
use rustc_hash::FxHashMap;

use super::{Kind, Lens, Shared, Source, baked::Applied, kind::KindKey, poses::Poses, rehearsal};
use crate::{
    Aabb, Appearance, Billboard, Handle, Hidden, Layers, Material, Mesh, MorphWeights, Parent, Placement, Skin,
    gpu::Recorder,
    resident::Blending,
    scene::{Lightmap, Local},
};

const PLANES: Variant =
    Variant::DETAIL_PLANE.union(Variant::EMISSION_PLANE).union(Variant::FINISH_PLANE).union(Variant::BAKED);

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

#[derive(Default)]
pub(crate) struct Objects {
    pub all: Vec<Object>,
    pub kinds: Vec<Kind>,
    pub poses: Poses,
    pub bake: Applied,
    /// The optional G-buffer planes that any of them needs. Those off screen count too, so that
    /// turning the camera never calls for new pipelines.
    pub planes: Variant,
    /// The planes of the last rehearsal. They are kept, because every opaque pipeline depends on them.
    rehearsed_planes: Variant,
}

type Components<'a, T> = (
    (Entity, &'a Handle<Mesh>, Option<&'a Handle<Material>>, Option<&'a Appearance>),
    (Local<'a, T>, Option<&'a Parent>, Option<&'a Layers>, hecs::Satisfies<&'a Billboard>, hecs::Satisfies<&'a Hidden>),
    (Option<&'a Skin>, Option<&'a MorphWeights>, Option<&'a Lightmap>),
);

impl Objects {
    pub fn kind(&self, object: &Object) -> &Kind {
        &self.kinds[object.kind as usize]
    }

    pub fn read<T: Placement>(&mut self, recorder: &mut Recorder<'_>, source: &Source<'_, T>, shared: &mut Shared) {
        let (
            &Source { world, hierarchy, assets, lens, settings, is_rehearsal },
            Shared { resident, lights, warnings, .. },
        ) = (source, shared);
        puffin::profile_scope!("read meshes");
        self.all.clear();
        self.kinds.clear();
        self.poses.rows.clear();
        self.bake = Applied::of(world);
        resident.forget_stale(assets);
        let smoothing = Variant::SMOOTH_HIGHLIGHTS.when(settings.effects_in_use().smooth_highlights);
        let has_shadows = !settings.shadows.kinds_in(lights.variant).is_empty();
        let mut kinds = FxHashMap::<KindKey, Option<u32>>::default();
        let mut query = world.query::<Components<'_, T>>();
        for (
            (entity, &mesh, material, appearance),
            (local, parent, layers, is_billboard, is_hidden),
            (skin, morph, lightmap),
        ) in &mut query
        {
            let matrix = match (is_rehearsal, is_hidden) {
                (true, _) => hierarchy.matrix(entity),
                (false, true) => None,
                (false, false) => hierarchy.place(local, parent),
            };
            let Some(mut matrix) = matrix else { continue };
            let appearance = hierarchy.appearance(appearance, parent);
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
                // A kind needs another pipeline whenever none of its entities has an appearance.
                | Variant::TINTED.when(is_rehearsal && appearance.is_some())
                | Variant::CURVED.when(has_shadows)
                | smoothing
                | baked;
            let key = (mesh, material.copied(), flags, matrix.matrix3.determinant() < 0.0);
            let kind = *kinds.entry(key).or_insert_with(|| {
                self.kinds.push(Kind::new(key, recorder, resident, assets, warnings)?);
                Some(self.kinds.len() as u32 - 1)
            });
            let Some(kind) = kind else { continue };

            let (bounds, pose) = self.poses.add(&self.kinds[kind as usize], hierarchy, &matrix, skin, morph);
            let pose = (lightmap_origin.unwrap_or(pose.0), pose.1);
            // Far from the origin, rounding could otherwise pull the box inside the mesh.
            let margin = bounds.center().abs() * (4.0 * f32::EPSILON) + self.kinds[kind as usize].material.reach;
            let bounds = Aabb::around(bounds.center(), bounds.half() + margin);
            if let Some(appearance) = appearance {
                // These are added to the whole kind, so that they don't split its batch.
                let glows = Variant::EMISSION_PLANE.when(appearance.emission != Vec3::ZERO);
                self.kinds[kind as usize].variant |= Variant::TINTED | glows;
            }
            let mut appearance = appearance.copied().unwrap_or_default();
            appearance.cast_shadows &= !is_billboard && self.kinds[kind as usize].caster.is_some();
            if has_shadows && appearance.cast_shadows && self.kinds[kind as usize].casts_plainly() {
                resident.examine(assets, mesh, &self.kinds[kind as usize].mesh);
            }
            let sum = bounds.half() + appearance.tint + appearance.emission + appearance.opacity;
            let least = appearance.tint.min(appearance.emission).min_element().min(appearance.opacity);
            if !sum.is_finite() || least < 0.0 || bounds.is_empty() {
                warnings.report(format_args!(
                    "entity {entity:?} is not drawn: it has a value that is negative or not finite, or lacks a joint"
                ));
                continue;
            }
            let layers = hierarchy.layers(layers, parent).unwrap_or(Layers::FIRST);
            self.all.push(Object { entity, matrix, bounds, kind, appearance, layers, pose });
        }
        let opaque = self.kinds.iter().filter(|kind| kind.material.blending == Blending::Opaque);
        self.planes = opaque.map(|kind| kind.variant & PLANES).collect();
        if is_rehearsal {
            self.rehearsed_planes = self.planes;
            rehearsal::keep_stand_ins(self, lens);
        }
        self.planes |= self.rehearsed_planes - Variant::BAKED.when(self.bake.0.is_none());
        self.planes |= (Variant::LAYERS | Variant::DETAIL_PLANE).when(lights.variant.contains(Variant::LAYERS));
    }
}

fn facing(lens: &Lens, matrix: &Affine3A) -> Mat3A {
    let scale = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(glam::Vec3A::length);
    Mat3A::from_cols((lens.right * scale[0]).into(), (lens.up * scale[1]).into(), (-lens.forward * scale[2]).into())
}
