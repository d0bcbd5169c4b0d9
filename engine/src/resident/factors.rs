//! A material's numbers as shaders read them, and the class and G-buffer planes that follow from those.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use lampwick_shaders::Variant;

use crate::{AlphaMode, Material, Shading};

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

/// Expresses every class in the terms of the PBR one. `limit(value, most)` keeps a value from 0 to `most`.
pub(super) fn factors(material: &Material, limit: &mut impl FnMut(f32, f32) -> f32) -> (MaterialUniform, Blending) {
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
        cutoff: match material.alpha_mode {
            AlphaMode::Mask(cutoff) => limit(cutoff, UNBOUNDED),
            AlphaMode::Opaque => 0.0,
            AlphaMode::Blend | AlphaMode::Add => 0.5,
        },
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

pub(super) fn class_and_planes(material: &Material, uniform: &MaterialUniform, maps: Variant) -> Variant {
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
