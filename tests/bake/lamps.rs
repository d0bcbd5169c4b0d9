//! Lights with a surface, a pattern or layers.

use std::f32::consts::PI;

use lampwick::{
    Appearance, Bake, BakeError, Cookie, DirectionalLight, FullyBaked, Layers, Mesh, Parent,
    PointLight, RectLight, SpotLight, Transform, TubeLight,
    glam::{Quat, Vec2, Vec3, vec2, vec3},
    hecs::DynamicBundle,
};

use super::{bake, lamp, matte, settings};
use crate::{
    import::ies,
    render::{
        fixtures::{glowing, inside_out},
        patterns::{askew, lopsided, waves},
        rig::{EXPOSURE, Rig, assert_near},
        scenery::unlit,
    },
};

/// A floor that bounces nothing back to itself.
fn floor() -> Rig {
    let mut rig = Rig::overhead(2.0);
    rig.add(
        Mesh::plane(Vec2::splat(2.4)),
        matte(Vec3::ONE),
        Transform::IDENTITY,
    );
    rig
}

#[track_caller]
fn assert_bakes_as_it_is_drawn(rig: &mut Rig, light: impl DynamicBundle) {
    let light = rig.world.spawn(light);
    let live = rig.draw();
    rig.world.insert_one(light, FullyBaked).unwrap();
    rig.bake(&settings(0.06, 128));
    let baked = rig.draw();
    assert_eq!(rig.stats().lights, 0);
    let brightest = live
        .pixels
        .iter()
        .map(|pixel| pixel.max_element())
        .fold(0.0, f32::max);
    for pixel in live.places() {
        let (baked, live) = (baked.at(pixel), live.at(pixel));
        assert!(
            baked.abs_diff_eq(live, 0.04 * brightest),
            "{pixel}: baked {baked}, live {live}"
        );
    }
    assert!(
        live.mean() > 0.05 && (baked.mean() / live.mean() - 1.0).abs() < 0.02,
        "{}, {}",
        baked.mean(),
        live.mean()
    );
    Bake::remove(&mut rig.world, &mut rig.assets);
    rig.world.despawn(light).unwrap();
}

#[test]
fn surfaces_bake_as_they_are_drawn_with_the_same_window() {
    let (rig, above) = (&mut floor(), askew(vec3(0.1, 0.8, -0.2)));
    for range in [f32::INFINITY, 1.4] {
        assert_bakes_as_it_is_drawn(
            rig,
            (
                above,
                PointLight {
                    radius: 0.6,
                    range,
                    ..Default::default()
                },
            ),
        );
        assert_bakes_as_it_is_drawn(
            rig,
            (
                above,
                TubeLight {
                    range,
                    radius: 0.05,
                    ..Default::default()
                },
            ),
        );
        assert_bakes_as_it_is_drawn(
            rig,
            (
                above,
                RectLight {
                    range,
                    size: vec2(1.5, 0.6),
                    ..Default::default()
                },
            ),
        );
    }
    let spot = SpotLight {
        radius: 0.4,
        inner_angle: 0.0,
        outer_angle: 1.2,
        ..Default::default()
    };
    assert_bakes_as_it_is_drawn(rig, (above, spot));
    // Half of this one is under the floor.
    assert_bakes_as_it_is_drawn(
        rig,
        (Transform::from_xyz(0.0, 0.0, 1.3), RectLight::default()),
    );
}

#[test]
fn a_spot_with_no_size_bakes_as_it_is_drawn_through_a_model_that_casts_no_shadow() {
    let rig = &mut floor();
    let root = rig.world.spawn((Appearance {
        cast_shadows: false,
        ..Default::default()
    },));
    // It faces down, so the camera sees through it.
    let below = Transform::from_xyz(0.0, 1.0, 0.0).with_rotation(Quat::from_rotation_x(PI));
    let roof = rig.add(Mesh::plane(Vec2::ONE), matte(Vec3::ZERO), below);
    rig.world.insert_one(roof, Parent(root)).unwrap();
    let spot = SpotLight {
        inner_angle: 0.0,
        cast_shadows: true,
        ..Default::default()
    };
    assert_bakes_as_it_is_drawn(
        rig,
        (askew(vec3(0.1, 2.0, -0.2)).with_scale(Vec3::ZERO), spot),
    );
}

#[test]
fn patterns_bake_as_they_are_drawn() {
    let (rig, above) = (&mut floor(), askew(vec3(0.1, 2.0, -0.2)));
    let (cookie, profile) = (
        Cookie {
            size: vec2(3.0, 2.0),
            ..rig.cookie([40, 30], waves)
        },
        ies::profile(lopsided),
    );
    assert_bakes_as_it_is_drawn(rig, (above, DirectionalLight::default(), cookie));
    assert_bakes_as_it_is_drawn(rig, (above, PointLight::default(), cookie));
    assert_bakes_as_it_is_drawn(rig, (above, PointLight::default(), profile.clone()));
    assert_bakes_as_it_is_drawn(
        rig,
        (
            above,
            SpotLight {
                inner_angle: 0.0,
                ..Default::default()
            },
            cookie,
            profile,
        ),
    );
}

/// Whatever its lights, the bounced light in a sphere is even: `Φ / 4πR² · ρ² / π(1 − ρ)` for their
/// flux `Φ`.
#[test]
fn every_kind_of_lamp_bounces_its_lumens() {
    let (mut rig, place, range) = (
        Rig::in_a_sphere(matte(Vec3::splat(0.5))),
        askew(Vec3::X * 0.3),
        f32::INFINITY,
    );
    let profile = ies::profile(lopsided);
    let shaped = PointLight {
        color: Vec3::Z,
        intensity: profile.peak_candela() * 50.0 / profile.lumens(),
        ..lamp(0.0)
    };
    rig.world.spawn((
        place,
        RectLight {
            color: Vec3::X,
            range,
            ..Default::default()
        }
        .with_lumens(100.0),
    ));
    rig.world.spawn((
        place,
        TubeLight {
            color: Vec3::Y,
            range,
            ..Default::default()
        }
        .with_lumens(100.0),
    ));
    rig.world.spawn((
        place,
        PointLight {
            cast_shadows: false,
            ..shaped
        },
        profile,
    ));
    rig.world.spawn((
        place,
        PointLight {
            color: Vec3::Z,
            range,
            radius: 0.8,
            ..Default::default()
        }
        .with_lumens(50.0),
    ));
    let direct = rig.draw();
    rig.bake(&settings(0.5, 256));
    let bounced = rig
        .draw()
        .pixels
        .iter()
        .zip(&direct.pixels)
        .map(|(all, direct)| all - direct)
        .sum::<Vec3>();
    assert_near(
        bounced / direct.pixels.len() as f32,
        Vec3::splat(100.0 / (16.0 * PI) * 0.5 / PI * EXPOSURE),
        0.02,
    );
}

/// Under the edge of a screen that hides half of a lamp, half of its light is left.
#[test]
fn a_surface_casts_a_penumbra_and_is_not_blocked_by_its_own_mesh() {
    let mut rig = floor();
    let above = Transform::from_xyz(0.0, 2.0, 0.0).looking_along(Vec3::NEG_Y);
    rig.world.spawn((
        above,
        RectLight {
            color: Vec3::X,
            ..Default::default()
        },
        FullyBaked,
    ));
    rig.world.spawn((
        above,
        TubeLight {
            color: Vec3::Y,
            ..Default::default()
        },
        FullyBaked,
    ));
    rig.world.spawn((
        above,
        PointLight {
            color: Vec3::Z,
            radius: 0.5,
            ..Default::default()
        },
        FullyBaked,
    ));
    let open = rig.draw().center();
    rig.aim(Transform::from_xyz(0.0, 0.5, 0.0).looking_along(Vec3::NEG_Y));
    rig.add(
        Mesh::plane(Vec2::splat(2.0)),
        matte(Vec3::ZERO),
        Transform::from_xyz(1.0, 1.0, 0.0),
    );
    rig.add(Mesh::quad(Vec2::ONE), matte(Vec3::ZERO), above);
    rig.bake(&settings(0.1, 256));
    assert_near(rig.draw().center(), 0.5 * open, 0.04);
}

#[test]
fn a_lamp_shines_on_and_is_blocked_by_only_its_layers() {
    let mut rig = Rig::overhead(4.0);
    rig.aim(Transform::from_xyz(0.0, 0.5, 0.0).looking_along(Vec3::NEG_Y));
    let second = rig.world.spawn((Transform::IDENTITY, Layers(2)));
    let mut tile = |x: f32, y: f32, size: Vec2, albedo| {
        rig.add(
            Mesh::plane(size),
            matte(albedo),
            Transform::from_xyz(x, y, 0.0),
        )
    };
    // The left tile is on the first layer, the right one on the second, and a roof over both on the
    // third.
    let [_, right] = [-1.0, 1.0].map(|x| tile(x, 0.0, Vec2::splat(2.0), Vec3::ONE));
    let roof = tile(0.0, 1.0, Vec2::splat(5.0), Vec3::ZERO);
    rig.world.insert_one(right, Parent(second)).unwrap();
    rig.world.insert_one(roof, Layers(4)).unwrap();
    let suns = [Vec3::X, Vec3::Y, Vec3::Z].map(|color| {
        let sun = rig.sun(Vec3::NEG_Y);
        rig.get::<DirectionalLight>(sun).color = color;
        rig.world.insert_one(sun, FullyBaked).unwrap();
        sun
    });
    rig.world.insert_one(suns[0], Layers::FIRST).unwrap();
    rig.world.insert_one(suns[1], Parent(second)).unwrap();
    rig.bake(&settings(0.25, 16));
    let picture = rig.draw();
    for (x, color) in [
        (-1.0, Vec3::X),
        (-0.1, Vec3::X),
        (0.1, Vec3::Y),
        (1.0, Vec3::Y),
    ] {
        assert_near(picture.at(rig.pixel_of(Vec3::X * x)), color, 0.01);
    }
}

#[test]
fn a_live_lamp_bounces_only_off_its_layers() {
    let mut rig = Rig::in_a_sphere(matte(Vec3::splat(0.5)));
    for (color, layers) in [(Vec3::X, Layers(3)), (Vec3::Y, Layers(2))] {
        rig.world.spawn((
            Transform::IDENTITY,
            PointLight {
                color,
                cast_shadows: false,
                ..lamp(5.0)
            },
            layers,
        ));
    }
    rig.bake(&settings(0.5, 256));
    assert_near(
        rig.draw().center(),
        Vec3::X * 5.0 / 4.0 / PI * EXPOSURE,
        0.04,
    );
}

#[test]
fn a_fully_baked_tube_must_stay_as_it_was_and_odd_lamps_bake_cleanly() {
    let mut rig = floor();
    let tube = rig.world.spawn((
        Transform::from_xyz(0.0, 1.0, 0.0),
        TubeLight::default(),
        FullyBaked,
    ));
    for size in [0.0, 1e-20, 1.0, 1e6, 1e30, -1.0, f32::NAN] {
        let cookie = Cookie {
            size: Vec2::splat(size),
            ..rig.cookie([2, 2], waves)
        };
        for scale in [Vec3::ONE, Vec3::ZERO, Vec3::Z] {
            let lights = (
                RectLight {
                    size: Vec2::splat(size),
                    ..Default::default()
                },
                TubeLight {
                    length: size,
                    radius: size,
                    ..Default::default()
                },
                PointLight {
                    radius: size,
                    ..Default::default()
                },
                DirectionalLight::default(),
            );
            let entity = rig.world.spawn(lights);
            rig.world
                .insert(
                    entity,
                    (
                        Transform {
                            scale,
                            ..Transform::IDENTITY
                        },
                        cookie,
                        FullyBaked,
                    ),
                )
                .unwrap();
        }
    }
    let baked = Bake::from_bytes(
        &bake(&rig.world, &rig.assets, &settings(0.5, 16))
            .unwrap()
            .to_bytes(),
    )
    .unwrap();
    baked.apply(&mut rig.world, &mut rig.assets).unwrap();
    rig.get::<Transform>(tube).rotation = Quat::from_rotation_z(0.5);
    assert!(matches!(
        baked.apply(&mut rig.world, &mut rig.assets),
        Err(BakeError::OtherLights(1))
    ));
}

#[test]
fn a_bulb_and_a_sky_dome_block_nothing_in_a_bake_and_an_iron_box_does() {
    let (rig, above) = (&mut floor(), Transform::from_xyz(1.5, 1.0, 0.0));
    let bulb = rig.add(Mesh::sphere(0.1, 16), glowing(), above);
    assert_bakes_as_it_is_drawn(rig, (above, lamp(10.0)));
    rig.add(
        inside_out(Mesh::sphere(50.0, 8)),
        unlit(Vec3::ZERO),
        Transform::IDENTITY,
    );
    assert_bakes_as_it_is_drawn(
        rig,
        (
            Transform::IDENTITY.looking_along(Vec3::NEG_Y),
            DirectionalLight::default(),
        ),
    );
    rig.material(bulb).emission = Vec3::ZERO;
    rig.world.spawn((above, lamp(10.0), FullyBaked));
    rig.bake(&settings(0.06, 16));
    assert_eq!(rig.draw().mean(), 0.0);
}

#[test]
fn a_thousand_lamps_bake_as_they_are_drawn_when_few_are_near() {
    let (mut rig, rng) = (floor(), &mut fastrand::Rng::with_seed(1));
    let lamps: Vec<_> = (0..1024)
        .map(|number| {
            let reach = if number < 4 { 1.0 } else { 40.0 };
            let place =
                Transform::from_xyz(reach * (rng.f32() - 0.5), 0.8, reach * (rng.f32() - 0.5));
            rig.world.spawn((
                place,
                PointLight {
                    intensity: 0.3,
                    range: 8.0,
                    ..Default::default()
                },
            ))
        })
        .collect();
    let live = rig.draw();
    for lamp in lamps {
        rig.world.insert_one(lamp, FullyBaked).unwrap();
    }
    rig.bake(&settings(0.06, 64));
    let baked = rig.draw();
    assert_eq!(rig.stats().lights, 0);
    assert!(live.mean() > 0.05 && baked.share_unlike(&live, 0.05) < 0.01);
}
