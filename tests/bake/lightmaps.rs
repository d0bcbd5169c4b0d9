//! Lightmaps, against closed forms.

use std::f32::consts::PI;

use fastrand::Rng;
use lampwick::{
    AlphaMode, Bake, Environment, FullyBaked, Handle, Map, Maps, Material, Mesh, Panorama,
    PointLight, SpotLight, Texture, Transform,
    glam::{Quat, Vec2, Vec3, Vec4, vec3},
    hecs::Entity,
};

use super::{lamp, matte, settings};
use crate::render::{
    rig::{EXPOSURE, PATHS, Picture, Rig, assert_near},
    scenery::vector,
};

#[track_caller]
fn assert_all_near(picture: &Picture, expected: Vec3, tolerance: f32) {
    picture
        .pixels
        .iter()
        .for_each(|&pixel| assert_near(pixel, expected, tolerance));
}

/// Every bounce in a sphere spreads evenly, so a lamp in the middle gives a luminance of
/// `I/R² · ρ/π / (1 − ρ)`.
#[test]
fn a_lamp_in_a_hollow_sphere_matches_the_closed_form_live_or_fully_baked() {
    let albedo = vec3(0.7, 0.5, 0.2);
    let direct = 5.0 / 4.0 * albedo / PI * EXPOSURE;
    let mut rig = Rig::in_a_sphere(matte(albedo));
    let light = rig.world.spawn((
        Transform::IDENTITY,
        PointLight {
            cast_shadows: false,
            ..lamp(5.0)
        },
    ));
    for live_lights in [1, 0] {
        rig.bake(&settings(0.3, 1024));
        for picture in rig.draw_every_way() {
            let mean = picture.pixels.iter().sum::<Vec3>() / picture.pixels.len() as f32;
            assert_near(mean, direct / (1.0 - albedo), 0.01);
            assert_all_near(&picture, direct / (1.0 - albedo), 0.03);
        }
        assert_eq!(rig.stats().lights, live_lights);
        rig.world.insert_one(light, FullyBaked).unwrap();
    }
    let carrier = rig.world.spawn((lampwick::Movable,));
    rig.world
        .insert_one(light, lampwick::Parent(carrier))
        .unwrap();
    rig.bake(&settings(0.3, 4));
    rig.draw();
    assert_eq!(
        rig.stats().lights,
        1,
        "a light that is carried about stays live"
    );
    Bake::remove(&mut rig.world, &mut rig.assets);
    assert_all_near(&rig.draw(), direct, 0.01);
}

/// A closed surface that glows all over has a luminance of `emission / (1 − ρ)`.
#[test]
fn emission_bounces_through_textured_albedo_and_is_explained() {
    let emission = vec3(0.2, 0.3, 0.4);
    let mut rig = Rig::in_a_sphere(matte(Vec3::ONE));
    // Code 188 is a half in sRGB.
    let albedo = Some(
        rig.assets
            .add(Texture::from_fn(2, 2, |_, _| [188, 0, 188, 255]))
            .into(),
    );
    let sphere = rig
        .world
        .query_mut::<Entity>()
        .with::<&Handle<Mesh>>()
        .into_iter()
        .next();
    *rig.material(sphere.unwrap()) = Material {
        emission,
        maps: Maps {
            albedo,
            ..Default::default()
        },
        ..matte(Vec3::ONE)
    };
    rig.bake(&settings(0.3, 256));
    let expected = emission / (1.0 - vec3(0.503, 0.0, 0.503)) * EXPOSURE;
    for path in PATHS {
        rig.view.explain(rig.size / 2);
        assert_all_near(&rig.draw_on(path), expected, 0.03);
        let parts = rig.view.explanation().unwrap();
        assert_near(parts.emission + parts.ambient, parts.color, 0.005);
        assert!(
            (parts.emission.element_sum() / (emission * EXPOSURE).element_sum() - 1.0).abs() < 0.01
        );
    }
}

/// Under the middle of a square of luminance `L`, half-side `a` and height `h`, a white surface has
/// the luminance `L · 4/π · s · atan s`, where `s = a / √(a² + h²)`.
#[test]
fn a_glowing_square_lights_the_floor_by_its_form_factor() {
    let mut rig = Rig::overhead(1.0);
    rig.add(
        Mesh::plane(Vec2::splat(2.0)),
        matte(Vec3::ONE),
        Transform::IDENTITY,
    );
    let facing_down = Transform::from_xyz(0.0, 1.0, 0.0).with_rotation(Quat::from_rotation_x(PI));
    rig.add(
        Mesh::plane(Vec2::splat(0.4)),
        Material {
            emission: Vec3::splat(10.0),
            ..matte(Vec3::ZERO)
        },
        facing_down,
    );
    rig.bake(&settings(0.1, 256));
    let s = 0.2 / 1.04_f32.sqrt();
    assert_near(
        rig.draw().center(),
        Vec3::splat(10.0 * 4.0 / PI * s * s.atan() * EXPOSURE),
        0.02,
    );
}

#[test]
fn the_sky_is_counted_once_on_each_side_and_passes_through_holes() {
    let mut rig = Rig::overhead(1.0);
    let sky = Panorama::from_fn(
        64,
        |direction| if direction.y > 0.0 { Vec3::X } else { Vec3::Z },
    );
    rig.world.spawn((Environment::from(sky),));
    rig.add(
        Mesh::plane(Vec2::splat(2.0)),
        Material {
            double_sided: true,
            ..matte(Vec3::splat(0.5))
        },
        Transform::IDENTITY,
    );
    let hole = Material {
        opacity: 0.0,
        alpha_mode: AlphaMode::Mask(0.5),
        ..Default::default()
    };
    rig.add(
        Mesh::plane(Vec2::splat(2.0)),
        hole,
        Transform::from_xyz(0.0, 0.2, 0.0),
    );
    rig.bake(&settings(0.25, 256));
    for (up, color) in [(1.0, Vec3::X), (-1.0, Vec3::Z)] {
        rig.aim(Transform::from_xyz(0.0, 20.0 * up, 0.0).looking_along(Vec3::NEG_Y * up));
        rig.draw_every_way()
            .iter()
            .for_each(|picture| assert_all_near(picture, 0.5 * color * EXPOSURE, 0.03));
    }
}

#[test]
fn no_light_leaks_into_a_sealed_room() {
    let (mut rig, light) = Rig::beside_a_floodlight();
    rig.world.insert_one(light, FullyBaked).unwrap();
    rig.bake(&settings(0.14, 16));
    for picture in rig.draw_every_way() {
        assert_all_near(&picture, Vec3::ZERO, 0.0);
    }
    rig.aim(Transform::from_xyz(2.4, 1.0, 0.0).looking_at(vec3(1.5, 0.0, 0.0)));
    assert!(rig.draw().center().min_element() > 100.0);
}

#[test]
fn copies_draw_together_each_with_its_own_light() {
    let mut rig = Rig::overhead(8.0);
    let (tile, white) = (
        rig.assets.add(Mesh::plane(Vec2::ONE)),
        rig.assets.add(matte(Vec3::ONE)),
    );
    let places = [-3.0, -1.0, 0.5, 2.5].map(|x| vec3(x, 0.0, 0.0));
    places.iter().for_each(|&place| {
        _ = rig
            .world
            .spawn((Transform::from_translation(place), tile, white))
    });
    let bulb = vec3(0.0, 4.0, 0.0);
    rig.world
        .spawn((Transform::from_translation(bulb), lamp(30.0), FullyBaked));
    rig.bake(&settings(0.2, 16));
    let picture = rig.draw();
    assert_eq!(rig.stats().draws, 1);
    for pixel in places.map(|place| rig.pixel_of(place)) {
        let irradiance = 30.0 * bulb.y / bulb.distance(rig.ground_at(pixel)).powi(3);
        assert_near(
            picture.at(pixel),
            Vec3::splat(irradiance / PI * EXPOSURE),
            0.01,
        );
    }
}

/// A ball can't be laid flat without cuts. Under a sky of `1 + y`, a white one has the luminance
/// `1 + 2/3 · n.y`.
#[test]
fn a_ball_shows_no_seams() {
    let mut rig = Rig::new();
    rig.world
        .spawn((Environment::from(Panorama::from_fn(64, |direction| {
            Vec3::splat(1.0 + direction.y)
        })),));
    rig.add(Mesh::sphere(1.0, 32), matte(Vec3::ONE), Transform::IDENTITY);
    rig.bake(&settings(0.12, 256));
    for eye in [
        vec3(1.3, 0.3, 0.0),
        vec3(-0.6, -0.9, 0.7),
        vec3(-0.6, 0.6, -1.0),
    ] {
        rig.aim(Transform::from_translation(eye).looking_at(Vec3::ZERO));
        let picture = rig.draw();
        for pixel in picture
            .places()
            .filter(|pixel| (30..130).contains(&pixel.x) && (20..100).contains(&pixel.y))
        {
            let [left, middle, right] =
                [pixel.x - 1, pixel.x, pixel.x + 1].map(|x| picture.at(pixel.with_x(x)).x);
            assert!(
                (left + right - 2.0 * middle).abs() < 0.004,
                "a step at {pixel}: {left}, {middle}, {right}"
            );
        }
        assert_near(
            picture.center(),
            Vec3::splat((1.0 + eye.normalize().y * 2.0 / 3.0) * EXPOSURE),
            0.04,
        );
    }
}

/// Whatever its lights, the bounced light in a sphere is even: `Φ / 4πR² · ρ² / π(1 − ρ)` for their
/// flux `Φ`.
#[test]
fn many_lamps_and_a_spot_bounce_their_whole_flux() {
    let (mut rig, rng) = (
        Rig::in_a_sphere(matte(Vec3::splat(0.5))),
        &mut Rng::with_seed(1),
    );
    for _ in 0..100 {
        let red = PointLight {
            color: Vec3::X,
            cast_shadows: false,
            ..lamp(0.05)
        };
        rig.world
            .spawn((Transform::from_translation(vector(rng, -0.7, 0.7)), red));
    }
    let (inner_angle, outer_angle, range) = (0.5, 1.2, f32::INFINITY);
    let spot = SpotLight {
        color: Vec3::Y,
        intensity: 40.0,
        range,
        inner_angle,
        outer_angle,
        ..Default::default()
    };
    rig.world
        .spawn((Transform::IDENTITY.looking_along(Vec3::Z), spot));
    let direct = rig.draw();
    rig.bake(&settings(0.5, 256));
    let baked = rig.draw();
    let bounced = baked
        .pixels
        .iter()
        .zip(&direct.pixels)
        .map(|(all, direct)| all - direct)
        .sum::<Vec3>();
    // The squared ramp between the cones averages a third.
    let cone = 2.0 * PI * (1.0 - inner_angle.cos() + (inner_angle.cos() - outer_angle.cos()) / 3.0);
    let flux = vec3(100.0 * 0.05 * 4.0 * PI, 40.0 * cone, 0.0);
    assert_near(
        bounced / baked.pixels.len() as f32,
        flux / (16.0 * PI) * 0.5 / PI * EXPOSURE,
        0.02,
    );
}

#[test]
fn a_material_with_every_map_keeps_its_lightmap_within_the_limits_of_webgl2() {
    let mut rig = Rig::overhead(1.0);
    let mut map = |uv_set| {
        Some(Map {
            uv_set,
            ..rig
                .assets
                .add(Texture::from_fn(1, 1, |_, _| [128, 128, 255, 255]))
                .into()
        })
    };
    let maps = Maps {
        albedo: map(1),
        normal: map(0),
        metallic_roughness: map(0),
        occlusion: map(1),
        emission: map(0),
        specular: map(0),
        specular_color: map(0),
        clearcoat: map(0),
        clearcoat_roughness: map(0),
        clearcoat_normal: map(0),
        transmission: None,
    };
    let plane = Mesh::plane(Vec2::splat(2.0));
    let mesh = Mesh {
        uvs: [plane.uvs[0].clone(), plane.uvs[0].clone()],
        colors: vec![Vec4::ONE; 4],
        ..plane
    };
    rig.add(
        mesh,
        Material {
            clearcoat: 0.1,
            maps,
            ..Default::default()
        },
        Transform::IDENTITY,
    );
    rig.world
        .spawn((Environment::from(Panorama::from_fn(16, |_| {
            Vec3::splat(0.01)
        })),));
    rig.view.settings.effects.ambient_occlusion = Some(Default::default());
    let [baked, live] = [rig.sun(Vec3::NEG_Y), rig.sun(vec3(1.0, -0.1, 0.0))];
    rig.world.insert_one(baked, FullyBaked).unwrap();
    rig.bake(&settings(0.5, 4));
    let [deferred, _, webgl] = rig.draw_every_way();
    assert_near(webgl.center(), deferred.center(), 0.03);
    rig.world.despawn(live).unwrap();
    // Blue is 0.8 in albedo, half of the light passes the occlusion map, and the varnish and the
    // base reflect some.
    assert!((0.36..0.41).contains(&rig.draw_on_webgl().center().z));
}
