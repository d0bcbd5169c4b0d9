//! What a material does to light, reduced to what bounces need: a matte colour, emission and holes.

use std::sync::LazyLock;

use glam::{Vec2, Vec3A, Vec4};

use super::sampling::sane;
use crate::scene::{
    AlphaMode, Appearance, Assets, FROM_SRGB, Handle, Map, Material, Mesh, Occluder, Shading,
    Texture, Wrap,
};

static DEFAULT: LazyLock<Material> = LazyLock::new(Material::default);

/// A point of a mesh: a triangle's vertices, and their weights.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub mesh: &'a Mesh,
    pub triangle: [usize; 3],
    pub weights: Vec3A,
}

impl Place<'_> {
    fn blend<T: Copy + std::ops::Mul<f32, Output = T> + std::iter::Sum>(
        &self,
        values: &[T],
    ) -> Option<T> {
        (!values.is_empty()).then(|| {
            (0..3)
                .map(|corner| values[self.triangle[corner]] * self.weights[corner])
                .sum()
        })
    }
}

pub(super) struct Finish<'a> {
    assets: &'a Assets,
    material: &'a Material,
    pub appearance: Appearance,
    pub lit_sides: u32,
    /// The opacity below which light passes, if it has holes.
    pub cutoff: Option<f32>,
    /// The most that it emits, summed over the channels.
    pub glow: f32,
}

impl<'a> Finish<'a> {
    /// `None` if the material is gone, or lets light through as glass and additive surfaces do.
    pub fn new(
        assets: &'a Assets,
        handle: Option<Handle<Material>>,
        appearance: Appearance,
    ) -> Option<Self> {
        let material = handle.map_or(Some(&*DEFAULT), |handle| assets.get(handle))?;
        let cutoff = match material.alpha_mode {
            _ if material.shading == Shading::Pbr && material.transmission > 0.0 => return None,
            AlphaMode::Add => return None,
            AlphaMode::Opaque => None,
            AlphaMode::Mask(cutoff) => Some(cutoff),
            AlphaMode::Blend => Some(0.5),
        };
        let lit_sides = if material.shading == Shading::Unlit {
            0
        } else {
            1 + u32::from(material.double_sided)
        };
        let glow = (sane(material.emission) + sane(appearance.emission)).element_sum();
        Some(Self {
            assets,
            material,
            appearance,
            lit_sides,
            cutoff,
            glow,
        })
    }

    pub fn is_double_sided(&self) -> bool {
        self.material.double_sided
    }

    pub fn occluder(&self) -> Occluder {
        Occluder::of(self.material).with(&self.appearance)
    }

    pub fn is_hole(&self, place: &Place<'_>) -> bool {
        self.cutoff
            .is_some_and(|cutoff| self.base_color(place).w < cutoff)
    }

    pub fn emission(&self, place: &Place<'_>) -> Vec3A {
        let texel = self.read(self.material.maps.emission.as_ref(), place, true);
        sane(self.material.emission) * Vec3A::from_vec4(texel) + sane(self.appearance.emission)
    }

    /// The share of light that it reflects, in all directions together.
    pub fn reflectance(&self, place: &Place<'_>) -> Vec3A {
        let (material, albedo) = (
            self.material,
            sane(self.base_color(place).truncate()).min(Vec3A::ONE),
        );
        match material.shading {
            Shading::Unlit => Vec3A::ZERO,
            Shading::Lambert | Shading::BlinnPhong { .. } => albedo,
            Shading::Pbr => {
                let texel = self.read(material.maps.metallic_roughness.as_ref(), place, false);
                let [roughness, metallic, specular] = [
                    material.roughness * texel.y,
                    material.metallic * texel.z,
                    material.specular,
                ]
                .map(|value| value.clamp(0.0, 1.0));
                // A GGX lobe loses light as it roughens: about 60% of it at a roughness of one.
                let (lobe, f0) = (1.0 - 0.6 * roughness.powi(3), 0.04 * specular);
                sane((albedo * (1.0 - f0) + f0 * lobe).lerp(albedo * lobe, metallic))
            }
        }
    }

    fn base_color(&self, place: &Place<'_>) -> Vec4 {
        self.material.albedo.extend(self.material.opacity)
            * self.appearance.tint.extend(self.appearance.opacity)
            * place.blend(&place.mesh.colors).unwrap_or(Vec4::ONE)
            * self.read(self.material.maps.albedo.as_ref(), place, true)
    }

    /// The nearest texel. Paths fall all over a texture, and so filter it themselves.
    fn read(&self, map: Option<&Map>, place: &Place<'_>, is_srgb: bool) -> Vec4 {
        let Some((map, texture)) =
            map.and_then(|map| Some((map, self.assets.get::<Texture>(map.texture)?)))
        else {
            return Vec4::ONE;
        };
        let uv = map.transform.transform_point2(
            place
                .blend(&place.mesh.uvs[map.uv_set.min(1)])
                .unwrap_or(Vec2::ZERO),
        );
        let [x, y] = [(0, texture.width()), (1, texture.height())].map(|(axis, side)| {
            let along = match map.sampler.wrap[axis] {
                Wrap::Repeat => uv[axis].rem_euclid(1.0),
                Wrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
                Wrap::Clamp => uv[axis],
            };
            ((along * side as f32) as u32).min(side - 1) as usize
        });
        let codes = texture.pixels()[y * texture.width() as usize + x];
        Vec4::from(std::array::from_fn(|channel| match codes[channel] {
            code if is_srgb && channel < 3 => FROM_SRGB[usize::from(code)],
            code => f32::from(code) / 255.0,
        }))
    }
}
