use std::hash::{Hash, Hasher};

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4, vec3};
use lampwick_shaders::Variant;
use rustc_hash::FxHasher;

use super::textures::Textures;
use crate::{
    AlphaMode, Assets, Handle, Map, Material, Shading,
    error::Warnings,
    gpu::{Binding, Buffer, Gpu, Group},
};

/// Below this roughness, highlights would show the steps in the core plane's normals.
const POLISHED: f32 = 0.2;
const SHININESS_STOPS: f32 = 13.0;

/// How a surface meets what is behind it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Blending {
    Opaque,
    Over,
    Add,
    Glass,
}

pub(crate) struct ResidentMaterial {
    pub stamp: u64,
    /// Its class and maps, the coordinates that they follow, and the G-buffer planes that it needs.
    pub variant: Variant,
    pub blending: Blending,
    pub double_sided: bool,
    /// The coordinates that its normal maps follow, if it has any.
    pub tangent_set: Option<usize>,
    pub texture_count: u32,
    pub group: Group,
    _uniform: Buffer,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct MapPlacement {
    pub u: Vec3,
    pub second_set: u32,
    pub v: Vec3,
    pub strength: f32,
}

/// See `material.wesl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct MaterialUniform {
    pub albedo: Vec4,
    pub emission: Vec3,
    pub metallic: f32,
    pub f0: Vec3,
    pub specular: f32,
    pub roughness: f32,
    pub occlusion: f32,
    pub coat: f32,
    pub coat_roughness: f32,
    pub transmission: f32,
    pub cutoff: f32,
    pub translucent: f32,
    pub covers: f32,
    pub maps: [MapPlacement; 11],
}

/// The maps that have an effect, in the order of their bindings, each with its flag and whether it is sRGB.
fn maps_of(material: &Material) -> [(Option<Map>, Variant, bool); 11] {
    let (maps, is_lit, is_pbr) = (&material.maps, material.shading != Shading::Unlit, material.shading == Shading::Pbr);
    let is_coated = is_pbr && material.clearcoat > 0.0;
    let only = |map: Option<Map>, condition: bool| map.filter(|_| condition);
    [
        (maps.albedo, Variant::ALBEDO_MAP, true),
        (only(maps.normal, is_lit), Variant::NORMAL_MAP, false),
        (only(maps.metallic_roughness, is_pbr), Variant::METALLIC_ROUGHNESS_MAP, false),
        (only(maps.occlusion, is_lit), Variant::OCCLUSION_MAP, false),
        (maps.emission, Variant::EMISSION_MAP, true),
        (only(maps.specular, is_pbr), Variant::SPECULAR_MAP, false),
        (only(maps.specular_color, is_lit), Variant::SPECULAR_COLOR_MAP, true),
        (only(maps.clearcoat, is_coated), Variant::COAT_MAP, false),
        (only(maps.clearcoat_roughness, is_coated), Variant::COAT_ROUGHNESS_MAP, false),
        (only(maps.clearcoat_normal, is_coated), Variant::COAT_NORMAL_MAP, false),
        (only(maps.transmission, is_pbr && material.transmission > 0.0), Variant::TRANSMISSION_MAP, false),
    ]
}

/// A stamp that changes whenever the material or one of its textures does.
pub(super) fn stamp(assets: &Assets, handle: Handle<Material>) -> Option<u64> {
    let (material, stamp) = assets.stamped(handle)?;
    let mut hasher = FxHasher::default();
    (stamp, maps_of(material).map(|(map, ..)| Some(assets.stamped(map?.texture)?.1))).hash(&mut hasher);
    Some(hasher.finish())
}

impl ResidentMaterial {
    pub(super) fn upload(
        gpu: &mut Gpu,
        assets: &Assets,
        handle: Option<Handle<Material>>,
        textures: &mut Textures,
        warnings: &mut Warnings,
    ) -> Option<Self> {
        let name = handle.map(|handle| format!("material {handle:?}")).unwrap_or_default();
        let default = Material::default();
        let Some(material) = handle.map_or(Some(&default), |handle| assets.get(handle)) else {
            warnings.report(format_args!("{name} is not drawn: it was removed, or belongs to other assets"));
            return None;
        };
        let mut was_clamped = false;
        let (mut uniform, blending) = factors(material, &mut |value, most| {
            was_clamped |= !(0.0..=most).contains(&value);
            if value.is_nan() { 0.0 } else { value.clamp(0.0, most) }
        });
        if was_clamped {
            warnings.report(format_args!("{name} has a value that is NaN or out of range, which is clamped"));
        }

        let maps = maps_of(material);
        let (mut variant, mut bindings) = (Variant::empty(), vec![None; 1 + 2 * maps.len()]);
        for (slot, (map, flag, is_srgb)) in maps.into_iter().enumerate() {
            let Some(map) = map else { continue };
            let is_sound = map.transform.is_finite() && map.strength.is_finite();
            let Some(view) = textures.view(gpu, assets, map.texture, is_srgb).filter(|_| is_sound) else {
                warnings.report(format_args!(
                    "{name} leaves out a map whose texture is gone or whose numbers aren't finite"
                ));
                continue;
            };
            let [a, b, c, d, x, y] = map.transform.to_cols_array();
            let second_set = u32::from(map.uv_set > 0);
            uniform.maps[slot] =
                MapPlacement { u: vec3(a, c, x), second_set, v: vec3(b, d, y), strength: map.strength };
            variant |= if map.uv_set > 0 { Variant::UV1 } else { Variant::UV0 };
            let is_packed = |packed: Map| Map { strength: map.strength, ..packed } == map;
            if flag == Variant::OCCLUSION_MAP && maps[2].0.is_some_and(is_packed) {
                variant |= Variant::PACKED_OCCLUSION;
                continue;
            }
            // Lights, shadows and a mesh's pose may need six of the textures that a shader can have.
            if texture_count(&bindings) + 6 >= gpu.limits.max_sampled_textures_per_shader_stage {
                warnings.report(format_args!("{name} leaves out a map: the device can't bind that many"));
                continue;
            }
            variant |= flag;
            bindings[1 + 2 * slot] = Some(Binding::Filtered(view));
            bindings[2 + 2 * slot] = Some(Binding::Sampler(textures.sampler(gpu, map.sampler)));
        }

        let buffer = gpu.filled_buffer("a material", bytemuck::bytes_of(&uniform), wgpu::BufferUsages::UNIFORM).ok()?;
        bindings[0] = Some(Binding::Uniform(buffer.raw.clone()));
        Some(Self {
            stamp: handle.and_then(|handle| stamp(assets, handle)).unwrap_or(0),
            variant: variant | class_and_planes(material, &uniform, variant),
            blending,
            double_sided: material.double_sided,
            tangent_set: maps[1].0.or(maps[9].0).map(|map| map.uv_set.min(1)),
            texture_count: texture_count(&bindings),
            group: gpu.group(wgpu::ShaderStages::FRAGMENT, &bindings),
            _uniform: buffer,
        })
    }
}

fn texture_count(bindings: &[Option<Binding>]) -> u32 {
    bindings.iter().filter(|binding| matches!(binding, Some(Binding::Filtered(_)))).count() as u32
}

/// Expresses every class in the terms of the PBR one. `limit(value, most)` keeps a value from 0 to `most`.
fn factors(material: &Material, limit: &mut impl FnMut(f32, f32) -> f32) -> (MaterialUniform, Blending) {
    const UNBOUNDED: f32 = 1e30;
    let mut color = |color: Vec3| Vec3::from(color.to_array().map(|channel| limit(channel, UNBOUNDED)));
    let (albedo, emission) = (color(material.albedo), color(material.emission));
    let specular_color = color(match material.shading {
        Shading::BlinnPhong { specular, .. } => specular,
        _ => material.specular_color,
    });
    let matte = MaterialUniform {
        albedo: albedo.extend(limit(material.opacity, 1.0)),
        emission,
        roughness: 1.0,
        occlusion: limit(material.occlusion, 1.0),
        cutoff: if let AlphaMode::Mask(cutoff) = material.alpha_mode { limit(cutoff, UNBOUNDED) } else { 0.5 },
        translucent: f32::from(matches!(material.alpha_mode, AlphaMode::Blend | AlphaMode::Add)),
        ..Zeroable::zeroed()
    };
    let uniform = match material.shading {
        Shading::Unlit | Shading::Lambert => matte,
        Shading::BlinnPhong { shininess, .. } => {
            // Rounded as the G-buffer would, so that both paths agree. Zero would mean unlit.
            let steps = limit(shininess, UNBOUNDED).log2() / SHININESS_STOPS * 255.0;
            MaterialUniform {
                f0: specular_color,
                specular: 1.0,
                roughness: steps.round().clamp(1.0, 255.0) / 255.0,
                ..matte
            }
        }
        Shading::Pbr => {
            let ior = limit(material.ior, UNBOUNDED);
            MaterialUniform {
                metallic: limit(material.metallic, 1.0),
                roughness: limit(material.roughness, 1.0),
                f0: ((ior - 1.0) / (ior + 1.0)).powi(2) * specular_color,
                specular: limit(material.specular, 1.0),
                coat: limit(material.clearcoat, 1.0),
                coat_roughness: limit(material.clearcoat_roughness, 1.0),
                transmission: limit(material.transmission, 1.0),
                ..matte
            }
        }
    };
    let blending = match material.alpha_mode {
        AlphaMode::Add => Blending::Add,
        _ if uniform.transmission > 0.0 => Blending::Glass,
        AlphaMode::Blend => Blending::Over,
        AlphaMode::Opaque | AlphaMode::Mask(_) => Blending::Opaque,
    };
    (MaterialUniform { covers: f32::from(matches!(blending, Blending::Opaque | Blending::Over)), ..uniform }, blending)
}

fn class_and_planes(material: &Material, uniform: &MaterialUniform, maps: Variant) -> Variant {
    let is_unlit = material.shading == Shading::Unlit;
    let is_blinn_phong = matches!(material.shading, Shading::BlinnPhong { .. });
    let has_plain_finish = uniform.f0.abs_diff_eq(Vec3::splat(0.04), 1e-6)
        && (uniform.specular, uniform.coat) == (1.0, 0.0)
        && !is_blinn_phong
        && !maps.intersects(Variant::SPECULAR_MAP | Variant::SPECULAR_COLOR_MAP);
    let has_detail = uniform.roughness < POLISHED
        || uniform.occlusion < 1.0
        || is_blinn_phong
        || maps.intersects(Variant::NORMAL_MAP | Variant::METALLIC_ROUGHNESS_MAP | Variant::OCCLUSION_MAP);
    Variant::UNLIT.when(is_unlit)
        | Variant::BLINN_PHONG.when(is_blinn_phong)
        | Variant::COATED.when(uniform.coat > 0.0)
        | Variant::MASKED.when(matches!(material.alpha_mode, AlphaMode::Mask(_)))
        | Variant::DETAIL_PLANE.when(has_detail)
        | Variant::EMISSION_PLANE.when(uniform.emission != Vec3::ZERO)
        | Variant::FINISH_PLANE.when(!is_unlit && !has_plain_finish)
}
