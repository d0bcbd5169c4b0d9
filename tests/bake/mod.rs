//! The baker, its files, and the pictures that they give.

mod files;
mod lamps;
mod lightmaps;
mod probes;

use std::ops::ControlFlow;

use lampwick::{
    Assets, Bake, BakeError, BakeSettings, Material, Mesh, PointLight, Transform,
    glam::{Vec2, Vec3, vec3},
    hecs::{Entity, World},
};

use crate::render::{rig::Rig, scenery::white_matte};

fn settings(texel_size: f32, samples: u32) -> BakeSettings {
    BakeSettings {
        texel_size: Some(texel_size),
        samples,
        probes: 0,
        seed: 1,
    }
}

fn bake(world: &World, assets: &Assets, settings: &BakeSettings) -> Result<Bake, BakeError> {
    Bake::new(world, assets, settings, |_| ControlFlow::Continue(()))
}

fn matte(albedo: Vec3) -> Material {
    Material {
        albedo,
        ..white_matte()
    }
}

fn lamp(intensity: f32) -> PointLight {
    PointLight {
        intensity,
        range: f32::INFINITY,
        cast_shadows: true,
        ..Default::default()
    }
}

impl Rig {
    /// Bakes, and applies what a file would give back.
    fn bake(&mut self, settings: &BakeSettings) {
        let bytes = bake(&self.world, &self.assets, settings)
            .unwrap()
            .to_bytes();
        Bake::from_bytes(&bytes)
            .unwrap()
            .apply(&mut self.world, &mut self.assets)
            .unwrap();
    }

    /// A sphere of radius 2 that faces inwards, with the camera in it.
    fn in_a_sphere(material: Material) -> Self {
        let mut mesh = Mesh::sphere(2.0, 48);
        mesh.indices.reverse();
        mesh.normals
            .iter_mut()
            .for_each(|normal| *normal = -*normal);
        let mut rig = Self::new();
        rig.size = (64, 48).into();
        rig.add(mesh, material, Transform::IDENTITY);
        rig.aim(Transform::from_xyz(0.3, 0.5, 1.5).looking_at(Vec3::ZERO));
        rig
    }

    /// A sealed, unlit room, 2 m wide inside, whose floor runs on under its walls to a floodlight.
    /// Returns the light.
    fn beside_a_floodlight() -> (Self, Entity) {
        let mut rig = Self::new();
        rig.add(
            Mesh::plane(Vec2::splat(5.0)),
            matte(Vec3::splat(0.7)),
            Transform::IDENTITY,
        );
        for side in [-1.1, 1.1] {
            rig.block(vec3(side, 1.0, 0.0), vec3(0.2, 2.2, 2.4));
            rig.block(vec3(0.0, 1.0, side), vec3(2.4, 2.2, 0.2));
        }
        rig.block(vec3(0.0, 2.1, 0.0), vec3(2.4, 0.2, 2.4));
        rig.aim(Transform::from_xyz(-0.8, 1.0, 0.3).looking_at(vec3(1.0, 0.5, 0.0)));
        let light = rig
            .world
            .spawn((Transform::from_xyz(2.2, 1.0, 0.0), lamp(1000.0)));
        (rig, light)
    }
}
