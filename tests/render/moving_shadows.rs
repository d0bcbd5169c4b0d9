//! Shadows keep up with a moving sun and camera, without being drawn whole.

use fastrand::Rng;
use lampwick::{
    PointLight, ShadowFilter, Transform,
    glam::{Quat, Vec3, uvec2, vec3},
    hecs::Entity,
};

use super::{rig::*, scenery::*, surfaces::displacing};

/// A field of posts, and its sun. Each cascade has a page to itself.
fn field(rig: &mut Rig, rng: &mut Rng) -> Entity {
    rig.view.settings.shadows.resolution = 1024;
    rig.block(Vec3::NEG_Y * 0.5, vec3(400.0, 1.0, 400.0));
    for _ in 0..300 {
        rig.block(vector(rng, -40.0, 40.0).with_y(1.0), vec3(1.0, 2.0, 1.0));
    }
    rig.sun(vec3(0.5, -0.7, -0.3))
}

#[test]
fn cascades_that_scroll_and_are_drawn_only_where_read_match_whole_ones() {
    let filters = [
        ShadowFilter::Pcf,
        ShadowFilter::Soft,
        ShadowFilter::Variance,
    ];
    for (seed, filter) in (0..).zip(filters) {
        let (mut rig, rng) = (Rig::new(), &mut Rng::with_seed(seed));
        field(&mut rig, rng);
        let mover = rig.block(Vec3::ZERO, Vec3::splat(3.0));
        rig.view.settings.shadows.filter = filter;
        rig.view.settings.path = PATHS[seed as usize % 2];
        let mut whole = rig.twin();
        whole.settings.shadows.cache = false;
        let mut triangles = [0; 2];
        for step in 0..50 {
            let (time, turn) = (
                step as f32,
                Quat::from_rotation_y(0.02 * step as f32 + seed as f32),
            );
            rig.aim(
                Transform::from_xyz(time - 25.0, 3.0, 20.0 - 0.8 * time)
                    .with_rotation(turn * Quat::from_rotation_x(-0.3)),
            );
            if step % 5 == 0 {
                rig.get::<Transform>(mover).translation = vector(rng, -30.0, 30.0).with_y(1.0);
            }
            let unlike = rig.draw().share_unlike(&rig.draw_view(&mut whole), 0.02);
            assert!(unlike < 0.0005, "{filter:?} {step}: {unlike}");
            for (sum, stats) in triangles.iter_mut().zip([&rig.stats(), whole.stats()]) {
                *sum += stats.triangles - 12 * u64::from(stats.meshes_drawn);
            }
        }
        assert!(2 * triangles[0] < triangles[1], "{triangles:?}");
    }
}

#[test]
fn under_a_slow_sun_a_shadow_lags_less_than_a_texel_and_then_catches_up() {
    const HEIGHT: f32 = 4.0;
    let mut rig = Rig::overhead(16.0);
    rig.size = uvec2(400, 9);
    rig.camera().projection = lampwick::Projection::Orthographic {
        height: 16.0 * 9.0 / 400.0,
        near: 0.0,
        far: 40.0,
    };
    (
        rig.view.settings.shadows.cascades,
        rig.view.settings.shadows.resolution,
    ) = (1, 256);
    rig.floor(white_matte());
    rig.block(vec3(-7.0, HEIGHT / 2.0, 0.0), vec3(4.0, HEIGHT, 8.0));
    let sun = rig.sun(Vec3::NEG_Y);
    let mut redraws = 0;
    for step in 0..120 {
        let slope = 1.0 + 0.001 * step.min(100) as f32;
        *rig.get(sun) = Transform::IDENTITY.looking_along(vec3(slope, -1.0, 0.0));
        let picture = rig.draw();
        redraws += rig.stats().shadow_views_drawn;
        let lit = picture.at(uvec2(390, 4)).x;
        let shade: f32 = (100..390)
            .map(|x| 1.0 - picture.at(uvec2(x, 4)).x / lit)
            .sum();
        // A texel is at most 18 cm on the ground. An edge may be one off in any case, and lag by
        // another.
        assert!(
            (-4.0 + shade * 0.04 - (-5.0 + HEIGHT * slope)).abs() < 0.3,
            "{step}"
        );
    }
    assert!((5..25).contains(&redraws), "{redraws}");
    rig.draw()
        .assert_same(&rig.draw_by_brute_force(), "at rest");
}

#[test]
fn cascades_take_turns_to_follow_the_sun() {
    let (mut rig, rng) = (Rig::new(), &mut Rng::with_seed(1));
    let sun = field(&mut rig, rng);
    rig.draw();
    let mut drawn = Vec::new();
    for _ in 0..80 {
        rig.get::<Transform>(sun).rotation *= Quat::from_rotation_x(0.000_3);
        rig.draw();
        drawn.push(rig.stats().shadow_views_drawn);
    }
    // The next cascade may draw a little too, where the one that moved has left it a say.
    assert!(
        drawn.iter().all(|&maps| maps <= 2) && drawn.iter().sum::<u32>() >= 12,
        "{drawn:?}"
    );
}

#[test]
fn an_atlas_that_grows_keeps_what_it_held() {
    let (mut rig, rng) = (Rig::new(), &mut Rng::with_seed(1));
    field(&mut rig, rng);
    rig.view.settings.shadows.cascades = 2;
    rig.draw();
    let before = rig.stats();
    for x in 0..12 {
        let lamp = PointLight {
            range: 12.0,
            cast_shadows: true,
            ..Default::default()
        };
        rig.world
            .spawn((Transform::from_xyz(0.2 * x as f32, 3.0, 4.0), lamp));
    }
    let (picture, after) = (rig.draw(), rig.stats());
    assert!(after.gpu_memory >= before.gpu_memory + (4 << 20));
    assert_eq!(
        after.shadow_views_drawn,
        after.shadow_views - before.shadow_views
    );
    picture.assert_same(&rig.draw_view(&mut rig.twin()), "grown");
}

#[test]
fn a_flame_that_flickers_in_place_redraws_nothing() {
    let (mut rig, rng) = (Rig::new(), &mut Rng::with_seed(1));
    rig.floor(white_matte());
    (0..20).for_each(|_| _ = rig.random_shape(rng));
    let lamp = PointLight {
        range: 5.0,
        cast_shadows: true,
        ..Default::default()
    };
    let flame = rig.world.spawn((Transform::from_xyz(0.0, 2.0, 0.0), lamp));
    for step in 0..12 {
        let flame = rig.get::<PointLight>(flame);
        (flame.intensity, flame.range) = (between(rng, 5.0, 10.0), 5.0 + 0.2 * (step % 3) as f32);
        let picture = rig.draw();
        assert_eq!(rig.stats().shadow_views_drawn == 0, step > 1, "{step}");
        picture.assert_same(&rig.draw_view(&mut rig.twin()), step);
    }
}

#[test]
fn wind_redraws_only_the_maps_that_it_would_show_in() {
    for (reach, redraws) in [(0.002, 0), (0.5, 1)] {
        let mut rig = Rig::overhead(16.0);
        rig.view.settings.shadows.cascades = 1;
        rig.floor(white_matte());
        rig.sun(vec3(0.5, -0.7, -0.3));
        let tree = rig.block(Vec3::Y, Vec3::ONE);
        let wind = displacing("var<uniform> time: f32;", "out.position.x += sin(time);");
        rig.customize(tree, &wind).reach = reach;
        for time in [0.0, 1.0, 2.0] {
            rig.material(tree)
                .custom
                .as_mut()
                .unwrap()
                .set("time", time);
            rig.draw();
        }
        assert_eq!(rig.stats().shadow_views_drawn, redraws);
    }
}

#[test]
fn what_lies_behind_a_finer_cascade_is_shadowed_by_a_coarser_one() {
    let (mut rig, rng) = (Rig::new(), &mut Rng::with_seed(1));
    let sun = field(&mut rig, rng);
    *rig.get(sun) = Transform::IDENTITY.looking_along(vec3(0.3, -1.0, 0.0));
    rig.view.settings.shadows.distance = 50.0;
    rig.block(vec3(4.0, 40.0, 4.0), vec3(1.0, 80.0, 1.0));
    rig.block(vec3(-12.0, 40.0, -12.0), vec3(1.0, 80.0, 1.0));
    for height in (52..84).step_by(4) {
        rig.aim(Transform::from_xyz(0.0, height as f32, 0.0).looking_along(Vec3::NEG_Y));
        let [mut cached, mut whole] = [rig.twin(), rig.twin()];
        whole.settings.shadows.cache = false;
        rig.draw_view(&mut cached)
            .assert_same(&rig.draw_view(&mut whole), height);
    }
}

#[test]
fn a_cascade_that_needs_another_size_is_drawn_over_several_frames() {
    let (mut rig, rng) = (Rig::overhead(40.0), &mut Rng::with_seed(1));
    field(&mut rig, rng);
    (
        rig.view.settings.shadows.cascades,
        rig.view.settings.merge_meshes,
    ) = (1, false);
    let (mut whole, mut most) = (rig.twin(), 0.0);
    whole.settings.shadows.cache = false;
    for step in 0..120 {
        let height = 40.0 * 1.005_f32.powi(step);
        rig.camera().projection = lampwick::Projection::Orthographic {
            height,
            near: 0.0,
            far: 40.0,
        };
        let unlike = rig.draw().share_unlike(&rig.draw_view(&mut whole), 0.02);
        assert!(unlike < 0.0005, "{step}: {unlike}");
        let [drawn, all] = [&rig.stats(), whole.stats()]
            .map(|stats| (stats.triangles - 12 * u64::from(stats.meshes_drawn)) as f32);
        most = f32::max(most, f32::from(step > 0) * drawn / all);
    }
    assert!((0.15..0.5).contains(&most), "{most}");
}
