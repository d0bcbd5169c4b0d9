//! Things to put in a test's world, and the formulas that they should follow.

use std::f32::consts::PI;

use fastrand::Rng;
use lampwick::{
    Camera, DirectionalLight, Material, Mesh, PointLight, Projection, Shading, SpotLight,
    Transform,
    glam::{Quat, Vec3, uvec2},
    hecs::Entity,
};

use super::rig::Rig;

pub fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

pub fn vector(rng: &mut Rng, low: f32, high: f32) -> Vec3 {
    Vec3::from([(); 3].map(|()| between(rng, low, high)))
}

pub fn spot_above_ground(rng: &mut Rng) -> Transform {
    let position = vector(rng, -6.0, 6.0).with_y(between(rng, 0.2, 3.0));
    Transform::from_translation(position)
        .with_rotation(Quat::from_scaled_axis(vector(rng, -3.0, 3.0)))
}

pub fn white_matte() -> Material {
    Material {
        shading: Shading::Lambert,
        albedo: Vec3::ONE,
        ..Default::default()
    }
}

pub fn unlit(albedo: Vec3) -> Material {
    Material {
        shading: Shading::Unlit,
        albedo,
        ..Default::default()
    }
}

impl Rig {
    /// A sun under which a white matte surface that faces it is exposed to exactly one.
    pub fn sun(&mut self, direction: Vec3) -> Entity {
        let light = DirectionalLight {
            intensity: 1.2 * PI,
            ..Default::default()
        };
        self.world
            .spawn((Transform::IDENTITY.looking_along(direction), light))
    }

    pub fn block(&mut self, center: Vec3, size: Vec3) -> Entity {
        self.add(
            Mesh::cuboid(size),
            white_matte(),
            Transform::from_translation(center),
        )
    }

    pub fn random_shape(&mut self, rng: &mut Rng) -> Entity {
        let mesh = if rng.bool() {
            Mesh::sphere(0.6, 16)
        } else {
            Mesh::cuboid(vector(rng, 0.2, 2.0))
        };
        let (albedo, metallic, roughness) = (
            vector(rng, 0.2, 1.0),
            f32::from(rng.bool()),
            between(rng, 0.35, 1.0),
        );
        self.add(
            mesh,
            Material {
                albedo,
                metallic,
                roughness,
                ..Default::default()
            },
            spot_above_ground(rng),
        )
    }

    /// A point light or a spot, from tiny to unbounded and from narrow to wider than a hemisphere.
    pub fn random_lamp(&mut self, rng: &mut Rng, cast_shadows: bool) -> Entity {
        let range = if rng.u8(..) < 3 {
            f32::INFINITY
        } else {
            between(rng, -2.0, 3.5).exp2()
        };
        let (color, intensity, transform) = (
            vector(rng, 0.0, 1.0),
            range.min(2.0).powi(2),
            spot_above_ground(rng),
        );
        if rng.bool() {
            return self.world.spawn((
                transform,
                PointLight {
                    color,
                    intensity,
                    range,
                    cast_shadows,
                    ..Default::default()
                },
            ));
        }
        let outer_angle = between(rng, 0.05, 2.0);
        let inner_angle = outer_angle * between(rng, 0.0, 0.8);
        self.world.spawn((
            transform,
            SpotLight {
                color,
                intensity,
                range,
                inner_angle,
                outer_angle,
                cast_shadows,
                ..Default::default()
            },
        ))
    }

    /// A floor with shapes and lamps, at an odd size, through a camera that may be among them,
    /// rolled or flat.
    pub fn random(seed: u64, lamps: usize) -> Self {
        let (mut rig, rng) = (Self::new(), &mut Rng::with_seed(seed));
        rig.size = uvec2(rng.u32(33..200), rng.u32(33..150));
        rig.floor(Material::default());
        (0..20).for_each(|_| _ = rig.random_shape(rng));
        (0..lamps).for_each(|_| _ = rig.random_lamp(rng, false));
        let eye =
            Transform::from_translation(vector(rng, -8.0, 8.0).with_y(between(rng, 0.5, 8.0)))
                .looking_at(Vec3::ZERO);
        rig.aim(eye.with_rotation(eye.rotation * Quat::from_rotation_z(between(rng, -2.0, 2.0))));
        let projection = match seed % 3 {
            0 => Projection::Orthographic {
                height: between(rng, 4.0, 16.0),
                near: -5.0,
                far: 50.0,
            },
            _ => Projection::Perspective {
                fov_y: between(rng, 0.4, 2.2),
                near: 0.1,
                far: [60.0, f32::INFINITY][rng.usize(..2)],
            },
        };
        *rig.camera() = Camera {
            projection,
            ..Default::default()
        };
        rig
    }
}

/// The window of `KHR_lights_punctual`, as the manual gives it.
pub fn window(distance: f32, range: f32) -> f32 {
    (1.0 - (distance / range).powi(4)).clamp(0.0, 1.0).powi(2)
}

/// The GGX distribution times the Smith visibility, written as in Appendix B of glTF 2.0.
pub fn specular_brdf(roughness: f32, n: Vec3, v: Vec3, l: Vec3) -> f32 {
    let (a2, h) = (roughness.powi(4), (v + l).normalize());
    let distribution = a2 / (PI * (n.dot(h).powi(2) * (a2 - 1.0) + 1.0).powi(2));
    let root = |cosine: f32| (a2 + (1.0 - a2) * cosine * cosine).sqrt();
    distribution * 0.5 / (n.dot(l) * root(n.dot(v)) + n.dot(v) * root(n.dot(l)))
}

/// A PBR material's BRDF, with the specular, IOR and clearcoat extensions, times the light's
/// cosine.
pub fn gltf_reflectance(material: &Material, n: Vec3, v: Vec3, l: Vec3) -> Vec3 {
    let schlick = |f0: Vec3, cosine: f32| f0 + (1.0 - f0) * (1.0 - cosine).powi(5);
    let (v_dot_h, specular) = (
        v.dot((v + l).normalize()),
        specular_brdf(material.roughness, n, v, l),
    );
    let f0 = (((material.ior - 1.0) / (material.ior + 1.0)).powi(2) * material.specular_color)
        .min(Vec3::ONE);
    let fresnel = material.specular * schlick(f0, v_dot_h);
    let dielectric = (1.0 - fresnel.max_element()) * material.albedo / PI + fresnel * specular;
    let base = dielectric.lerp(
        schlick(material.albedo, v_dot_h) * specular,
        material.metallic,
    );
    let coat = Vec3::splat(specular_brdf(
        material.clearcoat_roughness.max(0.05),
        n,
        v,
        l,
    ));
    base.lerp(
        coat,
        material.clearcoat * schlick(Vec3::splat(0.04), n.dot(v)).x,
    ) * n.dot(l)
}
