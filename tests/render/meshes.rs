//! Shapes, transforms, parents, skins and morph targets.

use std::f32::consts::{FRAC_PI_2, PI};

use lampwick::{
    Billboard, DirectionalLight, Environment, Hidden, Mesh, MorphTarget, MorphWeights, Parent,
    Placement, PointLight, Skin, Sky, Surroundings, Topology, Transform,
    glam::{Affine3A, Quat, Vec2, Vec3, Vec4, uvec2, vec2, vec3},
    hecs::World,
};

use super::{rig::*, scenery::*};

#[track_caller]
fn assert_shows(rig: &mut Rig, places: &[(Vec3, f32)]) {
    for picture in rig.draw_every_way() {
        for &(place, brightness) in places {
            assert_near(
                picture.at(rig.pixel_of(place)),
                Vec3::splat(brightness),
                0.02,
            );
        }
    }
}

#[test]
fn every_shape_faces_outward() {
    let closed = [
        (Mesh::cuboid(vec3(1.0, 2.0, 3.0)), 6.0),
        (Mesh::sphere(2.0, 96), 4.0 / 3.0 * PI * 8.0),
        (Mesh::cylinder(1.0, 3.0, 96), PI * 3.0),
        (Mesh::cone(1.0, 3.0, 96), PI),
        (Mesh::torus(2.0, 0.5, 96), 2.0 * PI * PI * 2.0 * 0.25),
    ];
    let corners = |mesh: &Mesh, triangle: [usize; 3]| triangle.map(|vertex| mesh.positions[vertex]);
    for (mesh, volume) in &closed {
        // By the divergence theorem, this is the volume only if every triangle is wound outward.
        let signed: f32 = mesh
            .triangles()
            .map(|triangle| corners(mesh, triangle))
            .map(|[a, b, c]| a.dot(b.cross(c)) / 6.0)
            .sum();
        assert!(
            (signed / volume - 1.0).abs() < 0.01,
            "{signed} for {volume}"
        );
    }
    let flat = [
        Mesh::plane(Vec2::ONE),
        Mesh::quad(Vec2::ONE),
        Mesh::subdivided_plane(Vec2::ONE, uvec2(3, 0)),
    ];
    assert_eq!([flat[0].normals[0], flat[1].normals[0]], [Vec3::Y, Vec3::Z]);
    for mesh in closed.iter().map(|(mesh, _)| mesh).chain(&flat) {
        mesh.validate().unwrap();
        for triangle in mesh.triangles() {
            let [a, b, c] = corners(mesh, triangle);
            assert!(
                triangle.iter().all(|&vertex| mesh.normals[vertex]
                    .dot((b - a).cross(c - a).normalize())
                    > 0.99)
            );
        }
    }
}

#[test]
fn a_mesh_wound_against_its_normals_gets_one_warning() {
    let (mut rig, mut mesh) = (Rig::new(), Mesh::sphere(1.0, 8));
    let before = rig.warnings_with("winding contradicts its normals");
    mesh.indices.reverse();
    rig.add(mesh, white_matte(), Transform::IDENTITY);
    PATHS.into_iter().for_each(|path| _ = rig.draw_on(path));
    assert_eq!(
        rig.warnings_with("winding contradicts its normals"),
        before + 1
    );
}

#[test]
fn stretched_mirrored_and_flat_shaded_meshes_have_true_normals() {
    let mut rig = Rig::overhead(1.0);
    rig.sun(Vec3::NEG_Y);
    // The plane y = x, which a scale of (sx, sy) turns into y = x·sy/sx.
    let positions = vec![
        vec3(-1.0, -1.0, -1.0),
        vec3(-1.0, -1.0, 1.0),
        vec3(1.0, 1.0, 0.0),
    ];
    for normals in [vec![vec3(-1.0, 1.0, 0.0).normalize(); 3], vec![]] {
        let ramp = rig.add(
            Mesh {
                positions: positions.clone(),
                normals,
                ..Default::default()
            },
            white_matte(),
            Transform::IDENTITY,
        );
        for scale in [
            vec3(4.0, 3.0, 1.0),
            vec3(-4.0, 3.0, 1.0),
            vec3(-4.0, 3.0, -2.0),
        ] {
            rig.get::<Transform>(ramp).scale = scale;
            assert_shows(&mut rig, &[(Vec3::ZERO, 0.8)]);
        }
        rig.world.despawn(ramp).unwrap();
    }
}

#[test]
fn lines_and_points_without_normals_are_unlit() {
    let mut rig = Rig::overhead(6.5);
    rig.add(Mesh::grid(4.0, 2), white_matte(), Transform::IDENTITY);
    let point = Mesh {
        topology: Topology::Points,
        positions: vec![vec3(1.0, 0.0, 1.0)],
        ..Default::default()
    };
    rig.add(point, white_matte(), Transform::IDENTITY);
    assert_shows(
        &mut rig,
        &[
            (vec3(2.0, 0.0, 1.0), 1.0),
            (vec3(1.0, 0.0, 1.0), 1.0),
            (vec3(-1.0, 0.0, 1.0), 0.0),
        ],
    );
}

#[test]
fn a_billboard_faces_the_camera() {
    let mut rig = Rig::overhead(4.0);
    let quad = rig.add(
        Mesh::quad(Vec2::ONE),
        unlit(Vec3::ONE),
        Transform::IDENTITY.with_scale(Vec3::splat(2.0)),
    );
    assert_shows(&mut rig, &[(vec3(0.8, 0.0, 0.8), 0.0)]);
    rig.world.insert_one(quad, Billboard).unwrap();
    assert_shows(
        &mut rig,
        &[(vec3(0.8, 0.0, 0.8), 1.0), (vec3(1.2, 0.0, 0.8), 0.0)],
    );
}

#[test]
fn children_follow_and_hide_with_their_ancestors() {
    let mut rig = Rig::overhead(8.0);
    let body = rig.world.spawn((
        Transform::from_xyz(1.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(FRAC_PI_2)),
    ));
    let hand = rig
        .world
        .spawn((Transform::from_xyz(2.0, 0.0, 0.0), Parent(body)));
    let card = rig.add(Mesh::plane(Vec2::ONE), white_matte(), Transform::IDENTITY);
    rig.world.insert_one(card, Parent(hand)).unwrap();
    let torch = PointLight {
        intensity: 1.2 * PI,
        ..Default::default()
    };
    let torch = rig
        .world
        .spawn((Transform::from_xyz(0.0, 1.0, 0.0), torch, Parent(hand)));
    assert_shows(
        &mut rig,
        &[(vec3(1.0, 0.0, -2.0), 1.0), (vec3(2.0, 0.0, 0.0), 0.0)],
    );
    assert!(
        lampwick::world_matrix(&rig.world, torch)
            .unwrap()
            .translation
            .abs_diff_eq(vec3(1.0, 1.0, -2.0).into(), 1e-5)
    );

    rig.floor(white_matte());
    rig.world.insert_one(body, Hidden).unwrap();
    assert_eq!(rig.draw().mean(), 0.0);
    assert_eq!(rig.stats().draws, 1);
    lampwick::despawn_tree(&mut rig.world, body);
    assert!(
        ![body, hand, card, torch]
            .iter()
            .any(|&entity| rig.world.contains(entity))
    );
}

#[test]
fn objects_outside_the_frustum_are_not_drawn() {
    let mut rig = Rig::overhead(4.0);
    rig.block(Vec3::ZERO, Vec3::ONE);
    rig.block(Vec3::X * 3.0, Vec3::ONE);
    rig.draw();
    assert_eq!((rig.stats().draws, rig.stats().triangles), (1, 12));
}

/// A sun at 45° and a floor, so that a card one metre up casts its shadow one metre along +Z.
fn sunlit() -> (Rig, f32) {
    let mut rig = Rig::overhead(8.0);
    rig.sun(vec3(0.0, -1.0, 1.0));
    rig.floor(lampwick::Material {
        albedo: Vec3::splat(0.5),
        ..white_matte()
    });
    (rig, 0.5_f32.sqrt())
}

#[test]
fn a_skin_carries_its_mesh_bounds_and_shadow_from_far_off_screen() {
    let (mut rig, lit) = sunlit();
    let mut mesh = Mesh {
        joints: vec![[0, 1, 0, 0]; 4],
        weights: vec![Vec4::new(1.0, 1.0, 0.0, 0.0); 4],
        ..Mesh::plane(Vec2::ONE * 0.8)
    };
    mesh.positions
        .iter_mut()
        .for_each(|position| position.x += 100.0);
    let card = rig.add(mesh, white_matte(), Transform::from_xyz(50.0, 0.0, 0.0));
    let joints = [1.0, 3.0].map(|x| rig.world.spawn((Transform::from_xyz(x, 1.0, 0.0),)));
    let inverse_binds = [Affine3A::from_translation(Vec3::X * -100.0); 2];
    rig.world
        .insert_one(
            card,
            Skin {
                joints: joints.into(),
                inverse_binds: inverse_binds.into(),
            },
        )
        .unwrap();
    assert_shows(
        &mut rig,
        &[
            (vec3(2.0, 0.0, 0.0), lit),
            (vec3(2.0, 0.0, 1.0), 0.0),
            (vec3(0.0, 0.0, 1.0), lit / 2.0),
        ],
    );
    rig.get::<Transform>(joints[1]).translation.x = -1.0;
    assert_shows(
        &mut rig,
        &[
            (Vec3::ZERO, lit),
            (vec3(0.0, 0.0, 1.0), 0.0),
            (vec3(2.0, 0.0, 1.0), lit / 2.0),
        ],
    );
}

#[test]
fn a_skin_does_nothing_to_a_mesh_without_joints() {
    let mut rig = Rig::overhead(8.0);
    let card = rig.add(
        Mesh::plane(Vec2::ONE),
        unlit(Vec3::ONE),
        Transform::from_xyz(2.0, 0.0, 0.0),
    );
    rig.world
        .insert_one(
            card,
            Skin {
                joints: [].into(),
                inverse_binds: [].into(),
            },
        )
        .unwrap();
    assert_shows(&mut rig, &[(Vec3::X * 2.0, 1.0), (Vec3::ZERO, 0.0)]);
}

#[test]
fn a_morphed_mesh_with_every_map_fits_within_16_textures() {
    let (mut rig, _) = sunlit();
    let mut map = || {
        Some(
            rig.assets
                .add(lampwick::Texture::from_fn(1, 1, |_, _| {
                    [128, 128, 255, 255]
                }))
                .into(),
        )
    };
    let [
        albedo,
        normal,
        metallic_roughness,
        occlusion,
        emission,
        specular,
    ] = [(); 6].map(|()| map());
    let [
        specular_color,
        clearcoat,
        clearcoat_roughness,
        clearcoat_normal,
        transmission,
    ] = [(); 5].map(|()| map());
    let maps = lampwick::Maps {
        albedo,
        normal,
        metallic_roughness,
        occlusion,
        emission,
        specular,
        specular_color,
        clearcoat,
        clearcoat_roughness,
        clearcoat_normal,
        transmission,
    };
    let material = lampwick::Material {
        maps,
        clearcoat: 1.0,
        transmission: 0.5,
        ..Default::default()
    };
    let mesh = Mesh {
        morph_targets: vec![MorphTarget::default()],
        ..Mesh::plane(Vec2::ONE)
    };
    rig.add(mesh, material, Transform::from_xyz(0.0, 1.0, 0.0));
    let [deferred, forward, webgl] = rig.draw_every_way();
    assert_near(forward.center(), deferred.center(), 0.01);
    assert_near(webgl.center(), deferred.center(), 0.01);
}

#[test]
fn morph_targets_move_positions_normals_bounds_and_shadows() {
    let (mut rig, lit) = sunlit();
    let shift = MorphTarget {
        positions: vec![Vec3::X * 100.0; 4],
        ..Default::default()
    };
    let tilt = MorphTarget {
        normals: vec![Vec3::NEG_Z; 4],
        ..Default::default()
    };
    let mesh = Mesh {
        morph_targets: vec![shift, tilt],
        ..Mesh::plane(Vec2::ONE * 0.8)
    };
    let card = rig.add(mesh, white_matte(), Transform::from_xyz(50.0, 1.0, 0.0));
    rig.world
        .insert_one(card, MorphWeights(vec![-0.5]))
        .unwrap();
    assert_shows(&mut rig, &[(Vec3::ZERO, lit), (Vec3::Z, 0.0)]);
    rig.get::<MorphWeights>(card).0 = vec![-0.48, 1.0];
    assert_shows(
        &mut rig,
        &[
            (Vec3::X * 2.0, 1.0),
            (vec3(2.0, 0.0, 1.0), 0.0),
            (Vec3::Z, lit / 2.0),
        ],
    );
}

#[test]
fn a_subdivided_plane_has_even_cells() {
    let mesh = Mesh::subdivided_plane(vec2(8.0, 2.0), uvec2(4, 2));
    let lattice = [-1.0, 0.0, 1.0].map(|z| [-4.0, -2.0, 0.0, 2.0, 4.0].map(|x| vec3(x, 0.0, z)));
    assert_eq!(
        (&mesh.positions[..], mesh.triangles().len()),
        (lattice.as_flattened(), 16)
    );
}

#[test]
fn a_games_own_placement_gives_world_matrices_and_the_skys_sun() {
    struct Tilt(f32);
    impl Placement for Tilt {
        fn matrix(&self) -> Affine3A {
            Affine3A::from_rotation_x(self.0)
        }
    }
    let mut world = World::new();
    let arm = world.spawn((Tilt(-1.0), Environment::from(Sky::default())));
    let sun = world.spawn((
        Tilt(1.0 - FRAC_PI_2),
        Parent(arm),
        DirectionalLight::default(),
    ));
    assert!(
        lampwick::world_matrix_with::<Tilt>(&world, sun)
            .unwrap()
            .z_axis
            .abs_diff_eq(Vec3::Y.into(), 1e-6)
    );
    let Surroundings::Sky(sky) = Environment::of_with::<Tilt>(&world).unwrap().surroundings else {
        panic!()
    };
    assert!(sky.sun.unwrap().direction.abs_diff_eq(Vec3::Y, 1e-6));
}

#[test]
fn a_mesh_that_is_skinned_once_for_all_passes_looks_as_if_each_had_skinned_it() {
    let mut rig = Rig::new();
    rig.view.settings.time_passes = true;
    rig.floor(white_matte());
    rig.sun(vec3(0.4, -1.0, 0.3));
    let bumps = rig.assets.add(lampwick::Texture::from_fn(1, 1, |_, _| {
        [190, 128, 230, 255]
    }));
    for (x, has_map) in [(-3.0, false), (0.0, true), (3.0, true)] {
        let mut mesh = Mesh::cylinder(0.5, 2.0, 8);
        mesh.joints = vec![[0, 1, 2, 3]; mesh.positions.len()];
        let weights = |at: &Vec3| {
            Vec4::new(1.0, 0.5, 0.0, 0.0).lerp(Vec4::new(0.0, 0.0, 1.0, 0.5), 0.5 + at.y / 2.0)
        };
        mesh.weights = mesh.positions.iter().map(weights).collect();
        let positions = mesh.positions.iter().map(|at| at.with_y(0.0)).collect();
        mesh.morph_targets.extend((x > 0.0).then(|| MorphTarget {
            positions,
            ..Default::default()
        }));
        let mut material = lampwick::Material::default();
        material.maps.normal = has_map.then(|| bumps.into());
        let joint = |turn: f32| {
            Transform::from_xyz(x, 1.5, 0.0)
                .with_rotation(lampwick::glam::Quat::from_rotation_z(turn))
        };
        let joints = [0.0, 0.3, 0.6, 1.2].map(|turn| rig.world.spawn((joint(turn),)));
        let (body, skin) = (
            rig.add(mesh, material, Transform::IDENTITY),
            Skin {
                joints: joints.into(),
                inverse_binds: [].into(),
            },
        );
        rig.world
            .insert(body, (skin, MorphWeights(vec![0.5])))
            .unwrap();
    }
    let once = rig.draw_on(PATHS[0]);
    assert!(
        rig.stats()
            .passes
            .iter()
            .any(|pass| pass.name == "skinning")
    );
    let mut forward = rig.twin();
    forward.settings.path = PATHS[1];
    let unlike = once.share_unlike(&rig.draw_view(&mut forward), 0.05);
    assert!(unlike < 0.002, "{unlike}");
}
