//! Bad input is skipped and reported, or refused. It never panics, trips validation or spoils other
//! pixels.

use lampwick::{
    Appearance, Assets, Camera, DirectionalLight, Effects, Error, Falloff, Handle, Maps, Material,
    Mesh, Parent, PointLight, Projection, SpotLight, Texture, Transform,
    glam::{Quat, Vec2, Vec3, vec3},
};

use crate::render::{rig::*, scenery::*};

const BAD: [f32; 3] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];

pub fn lit_scene() -> Rig {
    let mut rig = Rig::random(1, 12);
    rig.sun(vec3(0.3, -1.0, 0.2));
    rig.world.spawn((
        Transform::from_xyz(0.0, 4.0, 0.0),
        PointLight {
            cast_shadows: true,
            ..Default::default()
        },
    ));
    rig
}

#[test]
fn faulty_entities_are_left_out_and_reported_once() {
    let mut rig = lit_scene();
    let clean = PATHS.map(|path| rig.draw_on(path));
    let (up, mesh) = (
        Transform::from_xyz(0.0, 2.0, 0.0),
        rig.assets.add(Mesh::sphere(2.0, 8)),
    );
    let lamp = PointLight {
        cast_shadows: true,
        ..Default::default()
    };
    for bad in BAD.into_iter().chain([-1.0, 0.0]) {
        rig.world.spawn((
            up,
            PointLight {
                intensity: bad,
                ..lamp
            },
        ));
        rig.world.spawn((
            up,
            PointLight {
                color: Vec3::splat(bad),
                ..lamp
            },
        ));
        rig.world.spawn((
            up,
            PointLight {
                range: -bad.abs(),
                ..lamp
            },
        ));
        rig.world.spawn((
            up,
            DirectionalLight {
                intensity: bad,
                ..Default::default()
            },
        ));
        rig.world.spawn((lampwick::AmbientLight {
            intensity: bad,
            ..Default::default()
        },));
    }
    for bad in BAD {
        rig.world
            .spawn((Transform::from_xyz(bad, 2.0, 0.0), lamp, mesh));
        rig.world.spawn((
            up.with_rotation(Quat::from_xyzw(bad, 0.0, 0.0, 1.0)),
            SpotLight::default(),
            DirectionalLight::default(),
            mesh,
        ));
        rig.world.spawn((
            up,
            PointLight {
                falloff: Falloff::Classic {
                    constant: bad,
                    linear: 0.0,
                    quadratic: 0.0,
                },
                ..lamp
            },
        ));
        rig.world.spawn((
            up,
            mesh,
            Appearance {
                tint: Vec3::splat(bad),
                ..Default::default()
            },
        ));
        rig.add(
            Mesh {
                positions: vec![Vec3::splat(bad); 3],
                ..Default::default()
            },
            Material::default(),
            up,
        );
    }
    rig.world.spawn((
        up,
        SpotLight {
            inner_angle: f32::NAN,
            ..Default::default()
        },
    ));
    rig.world.spawn((up.with_scale(Vec3::ZERO), mesh));
    rig.add(
        Mesh {
            indices: vec![0, 1, 999],
            ..Mesh::sphere(1.0, 8)
        },
        Material::default(),
        up,
    );
    rig.add(
        Mesh {
            normals: vec![Vec3::Y],
            ..Mesh::sphere(1.0, 8)
        },
        Material::default(),
        up,
    );
    rig.add(Mesh::default(), Material::default(), up);
    let stale = rig.assets.add(Material::default());
    rig.assets.remove(stale);
    rig.world.spawn((up, mesh, stale));
    rig.world
        .spawn((up, Assets::new().add(Mesh::sphere(2.0, 8))));
    let [first, second, gone] = [(); 3].map(|()| rig.world.spawn((up, mesh, lamp)));
    rig.world.insert_one(first, Parent(second)).unwrap();
    rig.world.insert_one(second, Parent(first)).unwrap();
    rig.world.spawn((up, mesh, lamp, Parent(gone)));
    rig.world.despawn(gone).unwrap();

    rig.view = rig.twin();
    rig.draw_on(PATHS[0]).assert_same(&clean[0], "deferred");
    let reported = rig.warnings_with("");
    rig.draw_on(PATHS[1]).assert_same(&clean[1], "forward");
    assert_eq!(rig.warnings_with(""), reported);
    for words in [
        "negative or not finite",
        "index 999 is out of range",
        "1 normals for",
        "belongs to other assets",
        "form a cycle",
    ] {
        assert!(rig.warnings_with(words) > 0, "{words}");
    }
}

#[test]
fn extreme_materials_and_normals_give_finite_pixels() {
    for bad in BAD.into_iter().chain([-1.0, 0.0, 1e30]) {
        let mut rig = lit_scene();
        let color = Vec3::splat(bad);
        let material = Material {
            albedo: color,
            emission: color,
            specular_color: color,
            metallic: bad,
            roughness: bad,
            ior: bad,
            ..Default::default()
        };
        rig.add(
            Mesh::sphere(1.5, 8),
            Material {
                clearcoat: 1.0,
                clearcoat_roughness: bad,
                ..material
            },
            Transform::IDENTITY,
        );
        rig.add(
            Mesh {
                normals: vec![color; 24],
                ..Mesh::cuboid(vec3(5.0, 1.0, 1.0))
            },
            white_matte(),
            Transform::IDENTITY,
        );
        rig.world.spawn((
            Transform::from_xyz(2.0, 0.0, 2.0),
            PointLight {
                radius: bad,
                cast_shadows: true,
                ..Default::default()
            },
        ));
        for picture in rig.draw_every_way() {
            assert!(
                picture
                    .pixels
                    .iter()
                    .all(|pixel| pixel.is_finite() && pixel.min_element() >= 0.0),
                "{bad}"
            );
        }
    }
}

#[test]
fn a_view_that_fails_costs_the_others_nothing() {
    let mut rig = lit_scene();
    let mut failing = rig.twin();
    failing.settings.shadows.budget = 0;
    rig.draw();
    assert!(
        draw(
            &mut rig.gpu,
            &rig.world,
            &rig.assets,
            &mut failing,
            rig.size
        )
        .is_err()
    );
    rig.draw();
    assert_eq!(
        (rig.stats().shadow_views_drawn, rig.stats().bytes_uploaded),
        (0, 0)
    );
}

#[test]
fn a_faulty_camera_is_an_error_that_the_view_recovers_from() {
    let mut rig = lit_scene();
    let (clean, good) = (rig.draw(), *rig.camera());
    let lens = |fov_y, near, far| Camera {
        projection: Projection::Perspective { fov_y, near, far },
        ..good
    };
    let flat = |height, far| Camera {
        projection: Projection::Orthographic {
            height,
            near: 0.0,
            far,
        },
        ..good
    };
    let nan = f32::NAN;
    for camera in [
        lens(0.0, 1.0, 2.0),
        lens(4.0, 1.0, 2.0),
        lens(1.0, 0.0, 2.0),
        lens(1.0, 2.0, 1.0),
        lens(nan, 1.0, 2.0),
        lens(1.0, 1.0, nan),
    ]
    .into_iter()
    .chain([
        flat(0.0, 1.0),
        flat(1.0, f32::INFINITY),
        flat(nan, 1.0),
        Camera {
            background: Vec3::NEG_X,
            ..good
        },
        flat(-1.0, 1.0),
        flat(1.0, -1.0),
        lens(-1.0, 1.0, 2.0),
        lens(1.0, -1.0, 2.0),
    ])
    .chain(BAD.into_iter().flat_map(|bad| {
        let background = Vec3::splat(bad);
        [
            Camera { ev100: bad, ..good },
            Camera { background, ..good },
            lens(bad, 1.0, 2.0),
            lens(1.0, bad, 2.0),
        ]
    })) {
        *rig.camera() = camera;
        assert!(
            matches!(rig.try_draw(), Err(Error::Camera { .. })),
            "{camera:?}"
        );
    }
    *rig.camera() = good;
    let eye = *rig.get::<Transform>(rig.view.camera);
    let faulty = |bad| {
        let rotation = Quat::from_xyzw(bad, 0.0, 0.0, 1.0);
        [
            Transform {
                translation: Vec3::splat(bad),
                ..eye
            },
            eye.with_rotation(rotation),
            eye.with_scale(Vec3::splat(bad)),
        ]
    };
    for transform in BAD.into_iter().flat_map(faulty) {
        rig.aim(transform);
        assert!(
            matches!(rig.try_draw(), Err(Error::Camera { .. })),
            "{transform:?}"
        );
    }
    rig.aim(eye);
    rig.draw().assert_same(&clean, "after the errors");
    rig.world.despawn(rig.view.camera).unwrap();
    assert!(
        rig.try_draw()
            .is_err_and(|error| error.to_string().contains("is despawned or has no Camera"))
    );
}

#[test]
fn an_empty_world_shows_its_background_whatever_is_on() {
    let mut rig = Rig::new();
    rig.camera().background = Vec3::splat(0.25);
    for effects in [Effects::NONE, Effects::default()] {
        rig.view.settings.effects = effects;
        rig.draw_every_way()
            .iter()
            .for_each(|picture| assert_near(picture.center(), Vec3::splat(0.25), 0.002));
        rig.sun(Vec3::NEG_Y);
    }
    rig.world.clear();
    assert!(matches!(rig.try_draw(), Err(Error::Camera { .. })));
}

#[test]
fn a_handle_never_shows_an_asset_that_it_was_not_made_for() {
    let mut rig = Rig::overhead(2.0);
    let map = |texture: Handle<Texture>| Maps {
        albedo: Some(texture.into()),
        ..Default::default()
    };
    let stock = |assets: &mut Assets, color: [u8; 4]| {
        let texture = assets.add(Texture::from_fn(1, 1, |_, _| color));
        (
            assets.add(Mesh::plane(Vec2::ONE)),
            assets.add(Material {
                maps: map(texture),
                ..unlit(Vec3::ONE)
            }),
            texture,
        )
    };
    // Each lies at the same index of its store as the others, and another renderer has drawn the
    // foreign ones.
    let mut other_assets = Assets::new();
    let (foreign, stale) = (
        stock(&mut other_assets, [0, 255, 0, 255]),
        stock(&mut rig.assets, [0, 0, 255, 255]),
    );
    let entity = rig.world.spawn((foreign.0, foreign.1));
    assert_eq!(
        draw(
            &mut webgl(),
            &rig.world,
            &other_assets,
            &mut rig.view,
            rig.size
        )
        .unwrap()
        .center(),
        Vec3::Y
    );
    rig.world.insert(entity, (stale.0, stale.1)).unwrap();
    assert_eq!(rig.draw().center(), Vec3::Z);
    _ = (
        rig.assets.remove(stale.0),
        rig.assets.remove(stale.1),
        rig.assets.remove(stale.2),
    );
    let (mesh, material, _) = stock(&mut rig.assets, [255, 0, 0, 255]);

    for wrong in [stale, foreign] {
        let unmapped = rig.assets.add(Material {
            maps: map(wrong.2),
            ..unlit(Vec3::ONE)
        });
        for (handles, color, warnings) in [
            ((wrong.0, material), Vec3::ZERO, 1),
            ((mesh, wrong.1), Vec3::ZERO, 1),
            ((mesh, unmapped), Vec3::ONE, 1),
            ((mesh, material), Vec3::X, 0),
        ] {
            rig.gpu.renderer.clear_warnings();
            rig.world.insert(entity, handles).unwrap();
            assert_eq!(PATHS.map(|path| rig.draw_on(path).center()), [color; 2]);
            assert_eq!(rig.warnings_with(""), warnings);
        }
    }
}

#[test]
fn long_chains_and_cycles_of_parents_are_drawn_or_left_out() {
    let mut rig = Rig::overhead(2.0);
    let root = rig.world.spawn((Transform::IDENTITY,));
    let last = (0..50_000).fold(root, |parent, _| {
        rig.world.spawn((Transform::IDENTITY, Parent(parent)))
    });
    let floor = rig.floor(unlit(Vec3::ONE));
    rig.world.insert_one(floor, Parent(last)).unwrap();
    assert_eq!(rig.draw().center(), Vec3::ONE);
    for ancestor in [root, last, floor] {
        rig.world.insert_one(root, Parent(ancestor)).unwrap();
        assert_eq!(rig.draw().center(), Vec3::ZERO);
    }
    assert_eq!(
        rig.warnings_with("form a cycle"),
        1000,
        "the list of warnings is bounded"
    );
    rig.world.remove_one::<Parent>(root).unwrap();
    assert_eq!(rig.draw().center(), Vec3::ONE);
    rig.world
        .insert_one(rig.view.camera, Parent(rig.view.camera))
        .unwrap();
    assert!(
        rig.try_draw()
            .is_err_and(|error| error.to_string().contains("its own ancestor"))
    );
}
