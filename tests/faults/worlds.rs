//! Bad input is skipped and reported, or refused. It never panics, trips validation or spoils other pixels.

use lampwick::{
    Appearance, Assets, Camera, DirectionalLight, Error, Falloff, Material, Mesh, Parent, PointLight, Projection,
    RenderPath, SpotLight, Transform, Viewport,
    glam::{Quat, Vec3, uvec2, vec3},
    wgpu::TextureFormat,
};

use crate::render::{rig::*, scenery::*};

const BAD: [f32; 3] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];

fn lit_scene() -> Rig {
    let mut rig = Rig::random(1, 12);
    rig.sun(vec3(0.3, -1.0, 0.2));
    rig.world.spawn((Transform::from_xyz(0.0, 4.0, 0.0), PointLight { cast_shadows: true, ..Default::default() }));
    rig
}

#[test]
fn faulty_entities_are_left_out_and_reported_once() {
    let mut rig = lit_scene();
    let clean = PATHS.map(|path| rig.draw_on(path));
    let (up, mesh) = (Transform::from_xyz(0.0, 2.0, 0.0), rig.assets.add(Mesh::sphere(2.0, 8)));
    let lamp = PointLight { cast_shadows: true, ..Default::default() };
    for bad in BAD.into_iter().chain([-1.0, 0.0]) {
        rig.world.spawn((up, PointLight { intensity: bad, ..lamp }));
        rig.world.spawn((up, PointLight { color: Vec3::splat(bad), ..lamp }));
        rig.world.spawn((up, PointLight { range: -bad.abs(), ..lamp }));
        rig.world.spawn((up, DirectionalLight { intensity: bad, ..Default::default() }));
        rig.world.spawn((lampwick::AmbientLight { intensity: bad, ..Default::default() },));
    }
    for bad in BAD {
        rig.world.spawn((Transform::from_xyz(bad, 2.0, 0.0), lamp, mesh));
        rig.world.spawn((
            up.with_rotation(Quat::from_xyzw(bad, 0.0, 0.0, 1.0)),
            SpotLight::default(),
            DirectionalLight::default(),
            mesh,
        ));
        rig.world.spawn((
            up,
            PointLight { falloff: Falloff::Classic { constant: bad, linear: 0.0, quadratic: 0.0 }, ..lamp },
        ));
        rig.world.spawn((up, mesh, Appearance { tint: Vec3::splat(bad), ..Default::default() }));
        rig.add(Mesh { positions: vec![Vec3::splat(bad); 3], ..Default::default() }, Material::default(), up);
    }
    rig.world.spawn((up, SpotLight { inner_angle: f32::NAN, ..Default::default() }));
    rig.world.spawn((up.with_scale(Vec3::ZERO), mesh, SpotLight::default()));
    rig.add(Mesh { indices: vec![0, 1, 999], ..Mesh::sphere(1.0, 8) }, Material::default(), up);
    rig.add(Mesh { normals: vec![Vec3::Y], ..Mesh::sphere(1.0, 8) }, Material::default(), up);
    rig.add(Mesh::default(), Material::default(), up);
    let stale = rig.assets.add(Material::default());
    rig.assets.remove(stale);
    rig.world.spawn((up, mesh, stale));
    rig.world.spawn((up, Assets::new().add(Mesh::sphere(2.0, 8))));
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
            Material { clearcoat: 1.0, clearcoat_roughness: bad, ..material },
            Transform::IDENTITY,
        );
        rig.add(
            Mesh { normals: vec![color; 24], ..Mesh::cuboid(vec3(5.0, 1.0, 1.0)) },
            white_matte(),
            Transform::IDENTITY,
        );
        rig.world.spawn((
            Transform::from_xyz(2.0, 0.0, 2.0),
            PointLight { radius: bad, cast_shadows: true, ..Default::default() },
        ));
        for picture in rig.draw_every_way() {
            assert!(picture.pixels.iter().all(|pixel| pixel.is_finite() && pixel.min_element() >= 0.0), "{bad}");
        }
    }
}

#[test]
fn a_view_that_fails_costs_the_others_nothing() {
    let mut rig = lit_scene();
    let mut failing = rig.twin();
    failing.settings.shadows.budget = 0;
    rig.draw();
    assert!(draw(&mut rig.gpu, &rig.world, &rig.assets, &mut failing, rig.size).is_err());
    rig.draw();
    assert_eq!((rig.stats().shadow_views_drawn, rig.stats().bytes_uploaded), (0, 0));
}

#[test]
fn small_buffers_cost_speed_or_give_an_error_but_never_a_wrong_picture() {
    let mut rig = lit_scene();
    rig.size = uvec2(640, 480);
    rig.add(
        Mesh::sphere(1.0, 8),
        Material { alpha_mode: lampwick::AlphaMode::Blend, ..Default::default() },
        Transform::IDENTITY,
    );
    let limits = lampwick::wgpu::Limits {
        max_storage_buffer_binding_size: 400_000,
        max_buffer_size: 4 << 20,
        ..Default::default()
    };
    let (mut small, mut view) = (Gpu::open(lampwick::wgpu::Backends::PRIMARY, limits), rig.twin());
    draw(&mut small, &rig.world, &rig.assets, &mut view, rig.size).unwrap().assert_same(&rig.draw(), "few masks");

    let (mesh, lamp) =
        (rig.assets.add(Mesh::cuboid(Vec3::ONE)), PointLight { cast_shadows: true, ..Default::default() });
    rig.world.spawn_batch((0..900).map(|_| (Transform::IDENTITY, mesh, lamp))).for_each(drop);
    let refused = draw(&mut small, &rig.world, &rig.assets, &mut view, rig.size);
    assert!(refused.is_err_and(|error| error.to_string().contains("pairs of a caster")));
}

#[test]
fn a_faulty_camera_is_an_error_that_the_view_recovers_from() {
    let mut rig = lit_scene();
    let (clean, good) = (rig.draw(), *rig.camera());
    let lens = |fov_y, near, far| Camera { projection: Projection::Perspective { fov_y, near, far }, ..good };
    let flat = |height, far| Camera { projection: Projection::Orthographic { height, near: 0.0, far }, ..good };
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
    .chain([flat(0.0, 1.0), flat(1.0, f32::INFINITY), Camera { ev100: nan, ..good }])
    {
        *rig.camera() = camera;
        assert!(matches!(rig.try_draw(), Err(Error::Camera { .. })), "{camera:?}");
    }
    *rig.camera() = good;
    rig.draw().assert_same(&clean, "after the errors");
    rig.world.despawn(rig.view.camera).unwrap();
    assert!(rig.try_draw().is_err_and(|error| error.to_string().contains("is despawned or has no Camera")));
}

#[test]
fn empty_worlds_and_extreme_targets_are_fine_or_refused() {
    let mut rig = Rig::new();
    rig.camera().background = Vec3::splat(0.25);
    rig.sun(Vec3::NEG_Y);
    rig.size = uvec2(1, 1);
    rig.draw_every_way().iter().for_each(|picture| assert_eq!(picture.center(), Vec3::splat(0.25)));

    for viewport in [Viewport { x: 0, y: 0, width: 0, height: 9 }, Viewport { x: 5, y: u32::MAX, width: 9, height: 9 }]
    {
        rig.view.settings.viewport = Some(viewport);
        assert_eq!(rig.draw().center(), Vec3::ZERO);
    }
    rig.view.settings.viewport = None;
    rig.view.settings.render_scale = 1e5;
    assert!(matches!(rig.try_draw(), Err(Error::TooLarge { limit: 8192, .. })));
    rig.view.settings.render_scale = f32::NAN;
    assert_eq!(rig.draw().center(), Vec3::splat(0.25));

    let (target, mut encoder) = (rig.gpu.target(rig.size, TextureFormat::R32Uint), rig.gpu.encoder());
    let refused = rig.gpu.renderer.render(&rig.world, &rig.assets, &mut rig.view, &mut encoder, &target);
    assert!(matches!(refused, Err(Error::Target(_))));
    rig.view.settings.path = RenderPath::Deferred;
    assert!(matches!(draw(&mut webgl(), &rig.world, &rig.assets, &mut rig.view, rig.size), Err(Error::Unsupported(_))));
}
