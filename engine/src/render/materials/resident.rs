//! Makes a material ready to be drawn.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use lampwick_shaders::{UserShader, Variant};
use rustc_hash::FxHasher;

use super::{
    Materials,
    blocks::{FamilyKey, MaterialSlot},
    custom::Custom,
    factors::{Blending, VertexFactors, class_and_planes, factors},
    maps,
};
use crate::{Assets, Handle, Material, render::loader::Loader, scene::Occluder};

pub(crate) struct ResidentMaterial {
    /// The material's own, and one for its textures and shader.
    pub stamp: u64,
    pub sources_stamp: u64,
    /// Its class and maps, the coordinates that they follow, and the G-buffer planes that it needs.
    pub variant: Variant,
    pub blending: Blending,
    pub double_sided: bool,
    pub occluder: Occluder,
    /// The coordinates that its normal maps follow, if it has any.
    pub tangent_set: Option<usize>,
    pub texture_count: u32,
    pub shader: Option<Arc<UserShader>>,
    /// How far that may move a vertex, in metres.
    pub reach: f32,
    pub slot: MaterialSlot,
    pub vertex_factors: VertexFactors,
    pub textures: Vec<wgpu::TextureView>,
    /// Equal for those that differ in nothing but the last two.
    pub kinship: u64,
}

/// A stamp that changes whenever the material's shader or one of its textures does.
pub(super) fn sources_stamp(assets: &Assets, material: &Material) -> u64 {
    let mut hasher = FxHasher::default();
    let mut textures: Vec<_> = maps::slots_of(material)
        .iter()
        .filter_map(|slot| Some(slot.map?.texture))
        .collect();
    if let Some(custom) = &material.custom {
        assets.stamp_of(custom.shader).hash(&mut hasher);
        textures.extend(
            custom
                .parameters
                .values()
                .filter_map(|value| Some(value.texture()?.0)),
        );
    }
    textures
        .into_iter()
        .for_each(|texture| assets.stamp_of(texture).hash(&mut hasher));
    hasher.finish()
}

impl Materials {
    pub(super) fn load(
        &mut self,
        loader: &mut Loader<'_>,
        handle: Option<Handle<Material>>,
    ) -> Option<ResidentMaterial> {
        let (assets, default) = (loader.assets, Material::default());
        let name = &handle
            .map(|handle| format!("material {handle:?}"))
            .unwrap_or_default();
        let Some((material, stamp)) =
            handle.map_or(Some((&default, 0)), |handle| assets.stamped(handle))
        else {
            loader.warnings.report(format_args!(
                "{name} is not drawn: it was removed, or belongs to other assets"
            ));
            return None;
        };
        let mut was_clamped = false;
        let (factors, blending) = factors(material, &mut |value, most| {
            was_clamped |= !(0.0..=most).contains(&value);
            if value.is_nan() {
                0.0
            } else {
                value.clamp(0.0, most)
            }
        });
        if was_clamped {
            loader.warnings.report(format_args!(
                "{name} has a value that is NaN or out of range, which is clamped"
            ));
        }

        let custom = self
            .shaders
            .resolve(loader, &mut self.textures, material, name);
        let own_textures = custom
            .as_ref()
            .map(|custom| custom.bindings.clone())
            .unwrap_or_default();
        let maps = maps::bind(loader, &mut self.textures, material, own_textures, name);
        let texture_count = maps.bindings.texture_count();
        let family = FamilyKey {
            textures: maps.bindings,
            placements: bytemuck::cast(maps.placements),
            custom: handle.filter(|_| custom.is_some()),
        };
        let ((vertex_factors, rest), mut kinship) = (factors.split(), DefaultHasher::new());
        (
            family.placements,
            family.custom,
            maps.variant,
            maps.samplers,
            bytemuck::bytes_of(&rest),
            material.double_sided,
        )
            .hash(&mut kinship);
        let slot = self.blocks.insert(
            loader.gpu,
            family,
            &factors,
            custom.as_ref().map(|custom| &custom.record),
        );
        let slot = slot
            .inspect_err(|error| {
                loader
                    .warnings
                    .report(format_args!("{name} is not drawn: {error}"))
            })
            .ok()?;
        Some(ResidentMaterial {
            stamp,
            sources_stamp: sources_stamp(assets, material),
            variant: maps.variant
                | class_and_planes(material, &factors, maps.variant)
                | custom.as_ref().map_or(Variant::EMPTY, Custom::variant),
            blending,
            double_sided: material.double_sided,
            occluder: Occluder::of(material),
            tangent_set: maps.tangent_set,
            texture_count,
            reach: custom.as_ref().map_or(0.0, |custom| custom.record.reach),
            shader: custom.map(|custom| custom.shader),
            slot,
            vertex_factors,
            textures: maps.textures,
            kinship: kinship.finish(),
        })
    }
}
