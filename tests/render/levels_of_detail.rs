//! Meshes lose triangles as they recede, and it doesn't show.

use lampwick::{
    AlphaMode, DebugView, DrawDistance, Handle, Map, Material, Mesh, Parent, Projection, Sampler,
    Skin, Texture, Transform,
    glam::{Quat, UVec2, Vec2, Vec3, Vec4, uvec2, vec3},
    hecs::Entity,
};

use super::{rig::*, scenery::*};

/// A ball with dents and swellings.
fn rock(segments: u32) -> Mesh {
    let mut mesh = Mesh::sphere(1.0, segments);
    for position in &mut mesh.positions {
        *position *=
            1.0 + 0.08 * (5.0 * position.x).sin() * (4.0 * position.y + 3.0 * position.z).cos();
    }
    mesh
}

/// Asserts that each pixel of either picture is like one of the nine around it in the other.
#[track_caller]
fn assert_within_a_pixel(found: &Picture, expected: &Picture, tolerance: f32) {
    for (one, other) in [(found, expected), (expected, found)] {
        for pixel in one.places() {
            let around =
                (0..9).map(|n| (pixel + uvec2(n % 3, n / 3)).clamp(UVec2::ONE, one.size) - 1);
            let (low, high) = around
                .map(|near| other.at(near))
                .fold((Vec3::MAX, Vec3::MIN), |(low, high), color| {
                    (low.min(color), high.max(color))
                });
            let color = one.at(pixel);
            assert!(
                color.abs_diff_eq(color.clamp(low, high), tolerance),
                "{pixel}: {color} isn't from {low} to {high}"
            );
        }
    }
}

/// Backs away from the origin, and gives the triangles drawn at each distance.
fn recede(rig: &mut Rig, tolerance: f32) -> Vec<u64> {
    let step = |distance: f32| {
        rig.aim(Transform::from_translation(vec3(0.3, 0.5, 0.8) * distance).looking_at(Vec3::ZERO));
        let exact = rig.draw_by_brute_force();
        assert!(exact.mean() > 0.0);
        rig.draw_every_way()
            .iter()
            .for_each(|picture| assert_within_a_pixel(picture, &exact, tolerance));
        rig.stats().triangles
    };
    [3.0, 6.0, 12.0, 24.0].map(step).into()
}

#[test]
fn an_outline_and_a_texture_stay_within_a_pixel() {
    let mut rig = Rig::new();
    let ramps = rig.assets.add(Texture::from_fn(64, 64, |x, y| {
        [4 * x as u8, 4 * y as u8, 255, 255]
    }));
    let mut material = unlit(Vec3::ONE);
    // Mipmaps would blur it by how steep each triangle is.
    let sampler = Sampler {
        mipmaps: None,
        ..Default::default()
    };
    material.maps.albedo = Some(Map {
        sampler,
        ..ramps.into()
    });
    let place = Transform::IDENTITY.with_scale(vec3(120.0, 60.0, 90.0));
    let mut mesh = rock(128);
    mesh.uvs[0] = mesh
        .positions
        .iter()
        .map(|at| 0.5 + 0.45 * at.truncate())
        .collect();
    mesh.positions
        .iter_mut()
        .for_each(|position| *position *= 0.01);
    rig.add(mesh, material, place);
    let triangles = recede(&mut rig, 0.1);
    assert!(
        triangles.is_sorted_by(|a, b| a >= b) && triangles[0] < 8000 && triangles[3] < 600,
        "{triangles:?}"
    );
    assert_eq!(rig.stats().meshes_simplified, 1);
    rig.view.settings.debug = Some(DebugView::LevelsOfDetail);
    assert!(rig.draw().center().min_element() <= 0.1);
}

#[test]
fn a_skinned_mesh_keeps_its_bend() {
    let mut rig = Rig::new();
    let mut mesh = rock(96);
    mesh.joints = vec![[0, 1, 0, 0]; mesh.positions.len()];
    let weight = |position: &Vec3| (position.y * 2.0).clamp(0.0, 1.0);
    mesh.weights = mesh
        .positions
        .iter()
        .map(|at| Vec4::X.lerp(Vec4::Y, weight(at)))
        .collect();
    let bent = Transform::from_xyz(0.6, 0.3, 0.0).with_rotation(Quat::from_rotation_z(0.5));
    let joints = [Transform::IDENTITY, bent].map(|joint| rig.world.spawn((joint,)));
    let body = rig.add(mesh, unlit(Vec3::ONE), Transform::IDENTITY);
    rig.world
        .insert_one(
            body,
            Skin {
                joints: joints.into(),
                inverse_binds: [].into(),
            },
        )
        .unwrap();
    assert!(recede(&mut rig, 0.0)[3] < 600);
}

#[test]
fn tiles_leave_no_crack_and_leaves_keep_their_area() {
    let mut rig = Rig::overhead(16.0);
    let mut tile = Mesh::subdivided_plane(Vec2::splat(4.0), UVec2::splat(32));
    for position in &mut tile.positions {
        position.x += 0.05 * (position.z * std::f32::consts::TAU).sin();
    }
    let solid = rig.assets.add(Texture::from_fn(1, 1, |_, _| [255; 4]));
    let mut leaf = Material {
        alpha_mode: AlphaMode::Mask(0.5),
        ..unlit(Vec3::ONE)
    };
    leaf.maps.albedo = Some(solid.into());
    let (tile, leaf) = (rig.assets.add(tile), rig.assets.add(leaf));
    for place in (0..9).map(|n| vec3((n % 3) as f32 - 1.0, 0.0, (n / 3) as f32 - 1.0) * 4.0) {
        rig.world
            .spawn((Transform::from_translation(place), tile, leaf));
    }
    let picture = rig.draw();
    assert!(
        rig.stats().triangles < 9 * 2048 / 4,
        "{}",
        rig.stats().triangles
    );
    assert!(picture == rig.draw_by_brute_force());
}

#[test]
fn no_level_shadows_another_of_the_same_surface() {
    for (resolution, metallic) in [(64, 0.0), (2048, 0.0), (2048, 0.5)] {
        let mut rig = Rig::overhead(3.0);
        rig.view.settings.shadows.resolution = resolution;
        let material = Material {
            metallic,
            roughness: 1.0,
            ..Default::default()
        };
        rig.add(Mesh::sphere(1.0, 128), material, Transform::IDENTITY);
        rig.sun(vec3(0.7, -1.0, 0.2));
        for height in [3.0, 6.0, 12.0] {
            rig.camera().projection = Projection::Orthographic {
                height,
                near: 0.0,
                far: 40.0,
            };
            let mut unshadowed = rig.twin();
            unshadowed.settings.shadows.directional = false;
            let (found, expected) = (rig.draw(), rig.draw_view(&mut unshadowed));
            assert_eq!(rig.stats().meshes_simplified, 1);
            // A ball shadows only its own dark side.
            assert!(
                found.mean() > 0.98 * expected.mean(),
                "{resolution} {metallic} {height}"
            );
        }
    }
}

#[test]
fn a_mesh_that_streams_in_gets_its_levels_over_several_frames() {
    let mut rig = Rig::new();
    rig.floor(unlit(Vec3::Y));
    rig.draw();
    let segments = 64 * (1 + rayon::current_num_threads().isqrt() as u32);
    rig.add(rock(segments), unlit(Vec3::ONE), Transform::IDENTITY);
    let mut triangles = Vec::new();
    while triangles.is_empty() || rig.stats().meshes_waiting > 0 {
        rig.draw();
        triangles.push(rig.stats().triangles);
    }
    assert!(
        triangles[0] == triangles[2] && triangles[triangles.len() - 1] < 2000,
        "{triangles:?}"
    );
}

#[test]
fn a_games_own_levels_and_their_shadows_change_at_their_distances() {
    let mut rig = Rig::overhead(8.0);
    rig.floor(white_matte());
    rig.sun(vec3(1.0, -1.0, 0.0));
    let mut model = |z: f32, distance: DrawDistance| -> Entity {
        let root = rig.world.spawn((Transform::IDENTITY, distance));
        let part = rig.add(
            Mesh::cuboid(Vec3::ONE),
            unlit(Vec3::X),
            Transform::from_xyz(-2.0, 2.0, z),
        );
        rig.world.insert_one(part, Parent(root)).unwrap();
        root
    };
    let near = model(-2.0, DrawDistance::up_to(20.0));
    model(
        2.0,
        DrawDistance {
            from: 20.0,
            to: 30.0,
        },
    );
    let shown_from = |rig: &mut Rig, height: f32| {
        rig.aim(Transform::from_xyz(0.0, height, 0.0).looking_along(Vec3::NEG_Y));
        let picture = rig.draw();
        [-2.0, 2.0].map(|z| {
            let is_drawn = picture.at(rig.pixel_of(vec3(-2.0, 2.0, z))) == Vec3::X;
            assert_eq!(
                picture.at(rig.pixel_of(vec3(0.0, 0.0, z))) == Vec3::ZERO,
                is_drawn
            );
            is_drawn
        })
    };
    for (height, shown) in [
        (19.9, [true, false]),
        (20.0, [false, true]),
        (30.1, [false; 2]),
        (19.9, [true, false]),
    ] {
        assert_eq!(shown_from(&mut rig, height), shown, "{height}");
    }
    rig.get::<DrawDistance>(near).to = 5.0;
    assert_eq!(shown_from(&mut rig, 19.9), [false; 2]);
}

#[test]
fn an_edited_mesh_shows_at_once_and_is_simplified_once_it_is_left_alone() {
    let mut rig = Rig::new();
    let ball = rig.add(rock(48), unlit(Vec3::ONE), Transform::IDENTITY);
    rig.draw();
    let handle = *rig.get::<Handle<Mesh>>(ball);
    rig.assets
        .get_mut(handle)
        .unwrap()
        .positions
        .iter_mut()
        .for_each(|position| position.y *= 2.0);
    assert!(rig.draw() == rig.draw_by_brute_force());
    (0..40).for_each(|_| _ = rig.draw());
    assert_eq!(rig.stats().meshes_simplified, 1);
    assert_within_a_pixel(&rig.draw(), &rig.draw_by_brute_force(), 0.0);
}

#[test]
fn no_valid_mesh_is_too_odd_to_simplify() {
    let spoilers: [fn(&mut Mesh, &mut fastrand::Rng); 7] = [
        |mesh, _| (mesh.normals, mesh.tangents, mesh.uvs) = Default::default(),
        |mesh, _| mesh.positions.fill(Vec3::ONE),
        |mesh, _| mesh.positions.iter_mut().for_each(|at| *at *= 3e38),
        |mesh, _| mesh.positions.iter_mut().for_each(|at| *at *= 1e-40),
        |mesh, _| {
            mesh.normals
                .iter_mut()
                .step_by(3)
                .for_each(|normal| *normal = Vec3::NAN)
        },
        |mesh, _| {
            mesh.uvs[0]
                .iter_mut()
                .step_by(5)
                .for_each(|uv| *uv = Vec2::INFINITY)
        },
        |mesh, rng| {
            rng.shuffle(&mut mesh.indices);
            mesh.indices.pop();
        },
    ];
    let mut rig = Rig::new();
    rig.floor(white_matte());
    rig.sun(vec3(0.4, -1.0, 0.3));
    for spoil in spoilers {
        for segments in [16, 96] {
            let mut mesh = Mesh::sphere(1.0, segments);
            spoil(&mut mesh, &mut fastrand::Rng::with_seed(1));
            rig.add(mesh, white_matte(), Transform::IDENTITY);
        }
    }
    assert!(rig.draw().pixels.iter().all(|pixel| pixel.is_finite()));
    assert_eq!(rig.stats().meshes_waiting, 0);
}
