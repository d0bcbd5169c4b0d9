//! From glTF's materials to the scene's.

use anyhow::{Context, Result};
use glam::{Affine2, Vec2, Vec3, Vec4};

use super::{
    schema::{self, Document, Int, SpecularGlossiness, TextureInfo},
    source::Warnings,
    texture::{self, Recipe, Recipes},
};
use crate::scene::{AlphaMode, Handle, Map, Maps, Material, Sampler, Shading, Texture};

/// A dielectric with this index reflects almost everything, so that its specular colour is its
/// reflectance.
const MIRROR_IOR: f32 = 1000.0;

type Slot = fn(&mut Maps) -> &mut Option<Map>;

/// A material whose textures have no handles yet.
pub(super) struct PendingMaterial {
    material: Material,
    maps: Vec<PendingMap>,
    /// The file's `TEXCOORD_n` that become a mesh's two sets.
    pub uv_sets: [Int; 2],
    /// Which of those two its normal map follows, if it has one.
    pub tangent_set: Option<usize>,
}

struct PendingMap {
    slot: Slot,
    texture: usize,
    sampler: Sampler,
    uv_set: usize,
    transform: Affine2,
    strength: f32,
}

impl PendingMaterial {
    pub fn new(
        json: &schema::Material,
        document: &Document,
        recipes: &mut Recipes,
        warnings: &Warnings,
    ) -> Result<Self> {
        let uses = texture_uses(json);
        let uv_sets = choose_uv_sets(
            &uses
                .iter()
                .map(|(_, info, _)| tex_coord(info))
                .collect::<Vec<_>>(),
        );
        let place_of = |info| uv_sets.iter().position(|&set| set == tex_coord(info));

        let mut maps = Vec::new();
        for (slot, info, glossiness) in uses {
            let texture = info.index.of(&document.textures, "texture")?;
            let Some(image) = texture::choose_image(texture) else {
                warnings.add(format!(
                    "texture {} has no image, and is ignored",
                    info.index
                ));
                continue;
            };
            let sampler = texture
                .sampler
                .map(|index| index.of(&document.samplers, "sampler"))
                .transpose();
            let sampler = sampler.with_context(|| format!("texture {}", info.index))?;
            let uv_set = place_of(info).unwrap_or_else(|| {
                warnings.add("a material uses more than two sets of texture coordinates; the rest follow the first");
                0
            });
            let schema::TextureTransform {
                offset,
                rotation,
                scale,
                ..
            } = info.extensions.transform;
            let scale = scale.map_or(Vec2::ONE, Vec2::from);
            maps.push(PendingMap {
                slot,
                texture: recipes.request(Recipe { image, glossiness }),
                sampler: sampler.map(texture::sampler).unwrap_or_default(),
                uv_set,
                // The angle is counter-clockwise in the image, where v runs down.
                transform: Affine2::from_scale_angle_translation(scale, -rotation, offset.into()),
                strength: info.strength.unwrap_or(1.0),
            });
        }
        let normal_map = json.normal_texture.as_ref().or(json
            .extensions
            .clearcoat
            .clearcoat_normal_texture
            .as_ref());
        let tangent_set = normal_map.map(|info| place_of(info).unwrap_or(0));
        Ok(Self {
            material: factors(json),
            maps,
            uv_sets,
            tangent_set,
        })
    }

    pub fn with_textures(mut self, textures: &[Handle<Texture>]) -> Material {
        for PendingMap {
            slot,
            texture,
            sampler,
            uv_set,
            transform,
            strength,
        } in self.maps
        {
            let map = Map {
                texture: textures[texture],
                sampler,
                uv_set,
                transform,
                strength,
            };
            *slot(&mut self.material.maps) = Some(map);
        }
        self.material
    }
}

fn factors(json: &schema::Material) -> Material {
    let (pbr, extensions) = (&json.pbr_metallic_roughness, &json.extensions);
    let color = pbr.base_color_factor.map_or(Vec4::ONE, Vec4::from);
    // An unlit material's emission is only a fallback, for viewers that lack `KHR_materials_unlit`.
    let glow = if extensions.unlit.is_some() {
        0.0
    } else {
        extensions.emission.emissive_strength.unwrap_or(1.0)
    };
    let material = Material {
        shading: if extensions.unlit.is_some() {
            Shading::Unlit
        } else {
            Shading::Pbr
        },
        albedo: color.truncate(),
        opacity: color.w,
        alpha_mode: match json.alpha_mode {
            schema::AlphaMode::Opaque => AlphaMode::Opaque,
            schema::AlphaMode::Mask => AlphaMode::Mask(json.alpha_cutoff.unwrap_or(0.5)),
            schema::AlphaMode::Blend => AlphaMode::Blend,
        },
        metallic: pbr.metallic_factor.unwrap_or(1.0),
        roughness: pbr.roughness_factor.unwrap_or(1.0),
        emission: Vec3::from(json.emissive_factor) * glow,
        double_sided: json.double_sided,
        specular: extensions.specular.specular_factor.unwrap_or(1.0),
        specular_color: extensions
            .specular
            .specular_color_factor
            .map_or(Vec3::ONE, Vec3::from),
        ior: extensions.refraction.ior.unwrap_or(1.5),
        clearcoat: extensions.clearcoat.clearcoat_factor,
        clearcoat_roughness: extensions.clearcoat.clearcoat_roughness_factor,
        transmission: extensions.transmission.transmission_factor,
        ..Material::default()
    };
    match &extensions.specular_glossiness {
        Some(glossy) => with_specular_glossiness(material, glossy),
        None => material,
    }
}

fn with_specular_glossiness(material: Material, json: &SpecularGlossiness) -> Material {
    let color = json.diffuse_factor.map_or(Vec4::ONE, Vec4::from);
    // With a texture, the factor goes into the roughness map: 1 − factor·texel is not a product.
    let is_textured = json.specular_glossiness_texture.is_some();
    Material {
        albedo: color.truncate(),
        opacity: color.w,
        metallic: 0.0,
        roughness: if is_textured {
            1.0
        } else {
            1.0 - json.glossiness_factor.unwrap_or(1.0)
        },
        specular_color: json.specular_factor.map_or(Vec3::ONE, Vec3::from),
        ior: MIRROR_IOR,
        ..material
    }
}

/// Each texture that a material uses: where it goes, and its [`Recipe::glossiness`].
fn texture_uses(json: &schema::Material) -> Vec<(Slot, &TextureInfo, Option<u8>)> {
    let schema::MaterialExtensions {
        specular,
        clearcoat,
        transmission,
        specular_glossiness,
        ..
    } = &json.extensions;
    let pbr = &json.pbr_metallic_roughness;
    let (albedo, roughness, specular_color, glossiness) = match specular_glossiness {
        Some(SpecularGlossiness {
            diffuse_texture,
            specular_glossiness_texture: both,
            glossiness_factor,
            ..
        }) => (
            diffuse_texture,
            both,
            both,
            Some((glossiness_factor.unwrap_or(1.0) * 255.0).round() as u8),
        ),
        None => (
            &pbr.base_color_texture,
            &pbr.metallic_roughness_texture,
            &specular.specular_color_texture,
            None,
        ),
    };
    let uses: [(Slot, _, _); _] = [
        (|maps| &mut maps.albedo, albedo, None),
        (|maps| &mut maps.normal, &json.normal_texture, None),
        (|maps| &mut maps.metallic_roughness, roughness, glossiness),
        (|maps| &mut maps.occlusion, &json.occlusion_texture, None),
        (|maps| &mut maps.emission, &json.emissive_texture, None),
        (|maps| &mut maps.specular, &specular.specular_texture, None),
        (|maps| &mut maps.specular_color, specular_color, None),
        (
            |maps| &mut maps.clearcoat,
            &clearcoat.clearcoat_texture,
            None,
        ),
        (
            |maps| &mut maps.clearcoat_roughness,
            &clearcoat.clearcoat_roughness_texture,
            None,
        ),
        (
            |maps| &mut maps.clearcoat_normal,
            &clearcoat.clearcoat_normal_texture,
            None,
        ),
        (
            |maps| &mut maps.transmission,
            &transmission.transmission_texture,
            None,
        ),
    ];
    uses.into_iter()
        .filter_map(|(slot, info, glossiness)| Some((slot, info.as_ref()?, glossiness)))
        .collect()
}

fn tex_coord(info: &TextureInfo) -> Int {
    info.extensions
        .transform
        .tex_coord
        .unwrap_or(info.tex_coord)
}

/// Sets 0 and 1 keep their places, and a later set takes the place of one that isn't used.
fn choose_uv_sets(used: &[Int]) -> [Int; 2] {
    let mut sets = [Int(0), Int(1)];
    for set in used {
        if !sets.contains(set)
            && let Some(unused) = sets.iter_mut().rev().find(|kept| !used.contains(kept))
        {
            *unused = *set;
        }
    }
    sets
}
