//! What is hidden isn't drawn, and nothing that shows is left out.

use fastrand::Rng;
use lampwick::{
    AlphaMode, AmbientLight, DebugView, Layers, Material, Mesh, PointLight, Projection, Texture,
    Transform,
    glam::{Quat, Vec2, Vec3, vec2, vec3},
    hecs::Entity,
};

use super::{rig::*, scenery::*};

/// A camera at the origin, a wall 4 m before it that fills its view, and a red ball behind that.
fn walled_off(wall: Material) -> (Rig, Entity) {
    let mut rig = Rig::new();
    rig.aim(Transform::IDENTITY);
    rig.add(
        Mesh::sphere(0.5, 8),
        unlit(Vec3::X),
        Transform::from_xyz(0.0, 0.0, -8.0),
    );
    let wall = rig.add(
        Mesh::quad(Vec2::splat(20.0)),
        wall,
        Transform::from_xyz(0.0, 0.0, -4.0),
    );
    (rig, wall)
}

fn assert_culling_changes_nothing(rig: &mut Rig, context: impl std::fmt::Debug) {
    let mut all = rig.twin();
    all.settings.cull_occluded = false;
    let picture = rig.draw();
    assert!(picture == rig.draw_view(&mut all), "{context:?}");
}

#[test]
fn after_any_cut_the_picture_is_that_of_all_meshes() {
    let (mut occluded, mut drawn) = (0, 0);
    for seed in 0..12 {
        let (mut rig, rng) = (Rig::random(seed, 0), &mut Rng::with_seed(seed));
        rig.view.settings.path = PATHS[seed as usize % 2];
        rig.world.spawn((AmbientLight::default(),));
        let far_off = Vec3::X * [0.0, 20_000.0][seed as usize / 6];
        for _ in 0..8 {
            let place = spot_above_ground(rng).with_scale(vector(rng, -1.5, 1.5));
            let material = Material {
                double_sided: rng.bool(),
                ..unlit(vector(rng, 0.0, 1.0))
            };
            let mesh = [
                Mesh::quad(Vec2::splat(8.0)),
                Mesh::cuboid(vec3(6.0, 6.0, 0.3)),
            ];
            rig.add(mesh[rng.usize(..2)].clone(), material, place);
        }
        let crumb = (
            rig.assets.add(Mesh::cuboid(Vec3::splat(0.15))),
            rig.assets.add(unlit(Vec3::ONE)),
        );
        rig.world
            .spawn_batch((0..400).map(|_| (spot_above_ground(rng), crumb.0, crumb.1)))
            .for_each(drop);
        rig.world
            .query_mut::<&mut Transform>()
            .into_iter()
            .for_each(|place| place.translation += far_off);
        for cut in 0..8 {
            let eye = spot_above_ground(rng);
            rig.aim(
                Transform::from_translation(eye.translation + far_off).with_rotation(eye.rotation),
            );
            assert_culling_changes_nothing(&mut rig, (seed, cut));
            occluded += rig.stats().meshes_occluded;
            drawn += rig.stats().meshes_drawn;
        }
    }
    assert!(occluded > drawn / 8, "{occluded} against {drawn}");
}

#[test]
fn a_wall_hides_what_is_behind_it_from_the_first_frame() {
    let flat = Projection::Orthographic {
        height: 6.0,
        near: 0.0,
        far: 40.0,
    };
    for projection in [Projection::default(), flat] {
        let (mut rig, _) = walled_off(unlit(Vec3::Y));
        rig.camera().projection = projection;
        assert_eq!(rig.draw().center(), Vec3::Y);
        let stats = rig.stats();
        assert_eq!(
            (
                stats.meshes,
                stats.meshes_drawn,
                stats.meshes_occluded,
                stats.triangles
            ),
            (2, 1, 1, 2)
        );
        assert_eq!(rig.draw_on_webgl().center(), Vec3::Y);
        rig.view.settings.debug = Some(DebugView::Occluded);
        assert_eq!(rig.draw().center(), Vec3::X);
    }
}

#[test]
fn what_can_be_seen_through_hides_nothing() {
    let changes: [fn(&mut Rig, Entity); 5] = [
        |rig, wall| {
            (rig.material(wall).alpha_mode, rig.material(wall).opacity) = (AlphaMode::Blend, 0.1)
        },
        |rig, wall| {
            *rig.material(wall) = Material {
                transmission: 1.0,
                albedo: Vec3::ONE,
                ..Default::default()
            }
        },
        |rig, wall| {
            let hole = rig.assets.add(Texture::from_fn(1, 1, |_, _| [0; 4]));
            let material = rig.material(wall);
            (material.maps.albedo, material.alpha_mode) = (Some(hole.into()), AlphaMode::Mask(0.5));
        },
        |rig, wall| rig.get::<Transform>(wall).rotation = Quat::from_rotation_y(3.0),
        |rig, wall| {
            rig.world.insert_one(wall, Layers(2)).unwrap();
            rig.world.insert_one(rig.view.camera, Layers(1)).unwrap();
        },
    ];
    for (number, change) in changes.into_iter().enumerate() {
        let (mut rig, wall) = walled_off(unlit(Vec3::Y));
        rig.draw();
        change(&mut rig, wall);
        assert!(rig.draw().center().x > 0.5, "{number}");
    }
}

#[test]
fn a_slit_one_pixel_wide_stays_open() {
    let (mut rig, wall) = walled_off(unlit(Vec3::Y));
    let other = rig.add(
        Mesh::quad(vec2(20.0, 20.0)),
        unlit(Vec3::Y),
        Transform::IDENTITY,
    );
    rig.draw();
    let pixel = 1.0 / (rig.view.project(vec3(1.0, 0.0, -4.0)).unwrap().x - 80.0);
    for step in 0..12 {
        let left = pixel * (0.37 * step as f32 - 2.1);
        *rig.get(wall) = Transform::from_xyz(left - 10.0, 0.0, -4.0);
        *rig.get(other) = Transform::from_xyz(left + pixel + 10.0, 0.0, -4.0);
        assert!(rig.draw().pixels.contains(&Vec3::X), "{step}");
    }
}

#[test]
fn a_hidden_caster_keeps_its_shadow() {
    let mut rig = Rig::new();
    rig.aim(Transform::from_xyz(0.0, 2.0, 6.0).looking_at(Vec3::ZERO));
    rig.floor(white_matte());
    rig.block(vec3(-2.5, 2.0, 2.0), vec3(4.0, 4.0, 0.2));
    rig.block(vec3(-3.0, 1.0, -1.0), Vec3::splat(0.6));
    rig.sun(vec3(4.0, -1.0, 0.0));
    let picture = rig.draw();
    assert_eq!(rig.stats().meshes_occluded, 1);
    let at = |point| picture.at(rig.pixel_of(point)).x;
    assert!(at(vec3(1.0, 0.0, -1.0)) == 0.0 && at(vec3(1.0, 0.0, 0.5)) > 0.2);
}

#[test]
fn facing_a_wall_spares_the_shadows_of_all_behind_it() {
    let (mut rig, rng) = (Rig::new(), &mut Rng::with_seed(1));
    rig.aim(Transform::from_xyz(0.0, 1.5, 14.0));
    rig.floor(white_matte());
    rig.block(vec3(0.0, 2.0, 12.0), vec3(8.0, 4.0, 0.2));
    (0..200).for_each(|_| _ = rig.random_shape(rng));
    let lamp = PointLight {
        range: 3.0,
        cast_shadows: true,
        ..Default::default()
    };
    rig.world.spawn((Transform::from_xyz(0.0, 1.0, 0.0), lamp));
    let sun = rig.sun(vec3(0.2, -1.0, -0.4));
    for _ in 0..3 {
        rig.get::<Transform>(sun).rotation *= Quat::from_rotation_x(0.05);
        assert!(rig.draw().mean() > 0.1);
        // The floor and the wall, in the picture and in each cascade.
        assert!(
            rig.stats().triangles <= 5 * 14 && rig.stats().shadow_views <= 4,
            "{:?}",
            rig.stats()
        );
    }
}
