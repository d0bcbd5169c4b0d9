//! After a warm-up, no frame stalls to compile.

use lampwick::{
    AlphaMode, Appearance, AutoExposure, Effects, Handle, Hidden, Material, Mesh, Parent,
    PointLight, RenderPath, Renderer, Transform,
    glam::{Quat, Vec3, vec3},
    hecs::Entity,
    wgpu,
};

use super::{rig::*, surfaces::displacing};

/// A ring of unlike things around the camera, and some more that are parked.
fn stage(rig: &mut Rig) -> Vec<Entity> {
    rig.aim(Transform::from_xyz(0.0, 1.0, 0.0));
    rig.floor(Material::default());
    rig.sun(vec3(0.4, -1.0, 0.3));
    let place =
        |turn: f32| Transform::from_translation(Quat::from_rotation_y(turn) * vec3(0.0, 1.0, -9.0));
    let mut add = |turn, material| rig.add(Mesh::sphere(0.7, 8), material, place(turn));
    let plain = add(0.0, Material::default());
    add(
        1.5,
        Material {
            alpha_mode: AlphaMode::Mask(0.5),
            ..Default::default()
        },
    );
    add(
        2.5,
        Material {
            transmission: 1.0,
            double_sided: true,
            ..Default::default()
        },
    );
    let swaying = add(4.0, Material::default());
    let [glowing, varnished] = [
        add(
            0.1,
            Material {
                emission: Vec3::ONE,
                ..Default::default()
            },
        ),
        add(
            0.2,
            Material {
                clearcoat: 1.0,
                ..Default::default()
            },
        ),
    ];
    rig.customize(swaying, &displacing("", "out.position.y += 0.1;"));
    // Its bulb is inside a caster.
    rig.world.spawn((
        place(4.0),
        PointLight {
            range: 3.0,
            radius: 0.1,
            cast_shadows: true,
            ..Default::default()
        },
    ));

    let copy = (
        *rig.get::<Handle<Mesh>>(plain),
        *rig.get::<Handle<Material>>(plain),
    );
    let tinted = rig
        .world
        .spawn((place(-0.1), copy.0, copy.1, Appearance::default()));
    let family = rig.world.spawn(());
    rig.world.insert_one(varnished, Parent(family)).unwrap();
    let parked = vec![glowing, family, tinted];
    parked
        .iter()
        .for_each(|&entity| rig.world.insert_one(entity, Hidden).unwrap());
    parked
}

#[test]
fn turning_the_camera_and_showing_parked_meshes_compiles_nothing() {
    for (path, is_webgl) in [(RenderPath::Deferred, false), (RenderPath::Auto, true)] {
        let mut rig = Rig::new();
        let parked = stage(&mut rig);
        rig.view.settings.path = path;
        rig.view.settings.effects = Effects {
            auto_exposure: Some(AutoExposure::default()),
            ..Default::default()
        };
        let mut unwarmed = rig.twin();

        // A renderer of its own, since the shared ones have compiled much already.
        let shared = if is_webgl { &webgl() } else { &rig.gpu };
        let (device, queue) = (shared.device.clone(), shared.queue.clone());
        let gpu = &mut Gpu {
            renderer: Renderer::new(&device, &queue).unwrap(),
            device,
            queue,
        };
        let Rig {
            world,
            assets,
            view,
            size,
            ..
        } = &mut rig;
        let (target, mut encoder) = (
            gpu.target(*size, wgpu::TextureFormat::Rgba16Float),
            gpu.encoder(),
        );
        gpu.renderer
            .warm_up(world, assets, view, &mut encoder, &target)
            .unwrap();
        assert_eq!(gpu.read(encoder, &target).mean(), 0.0);
        assert!(view.stats().pipelines_compiled > 10);

        let first = draw(gpu, world, assets, view, *size).unwrap();
        assert_eq!(view.stats().pipelines_compiled, 0);
        for step in 0..parked.len() + 12 {
            match parked.get(step) {
                Some(&entity) => drop(world.remove_one::<Hidden>(entity).unwrap()),
                None => {
                    world.get::<&mut Transform>(view.camera).unwrap().rotation *=
                        Quat::from_rotation_y(0.5)
                }
            }
            draw(gpu, world, assets, view, *size).unwrap();
            assert_eq!(view.stats().pipelines_compiled, 0, "{path:?}, step {step}");
        }

        // The rehearsal left no mark on the first frame's shadows or exposure.
        parked
            .iter()
            .for_each(|&entity| world.insert_one(entity, Hidden).unwrap());
        world.get::<&mut Transform>(view.camera).unwrap().rotation = Quat::IDENTITY;
        assert_eq!(
            first.share_unlike(
                &draw(gpu, world, assets, &mut unwarmed, *size).unwrap(),
                0.01
            ),
            0.0
        );
    }
}
