//! Devices that are lost, or that have too little room.

use std::sync::mpsc;

use lampwick::{
    AlphaMode, Error, Maps, Material, Mesh, PointLight, RenderPath, Renderer, Texture, Transform,
    glam::{UVec2, Vec2, Vec3, uvec2},
    wgpu::{Backends, Limits, TextureFormat},
};

use super::worlds::lit_scene;
use crate::render::{rig::*, scenery::*};

fn open(limits: Limits) -> Gpu {
    Gpu::open(Backends::PRIMARY, limits)
}

#[test]
fn a_lost_device_is_an_error_and_the_same_view_goes_on_with_the_next() {
    let (mut rig, mut gpu) = (lit_scene(), open(Limits::default()));
    let (sender, losses) = mpsc::channel();
    gpu.device
        .set_device_lost_callback(move |reason, _| sender.send(reason).unwrap());
    rig.view.settings.time_passes = true;
    let before = draw(&mut gpu, &rig.world, &rig.assets, &mut rig.view, rig.size).unwrap();

    let target = gpu.target(rig.size, TextureFormat::Rgba16Float);
    let mut frame = |gpu: &mut Gpu, lose: &dyn Fn(&lampwick::wgpu::Device)| {
        let (mut encoder, device) = (gpu.encoder(), gpu.device.clone());
        rig.view.explain(UVec2::ONE);
        let (world, assets, view) = (&rig.world, &rig.assets, &mut rig.view);
        gpu.renderer.render_with::<Transform>(
            world,
            assets,
            view,
            &mut encoder,
            &target,
            |_, _| lose(&device),
        )?;
        gpu.queue.submit([encoder.finish()]);
        Ok(())
    };
    // It is lost in the middle of a frame, with another one's readbacks under way.
    frame(&mut gpu, &|_| {}).unwrap();
    assert_eq!(
        frame(&mut gpu, &|device| device.destroy()),
        Err(Error::DeviceLost)
    );
    assert_eq!(frame(&mut gpu, &|_| {}), Err(Error::DeviceLost));
    // Only now does wgpu free its resources.
    gpu.wait();
    assert_eq!(frame(&mut gpu, &|_| {}), Err(Error::DeviceLost));
    assert_eq!(
        losses.try_iter().count(),
        1,
        "the application's callback still runs"
    );

    assert!(rig.stats().draws > 0);
    rig.draw().assert_same(&before, "on another device");
}

/// Direct3D 12 opens no new device while anything holds on to a lost one.
#[test]
fn a_view_holds_nothing_of_a_device_once_its_renderer_is_gone() {
    let (mut rig, instance) = (lit_scene(), instance(Backends::PRIMARY));
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let (device, queue) =
        pollster::block_on(adapter.request_device(&Renderer::device_descriptor(&adapter))).unwrap();
    let mut gpu = Gpu {
        renderer: Renderer::new(&device, &queue).unwrap(),
        device,
        queue,
    };
    rig.view.settings.time_passes = true;
    rig.view.explain(UVec2::ONE);
    draw(&mut gpu, &rig.world, &rig.assets, &mut rig.view, rig.size).unwrap();
    let held = || {
        let hub = instance.generate_report().unwrap().hub;
        let kinds = [
            hub.devices,
            hub.buffers,
            hub.texture_views,
            hub.bind_groups,
            hub.query_sets,
            hub.samplers,
        ];
        kinds
            .iter()
            .map(|kind| kind.num_kept_from_user)
            .sum::<usize>()
    };
    assert!(held() > 10);
    drop(gpu);
    assert_eq!(held(), 0);
}

#[test]
fn a_device_with_less_than_webgl2_is_refused_by_the_name_of_the_limit() {
    let usual = Limits::default;
    for (wanted, limits) in [
        (
            "max_texture_dimension_2d",
            Limits {
                max_texture_dimension_2d: 1024,
                ..usual()
            },
        ),
        (
            "max_texture_array_layers",
            Limits {
                max_texture_array_layers: 1,
                ..usual()
            },
        ),
        (
            "max_sampled_textures_per_shader_stage",
            Limits {
                max_sampled_textures_per_shader_stage: 4,
                ..usual()
            },
        ),
        (
            "max_color_attachments",
            Limits {
                max_color_attachments: 1,
                ..usual()
            },
        ),
        (
            "max_uniform_buffer_binding_size",
            Limits {
                max_uniform_buffer_binding_size: 256,
                ..usual()
            },
        ),
        (
            "max_vertex_attributes",
            Limits {
                max_vertex_attributes: 8,
                ..usual()
            },
        ),
        (
            "max_buffer_size",
            Limits {
                max_buffer_size: 1 << 16,
                ..usual()
            },
        ),
    ] {
        let refusal = Gpu::try_open(Backends::PRIMARY, limits).err();
        assert!(
            matches!(refusal, Some(Error::Limit { name, .. }) if name == wanted),
            "{wanted}: {refusal:?}"
        );
    }
}

#[test]
fn a_device_with_too_little_for_compute_draws_forward() {
    let (mut rig, usual) = (Rig::new(), Limits::default);
    (0..9).for_each(|_| {
        _ = rig
            .world
            .spawn((Transform::IDENTITY, PointLight::default()))
    });
    for limits in [
        Limits {
            max_storage_buffers_per_shader_stage: 4,
            ..usual()
        },
        Limits {
            max_storage_textures_per_shader_stage: 0,
            ..usual()
        },
        Limits {
            max_compute_invocations_per_workgroup: 32,
            ..usual()
        },
        Limits {
            max_compute_workgroup_size_x: 32,
            ..usual()
        },
        Limits {
            max_compute_workgroup_storage_size: 512,
            ..usual()
        },
        Limits {
            max_compute_workgroups_per_dimension: 4,
            ..usual()
        },
    ] {
        let (mut gpu, mut view) = (open(limits), rig.twin());
        draw(&mut gpu, &rig.world, &rig.assets, &mut view, rig.size).unwrap();
        assert_eq!(view.stats().path, RenderPath::Forward);
        view.settings.path = RenderPath::Deferred;
        assert!(matches!(
            draw(&mut gpu, &rig.world, &rig.assets, &mut view, rig.size),
            Err(Error::Unsupported(_))
        ));
    }
}

#[test]
fn small_buffers_cost_speed_or_give_an_error_but_never_a_wrong_picture() {
    let mut rig = lit_scene();
    rig.size = uvec2(640, 480);
    rig.add(
        Mesh::sphere(1.0, 8),
        Material {
            alpha_mode: AlphaMode::Blend,
            ..Default::default()
        },
        Transform::IDENTITY,
    );
    let limits = Limits {
        max_storage_buffer_binding_size: 400_000,
        max_buffer_size: 4 << 20,
        ..Default::default()
    };
    let (mut small, mut view) = (open(limits), rig.twin());
    draw(&mut small, &rig.world, &rig.assets, &mut view, rig.size)
        .unwrap()
        .assert_same(&rig.draw(), "few masks");

    let (mesh, lamp) = (
        rig.assets.add(Mesh::cuboid(Vec3::ONE)),
        PointLight {
            cast_shadows: true,
            ..Default::default()
        },
    );
    // Their casters take several times the largest buffer.
    let place = |index: i32| {
        Transform::from_xyz(
            (index % 20 - 10) as f32 * 0.5,
            3.0,
            (index / 20 - 10) as f32 * 0.5,
        )
    };
    let lamp = PointLight {
        intensity: 0.1,
        ..lamp
    };
    rig.world
        .spawn_batch((0..400).map(|index| (place(index).with_scale(Vec3::splat(0.2)), mesh)))
        .for_each(drop);
    rig.world
        .spawn_batch((0..300).map(|index| {
            (
                Transform::from_translation(place(index).translation + Vec3::Y),
                lamp,
            )
        }))
        .for_each(drop);
    (
        rig.size,
        rig.view.settings.shadows.resolution,
        view.settings.shadows.resolution,
    ) = (uvec2(64, 48), 64, 64);
    let picture = draw(&mut small, &rig.world, &rig.assets, &mut view, rig.size).unwrap();
    assert!(
        view.stats().bytes_uploaded > 8 << 20,
        "{}",
        view.stats().bytes_uploaded
    );
    picture.assert_same(
        &rig.draw_view(&mut rig.twin()),
        "casters in several buffers",
    );
}

#[test]
fn what_a_device_cannot_hold_is_scaled_down_left_out_or_refused() {
    let mut rig = Rig::overhead(2.0);
    let mut gpu = open(Limits {
        max_buffer_size: 1 << 20,
        max_texture_dimension_2d: 2048,
        ..Default::default()
    });
    let mut center = |rig: &mut Rig| {
        let picture = draw(&mut gpu, &rig.world, &rig.assets, &mut rig.view, rig.size);
        (
            picture.map(|picture| picture.center()),
            gpu.renderer.warnings().join("\n"),
        )
    };
    let wide = rig
        .assets
        .add(Texture::from_fn(5000, 3, |_, _| [255, 0, 0, 255]));
    rig.floor(Material {
        maps: Maps {
            albedo: Some(wide.into()),
            ..Default::default()
        },
        ..unlit(Vec3::ONE)
    });
    assert_eq!(center(&mut rig), (Ok(Vec3::X), String::new()));

    rig.add(Mesh::sphere(1.0, 600), unlit(Vec3::Y), Transform::IDENTITY);
    let (color, warnings) = center(&mut rig);
    assert!(
        color == Ok(Vec3::X) && warnings.contains("the device allows 1048576"),
        "{warnings}"
    );

    let speck = rig.assets.add(Mesh::plane(Vec2::splat(0.01)));
    let crowd: Vec<_> = rig
        .world
        .spawn_batch((0..20_000).map(|_| (speck,)))
        .collect();
    assert!(matches!(
        center(&mut rig).0,
        Err(Error::TooLarge {
            what: "the visible instances",
            ..
        })
    ));
    crowd
        .into_iter()
        .for_each(|entity| rig.world.despawn(entity).unwrap());
    assert_eq!(center(&mut rig).0, Ok(Vec3::X));
}
