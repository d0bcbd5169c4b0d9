//! A material's numbers as shaders read them, and the class and G-buffer planes that follow from
//! those.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use lampwick_shaders::{GBufferKey, MaterialKey, Variant};

use crate::{AlphaMode, Material, Shading, gpu::test_layout};

/// Below this roughness, highlights would show the steps in the core plane's normals.
const POLISHED: f32 = 0.2;
const SHININESS_STOPS: f32 = 13.0;

/// How a surface meets what is behind it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Blending {
    Opaque,
    Over,
    Add,
    Glass,
}

/// See `material.wesl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Factors {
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
}

test_layout!(factors_layout: Factors = "Factors" in "gbuffer" => albedo emission metallic f0 specular roughness
    occlusion coat coat_roughness transmission cutoff translucent covers);

/// The factors that a merged mesh keeps in its vertices, so that its parts may differ in them.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct VertexFactors {
    albedo: Vec3,
    metallic: f32,
    roughness: f32,
    /// Where its part's textures start in `part_maps`.
    pub first_map: f32,
}

impl Factors {
    /// Those that a vertex can hold, and the rest.
    pub(super) fn split(self) -> (VertexFactors, Self) {
        let Self {
            albedo,
            metallic,
            roughness,
            ..
        } = self;
        (
            VertexFactors {
                albedo: albedo.truncate(),
                metallic,
                roughness,
                first_map: 0.0,
            },
            Self {
                albedo: Vec4::W * albedo.w,
                metallic: 0.0,
                roughness: 0.0,
                ..self
            },
        )
    }
}

/// Expresses every class in the terms of the PBR one. `limit(value, most)` keeps a value from 0 to
/// `most`.
pub(super) fn factors(
    material: &Material,
    limit: &mut impl FnMut(f32, f32) -> f32,
) -> (Factors, Blending) {
    const UNBOUNDED: f32 = 1e30;
    let mut color =
        |color: Vec3| Vec3::from(color.to_array().map(|channel| limit(channel, UNBOUNDED)));
    let (albedo, emission) = (color(material.albedo), color(material.emission));
    let specular_color = color(match material.shading {
        Shading::BlinnPhong { specular, .. } => specular,
        _ => material.specular_color,
    });
    let matte = Factors {
        albedo: albedo.extend(limit(material.opacity, 1.0)),
        emission,
        roughness: 1.0,
        occlusion: limit(material.occlusion, 1.0),
        cutoff: match material.alpha_mode {
            AlphaMode::Mask(cutoff) => limit(cutoff, UNBOUNDED),
            AlphaMode::Opaque => 0.0,
            AlphaMode::Blend | AlphaMode::Add => 0.5,
        },
        translucent: f32::from(matches!(
            material.alpha_mode,
            AlphaMode::Blend | AlphaMode::Add
        )),
        ..Zeroable::zeroed()
    };
    let factors = match material.shading {
        Shading::Unlit | Shading::Lambert => matte,
        Shading::BlinnPhong { shininess, .. } => {
            // Rounded as the G-buffer would, so that both paths agree. Zero would mean unlit.
            let steps = limit(shininess, UNBOUNDED).log2() / SHININESS_STOPS * 255.0;
            Factors {
                f0: specular_color,
                specular: 1.0,
                roughness: steps.round().clamp(1.0, 255.0) / 255.0,
                ..matte
            }
        }
        Shading::Pbr => {
            let ior = limit(material.ior, UNBOUNDED);
            Factors {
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
        _ if factors.transmission > 0.0 => Blending::Glass,
        AlphaMode::Blend => Blending::Over,
        AlphaMode::Opaque | AlphaMode::Mask(_) => Blending::Opaque,
    };
    (
        Factors {
            covers: f32::from(matches!(blending, Blending::Opaque | Blending::Over)),
            ..factors
        },
        blending,
    )
}

pub(super) fn class_and_planes(material: &Material, factors: &Factors, maps: Variant) -> Variant {
    let is_unlit = material.shading == Shading::Unlit;
    let is_blinn_phong = matches!(material.shading, Shading::BlinnPhong { .. });
    let has_plain_finish = factors.f0.abs_diff_eq(Vec3::splat(0.04), 1e-6)
        && (factors.specular, factors.coat) == (1.0, 0.0)
        && !is_blinn_phong
        && !maps.has(MaterialKey::SPECULAR_MAP | MaterialKey::SPECULAR_COLOR_MAP);
    let has_detail = factors.roughness < POLISHED
        || factors.occlusion < 1.0
        || is_blinn_phong
        || maps.has(
            MaterialKey::NORMAL_MAP
                | MaterialKey::METALLIC_ROUGHNESS_MAP
                | MaterialKey::OCCLUSION_MAP,
        );
    Variant::from(MaterialKey::UNLIT.when(is_unlit))
        | MaterialKey::BLINN_PHONG.when(is_blinn_phong)
        | MaterialKey::COATED.when(factors.coat > 0.0)
        | MaterialKey::MASKED.when(matches!(material.alpha_mode, AlphaMode::Mask(_)))
        | GBufferKey::DETAIL_PLANE.when(has_detail)
        | GBufferKey::EMISSION_PLANE.when(factors.emission != Vec3::ZERO)
        | GBufferKey::FINISH_PLANE.when(!is_unlit && !has_plain_finish)
}
