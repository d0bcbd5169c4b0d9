//! Ambient occlusion, bloom, automatic exposure, anti-aliasing, dither and the film-like tone
//! curves.

use lampwick::{
    AlphaMode, AmbientLight, AmbientOcclusion, AutoExposure, Canvas, Effects, Material, Mesh,
    RenderPath, Settings, ToneCurve, Transform,
    glam::{Quat, UVec2, Vec2, Vec3, uvec2, vec3},
    wgpu::{self, TextureFormat},
};

use super::{rig::*, scenery::*};

#[test]
fn occlusion_halves_indirect_light_in_a_corner_and_leaves_open_ground_and_direct_light() {
    let mut rig = Rig::new();
    rig.size = uvec2(201, 201);
    rig.aim(Transform::from_xyz(0.0, 4.0, 4.0).looking_at(Vec3::ZERO));
    rig.floor(white_matte());
    rig.block(vec3(0.0, 2.0, -1.0), vec3(20.0, 4.0, 2.0));
    let sun = rig.sun(vec3(0.0, -1.0, -1.0));
    let direct = rig.draw();
    rig.view.settings.effects.ambient_occlusion = Some(AmbientOcclusion {
        radius: 0.6,
        strength: 1.0,
    });
    rig.draw().assert_same(&direct, "direct light");

    rig.world.despawn(sun).unwrap();
    rig.world.spawn((AmbientLight {
        color: Vec3::ONE,
        intensity: 1.0 / EXPOSURE,
    },));
    for picture in rig.draw_every_way() {
        let at = |z| picture.at(rig.pixel_of(Vec3::Z * z)).x;
        // A wall hides half of the sky from the foot of it.
        assert!(
            (0.5..0.7).contains(&at(0.05)) && at(0.05) < at(0.35),
            "{} and {}",
            at(0.05),
            at(0.35)
        );
        assert_eq!(at(1.5), 1.0);
    }
}

#[test]
fn occlusion_leaves_no_halo_around_what_floats_far_in_front() {
    let mut rig = Rig::overhead(8.0);
    rig.floor(white_matte());
    rig.add(
        Mesh::plane(Vec2::splat(2.1)),
        white_matte(),
        Transform::from_xyz(0.0, 5.0, 0.0),
    );
    rig.world.spawn((AmbientLight::default(),));
    let open = rig.draw();
    rig.view.settings.effects.ambient_occlusion = Some(AmbientOcclusion::default());
    rig.draw();
    assert_eq!(
        rig.stats().path,
        RenderPath::Deferred,
        "with few lights too, since it needs the G-buffer"
    );
    rig.draw_every_way()
        .iter()
        .for_each(|picture| picture.assert_same(&open, "a halo"));
}

#[test]
fn bloom_spreads_light_and_adds_none() {
    let mut rig = Rig::overhead(20.0);
    rig.size = uvec2(203, 157);
    rig.add(
        Mesh::plane(Vec2::ONE),
        unlit(Vec3::splat(100.0)),
        Transform::from_xyz(0.7, 0.0, 0.3),
    );
    let sharp = rig.draw();
    rig.view.settings.effects.bloom = 0.5;
    for picture in rig.draw_every_way() {
        assert!(
            (picture.mean() / sharp.mean() - 1.0).abs() < 0.01,
            "{} for {}",
            picture.mean(),
            sharp.mean()
        );
        let glow = [0.7, 2.0, 3.0, 5.0].map(|x| picture.at(rig.pixel_of(vec3(x, 0.0, 0.3))).x);
        assert!(
            glow.is_sorted_by(|a, b| a > b) && glow[3] > 0.0 && (50.0..80.0).contains(&glow[0]),
            "{glow:?}"
        );
    }
}

#[test]
fn bloom_is_as_strong_and_as_wide_at_any_size() {
    let mut rig = Rig::overhead(20.0);
    rig.add(
        Mesh::plane(Vec2::ONE),
        unlit(Vec3::splat(1000.0)),
        Transform::from_xyz(0.5, 0.0, 0.5),
    );
    rig.view.settings.effects.bloom = 0.04;
    // At each of these sizes, the square covers whole pixels.
    let [small, others @ ..] = [100, 180, 360, 500, 1080].map(|rows| {
        rig.size = uvec2(rows * 3 / 2, rows);
        let picture = rig.draw();
        let square = |corner: UVec2| {
            picture
                .places()
                .filter(move |&pixel| pixel * 20 / rows == corner)
        };
        [17, 18, 19].map(|x| {
            square(uvec2(x, 10))
                .map(|pixel| picture.at(pixel))
                .sum::<Vec3>()
                / (rows / 20).pow(2) as f32
        })
    });
    for (glow, expected) in others
        .into_iter()
        .flat_map(|glows| glows.into_iter().zip(small))
    {
        assert!(glow.x > 0.005);
        assert_near(glow, expected, 0.02);
    }
}

#[test]
fn blending_that_overflows_is_shown_as_the_brightest_light() {
    let mut rig = Rig::overhead(20.0);
    rig.floor(white_matte());
    rig.sun(Vec3::NEG_Y);
    let flame = Material {
        alpha_mode: AlphaMode::Add,
        emission: Vec3::splat(1e6),
        ..white_matte()
    };
    let place = Transform::from_xyz(0.0, 1.0, 0.0).with_rotation(Quat::from_rotation_y(0.3));
    let flames = [(); 2].map(|()| rig.add(Mesh::plane(Vec2::splat(3.0)), flame.clone(), place));
    let adapting = Effects {
        auto_exposure: Some(AutoExposure::default()),
        ..Effects::NONE
    };
    let [glowing, smooth] = [
        Effects {
            bloom: 0.04,
            ..Effects::NONE
        },
        Effects {
            smooth_edges: true,
            ..Effects::NONE
        },
    ];
    for (effects, render_scale) in [
        (Effects::NONE, 1.0),
        (Effects::NONE, 0.7),
        (adapting, 1.0),
        (glowing, 1.0),
        (smooth, 1.0),
    ] {
        (rig.view.settings.effects, rig.view.settings.render_scale) = (effects, render_scale);
        // One flame is as bright as a half float can be, and two are twice that.
        let [one, two] = [0.0, 1.0].map(|opacity| {
            rig.material(flames[1]).opacity = opacity;
            rig.view = rig.twin();
            rig.draw_every_way()
        });
        one.iter()
            .zip(&two)
            .for_each(|(one, two)| assert_eq!(two.share_unlike(one, 0.002), 0.0, "{effects:?}"));
    }
}

#[test]
fn what_a_callers_pass_leaves_is_made_finite() {
    let mut rig = Rig::new();
    rig.view.settings.effects = Effects {
        auto_exposure: Some(AutoExposure::default()),
        ..Default::default()
    };
    rig.view.settings.tone_curve = ToneCurve::Reinhard;
    let (target, mut encoder) = (
        rig.gpu.target(rig.size, TextureFormat::Rgba16Float),
        rig.gpu.encoder(),
    );
    let spoil = |encoder: &mut wgpu::CommandEncoder, canvas: &Canvas| {
        let load = wgpu::LoadOp::Clear(wgpu::Color {
            r: f64::NAN,
            g: f64::INFINITY,
            b: -1.0,
            a: 1.0,
        });
        let ops = wgpu::Operations {
            load,
            store: wgpu::StoreOp::Store,
        };
        let color = wgpu::RenderPassColorAttachment {
            view: &canvas.color,
            depth_slice: None,
            resolve_target: None,
            ops,
        };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(color)],
            ..Default::default()
        });
    };
    let Rig {
        gpu,
        world,
        assets,
        view,
        ..
    } = &mut rig;
    gpu.renderer
        .render_with::<Transform>(world, assets, view, &mut encoder, &target, spoil)
        .unwrap();
    gpu.read(encoder, &target)
        .pixels
        .iter()
        .for_each(|&pixel| assert_near(pixel, Vec3::Y, 0.02));
}

#[test]
fn automatic_exposure_starts_adapted_and_then_follows_its_half_life() {
    let mut rig = Rig::overhead(4.0);
    // The black around it doesn't count.
    rig.add(
        Mesh::plane(Vec2::splat(2.0)),
        white_matte(),
        Transform::IDENTITY,
    );
    let light = rig.world.spawn((AmbientLight {
        color: Vec3::ONE,
        intensity: 8.0 / EXPOSURE,
    },));
    let exposure = AutoExposure {
        half_life: 0.5,
        ..Default::default()
    };
    (
        rig.view.settings.effects.auto_exposure,
        rig.view.settings.frame_seconds,
    ) = (Some(exposure), 0.5);
    rig.draw_every_way()
        .iter()
        .for_each(|picture| assert_near(picture.center(), Vec3::splat(0.18), 0.005));

    rig.get::<AmbientLight>(light).intensity *= 16.0;
    for stops in [2.0_f32, 1.0, 0.5] {
        assert_near(rig.draw().center(), Vec3::splat(0.18 * stops.exp2()), 0.005);
    }
    rig.view.settings.effects.auto_exposure = Some(AutoExposure {
        compensation: 1.0,
        half_life: 0.0,
        ..exposure
    });
    assert_near(rig.draw().center(), Vec3::splat(0.36), 0.005);
    rig.view.settings.effects.auto_exposure = Some(AutoExposure {
        range: 2.0,
        half_life: 0.0,
        ..exposure
    });
    assert_near(rig.draw().center(), Vec3::splat(32.0), 0.005);
}

/// The mean distance of a picture from one that is drawn eight times as large and averaged down.
fn aliasing(picture: &Picture, large: &Picture) -> f32 {
    let mean = |pixel: UVec2| {
        (0..64)
            .map(|i| large.at(8 * pixel + uvec2(i % 8, i / 8)).x)
            .sum::<f32>()
            / 64.0
    };
    picture
        .places()
        .map(|pixel| (picture.at(pixel).x - mean(pixel)).abs())
        .sum::<f32>()
        / picture.pixels.len() as f32
}

fn draw_large(rig: &mut Rig) -> Picture {
    let size = rig.size;
    rig.size *= 8;
    let large = rig.draw();
    rig.size = size;
    large
}

#[test]
fn smoothed_edges_come_nearer_to_the_true_coverage() {
    for angle in [0.08, 0.3, 1.4] {
        let mut rig = Rig::overhead(4.0);
        let turned = Transform::IDENTITY.with_rotation(Quat::from_rotation_y(angle));
        rig.add(Mesh::plane(Vec2::splat(2.9)), unlit(Vec3::ONE), turned);
        let large = draw_large(&mut rig);
        let before = aliasing(&rig.draw(), &large);
        rig.view.settings.effects.smooth_edges = true;
        for picture in rig.draw_every_way() {
            let after = aliasing(&picture, &large);
            println!("at {angle}, {after} from {before}");
            assert!(after < 0.5 * before, "at {angle}, {after} from {before}");
        }
    }
}

#[test]
fn a_smoothed_highlight_keeps_its_brightness_as_it_moves_between_pixels() {
    let mut rig = Rig::overhead(8.0);
    let polished = Material {
        albedo: Vec3::ONE,
        metallic: 1.0,
        roughness: 0.1,
        ..Default::default()
    };
    let ball = rig.add(Mesh::sphere(0.6, 48), polished, Transform::IDENTITY);
    rig.sun(Vec3::NEG_Y);
    for path in PATHS {
        let [sparkling, smooth] = [false, true].map(|is_on| {
            rig.view.settings.effects.smooth_highlights = is_on;
            let means = [0.0, 0.02, 0.04, 0.06].map(|x| {
                *rig.get(ball) = Transform::from_xyz(x, 0.0, x);
                rig.draw_on(path).mean()
            });
            means.into_iter().fold(0.0, f32::max) / means.into_iter().fold(f32::MAX, f32::min)
        });
        assert!(
            sparkling > 100.0 && smooth < 1.5,
            "the brightest over the dimmest: {sparkling} and {smooth}"
        );
    }
}

#[test]
fn dither_keeps_a_level_that_lies_between_two_codes() {
    let mut rig = Rig::new();
    rig.view.settings.effects.dither = true;
    for format in [TextureFormat::Rgba8Unorm, TextureFormat::Rgba8UnormSrgb] {
        for code in [0.0_f32, 30.3, 120.7, 200.4] {
            rig.camera().background =
                Vec3::splat(((code / 255.0 + 0.055) / 1.055).powf(2.4) * code.min(1.0));
            let (target, mut encoder) = (rig.gpu.target(rig.size, format), rig.gpu.encoder());
            rig.gpu
                .renderer
                .render(
                    &rig.world,
                    &rig.assets,
                    &mut rig.view,
                    &mut encoder,
                    &target,
                )
                .unwrap();
            let picture = rig.gpu.read(encoder, &target);
            assert!(
                (picture.mean() * 255.0 - code).abs() < 0.15,
                "{} for {code}",
                picture.mean() * 255.0
            );
            assert!(
                picture
                    .pixels
                    .iter()
                    .all(|pixel| (pixel.x * 255.0 - code).abs() < 1.5)
            );
        }
    }
    let float = rig.draw();
    assert!(
        float.pixels.iter().all(|&pixel| pixel == float.center()),
        "a float target needs none"
    );
}

#[test]
fn the_default_curve_keeps_dim_colours_and_has_the_contrast_and_highlights_of_neutral() {
    let (mut rig, curve, sandstone) = (
        Rig::overhead(2.0),
        Settings::default().tone_curve,
        vec3(1.0, 0.8, 0.6),
    );
    rig.view.settings.tone_curve = curve;
    let dim = [
        sandstone * 0.02,
        sandstone * 0.1,
        sandstone * 0.75,
        vec3(0.2, 0.05, 0.01),
        vec3(0.0, 0.01, 0.03),
    ];
    // The colour that went in, as bright as PBR Neutral makes it.
    let dim = dim.map(|light| {
        (
            light,
            light * ToneCurve::Neutral.apply(light).element_sum() / light.element_sum(),
        )
    });
    let others = [
        Vec3::ZERO,
        Vec3::splat(0.9),
        Vec3::splat(3.0),
        vec3(4.0, 1.0, 0.0),
        sandstone * 500.0,
    ];
    for (light, shown) in dim
        .into_iter()
        .chain(others.map(|light| (light, ToneCurve::Neutral.apply(light))))
    {
        rig.camera().background = light;
        assert_near(rig.draw().center(), shown, 0.002);
        assert_near(curve.apply(light), shown, 1e-4);
    }
}

#[test]
fn aces_and_agx_rise_from_black_to_white_as_their_twins_do() {
    let mut rig = Rig::overhead(2.0);
    // ACES takes its middle grey to about a tenth, and AgX encodes it as about a half.
    assert_near(
        ToneCurve::Aces.apply(Vec3::splat(0.18 * 0.6)),
        Vec3::splat(0.1),
        0.06,
    );
    assert_near(
        ToneCurve::Agx.apply(Vec3::splat(0.18)),
        Vec3::splat(0.5_f32.powf(2.2)),
        0.03,
    );
    for curve in [ToneCurve::Aces, ToneCurve::Agx] {
        let greys: Vec<_> = (-14..8)
            .map(|stops| curve.apply(Vec3::splat(2_f32.powi(stops))).y)
            .collect();
        assert!(
            greys.is_sorted() && greys[0] < 1e-4 && greys[21] > 0.99,
            "{greys:?}"
        );
        for light in [
            Vec3::ZERO,
            vec3(0.02, 0.1, 0.3),
            vec3(6.0, 0.5, 0.0),
            Vec3::splat(60_000.0),
        ] {
            (rig.view.settings.tone_curve, rig.camera().background) = (curve, light);
            assert_near(rig.draw().center(), curve.apply(light), 0.004);
        }
    }
}

#[test]
fn effects_run_at_any_size_with_any_numbers_and_leave_no_pass_when_off() {
    let mut rig = Rig::random(1, 5);
    rig.world.spawn((AmbientLight::default(),));
    rig.view.settings.time_passes = true;
    let mut passes = |effects, size| {
        (rig.view.settings.effects, rig.size) = (effects, size);
        assert!(
            rig.draw().pixels.iter().all(|pixel| pixel.is_finite()),
            "{effects:?} at {size}"
        );
        rig.stats()
            .passes
            .iter()
            .map(|pass| pass.name)
            .collect::<Vec<_>>()
    };
    let own = ["ambient occlusion", "exposure", "bloom", "anti-aliasing"];
    for (bad, size) in [
        (f32::NAN, uvec2(1, 1)),
        (f32::INFINITY, uvec2(301, 2)),
        (-1.0, uvec2(3, 77)),
    ] {
        let effects = Effects {
            ambient_occlusion: Some(AmbientOcclusion {
                radius: bad,
                strength: bad,
            }),
            auto_exposure: Some(AutoExposure {
                compensation: bad,
                range: bad,
                half_life: bad,
            }),
            bloom: bad.max(0.1),
            ..Default::default()
        };
        let on = passes(effects, size);
        assert!(own.iter().all(|name| on.contains(name)), "{on:?}");
    }
    let off = passes(Effects::NONE, uvec2(40, 30));
    assert!(!own.iter().any(|name| off.contains(name)), "{off:?}");
}
