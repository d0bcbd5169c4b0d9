use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use lampwick::{
    Camera, DirectionalLight, Handle, Material, Mesh, Model, ModelCameras, Parent, Placement,
    PointLight, Projection, Skin, SpotLight, Transform, despawn_tree,
    glam::{Affine3A, Mat4, Quat, Vec3, vec3},
    world_matrix,
};
use serde_json::{Value, json};

use super::builder::*;

#[test]
fn children_follow_parents_that_come_later_in_the_file() {
    let half = FRAC_PI_4.sin();
    let scene = Gltf::new(json!({
        "scenes": [{"nodes": [1]}],
        "nodes": [
            {"name": "手", "translation": [1, 0, 0]},
            {"name": "arm", "children": [0], "translation": [0, 0, 5], "rotation": [0, 0, half, half], "scale": [2, 2, 2]},
        ],
    }))
    .spawn();
    assert_eq!(scene.get::<Parent>("arm").0, scene.root);
    let hand = world_matrix(&scene.world, scene.find("手").unwrap()).unwrap();
    assert!(Vec3::from(hand.translation).abs_diff_eq(vec3(0.0, 2.0, 5.0), 1e-5));
}

#[test]
fn matrices_survive_mirroring_and_flattening() {
    let rotation = Quat::from_axis_angle(vec3(1.0, 2.0, 3.0).normalize(), 1.0);
    let sizes = [-2.0, 0.0, 0.001, 3.0];
    for index in 0..64 {
        let scale = Vec3::from([0, 2, 4].map(|shift| sizes[index >> shift & 3]));
        let matrix = Mat4::from_scale_rotation_translation(scale, rotation, Vec3::ONE);
        let scene = Gltf::triangle()
            .with("/nodes/0/matrix", matrix.to_cols_array())
            .spawn();
        assert!(
            Mat4::from(scene.get::<Transform>("node").matrix()).abs_diff_eq(matrix, 1e-4),
            "{scale}"
        );
        assert_eq!(scene.warnings, "");
    }
    let sheared = [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
    assert!(
        Gltf::triangle()
            .with("/nodes/0/matrix", sheared)
            .spawn()
            .warnings
            .contains("shear")
    );
}

#[test]
fn only_the_default_scene_is_spawned_or_all_nodes_if_there_is_none() {
    let file = Gltf::new(json!({"nodes": [{"name": "a"}, {"name": "b"}]}));
    assert_eq!(file.spawn().world.len(), 3);
    let scene = file
        .with("/scenes", json!([{"nodes": [0]}, {"nodes": [1, 1]}]))
        .with("/scene", 1)
        .spawn();
    assert!(scene.find("b").is_some() && scene.world.len() == 2);
}

#[test]
fn cameras_keep_their_lenses_and_their_order() {
    let scene = Gltf::new(json!({
        "scenes": [{"nodes": [1]}],
        "nodes": [{"name": "eye", "camera": 1}, {"name": "plan", "camera": 0, "children": [0]}],
        "cameras": [
            {"type": "orthographic", "orthographic": {"xmag": 9, "ymag": 2, "znear": 0, "zfar": 50}},
            {"type": "perspective", "perspective": {"yfov": 0.7, "znear": 0.5}},
        ],
    }))
    .spawn();
    let lens = |name| scene.get::<Camera>(name).projection;
    assert_eq!(
        lens("eye"),
        Projection::Perspective {
            fov_y: 0.7,
            near: 0.5,
            far: f32::INFINITY
        }
    );
    assert_eq!(
        lens("plan"),
        Projection::Orthographic {
            height: 4.0,
            near: 0.0,
            far: 50.0
        }
    );
    let cameras = scene.world.get::<&ModelCameras>(scene.root).unwrap();
    assert_eq!(
        cameras.0,
        ["eye", "plan"].map(|name| scene.find(name).unwrap())
    );
}

#[test]
fn lights_have_the_specified_defaults() {
    let node = |name, light| json!({"name": name, "extensions": {"KHR_lights_punctual": {"light": light}}});
    let scene = Gltf::new(json!({
        "nodes": [node("sun", 0), node("bulb", 1), node("spot", 2), node("beam", 3)],
        "extensions": {"KHR_lights_punctual": {"lights": [
            {"type": "directional", "color": [1, 0, 0], "intensity": 7},
            {"type": "point"},
            {"type": "spot", "range": 4, "spot": {}},
            {"type": "spot", "range": 0, "spot": {"innerConeAngle": 0.1, "outerConeAngle": 0.2}},
        ]}},
    }))
    .spawn();
    let sun = DirectionalLight {
        color: Vec3::X,
        intensity: 7.0,
        ..Default::default()
    };
    assert_eq!(scene.get::<DirectionalLight>("sun"), sun);
    let bulb = PointLight {
        color: Vec3::ONE,
        intensity: 1.0,
        range: f32::INFINITY,
        ..Default::default()
    };
    assert_eq!(scene.get::<PointLight>("bulb"), bulb);
    let cones = ["spot", "beam"].map(|name| scene.get::<SpotLight>(name));
    let cones = cones.map(|spot| (spot.range, spot.inner_angle, spot.outer_angle));
    assert_eq!(cones, [(4.0, 0.0, FRAC_PI_4), (f32::INFINITY, 0.1, 0.2)]);
}

/// Two instances of a triangle.
pub fn instanced() -> Gltf {
    let mut file = Gltf::triangle();
    let translations = file.accessor(F32, "VEC3", &[Vec3::X, Vec3::Y]);
    let rotations = file.accessor(I16, "VEC4", &[[0_i16, 0, 0, 32767], [0, 23170, 0, 23170]]);
    let scales = file.accessor(F32, "VEC3", &[Vec3::ONE, Vec3::splat(2.0)]);
    let attributes = json!({"TRANSLATION": translations, "ROTATION": rotations, "SCALE": scales});
    file.with(&format!("/accessors/{rotations}/normalized"), true)
        .with(
            "/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes",
            attributes,
        )
}

#[test]
fn each_instance_of_each_primitive_is_a_child() {
    let primitive = instanced().primitive().clone();
    let scene = instanced()
        .with("/meshes/0/primitives", json!([primitive, primitive]))
        .spawn();
    let (meshes, places) = (
        scene.of_children::<Handle<Mesh>>("node"),
        scene.of_children::<Transform>("node"),
    );
    assert!(meshes.len() == 4 && meshes[..2] == meshes[2..] && meshes[0] != meshes[1]);
    assert_eq!(places[..2], [Transform::from_translation(Vec3::X); 2]);
    let turned = Affine3A::from_scale_rotation_translation(
        Vec3::splat(2.0),
        Quat::from_rotation_y(FRAC_PI_2),
        Vec3::Y,
    );
    assert!(places[3].matrix().abs_diff_eq(turned, 1e-5));
    instanced()
        .with("/accessors/1/count", 1)
        .fails_with("differ in length");
}

/// A triangle bent by two joints, which lie outside the scene.
pub fn skinned() -> Gltf {
    let mut file = Gltf::triangle();
    file.attribute("JOINTS_0", U8, "VEC4", &[[0_u8, 1, 99, 99]; 3]);
    file.attribute("WEIGHTS_0", F32, "VEC4", &[[0.75_f32, 0.25, 0.0, 0.0]; 3]);
    file.push("nodes", json!({"name": "hip", "children": [2]}));
    file.push("nodes", json!({"name": "knee"}));
    let binds = file.accessor(
        F32,
        "MAT4",
        &[Mat4::from_translation(Vec3::Y), Mat4::IDENTITY],
    );
    file.with(
        "/skins",
        json!([{"joints": [2, 1], "inverseBindMatrices": binds}]),
    )
    .with("/nodes/0/skin", 0)
}

#[test]
fn each_copy_is_skinned_by_its_own_joints() {
    let mut scene = skinned().spawn();
    let skin = scene.get::<Skin>("node");
    assert_eq!(
        *skin.joints,
        ["knee", "hip"].map(|name| scene.find(name).unwrap())
    );
    assert_eq!(
        *skin.inverse_binds,
        [Affine3A::from_translation(Vec3::Y), Affine3A::IDENTITY]
    );
    assert_eq!(scene.mesh().joints, [[0, 1, 0, 0]; 3]);

    scene.prefab.spawn(&mut scene.world, Transform::IDENTITY);
    despawn_tree(&mut scene.world, scene.root);
    assert!(
        scene
            .get::<Skin>("node")
            .joints
            .iter()
            .all(|&joint| scene.world.contains(joint))
    );
    skinned()
        .with("/skins/0/joints", [1])
        .fails_with("joint 1 of its mesh is out of range");
    skinned()
        .with("/skins/0/joints", [0, 1, 2])
        .fails_with("2 inverse bind matrices for 3 joints");
}

#[test]
fn copies_share_assets_until_they_are_removed() {
    let mut scene = Gltf::with_image(&image(image::ImageFormat::Png, [9; 4])).spawn();
    let (mesh, material) = (
        scene.get::<Handle<Mesh>>("node"),
        scene.get::<Handle<Material>>("node"),
    );
    let texture = scene.material().maps.albedo.unwrap().texture;
    let second = scene
        .prefab
        .spawn(&mut scene.world, Transform::from_translation(Vec3::X));
    assert_eq!(
        scene.world.get::<&Transform>(second).unwrap().translation,
        Vec3::X
    );
    assert_eq!(
        scene
            .world
            .query_mut::<&Handle<Mesh>>()
            .into_iter()
            .collect::<Vec<_>>(),
        [&mesh; 2]
    );

    scene.prefab.remove_from(&mut scene.assets);
    let assets = &scene.assets;
    assert!(
        assets.get(mesh).is_none()
            && assets.get(material).is_none()
            && assets.get(texture).is_none()
    );
}

#[test]
fn a_deep_chain_loads_on_another_thread() {
    const DEPTH: usize = 50_000;
    let link = |node: usize| json!({"translation": [1, 0, 0], "children": [node + 1]});
    let nodes: Value = (0..DEPTH)
        .map(link)
        .chain([json!({"name": "end"})])
        .collect();
    let file = Gltf::new(json!({"scenes": [{"nodes": [0]}]}))
        .with("/nodes", nodes)
        .glb();
    let scene = Spawned::new(
        std::thread::spawn(move || Model::from_bytes(&file))
            .join()
            .unwrap()
            .unwrap(),
    );
    assert_eq!(
        world_matrix(&scene.world, scene.find("end").unwrap())
            .unwrap()
            .translation
            .x,
        DEPTH as f32
    );
}
