//! The room, and the still life in it.

use std::f32::consts::FRAC_PI_2;

use anyhow::Result;
use lampwick::{
    CustomSurface, Handle, Layers, Material, Mesh, Name, SurfaceShader, Transform,
    glam::{Quat, Vec2, Vec3, vec2, vec3},
};

use super::layers::{SET, SUBJECT};
use crate::stage::Stage;

/// The back wall's z.
pub const WALL: f32 = -3.4;
/// The middle of the sculpture.
pub const FOCUS: Vec3 = vec3(0.0, 1.5, 0.0);
/// The height of the round stage.
pub const DAIS: f32 = 0.12;

/// Spawns the set, and returns the sculpture's material.
pub fn build(stage: &mut Stage) -> Result<Handle<Material>> {
    spawn_props(stage);
    spawn_sculpture(stage)
}

fn spawn_props(Stage { world, assets, .. }: &mut Stage) {
    let metal = |albedo, roughness| Material {
        metallic: 1.0,
        ..paint(albedo, roughness)
    };
    let (plaster, gold) = (
        paint(Vec3::splat(0.7), 0.7),
        metal(vec3(1.0, 0.72, 0.3), 0.25),
    );
    let at = |x, height, z| Transform::from_xyz(x, DAIS + height, z);
    let upright = Quat::from_rotation_y(-0.6) * Quat::from_rotation_x(FRAC_PI_2);
    for (name, mesh, material, place) in [
        (
            "floor",
            Mesh::plane(Vec2::splat(40.0)),
            paint(vec3(0.05, 0.052, 0.06), 0.24),
            Transform::IDENTITY,
        ),
        (
            "wall",
            Mesh::quad(vec2(40.0, 16.0)),
            paint(vec3(0.2, 0.23, 0.28), 0.85),
            Transform::from_xyz(0.0, 8.0, WALL),
        ),
        (
            "dais",
            Mesh::cylinder(1.9, DAIS, 96),
            paint(vec3(0.3, 0.3, 0.32), 0.45),
            at(0.0, -DAIS / 2.0, 0.0),
        ),
        (
            "plinth",
            Mesh::cylinder(0.4, 0.75, 64),
            plaster.clone(),
            at(0.0, 0.375, 0.0),
        ),
        (
            "block",
            Mesh::cuboid(vec3(0.55, 0.4, 0.55)),
            plaster,
            at(-1.05, 0.2, 0.3).with_rotation(Quat::from_rotation_y(0.5)),
        ),
        (
            "red ball",
            Mesh::sphere(0.27, 48),
            lacquer(vec3(0.6, 0.02, 0.015)),
            at(-1.05, 0.67, 0.3),
        ),
        (
            "ring",
            Mesh::torus(0.36, 0.1, 64),
            gold,
            at(1.1, 0.46, 0.15).with_rotation(upright),
        ),
        (
            "black ball",
            Mesh::sphere(0.2, 48),
            lacquer(Vec3::splat(0.01)),
            at(0.55, 0.2, 1.1),
        ),
        (
            "steel ball",
            Mesh::sphere(0.13, 48),
            metal(Vec3::splat(0.9), 0.2),
            at(-0.4, 0.13, 1.3),
        ),
    ] {
        world.spawn((
            Name(name.into()),
            place,
            assets.add(mesh),
            assets.add(material),
            SET,
        ));
    }
}

fn spawn_sculpture(Stage { world, assets, .. }: &mut Stage) -> Result<Handle<Material>> {
    let shader = assets.add(SurfaceShader::new(
        "sculpture.wgsl",
        include_str!("sculpture.wgsl"),
    )?);
    let custom = Some(CustomSurface {
        reach: 0.08,
        ..CustomSurface::new(shader)
    });
    let material = assets.add(Material {
        custom,
        ..lacquer(Vec3::ONE)
    });
    let (place, mesh) = (
        Transform::from_translation(FOCUS),
        assets.add(Mesh::sphere(0.6, 128)),
    );
    world.spawn((
        Name("sculpture".into()),
        place,
        mesh,
        material,
        Layers(SET.0 | SUBJECT.0),
    ));
    Ok(material)
}

fn paint(albedo: Vec3, roughness: f32) -> Material {
    Material {
        albedo,
        roughness,
        ..Default::default()
    }
}

fn lacquer(albedo: Vec3) -> Material {
    Material {
        clearcoat: 1.0,
        clearcoat_roughness: 0.04,
        ..paint(albedo, 0.4)
    }
}
