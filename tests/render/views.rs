//! Views, targets and encoders.

use lampwick::{
    Camera, Canvas, Material, Mesh, Placement, PointLight, Texture, ToneCurve, Transform, View,
    Viewport,
    glam::{Affine3A, Vec2, Vec3, uvec2, vec2, vec3},
    wgpu::{self, TextureFormat},
};

use super::{rig::*, scenery::*};

fn shadowed_scene(path: lampwick::RenderPath) -> (Rig, lampwick::hecs::Entity) {
    let mut rig = Rig::random(1, 30);
    rig.sun(vec3(0.3, -1.0, 0.2));
    rig.view.settings.path = path;
    let lamp = rig.world.spawn((
        Transform::from_xyz(0.0, 4.0, 0.0),
        PointLight {
            cast_shadows: true,
            ..Default::default()
        },
    ));
    (rig, lamp)
}

#[test]
fn frames_that_share_a_submit_each_show_their_own_moment() {
    for path in PATHS {
        let (mut rig, lamp) = shadowed_scene(path);
        let other_camera = rig.world.spawn((
            Transform::from_xyz(-5.0, 5.0, 5.0).looking_at(Vec3::ZERO),
            Camera::default(),
        ));
        let mut views = [rig.twin(), rig.twin(), rig.twin(), rig.twin()];
        (views[1].camera, views[3].camera) = (other_camera, other_camera);
        let mut encoder = rig.gpu.encoder();
        let mut moments = Vec::new();
        for step in 0..4 {
            rig.get::<Transform>(lamp).translation.x = step as f32;
            let target = rig.gpu.target(rig.size, TextureFormat::Rgba16Float);
            rig.gpu
                .renderer
                .render(
                    &rig.world,
                    &rig.assets,
                    &mut views[step % 2],
                    &mut encoder,
                    &target,
                )
                .unwrap();
            moments.push(target);
        }
        rig.gpu.queue.submit([encoder.finish()]);
        for (step, target) in moments.iter().enumerate() {
            rig.get::<Transform>(lamp).translation.x = step as f32;
            let shared = rig.gpu.read(rig.gpu.encoder(), target);
            shared.assert_same(&rig.draw_view(&mut views[2 + step % 2]), (path, step));
        }
    }
}

#[test]
fn a_dropped_encoder_loses_nothing() {
    for path in PATHS {
        let (mut rig, lamp) = shadowed_scene(path);
        let mut faithful = rig.twin();
        for step in 0..3 {
            rig.get::<Transform>(lamp).translation.x = step as f32;
            rig.block(vec3(step as f32, 2.0, 0.0), Vec3::ONE);
            rig.view.explain(uvec2(1, 1));
            let encoder = rig.record();
            if step == 1 {
                drop(encoder.finish())
            } else {
                drop(encoder)
            }
            let picture = rig.draw();
            let mut other = Gpu::open(wgpu::Backends::PRIMARY, wgpu::Limits::default());
            // The view moves to a new device each time, as it would after one is lost.
            let expected =
                draw(&mut other, &rig.world, &rig.assets, &mut faithful, rig.size).unwrap();
            assert!(
                picture.share_unlike(&expected, 0.01) < 0.01,
                "{path:?} {step}"
            );
        }
    }
}

#[test]
fn a_viewport_draws_its_part_of_the_target_and_leaves_the_rest() {
    let mut rig = Rig::random(2, 20);
    rig.size = uvec2(50, 40);
    let alone = rig.draw();
    let (target, mut encoder) = (
        rig.gpu.target(uvec2(120, 60), TextureFormat::Rgba16Float),
        rig.gpu.encoder(),
    );
    for x in [3, 60] {
        rig.view.settings.viewport = Some(Viewport {
            x,
            y: 7,
            width: 50,
            height: 40,
        });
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
    }
    let both = rig.gpu.read(encoder, &target);
    for x in [3, 60] {
        Picture {
            size: alone.size,
            pixels: alone
                .places()
                .map(|pixel| both.at(pixel + uvec2(x, 7)))
                .collect(),
        }
        .assert_same(&alone, x);
    }
    assert!((both.mean() * 120.0 * 60.0 / (alone.mean() * 50.0 * 40.0) - 2.0).abs() < 0.001);
}

#[test]
fn the_cursor_a_ray_and_the_world_agree_at_any_render_scale() {
    let (mut rig, marker) = (Rig::new(), vec3(1.0, 0.0, -2.0));
    rig.add(
        Mesh::sphere(0.4, 16),
        unlit(Vec3::ONE),
        Transform::from_translation(marker),
    );
    rig.view.settings.viewport = Some(Viewport {
        x: 30,
        y: 10,
        width: 120,
        height: 100,
    });
    for scale in [0.5, 1.0, 2.0] {
        rig.view.settings.render_scale = scale;
        let picture = rig.draw();
        let weighted = picture
            .places()
            .map(|pixel| (pixel.as_vec2() + 0.5).extend(1.0) * picture.at(pixel).x)
            .sum::<Vec3>();
        let cursor = rig.view.project(marker).unwrap();
        assert!(cursor.distance(weighted.truncate() / weighted.z) < 0.5);
        assert!(
            rig.view
                .ray(cursor)
                .unwrap()
                .hit_plane(Vec3::ZERO, Vec3::Y)
                .unwrap()
                .distance(marker)
                < 1e-4
        );
    }
    assert_eq!(
        (
            rig.view.ray(vec2(5.0, 50.0)),
            rig.view.project(vec3(6.0, 12.0, 16.0))
        ),
        (None, None)
    );
}

#[test]
fn tone_curves_and_srgb_encoding_follow_their_formulas_in_any_target() {
    let mut rig = Rig::overhead(2.0);
    let encode = |linear: f32| 1.055 * linear.powf(1.0 / 2.4) - 0.055;
    // PBR Neutral lowers a colour by 0.04, and then compresses its peak to 1 − 0.24² / (peak −
    // 0.52).
    for (curve, light, expected) in [
        (ToneCurve::None, vec3(0.2, 0.5, 0.9), vec3(0.2, 0.5, 0.9)),
        (
            ToneCurve::Reinhard,
            vec3(0.25, 1.0, 3.0),
            vec3(0.2, 0.5, 0.75),
        ),
        (
            ToneCurve::Neutral,
            vec3(0.24, 0.54, 0.74),
            vec3(0.2, 0.5, 0.7),
        ),
        (ToneCurve::Neutral, Vec3::splat(1.136), Vec3::splat(0.9)),
    ] {
        assert_near(curve.apply(light), expected, 1e-4);
        (rig.view.settings.tone_curve, rig.camera().background) = (curve, light);
        assert_near(rig.draw().center(), expected, 0.002);
        for format in [TextureFormat::Rgba8Unorm, TextureFormat::Rgba8UnormSrgb] {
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
            assert_near(
                rig.gpu.read(encoder, &target).center(),
                expected.map(encode),
                0.005,
            );
        }
    }
}

#[test]
fn each_step_of_exposure_halves_the_light() {
    let mut rig = Rig::overhead(2.0);
    rig.floor(white_matte());
    let sun = rig.sun(Vec3::NEG_Y);
    // Unexposed, this much light would overflow a half float.
    rig.get::<lampwick::DirectionalLight>(sun).intensity *= 131_072.0;
    rig.camera().ev100 = 18.0;
    rig.draw_every_way()
        .iter()
        .for_each(|picture| assert_near(picture.center(), Vec3::splat(0.5), 0.003));
}

#[test]
fn a_still_world_uploads_nothing_and_creates_nothing() {
    for path in PATHS {
        let (mut rig, lamp) = shadowed_scene(path);
        rig.world
            .spawn_batch((0..20_000).map(|i| {
                (
                    Transform::from_xyz(i as f32, -50.0, 0.0),
                    PointLight::default(),
                )
            }))
            .for_each(drop);
        (0..3).for_each(|_| _ = rig.draw());
        assert_eq!(
            (rig.stats().bytes_uploaded, rig.stats().resources_created),
            (0, 0)
        );
        rig.get::<PointLight>(lamp).intensity = 1.0;
        rig.draw();
        assert!((1..=4096).contains(&rig.stats().bytes_uploaded));
    }
}

#[test]
fn assets_change_while_running_and_their_memory_is_given_back() {
    let mut rig = Rig::overhead(2.0);
    rig.draw();
    let empty = rig.stats().gpu_memory;
    for round in 0..3 {
        let texture = rig.assets.add(Texture::from_fn(512, 512, |_, _| [255; 4]));
        let mesh = rig.assets.add(Mesh::plane(Vec2::ONE));
        let maps = lampwick::Maps {
            albedo: Some(texture.into()),
            ..Default::default()
        };
        let material = rig.assets.add(Material {
            maps,
            ..unlit(Vec3::ONE)
        });
        let entity = rig.world.spawn((mesh, material));
        assert_eq!(rig.draw().center(), Vec3::ONE);
        rig.assets
            .get_mut(texture)
            .unwrap()
            .pixels_mut()
            .fill([255, 255, 0, 255]);
        rig.assets.get_mut(material).unwrap().albedo.x = 0.5;
        assert_eq!(rig.draw().center(), vec3(0.5, 1.0, 0.0));
        rig.assets
            .get_mut(mesh)
            .unwrap()
            .positions
            .iter_mut()
            .for_each(|position| position.x += 0.6);
        assert_eq!(rig.draw().center(), Vec3::ZERO);
        assert!(rig.stats().gpu_memory > empty + (1 << 20));

        rig.world.despawn(entity).unwrap();
        assert!(
            rig.assets.remove(texture).is_some()
                && rig.assets.remove(mesh).is_some()
                && rig.assets.remove(material).is_some()
        );
        rig.draw();
        assert!(rig.stats().gpu_memory < empty + 100_000, "round {round}");
    }
}

#[test]
fn a_game_uses_its_own_transform_and_draws_before_tone_mapping() {
    struct Position(Vec3);
    impl Placement for Position {
        fn matrix(&self) -> Affine3A {
            Affine3A::from_translation(self.0)
        }
    }
    let mut rig = Rig::new();
    let mut view = View::new(
        rig.world
            .spawn((Position(vec3(9.0, 0.0, 5.0)), Camera::default())),
    );
    (view.settings.tone_curve, view.settings.effects) =
        (ToneCurve::Reinhard, lampwick::Effects::NONE);
    rig.world.spawn((
        Position(Vec3::X * 9.0),
        rig.assets.add(Mesh::quad(Vec2::ONE)),
        rig.assets.add(unlit(Vec3::ONE)),
    ));
    for (wipes, expected) in [(false, 0.5), (true, 0.75)] {
        let (target, mut encoder) = (
            rig.gpu.target(rig.size, TextureFormat::Rgba16Float),
            rig.gpu.encoder(),
        );
        let own_pass = |encoder: &mut wgpu::CommandEncoder, canvas: &Canvas| {
            let load = if wipes {
                wgpu::LoadOp::Clear(wgpu::Color {
                    r: 3.0,
                    g: 3.0,
                    b: 3.0,
                    a: 1.0,
                })
            } else {
                wgpu::LoadOp::Load
            };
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
        rig.gpu
            .renderer
            .render_with::<Position>(
                &rig.world,
                &rig.assets,
                &mut view,
                &mut encoder,
                &target,
                own_pass,
            )
            .unwrap();
        assert_eq!(
            rig.gpu.read(encoder, &target).center(),
            Vec3::splat(expected)
        );
    }
}

#[test]
fn the_librarys_types_cross_threads() {
    fn crosses<T: Send + Sync>() -> usize {
        size_of::<T>()
    }
    assert!(
        crosses::<lampwick::Renderer>()
            * crosses::<View>()
            * crosses::<lampwick::Assets>()
            * crosses::<lampwick::Model>()
            > 0
    );
}
