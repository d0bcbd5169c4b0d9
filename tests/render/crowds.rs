//! More lights and shadows than a driver, a watchdog, the atlas or a buffer can take at once.

use lampwick::{
    AlphaMode, AmbientLight, DirectionalLight, Environment, Fog, Layers, Material, Mesh, Panorama,
    PointLight, RectLight, ReflectionProbe, Scattering, ShadowFilter, Transform,
    glam::{Vec2, Vec3, uvec2, vec3},
    hecs::{Entity, EntityBuilder},
};

use super::{patterns::lopsided, rig::*, scenery::*};

/// Light from every source but the lights themselves, on opaque, blended and glowing surfaces, in
/// fog.
fn furnish(rig: &mut Rig) {
    let coated = Material {
        clearcoat: 1.0,
        clearcoat_roughness: 0.3,
        emission: Vec3::X * 0.1,
        ..Default::default()
    };
    rig.add(
        Mesh::plane(Vec2::splat(3.0)),
        coated.clone(),
        Transform::IDENTITY,
    );
    let pane = Material {
        alpha_mode: AlphaMode::Blend,
        opacity: 0.4,
        ..coated
    };
    rig.add(
        Mesh::plane(Vec2::splat(2.0)),
        pane,
        Transform::from_xyz(0.0, 0.5, 0.0),
    );
    let glow = Material {
        alpha_mode: AlphaMode::Add,
        ..unlit(Vec3::Y * 0.1)
    };
    rig.add(
        Mesh::plane(Vec2::ONE),
        glow,
        Transform::from_xyz(1.0, 0.7, 0.0),
    );
    rig.block(vec3(-0.7, 1.0, 0.4), vec3(0.8, 0.1, 0.8));
    let fog = Fog {
        color: Vec3::Z * 0.2,
        scattering: Some(Scattering::default()),
        ..Default::default()
    };
    rig.world.spawn((
        AmbientLight::default(),
        fog,
        Environment::from(Panorama::uniform(Vec3::splat(0.05))),
    ));
}

/// Checks that `count` lights in one place, each with its share of the intensity, are as bright as
/// one.
fn assert_stack_equals_one(
    rig: &mut Rig,
    counts: &[usize],
    light: impl Fn(f32, &mut EntityBuilder),
) {
    let mut stack = |count: usize| {
        let mut builder = EntityBuilder::new();
        let mut spawn = |_| {
            light(1.0 / count as f32, &mut builder);
            rig.world.spawn(builder.build())
        };
        let lights: Vec<Entity> = (0..count).map(&mut spawn).collect();
        let pictures = rig.draw_every_way();
        lights
            .into_iter()
            .for_each(|light| rig.world.despawn(light).unwrap());
        pictures
    };
    let (dark, one) = (stack(0), stack(1));
    for &count in counts {
        for (way, found) in stack(count).iter().enumerate() {
            let share = (found.mean() - dark[way].mean()) / (one[way].mean() - dark[way].mean());
            assert!(
                (share - 1.0).abs() < 0.01,
                "{count} lights give {share} of their light, in way {way}"
            );
        }
    }
}

fn tiny_rig() -> Rig {
    let mut rig = Rig::overhead(4.0);
    rig.size = uvec2(8, 8);
    // The tree would make one light of a stack.
    rig.view.settings.group_far_lights = false;
    rig
}

const ABOVE: Transform = Transform::from_xyz(0.1, 2.0, 0.0);

#[test]
fn no_point_light_is_lost_at_any_count() {
    let mut rig = tiny_rig();
    rig.floor(white_matte());
    let counts = [3000, 4500, 6400, 9000, 15_000, 23_000, 33_000, 66_000];
    assert_stack_equals_one(&mut rig, &counts, |share, light| {
        light.add(ABOVE).add(PointLight {
            intensity: 10.0 * share,
            ..Default::default()
        });
    });
}

#[test]
fn no_shadowed_sun_is_lost_at_any_count() {
    let mut rig = tiny_rig();
    rig.floor(white_matte());
    assert_stack_equals_one(&mut rig, &[300, 700, 1300, 2500], |share, light| {
        let sun = DirectionalLight {
            intensity: 3.0 * share,
            ..Default::default()
        };
        light
            .add(ABOVE.looking_along(vec3(0.3, -1.0, 0.0)))
            .add(sun);
    });
}

#[test]
fn no_light_is_lost_with_every_feature_on() {
    let mut rig = tiny_rig();
    furnish(&mut rig);
    rig.world
        .spawn((ABOVE, ReflectionProbe::new(Vec3::splat(8.0))));
    (
        rig.view.settings.shadows.filter,
        rig.view.settings.shadows.resolution,
    ) = (ShadowFilter::Soft, 16);
    rig.sun(vec3(0.3, -1.0, 0.0));
    let profile = crate::import::ies::profile(lopsided);
    assert_stack_equals_one(&mut rig, &[40, 150, 600], |share, light| {
        let (intensity, cast_shadows) = (10.0 * share, true);
        light
            .add(ABOVE.looking_along(Vec3::NEG_Y))
            .add(Layers::FIRST)
            .add(profile.clone());
        light.add(PointLight {
            intensity,
            radius: 0.8,
            cast_shadows,
            ..Default::default()
        });
        light.add(RectLight {
            intensity,
            size: Vec2::splat(3.0),
            cast_shadows,
            ..Default::default()
        });
    });
}

#[test]
fn a_picture_that_is_split_for_the_watchdog_is_the_same() {
    let mut rig = Rig::random(4, 200);
    furnish(&mut rig);
    rig.sun(vec3(0.3, -1.0, 0.2));
    rig.sun(vec3(-0.5, -1.0, 0.0));
    let mut impatient = rig
        .gpu
        .with_profile(|profile| (profile.work_per_round, profile.most_rounds) = (1, 13));
    for path in PATHS {
        let (whole, mut view) = (rig.draw_on(path), rig.twin());
        let split = draw(&mut impatient, &rig.world, &rig.assets, &mut view, rig.size).unwrap();
        assert_eq!(view.stats().rounds, 13);
        assert_eq!(split.share_unlike(&whole, 0.005), 0.0, "{path:?}");
    }
}

#[test]
fn only_a_crowd_is_split_for_the_watchdog() {
    let mut rig = Rig::overhead(8.0);
    (rig.size, rig.view.settings.group_far_lights) = (uvec2(256, 256), false);
    rig.floor(white_matte());
    let mut gpu = rig
        .gpu
        .with_profile(|profile| (profile.work_per_round, profile.loop_turns) = (1 << 26, None));
    let place = |index: i32| {
        Transform::from_xyz(
            (index % 70 - 35) as f32 / 9.0,
            0.05,
            (index / 70 - 35) as f32 / 9.0,
        )
    };
    rig.world
        .spawn_batch((0..4900).map(|index| (place(index), PointLight::default())))
        .for_each(drop);
    // 4,900 lights over 65,536 pixels are 4.8 times what a round may take.
    for (range, rounds) in [(0.1, 1..=1), (20.0, 5..=7)] {
        rig.world
            .query_mut::<&mut PointLight>()
            .into_iter()
            .for_each(|light| light.range = range);
        draw(&mut gpu, &rig.world, &rig.assets, &mut rig.view, rig.size).unwrap();
        assert!(
            rounds.contains(&rig.stats().rounds),
            "{} rounds at {range} m",
            rig.stats().rounds
        );
    }
}

#[test]
fn shadows_that_take_turns_with_the_atlas_give_the_same_picture_and_explanation() {
    let (mut rig, rng) = (Rig::random(1, 0), &mut fastrand::Rng::with_seed(1));
    furnish(&mut rig);
    (0..60).for_each(|_| _ = rig.random_lamp(rng, true));
    rig.sun(vec3(0.3, -1.0, 0.2));
    // Every map is then the smallest, whatever the budget.
    rig.view.settings.shadows.resolution = 16;
    for path in PATHS {
        let [roomy, cramped] = [1 << 28, 1 << 16].map(|budget| {
            rig.view.settings.shadows.budget = budget;
            rig.draw_on(path);
            rig.view.explain(rig.size / 3);
            (
                rig.draw(),
                rig.view.explanation().unwrap().lights.clone(),
                rig.stats(),
            )
        });
        assert!(cramped.2.shadow_views > 128 && cramped.2.rounds > roomy.2.rounds + 1);
        assert!(cramped.0.share_unlike(&roomy.0, 0.005) < 0.002, "{path:?}");
        assert!(
            roomy.1.iter().any(|light| light.visibility < 0.5) && roomy.1.len() == cramped.1.len()
        );
        roomy
            .1
            .iter()
            .zip(&cramped.1)
            .for_each(|(a, b)| assert_near(a.contribution, b.contribution, 0.01));
    }
}

#[test]
fn a_few_area_lights_neither_split_a_crowd_of_points_nor_lose_any() {
    let mut rig = tiny_rig();
    rig.floor(white_matte());
    let faint = PointLight {
        intensity: 1e-6,
        radius: 0.8,
        ..Default::default()
    };
    rig.world.spawn_batch([(ABOVE, faint); 2]).for_each(drop);
    let add_point = |share: f32, light: &mut lampwick::hecs::EntityBuilder| {
        light.add(ABOVE).add(PointLight {
            intensity: 10.0 * share,
            ..Default::default()
        });
    };
    assert_stack_equals_one(&mut rig, &[500, 3000, 9000], add_point);
    rig.world
        .spawn_batch([(ABOVE, PointLight::default()); 500])
        .for_each(drop);
    rig.draw_on(PATHS[0]);
    assert_eq!(rig.stats().rounds, 1);
}
