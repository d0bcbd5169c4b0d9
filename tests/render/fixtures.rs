//! The meshes that show a light or the sky don't block the light.

use lampwick::{
    Appearance, Material, Mesh, PointLight, Transform,
    glam::{Quat, Vec2, Vec3, vec3},
    hecs::Entity,
};

use super::{rig::*, scenery::*};

pub fn glowing() -> Material {
    Material {
        emission: Vec3::splat(1e-3),
        ..white_matte()
    }
}

pub fn inside_out(mut mesh: Mesh) -> Mesh {
    mesh.indices.reverse();
    mesh.normals
        .iter_mut()
        .for_each(|normal| *normal = -*normal);
    mesh
}

/// The camera is under all that is added at the lamp.
fn under_a_lamp() -> (Rig, Transform) {
    let (mut rig, place) = (Rig::new(), Transform::from_xyz(0.0, 4.0, 0.0));
    rig.aim(Transform::from_xyz(0.0, 1.0, 0.0).looking_along(Vec3::NEG_Y));
    rig.floor(white_matte());
    rig.world.spawn((
        place,
        PointLight {
            cast_shadows: true,
            ..Default::default()
        },
    ));
    (rig, place.with_rotation(Quat::from_rotation_x(0.4)))
}

#[test]
fn a_glowing_mesh_around_a_lamp_lets_it_through_and_an_iron_one_does_not() {
    let (mut rig, place) = under_a_lamp();
    let bare = rig.draw();
    for (mesh, material, passes) in [
        (Mesh::sphere(0.1, 16), glowing(), true),
        (Mesh::sphere(0.1, 16), unlit(Vec3::ONE), true),
        (
            inside_out(Mesh::sphere(0.1, 16)),
            Material {
                double_sided: true,
                ..glowing()
            },
            true,
        ),
        (Mesh::sphere(2.5, 16), glowing(), true),
        (Mesh::cuboid(Vec3::splat(0.3)), Material::default(), false),
        // A room with a glowing sign in it.
        (inside_out(Mesh::cuboid(Vec3::splat(3.0))), glowing(), false),
    ] {
        let bulb = rig.add(mesh, material, place);
        for picture in rig.draw_every_way() {
            assert_near(picture.center(), bare.center() * f32::from(passes), 0.01);
        }
        rig.world.despawn(bulb).unwrap();
    }
}

#[test]
fn a_bulb_blocks_other_lights_and_its_own_once_it_goes_dark() {
    let (mut rig, place) = under_a_lamp();
    let bare = rig.draw().center();
    rig.sun(Vec3::NEG_Y);
    let bulb: Entity = rig.add(Mesh::sphere(0.3, 16), white_matte(), place);
    for (emission, expected) in [
        (Vec3::ONE, bare),
        (Vec3::ZERO, Vec3::ZERO),
        (Vec3::ONE, bare),
    ] {
        rig.world
            .insert_one(
                bulb,
                Appearance {
                    emission,
                    ..Default::default()
                },
            )
            .unwrap();
        assert_near(rig.draw().center(), expected, 0.01);
    }
}

#[test]
fn only_the_back_of_an_unlit_one_sided_surface_lets_the_sun_through() {
    let mut rig = Rig::new();
    rig.floor(white_matte());
    rig.sun(Vec3::NEG_Y);
    let (roof, high) = (
        Mesh::plane(Vec2::splat(90.0)),
        Transform::from_xyz(0.0, 20.0, 0.0),
    );
    for (mesh, material, place, lit) in [
        (
            inside_out(Mesh::sphere(400.0, 24)),
            unlit(Vec3::Z),
            Transform::IDENTITY,
            1.0,
        ),
        (
            inside_out(Mesh::sphere(400.0, 24)),
            unlit(Vec3::Z),
            Transform::IDENTITY.with_scale(vec3(-1.0, 1.0, 1.0)),
            1.0,
        ),
        (inside_out(roof.clone()), white_matte(), high, 0.0),
        (
            inside_out(roof.clone()),
            Material {
                double_sided: true,
                ..unlit(Vec3::Z)
            },
            high,
            0.0,
        ),
        (roof, unlit(Vec3::Z), high, 0.0),
    ] {
        let cover = rig.add(mesh, material, place);
        rig.draw_every_way()
            .iter()
            .for_each(|picture| assert_near(picture.center(), Vec3::splat(lit), 0.01));
        rig.world.despawn(cover).unwrap();
    }
}
