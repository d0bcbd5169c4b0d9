//! Light as the manual and the glTF specification define it, worked out without the renderer.

use std::f32::consts::PI;

use lampwick::{
    DirectionalLight, Falloff, Material, PointLight, Shading, SpotLight, Transform, glam::Vec3,
};

/// One light, as it arrives at a point.
#[derive(Clone, Copy)]
pub struct Beam {
    pub to_light: Vec3,
    /// On a surface that faces it.
    pub lux: Vec3,
}

impl Beam {
    pub fn of_sun(place: &Transform, sun: &DirectionalLight) -> Self {
        Self {
            to_light: -place.forward(),
            lux: sun.color * sun.intensity,
        }
    }

    pub fn of_point(place: &Transform, light: &PointLight, at: Vec3) -> Self {
        let (to_light, distance) = (place.translation - at).normalize_and_length();
        let window = (1.0 - (distance / light.range).powi(4)).max(0.0).powi(2);
        let spread = match light.falloff {
            Falloff::Physical => distance * distance,
            Falloff::Classic {
                constant,
                linear,
                quadratic,
            } => constant + (linear + quadratic * distance) * distance,
        };
        Self {
            to_light,
            lux: light.color * light.intensity * window / spread,
        }
    }

    pub fn of_spot(place: &Transform, spot: &SpotLight, at: Vec3) -> Self {
        let &SpotLight {
            color,
            intensity,
            range,
            falloff,
            ..
        } = spot;
        let bare = Self::of_point(
            place,
            &PointLight {
                color,
                intensity,
                range,
                falloff,
                ..Default::default()
            },
            at,
        );
        let (inner, outer) = (spot.inner_angle.cos(), spot.outer_angle.cos());
        let cone =
            ((-bare.to_light.dot(place.forward()) - outer) / (inner - outer)).clamp(0.0, 1.0);
        Self {
            lux: bare.lux * cone * cone,
            ..bare
        }
    }

    /// The luminance of a white matte surface with this normal.
    pub fn on_white_facing(self, normal: Vec3) -> Vec3 {
        self.lux * self.to_light.dot(normal).max(0.0) / PI
    }

    /// The luminance of a white matte floor.
    pub fn on_white(self) -> Vec3 {
        self.on_white_facing(Vec3::Y)
    }

    /// The luminance of a floor of this material.
    pub fn on(self, material: &Material, to_eye: Vec3) -> Vec3 {
        let halfway = (self.to_light + to_eye).normalize();
        let brdf = match material.shading {
            Shading::Unlit => return material.albedo,
            Shading::Lambert => material.albedo / PI,
            Shading::BlinnPhong {
                specular,
                shininess,
            } => {
                material.albedo / PI
                    + specular * (shininess + 8.0) / (8.0 * PI) * halfway.y.powf(shininess)
            }
            // `Pbr`: glTF 2.0, Appendix B, and KHR_materials_clearcoat.
            _ => {
                let lobe = |roughness| Vec3::splat(ggx(roughness, self.to_light, to_eye));
                let (base, cosine) = (lobe(material.roughness), to_eye.dot(halfway));
                let dielectric = (material.albedo / PI).lerp(base, schlick(0.04, cosine));
                let metal = base * material.albedo.map(|f0| schlick(f0, cosine));
                let coat = material.clearcoat * schlick(0.04, to_eye.y);
                dielectric
                    .lerp(metal, material.metallic)
                    .lerp(lobe(material.clearcoat_roughness), coat)
            }
        };
        brdf * self.lux * self.to_light.y.max(0.0)
    }
}

fn schlick(f0: f32, cosine: f32) -> f32 {
    f0 + (1.0 - f0) * (1.0 - cosine).powi(5)
}

/// The distribution times the height-correlated visibility, on a floor.
fn ggx(roughness: f32, to_light: Vec3, to_eye: Vec3) -> f32 {
    let (alpha_squared, halfway) = (roughness.powi(4), (to_light + to_eye).normalize());
    let distribution =
        alpha_squared / (PI * (halfway.y * halfway.y * (alpha_squared - 1.0) + 1.0).powi(2));
    let masking = |cosine: f32| (alpha_squared + (1.0 - alpha_squared) * cosine * cosine).sqrt();
    distribution * 0.5 / (to_light.y * masking(to_eye.y) + to_eye.y * masking(to_light.y))
}

/// The middles of `count` equal steps from 0 to 1.
pub fn steps(count: u32) -> impl Iterator<Item = f32> {
    (0..count).map(move |step| (step as f32 + 0.5) / count as f32)
}

/// From sRGB's eight bits to linear light.
pub fn decoded(color: [u8; 3]) -> Vec3 {
    color.map(egui::ecolor::linear_f32_from_gamma_u8).into()
}
