//! Lights follow their formulas, add up, and are never dropped.

use std::f32::consts::PI;

use fastrand::Rng;
use lampwick::{
    AlphaMode, AmbientLight, DirectionalLight, Falloff, Fog, Material, Mesh, PointLight,
    RenderPath, Scattering, SpotLight, Transform,
    glam::{Vec2, Vec3, uvec2, vec3},
    wgpu,
};

use super::{rig::*, scenery::*};

/// Checks every pixel of a white matte floor against the illuminance at its point.
fn assert_floor_is_lit_by(rig: &mut Rig, lux: impl Fn(Vec3) -> f32) {
    rig.floor(white_matte());
    for picture in rig.draw_every_way() {
        for pixel in picture.places() {
            assert_near(
                picture.at(pixel),
                Vec3::splat(lux(rig.ground_at(pixel)) / PI * EXPOSURE),
                0.004,
            );
        }
        assert!(picture.mean() > 0.01);
    }
}

#[test]
fn a_point_light_follows_the_windowed_inverse_square() {
    for range in [3.0, f32::INFINITY] {
        let (mut rig, at) = (Rig::overhead(8.0), vec3(0.3, 1.5, -0.2));
        rig.world.spawn((
            Transform::from_translation(at),
            PointLight {
                intensity: 7.0,
                range,
                ..Default::default()
            },
        ));
        assert_floor_is_lit_by(&mut rig, |point| {
            7.0 * window(point.distance(at), range) * at.y / point.distance(at).powi(3)
        });
    }
}

#[test]
fn the_classic_falloff_follows_its_polynomial_and_fades_at_the_range() {
    let (mut rig, at) = (Rig::overhead(8.0), vec3(0.0, 1.0, 0.0));
    let light = PointLight {
        intensity: 2.0,
        range: 4.0,
        falloff: Falloff::CLASSIC,
        ..Default::default()
    };
    rig.world.spawn((Transform::from_translation(at), light));
    assert_floor_is_lit_by(&mut rig, |point| {
        let d = point.distance(at);
        2.0 * window(d, 4.0) / (1.0 + 0.09 * d + 0.032 * d * d) / d
    });
}

#[test]
fn a_spot_follows_the_squared_ramp_between_30_and_45_degrees() {
    let (mut rig, at, axis) = (
        Rig::overhead(8.0),
        vec3(0.0, 2.0, 0.0),
        vec3(0.3, -1.0, 0.1).normalize(),
    );
    rig.world.spawn((
        Transform::from_translation(at).looking_along(axis),
        SpotLight {
            intensity: 9.0,
            ..Default::default()
        },
    ));
    assert_floor_is_lit_by(&mut rig, |point| {
        let (inner, outer, d) = ((PI / 6.0).cos(), (PI / 4.0).cos(), point.distance(at));
        let ramp = (((point - at).dot(axis) / d - outer) / (inner - outer)).clamp(0.0, 1.0);
        9.0 * ramp * ramp * window(d, 20.0) * at.y / d.powi(3)
    });
}

#[test]
fn any_number_of_directional_and_ambient_lights_add_up() {
    let mut rig = Rig::overhead(8.0);
    for _ in 0..20 {
        let light = DirectionalLight {
            intensity: 0.1,
            cast_shadows: false,
            ..Default::default()
        };
        rig.world.spawn((
            Transform::IDENTITY.looking_along(vec3(0.6, -0.8, 0.0)),
            light,
        ));
        rig.world.spawn((AmbientLight {
            intensity: 0.01,
            ..Default::default()
        },));
    }
    assert_floor_is_lit_by(&mut rig, |_| 20.0 * (0.1 * 0.8 + 0.01 * PI));
}

#[test]
fn two_lights_are_the_sum_of_each() {
    for path in PATHS {
        let mut rig = Rig::random(1, 0);
        let first = rig
            .world
            .spawn((Transform::from_xyz(1.0, 3.0, 0.0), PointLight::default()));
        let mut sum = rig.draw_on(path);
        rig.world.spawn((
            Transform::from_xyz(-1.0, 4.0, 1.0).looking_at(Vec3::ZERO),
            SpotLight::default(),
        ));
        let both = rig.draw();
        rig.world.despawn(first).unwrap();
        sum.pixels
            .iter_mut()
            .zip(rig.draw().pixels)
            .for_each(|(sum, second)| *sum += second);
        assert_eq!(both.share_unlike(&sum, 0.003), 0.0);
        assert!(both.mean() > 0.05);
    }
}

#[test]
fn culling_changes_nothing_in_random_scenes() {
    for seed in 0..18 {
        let mut rig = Rig::random(seed, [3, 40, 500][seed as usize / 6]);
        if seed % 2 == 0 {
            let glass = Material {
                opacity: 0.4,
                alpha_mode: AlphaMode::Blend,
                double_sided: true,
                ..Default::default()
            };
            rig.add(
                Mesh::sphere(2.5, 16),
                glass,
                Transform::from_xyz(0.0, 2.0, 0.0),
            );
        }
        rig.world.spawn((AmbientLight::default(),));
        rig.assert_culling_changes_nothing(seed);
    }
}

#[test]
fn the_forward_path_gives_the_deferred_picture_also_within_webgl2() {
    for (seed, lamps) in [(1, 5), (2, 8), (3, 9), (4, 300), (5, 300), (6, 40)] {
        let mut rig = Rig::random(seed, lamps);
        rig.sun(vec3(0.3, -1.0, 0.5));
        let [deferred, forward, webgl] = rig.draw_every_way();
        // The G-buffer rounds albedo, roughness and normals, and rasterisers differ at edges.
        assert!(
            forward.share_unlike(&deferred, 0.03) < 0.004,
            "{seed}: {}",
            forward.share_unlike(&deferred, 0.03)
        );
        assert!(
            webgl.share_unlike(&forward, 0.03) < 0.004,
            "{seed}: {}",
            webgl.share_unlike(&forward, 0.03)
        );
        assert!(
            (forward.mean() / deferred.mean() - 1.0).abs() < 0.005,
            "{seed}"
        );
    }
}

#[test]
fn thousands_of_lights_in_one_place_equal_one_as_bright() {
    let (mut rig, count) = (Rig::overhead(8.0), 6000);
    let light = PointLight {
        intensity: 7.0 / count as f32,
        range: 30.0,
        ..Default::default()
    };
    rig.world
        .spawn_batch((0..count).map(|_| (Transform::from_xyz(0.0, 2.0, 0.0), light)))
        .for_each(drop);
    assert_floor_is_lit_by(&mut rig, |point| {
        let d = point.distance(2.0 * Vec3::Y);
        7.0 * window(d, 30.0) * 2.0 / d.powi(3)
    });
}

#[test]
fn clusters_with_no_room_for_their_masks_walk_the_whole_list() {
    let (mut rig, rng) = (Rig::overhead(8.0), &mut Rng::with_seed(1));
    (rig.size, rig.view.settings.group_far_lights) = (uvec2(128, 128), false);
    rig.floor(white_matte());
    // Each lamp covers the screen but, being narrow, lights little of it. Masks would drop most of
    // them.
    let spot = SpotLight {
        intensity: 0.1,
        range: 30.0,
        inner_angle: 0.0,
        outer_angle: 0.1,
        ..Default::default()
    };
    for _ in 0..4000 {
        rig.world.spawn((
            Transform::from_translation(vector(rng, -4.0, 4.0).with_y(2.0))
                .looking_along(Vec3::NEG_Y),
            spot,
        ));
    }
    let culled = rig.draw_on(RenderPath::Deferred);
    assert!(
        rig.stats().lights_per_pixel > 500.0,
        "the masks didn't overflow"
    );
    rig.view.settings.cull_lights = false;
    culled.assert_same(&rig.draw(), "overflow");
}

#[test]
fn the_frame_on_which_a_million_lights_appear_is_right() {
    let (mut rig, side, spacing) = (Rig::overhead(9.0), 1000, 0.01);
    rig.size = uvec2(300, 300);
    rig.floor(white_matte());
    assert_eq!(rig.draw_on(RenderPath::Deferred).mean(), 0.0);
    let place = |x: i32, z: i32| vec3((x - side / 2) as f32, 1.0, (z - side / 2) as f32) * spacing;
    let light = PointLight {
        intensity: 1e-4,
        range: 3.0 * spacing,
        ..Default::default()
    };
    rig.world
        .spawn_batch((0..side * side).map(|i| {
            (
                Transform::from_translation(place(i % side, i / side)),
                light,
            )
        }))
        .for_each(drop);

    let picture = rig.draw();
    for pixel in picture.places() {
        let point = rig.ground_at(pixel);
        let nearest = (point / spacing).round().as_ivec3() + side / 2;
        let distances =
            (0..49).map(|i| point.distance(place(nearest.x + i % 7 - 3, nearest.z + i / 7 - 3)));
        let lux: f32 = distances
            .map(|d| light.intensity * window(d, light.range) * spacing / d.powi(3))
            .sum();
        assert_near(picture.at(pixel), Vec3::splat(lux / PI * EXPOSURE), 0.01);
    }
    assert_eq!(rig.stats().lights, 1_000_000);
}

#[test]
fn lights_that_overflow_a_storage_buffer_are_drawn_forward() {
    let mut rig = Rig::overhead(8.0);
    rig.floor(white_matte());
    let light = PointLight {
        intensity: 0.05,
        range: 0.5,
        ..Default::default()
    };
    let place = |i: i32| {
        Transform::from_xyz(
            (i % 200 - 100) as f32 * 0.2,
            0.2,
            (i / 200 - 100) as f32 * 0.2,
        )
    };
    rig.world
        .spawn_batch((0..40_000).map(|i| (place(i), light)))
        .for_each(drop);
    let limits = wgpu::Limits {
        max_storage_buffer_binding_size: 1 << 20,
        ..Default::default()
    };
    let (mut small, mut view) = (Gpu::open(wgpu::Backends::PRIMARY, limits), rig.twin());
    let picture = draw(&mut small, &rig.world, &rig.assets, &mut view, rig.size).unwrap();
    assert_eq!(view.stats().path, RenderPath::Forward);
    assert_eq!(
        picture.share_unlike(&rig.draw_on(RenderPath::Deferred), 0.01),
        0.0
    );
}

#[test]
fn lights_off_screen_or_behind_a_wall_are_culled() {
    let mut rig = Rig::overhead(8.0);
    rig.add(
        Mesh::plane(Vec2::splat(100.0)),
        white_matte(),
        Transform::IDENTITY,
    );
    let light = PointLight {
        range: 1.0,
        ..Default::default()
    };
    for (count, at) in [
        (5, vec3(0.0, 0.5, 0.0)),
        (50, vec3(0.0, -3.0, 0.0)),
        (50, vec3(20.0, 0.5, 0.0)),
    ] {
        rig.world
            .spawn_batch((0..count).map(|_| (Transform::from_translation(at), light)))
            .for_each(drop);
    }
    for path in PATHS {
        rig.draw_on(path);
        let stats = rig.stats();
        assert_eq!((stats.lights, stats.visible_lights), (105, 5));
        assert!(stats.lights_per_pixel > 0.0 && stats.lights_per_pixel <= 5.0);
    }
}

#[test]
fn auto_draws_forward_only_for_a_few_lights_without_shadows() {
    for (lamps, cast_shadows, expected) in [
        (4, false, RenderPath::Forward),
        (5, false, RenderPath::Deferred),
        (1, true, RenderPath::Deferred),
    ] {
        let mut rig = Rig::new();
        rig.world
            .spawn_batch((0..lamps).map(|_| {
                (PointLight {
                    cast_shadows,
                    ..Default::default()
                },)
            }))
            .for_each(drop);
        rig.draw_on(RenderPath::Auto);
        assert_eq!(rig.stats().path, expected);
    }
}

#[test]
fn defaults_alone_are_well_exposed() {
    let mut rig = Rig::new();
    rig.floor(Material::default());
    let lamp = rig
        .world
        .spawn((Transform::from_xyz(2.0, 3.0, 1.0), PointLight::default()));
    assert!((0.2..1.0).contains(&rig.draw().center().x));
    rig.world.despawn(lamp).unwrap();
    rig.world.spawn((
        Transform::from_xyz(2.0, 3.0, 1.0).looking_at(Vec3::ZERO),
        DirectionalLight::default(),
    ));
    assert!((0.2..1.0).contains(&rig.draw().center().x));
}

/// Enough lights to be kept in another order than the world's, through every kind of edit that
/// disturbs it.
#[test]
fn lights_that_are_reordered_in_memory_keep_their_looks_and_entities() {
    let (mut rig, rng) = (Rig::overhead(8.0), &mut Rng::with_seed(1));
    rig.floor(white_matte());
    let lamp = |rng: &mut Rng| {
        let falloff = if rng.u8(..) < 9 {
            Falloff::CLASSIC
        } else {
            Falloff::Physical
        };
        let light = PointLight {
            color: vector(rng, 0.0, 1.0),
            intensity: 0.01,
            range: 0.1,
            falloff,
            ..Default::default()
        };
        (
            Transform::from_translation(vector(rng, -4.0, 4.0).with_y(0.05)),
            light,
        )
    };
    let mut lamps: Vec<_> = rig
        .world
        .spawn_batch((0..65_540).map(|_| lamp(rng)))
        .collect();
    for edit in 0..6 {
        match edit {
            1 => lamps
                .drain(..5)
                .for_each(|entity| rig.world.despawn(entity).unwrap()),
            2 => lamps.extend(rig.world.spawn_batch((0..9).map(|_| lamp(rng)))),
            3 => _ = rig.sun(Vec3::Y),
            4 | 5 => lamps
                .iter()
                .step_by(edit - 3)
                .for_each(|&entity| rig.world.insert(entity, lamp(rng)).unwrap()),
            _ => {}
        }
        // Long enough for scattered lights to be sorted again.
        let picture = (0..if edit == 4 { 70 } else { 1 })
            .map(|_| rig.draw())
            .last()
            .unwrap();
        let pixel = uvec2(rng.u32(5..60), rng.u32(5..60));
        rig.view.explain(pixel);
        rig.draw();
        assert_eq!(
            rig.stats().lights as usize,
            lamps.len() + usize::from(edit >= 3)
        );

        let ground = rig.ground_at(pixel);
        let mut query = rig
            .world
            .query::<(lampwick::hecs::Entity, &Transform, &PointLight)>();
        let share = |(entity, place, light): (_, &Transform, &PointLight)| {
            let d = place.translation.distance(ground);
            let spread = if light.falloff == Falloff::Physical {
                d * d
            } else {
                1.0 + 0.09 * d + 0.032 * d * d
            };
            (
                entity,
                light.color * light.intensity * window(d, 0.1) / spread * 0.05 / d / PI * EXPOSURE,
            )
        };
        let shares: std::collections::HashMap<_, _> = query.iter().map(share).collect();
        assert_near(picture.at(pixel), shares.values().sum(), 0.005);
        let explained = &rig.view.explanation().unwrap().lights;
        assert!(explained.len() > 10);
        explained
            .iter()
            .for_each(|light| assert_near(light.contribution, shares[&light.entity], 0.01));
    }
}

/// More turns of a loop than Mesa's older software drivers allow a shader, in every pass that walks
/// lights.
#[test]
fn a_hundred_thousand_lights_in_one_place_equal_one_as_bright() {
    for (count, radius) in [(100_000, 0.0), (4000, 0.5)] {
        let mut rig = Rig::overhead(4.0);
        rig.size = uvec2(12, 9);
        rig.floor(white_matte());
        let pane = Material {
            alpha_mode: AlphaMode::Blend,
            opacity: 0.5,
            ..Default::default()
        };
        rig.add(
            Mesh::plane(Vec2::splat(2.0)),
            pane,
            Transform::from_xyz(0.0, 0.5, 0.0),
        );
        rig.world.spawn((
            AmbientLight::default(),
            Fog {
                scattering: Some(Scattering::default()),
                ..Default::default()
            },
        ));
        let light = |intensity| {
            let spot = SpotLight {
                intensity,
                range: 3.0,
                radius,
                ..Default::default()
            };
            (
                Transform::from_xyz(0.0, 2.0, 0.0).looking_along(Vec3::NEG_Y),
                spot,
            )
        };
        let one = rig.world.spawn(light(10.0));
        let expected = rig.draw_every_way();
        rig.world.despawn(one).unwrap();
        rig.world
            .spawn_batch((0..count).map(|_| light(10.0 / count as f32)))
            .for_each(drop);
        for (found, expected) in rig.draw_every_way().iter().zip(&expected) {
            assert_eq!(
                found.share_unlike(expected, 0.01),
                0.0,
                "{count}: {} {}",
                found.mean(),
                expected.mean()
            );
        }
    }
}

#[test]
fn entities_without_the_games_own_transform_keep_theirs() {
    struct Position(Vec3);
    impl lampwick::Placement for Position {
        fn matrix(&self) -> lampwick::glam::Affine3A {
            lampwick::glam::Affine3A::from_translation(self.0)
        }
    }
    let mut rig = Rig::random(1, 20);
    rig.sun(vec3(0.3, -1.0, 0.2));
    let root = rig.world.spawn((Transform::from_xyz(1.0, 0.0, 0.0),));
    rig.world.spawn((
        lampwick::Parent(root),
        Transform::from_xyz(0.0, 2.0, 0.0),
        PointLight::default(),
    ));
    let expected = rig.draw();
    rig.world
        .insert(root, (Transform::IDENTITY, Position(Vec3::X)))
        .unwrap();
    let Rig {
        gpu,
        world,
        assets,
        view,
        size,
    } = &mut rig;
    let (target, mut encoder) = (
        gpu.target(*size, wgpu::TextureFormat::Rgba16Float),
        gpu.encoder(),
    );
    gpu.renderer
        .render_with::<Position>(world, assets, view, &mut encoder, &target, |_, _| {})
        .unwrap();
    gpu.read(encoder, &target).assert_same(&expected, "mixed");
}
