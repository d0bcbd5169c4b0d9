//! Distant groups of lights are shaded as one, and the picture doesn't show it.

use std::f32::consts::PI;

use fastrand::Rng;
use lampwick::{
    AlphaMode, Fog, Layers, Material, Mesh, PointLight, RenderPath, Scattering, SpotLight,
    Transform,
    glam::{Vec2, Vec3, uvec2, vec3},
    hecs::Entity,
};

use super::{rig::*, scenery::*};

const COUNT: u32 = 1200;

fn small_rig() -> (Rig, Rng) {
    let mut rig = Rig::new();
    rig.size = uvec2(48, 32);
    (rig, Rng::with_seed(1))
}

fn lamp(rng: &mut Rng, range: f32) -> (Transform, PointLight) {
    let place = vector(rng, -40.0, 40.0).with_y(between(rng, 1.5, 5.0));
    let light = PointLight {
        color: vector(rng, 0.2, 1.0),
        intensity: 1.5,
        range,
        ..Default::default()
    };
    (Transform::from_translation(place), light)
}

fn lamps(rig: &mut Rig, rng: &mut Rng) -> Vec<Entity> {
    (0..COUNT)
        .map(|_| rig.world.spawn(lamp(rng, f32::INFINITY)))
        .collect()
}

/// The summed difference of two pictures over the second's sum, and the greatest at any pixel over
/// its own light and a tenth of the mean.
fn errors(found: &Picture, exact: &Picture) -> [f32; 2] {
    let (mut sum, mut worst, floor) = ([0.0; 2], 0.0, 0.1 * exact.mean());
    for pixel in exact.places() {
        let [difference, light] =
            [(found.at(pixel) - exact.at(pixel)).abs(), exact.at(pixel)].map(Vec3::element_sum);
        (sum, worst) = (
            [sum[0] + difference, sum[1] + light],
            f32::max(worst, difference / (light + floor)),
        );
    }
    [sum[0] / sum[1], worst]
}

/// On both paths and on WebGL2.
#[track_caller]
fn assert_as_ungrouped(rig: &mut Rig, in_tree: u32, most: [f32; 2]) {
    let [exact, grouped] = [false, true].map(|groups| {
        rig.view.settings.group_far_lights = groups;
        rig.draw_every_way()
    });
    assert_eq!(rig.stats().lights_in_tree, in_tree);
    for (way, (grouped, exact)) in grouped.iter().zip(&exact).enumerate() {
        let found = errors(grouped, exact);
        assert!(
            found[0] < most[0] && found[1] < most[1],
            "way {way}: {found:?}"
        );
    }
}

#[test]
fn a_floor_gets_the_sum_of_every_lamp_s_inverse_square() {
    for (least, most) in [(1e9, 1e9), (50.0, 90.0)] {
        let (mut rig, rng) = (Rig::overhead(20.0), &mut Rng::with_seed(2));
        rig.size = uvec2(16, 16);
        rig.floor(white_matte());
        let all: Vec<_> = (0..COUNT)
            .map(|_| {
                let range = between(rng, least, most);
                lamp(rng, range)
            })
            .collect();
        rig.world.spawn_batch(all.clone()).for_each(drop);
        for picture in rig.draw_every_way() {
            let mut sums = [Vec3::ZERO; 2];
            for pixel in picture.places() {
                let shares = all.iter().map(|(place, light)| {
                    let (to_light, distance) =
                        (place.translation - rig.ground_at(pixel)).normalize_and_length();
                    light.color * light.intensity * window(distance, light.range) * to_light.y
                        / (PI * distance * distance)
                });
                let expected = shares.sum::<Vec3>() * EXPOSURE;
                assert_near(picture.at(pixel), expected, 0.04);
                sums = [sums[0] + picture.at(pixel), sums[1] + expected];
            }
            assert_near(sums[0], sums[1], 0.01);
        }
        assert!(rig.stats().lights_in_tree > COUNT * 9 / 10);
    }
}

#[test]
fn shapes_of_every_material_and_blended_ones_look_as_they_do_ungrouped() {
    let (mut rig, mut rng) = small_rig();
    rig.floor(Material::default());
    (0..25).for_each(|_| _ = rig.random_shape(&mut rng));
    let pane = Material {
        alpha_mode: AlphaMode::Blend,
        opacity: 0.6,
        clearcoat: 1.0,
        clearcoat_roughness: 0.2,
        ..Default::default()
    };
    rig.add(
        Mesh::plane(Vec2::splat(5.0)),
        pane,
        Transform::from_xyz(0.0, 1.0, 2.0),
    );
    lamps(&mut rig, &mut rng);
    assert_as_ungrouped(&mut rig, COUNT, [0.01, 0.1]);
}

#[test]
fn a_polished_floor_shows_each_lamp() {
    let (mut rig, mut rng) = small_rig();
    rig.aim(Transform::from_xyz(0.0, 1.0, 8.0).looking_at(Vec3::ZERO));
    rig.floor(Material {
        metallic: 1.0,
        roughness: 0.12,
        ..Default::default()
    });
    lamps(&mut rig, &mut rng);
    assert_as_ungrouped(&mut rig, COUNT, [0.01, 0.1]);
}

#[test]
fn spots_keep_their_cones_and_lights_their_layers() {
    let (mut rig, mut rng) = small_rig();
    rig.floor(Material::default());
    let block = rig.block(Vec3::Y, Vec3::splat(2.0));
    rig.world.insert_one(block, Layers(2)).unwrap();
    for number in 0..COUNT {
        let (place, PointLight { color, range, .. }) = lamp(&mut rng, f32::INFINITY);
        let aim = [vec3(1.0, -0.3, 0.0), vec3(0.0, -0.2, -1.0)][number as usize % 2];
        let spot = SpotLight {
            color,
            range,
            intensity: 4.0,
            inner_angle: 0.4,
            outer_angle: 0.7,
            ..Default::default()
        };
        rig.world
            .spawn((place.looking_along(aim), spot, Layers(1 + number % 3)));
    }
    assert_as_ungrouped(&mut rig, COUNT, [0.01, 0.06]);
}

#[test]
fn fog_scatters_all_of_their_light() {
    let (mut rig, mut rng) = small_rig();
    let fog = Fog {
        color: Vec3::ZERO,
        density: 0.05,
        scattering: Some(Scattering::default()),
        ..Default::default()
    };
    rig.world.spawn((fog,));
    rig.floor(unlit(Vec3::ZERO));
    lamps(&mut rig, &mut rng);
    let [exact, grouped] = [false, true].map(|groups| {
        rig.view.settings.group_far_lights = groups;
        rig.draw_on(RenderPath::Deferred)
    });
    let [mean, worst] = errors(&grouped, &exact);
    assert!(
        exact.mean() > 0.01 && mean < 0.015 && worst < 0.04,
        "{mean} {worst}"
    );
}

#[test]
fn a_shadowed_lamp_among_them_stays_behind_its_wall() {
    let (mut rig, mut rng) = small_rig();
    rig.floor(white_matte());
    lamps(&mut rig, &mut rng);
    rig.block(vec3(-30.0, 10.0, 0.0), vec3(0.2, 20.0, 60.0));
    let before = rig.draw();
    let (_, light) = lamp(&mut rng, f32::INFINITY);
    rig.world.spawn((
        Transform::from_xyz(-33.0, 3.0, 0.0),
        PointLight {
            intensity: 1e4,
            cast_shadows: true,
            ..light
        },
    ));
    assert!(rig.draw().share_unlike(&before, 0.01) < 0.002);
    assert_eq!(rig.stats().lights_in_tree, COUNT);
}

#[test]
fn nothing_pops_as_lamps_and_the_camera_move() {
    let (mut rig, mut rng) = small_rig();
    rig.floor(Material::default());
    let (lamps, mut exact) = (lamps(&mut rig, &mut rng), rig.twin());
    exact.settings.group_far_lights = false;
    let mut last: Option<Vec<f32>> = None;
    for step in 0..12 {
        rig.aim(Transform::from_xyz(3.0 + 0.03 * step as f32, 6.0, 8.0).looking_at(Vec3::ZERO));
        for (number, &lamp) in lamps.iter().enumerate() {
            rig.get::<Transform>(lamp).translation +=
                0.05 * vec3((number as f32).sin(), 0.0, (number as f32).cos());
        }
        let (grouped, exact) = (rig.draw(), rig.draw_view(&mut exact));
        let ratio = |pixel| (grouped.at(pixel).y + 1e-3) / (exact.at(pixel).y + 1e-3);
        let ratios: Vec<_> = exact.places().map(ratio).collect();
        // A step of 8-bit sRGB is 1.7% of a middle grey.
        let changes = last
            .iter()
            .flatten()
            .zip(&ratios)
            .map(|(old, new)| (old - new).abs());
        let most = changes.fold(0.0, f32::max);

        assert!(most < 0.017, "{step}: {most}");
        last = Some(ratios);
    }
}

#[test]
fn an_explained_pixel_has_near_lamps_by_name_and_all_others_in_few_groups() {
    let (mut rig, mut rng) = small_rig();
    rig.floor(white_matte());
    let lamps = lamps(&mut rig, &mut rng);
    rig.get::<Transform>(lamps[77]).translation = Vec3::Y * 0.5;
    for path in PATHS {
        rig.view.explain(rig.size / 2);
        let color = rig.draw_on(path).center();
        let explanation = rig.view.explanation().unwrap();
        let (lights, groups) = (&explanation.lights, &explanation.groups);
        assert_eq!(lights[0].entity, lamps[77]);
        assert_eq!(
            lights.len() as u32 + groups.iter().map(|group| group.lights).sum::<u32>(),
            COUNT
        );
        assert!(
            lights.len() + groups.len() < 300
                && groups
                    .iter()
                    .all(|group| group.radius < 0.29 * group.center.length())
        );
        let parts = lights
            .iter()
            .map(|light| light.contribution)
            .chain(groups.iter().map(|group| group.contribution));
        assert_near(parts.sum(), color, 0.01);
    }
}

#[test]
fn rounds_share_the_tree_between_them() {
    let (mut rig, mut rng) = small_rig();
    rig.floor(Material::default());
    rig.world.spawn((Fog {
        scattering: Some(Scattering::default()),
        ..Default::default()
    },));
    lamps(&mut rig, &mut rng);
    let mut impatient = rig
        .gpu
        .with_profile(|profile| (profile.work_per_round, profile.most_rounds) = (1, 7));
    for path in PATHS {
        let (whole, mut view) = (rig.draw_on(path), rig.twin());
        let split = draw(&mut impatient, &rig.world, &rig.assets, &mut view, rig.size).unwrap();
        assert!(view.stats().rounds >= 7);
        assert_eq!(split.share_unlike(&whole, 0.01), 0.0, "{path:?}");
    }
}

#[test]
fn only_lamps_that_reach_far_are_in_it_and_it_follows_their_changes() {
    let (mut rig, mut rng) = small_rig();
    rig.floor(white_matte());
    (0..3000).for_each(|_| _ = rig.world.spawn(lamp(&mut rng, 4.0)));
    rig.draw();
    assert_eq!(rig.stats().lights_in_tree, 0);
    let far = lamps(&mut rig, &mut rng);
    assert_as_ungrouped(&mut rig, COUNT, [0.01, 0.03]);
    for &lamp in &far[..100] {
        rig.get::<PointLight>(lamp).intensity = 0.0;
    }
    far[100..200]
        .iter()
        .for_each(|&lamp| rig.world.despawn(lamp).unwrap());
    rig.get::<PointLight>(far[200]).intensity = 3000.0;
    assert_as_ungrouped(&mut rig, COUNT - 200, [0.01, 0.03]);
}
