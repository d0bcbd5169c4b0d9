use glam::{Affine2, Vec3};

use super::{CustomSurface, Handle, Sampler, Texture};

/// How a surface looks. The fields mean what they do in glTF, and colours are linear.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// How it responds to light.
    pub shading: Shading,
    /// The base colour.
    pub albedo: Vec3,
    /// From 0 to 1. [`Material::alpha_mode`] says what it does.
    pub opacity: f32,
    /// What opacity does.
    pub alpha_mode: AlphaMode,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// 0 is polished, 1 is matte.
    pub roughness: f32,
    /// The share of ambient light that reaches it.
    pub occlusion: f32,
    /// The light that it gives off, in cd/m². It lights other things only in a
    /// [`Bake`](crate::Bake).
    pub emission: Vec3,
    /// Whether its back is drawn too.
    pub double_sided: bool,
    /// The strength of a dielectric's reflection, from 0 to 1.
    pub specular: f32,
    /// The colour of a dielectric's reflection, seen head-on.
    pub specular_color: Vec3,
    /// A dielectric's index of refraction.
    pub ior: f32,
    /// The strength of a layer of varnish, from 0 to 1.
    pub clearcoat: f32,
    /// The varnish's roughness.
    pub clearcoat_roughness: f32,
    /// How much light passes through, tinted by the albedo, from 0 to 1. It isn't bent or blurred.
    pub transmission: f32,
    /// Textures that multiply the values above.
    pub maps: Maps,
    /// WGSL of the game's own, which has the last word on the surface and may move its vertices.
    pub custom: Option<CustomSurface>,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            shading: Shading::Pbr,
            albedo: Vec3::splat(0.8),
            opacity: 1.0,
            alpha_mode: AlphaMode::Opaque,
            metallic: 0.0,
            roughness: 0.5,
            occlusion: 1.0,
            emission: Vec3::ZERO,
            double_sided: false,
            specular: 1.0,
            specular_color: Vec3::ONE,
            ior: 1.5,
            clearcoat: 0.0,
            clearcoat_roughness: 0.0,
            transmission: 0.0,
            maps: Maps::default(),
            custom: None,
        }
    }
}

/// How a surface responds to light. All classes share the same light units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shading {
    /// Shows its albedo, whatever the lights and the exposure.
    Unlit,
    /// Matte: `albedo / π`.
    Lambert,
    /// Lambert, plus a highlight of `specular · (shininess + 8) / 8π · (n·h)^shininess`.
    BlinnPhong {
        /// The highlight's colour.
        specular: Vec3,
        /// The highlight's exponent, from 1 to 8192.
        shininess: f32,
    },
    /// The metallic-roughness model of glTF 2.0, Appendix B.
    Pbr,
}

/// What a material's opacity does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing.
    Opaque,
    /// It cuts holes, in the shadow too, where it is below this value.
    Mask(f32),
    /// It blends the surface over what is behind. The surface casts a shadow where it is half or
    /// more.
    Blend,
    /// It scales the surface's light, which is added to what is behind. The surface casts no
    /// shadow.
    Add,
}

/// A material's textures, with glTF's channels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Maps {
    /// Albedo in RGB, opacity in A.
    pub albedo: Option<Map>,
    /// Tangent-space normals.
    pub normal: Option<Map>,
    /// Roughness in G, metallic in B.
    pub metallic_roughness: Option<Map>,
    /// Occlusion in R.
    pub occlusion: Option<Map>,
    /// Emission in RGB.
    pub emission: Option<Map>,
    /// Specular strength in A.
    pub specular: Option<Map>,
    /// Specular colour in RGB.
    pub specular_color: Option<Map>,
    /// Clearcoat strength in R.
    pub clearcoat: Option<Map>,
    /// Clearcoat roughness in G.
    pub clearcoat_roughness: Option<Map>,
    /// The clearcoat's tangent-space normals.
    pub clearcoat_normal: Option<Map>,
    /// Transmission in R.
    pub transmission: Option<Map>,
}

/// A texture, and how it is laid on a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Map {
    /// The image.
    pub texture: Handle<Texture>,
    /// How it is read.
    pub sampler: Sampler,
    /// Which of the mesh's two sets of coordinates it follows.
    pub uv_set: usize,
    /// Applied to those coordinates. A normal map's directions turn and mirror with it.
    pub transform: Affine2,
    /// The depth of a normal map, or the strength of an occlusion map. Other maps ignore it.
    pub strength: f32,
}

impl From<Handle<Texture>> for Map {
    fn from(texture: Handle<Texture>) -> Self {
        Self {
            texture,
            sampler: Sampler::default(),
            uv_set: 0,
            transform: Affine2::IDENTITY,
            strength: 1.0,
        }
    }
}
