//! Probes, as they light what moves.

use std::f32::consts::PI;

use lampwick::{
    BakeSettings, Environment, FullyBaked, Mesh, Movable, Panorama, Parent, ProbeVolume, Transform,
    glam::{Vec2, Vec3, vec3},
};

use super::{lamp, matte, settings};
use crate::render::rig::{EXPOSURE, Rig, assert_near};

/// The walls of a sphere with a lamp in the middle have one luminance, so a white surface in it has
/// that too.
#[test]
fn probes_hold_the_light_of_a_hollow_sphere() {
    let albedo = vec3(0.7, 0.5, 0.2);
    let mut rig = Rig::in_a_sphere(matte(albedo));
    rig.world.spawn((Transform::IDENTITY, lamp(5.0)));
    // It faces away from the lamp. Were it baked in, it would darken the sphere.
    let mover = rig
        .world
        .spawn((Transform::from_xyz(0.0, 0.0, 0.2), Movable));
    let card = rig.add(Mesh::quad(Vec2::ONE), matte(Vec3::ONE), Transform::IDENTITY);
    rig.world.insert_one(card, Parent(mover)).unwrap();
    rig.bake(&BakeSettings {
        probes: 100,
        ..settings(1.0, 256)
    });
    for picture in rig.draw_every_way() {
        assert_near(
            picture.center(),
            5.0 / 4.0 * albedo / PI / (1.0 - albedo) * EXPOSURE,
            0.04,
        );
    }
}

#[test]
fn probes_follow_the_normal_and_leave_the_environment_to_what_is_outside() {
    let mut rig = Rig::overhead(1.0);
    rig.world
        .spawn((Environment::from(Panorama::from_fn(16, |_| Vec3::Z * 0.5)),));
    rig.block(vec3(0.0, -500.0, 0.0), Vec3::ONE);
    rig.world.spawn((
        Transform::IDENTITY,
        ProbeVolume {
            size: Vec3::splat(4.0),
            spacing: 2.0,
        },
    ));
    let sun = rig.sun(vec3(-1.0, -1.0, 0.0));
    rig.world.insert_one(sun, FullyBaked).unwrap();
    rig.bake(&settings(1.0, 256));
    let ball = rig.add(Mesh::sphere(0.5, 32), matte(Vec3::ONE), Transform::IDENTITY);
    let sky = Vec3::Z * 0.5 * EXPOSURE;
    let picture = rig.draw();
    for pixel in [[32, 32], [52, 32], [22, 32], [40, 50]].map(Into::into) {
        let flat = 2.0 * rig.ground_at(pixel);
        let normal = flat.with_y((1.0 - flat.length_squared()).sqrt());
        assert_near(
            picture.at(pixel),
            sky + normal.dot(vec3(1.0, 1.0, 0.0).normalize()),
            0.04,
        );
    }
    *rig.get(ball) = Transform::from_xyz(0.0, 5.0, 0.0);
    rig.draw_every_way()
        .iter()
        .for_each(|picture| assert_near(picture.center(), sky, 0.02));
}

#[test]
fn probes_leak_through_no_wall() {
    let (mut rig, light) = Rig::beside_a_floodlight();
    rig.world.insert_one(light, FullyBaked).unwrap();
    // Probes lie at x = ±0.5 in the room, and at x = 1.5 in the floodlight.
    rig.world.spawn((
        Transform::from_xyz(0.0, 1.0, 0.0),
        ProbeVolume {
            size: vec3(4.0, 2.0, 4.0),
            spacing: 1.0,
        },
    ));
    rig.bake(&settings(0.14, 4));
    let ball = rig.add(Mesh::sphere(0.2, 16), matte(Vec3::ONE), Transform::IDENTITY);
    let mut look_at_ball = |place: Vec3, eye: Vec3| {
        *rig.get(ball) = Transform::from_translation(place);
        rig.aim(Transform::from_translation(eye).looking_at(place));
        rig.draw()
            .pixels
            .iter()
            .map(|pixel| pixel.max_element())
            .fold(0.0, f32::max)
    };
    let outside = look_at_ball(vec3(1.6, 1.0, 0.0), vec3(2.0, 1.0, 0.0));
    for place in [
        vec3(0.79, 1.0, 0.0),
        vec3(0.79, 0.21, 0.79),
        vec3(0.7, 1.7, -0.4),
    ] {
        let inside = look_at_ball(place, vec3(0.9, 1.0, place.z - 0.6_f32.copysign(place.z)));
        assert!(
            outside > 100.0 && inside < 2e-4 * outside,
            "{inside} at {place}, and {outside} outside"
        );
    }
}

#[test]
fn a_probe_inside_a_block_darkens_nothing() {
    let mut rig = Rig::overhead(0.2);
    rig.world
        .spawn((Environment::from(Panorama::from_fn(16, |_| Vec3::ONE)),));
    rig.block(Vec3::ZERO, Vec3::splat(0.8));
    rig.world.spawn((
        Transform::IDENTITY,
        ProbeVolume {
            size: Vec3::splat(3.0),
            spacing: 1.0,
        },
    ));
    rig.bake(&settings(0.4, 128));
    rig.add(
        Mesh::plane(Vec2::splat(0.5)),
        matte(Vec3::ONE),
        Transform::from_xyz(0.0, 0.41, 0.0),
    );
    assert_near(rig.draw().center(), Vec3::splat(EXPOSURE), 0.03);
}
