use std::f32::consts::{FRAC_PI_2, FRAC_PI_8};

use bytemuck::Pod;
use lampwick::{
    Animator, MorphWeights, Transform, animate,
    glam::{Quat, Vec3},
};
use serde_json::json;

use super::builder::*;

/// Adds a clip that moves the first node, with keyframes at 1 and 3 seconds.
fn with_clip<T: Pod>(
    mut file: Gltf,
    path: &str,
    interpolation: &str,
    shape: &str,
    values: &[T],
) -> Gltf {
    let (input, output) = (
        file.accessor(F32, "SCALAR", &[1_f32, 3.0]),
        file.accessor(F32, shape, values),
    );
    let samplers = json!([{"input": input, "output": output, "interpolation": interpolation}]);
    let channels = json!([{"sampler": 0, "target": {"node": 0, "path": path}}]);
    file.push(
        "animations",
        json!({"name": path, "samplers": samplers, "channels": channels}),
    );
    file
}

fn sliding(interpolation: &str, xs: &[f32]) -> Gltf {
    let values: Vec<Vec3> = xs.iter().map(|&x| Vec3::X * x).collect();
    with_clip(
        Gltf::triangle(),
        "translation",
        interpolation,
        "VEC3",
        &values,
    )
}

/// A triangle with two morph targets, whose weights are animated.
pub fn morphing() -> Gltf {
    let mut file = Gltf::triangle();
    let offsets = file.accessor(F32, "VEC3", &[Vec3::Z; 3]);
    file.primitive()["targets"] = json!([{"POSITION": offsets}, {"NORMAL": offsets}]);
    with_clip(file, "weights", "LINEAR", "SCALAR", &[0_f32, 1.0, 1.0, 0.0])
}

fn animator(scene: &mut Spawned) -> &mut Animator {
    scene
        .world
        .query_one_mut::<&mut Animator>(scene.root)
        .unwrap()
}

fn played(file: &Gltf, seconds: f32) -> Spawned {
    let mut scene = file.spawn();
    animator(&mut scene).looping = false;
    animator(&mut scene).play(0);
    animate(&mut scene.world, seconds);
    scene
}

fn xs_at<const N: usize>(file: &Gltf, times: [f32; N]) -> [f32; N] {
    times.map(|time| played(file, time).get::<Transform>("node").translation.x)
}

#[test]
fn step_and_linear_hold_their_ends() {
    let times = [0.0, 1.0, 1.5, 3.0, 9.0];
    assert_eq!(
        xs_at(&sliding("STEP", &[2.0, 6.0]), times),
        [2.0, 2.0, 2.0, 6.0, 6.0]
    );
    assert_eq!(
        xs_at(&sliding("LINEAR", &[2.0, 6.0]), times),
        [2.0, 2.0, 3.0, 6.0, 6.0]
    );
}

#[test]
fn a_cubic_spline_reproduces_a_cubic() {
    // The values and slopes of t³. The outer tangents are unused.
    let file = sliding("CUBICSPLINE", &[99.0, 1.0, 3.0, 27.0, 27.0, 99.0]);
    let times = [1.0, 1.5, 2.0, 2.75, 3.0];
    assert_eq!(xs_at(&file, times), times.map(|t| t * t * t));
}

#[test]
fn rotations_take_the_short_way_at_an_even_pace() {
    let file = with_clip(
        Gltf::triangle(),
        "rotation",
        "LINEAR",
        "VEC4",
        &[Quat::IDENTITY, -Quat::from_rotation_y(FRAC_PI_2)],
    );
    let turned = played(&file, 1.5).get::<Transform>("node").rotation * Vec3::X;
    assert!(
        turned.abs_diff_eq(Quat::from_rotation_y(FRAC_PI_8) * Vec3::X, 1e-4),
        "{turned}"
    );
}

#[test]
fn weights_start_from_the_node_or_the_mesh_and_move_every_primitive() {
    let mut file = morphing().with("/meshes/0/weights", [0.5]);
    let scene = file.spawn();
    assert_eq!(scene.get::<MorphWeights>("node").0, [0.5, 0.0]);
    let targets = &scene.mesh().morph_targets;
    assert_eq!(
        [&targets[0].positions, &targets[1].normals],
        [&[Vec3::Z; 3]; 2]
    );
    file.set("/nodes/0/weights", [0.1, 0.2]);
    assert_eq!(file.spawn().get::<MorphWeights>("node").0, [0.1, 0.2]);

    let primitives = vec![file.primitive().clone(); 2];
    let scene = played(&file.with("/meshes/0/primitives", primitives), 1.5);
    assert_eq!(
        scene.of_children::<MorphWeights>("node"),
        vec![MorphWeights(vec![0.25, 0.75]); 2]
    );
}

#[test]
fn an_animator_waits_then_loops_at_its_speed() {
    let mut scene = with_clip(
        sliding("LINEAR", &[2.0, 6.0]),
        "scale",
        "LINEAR",
        "VEC3",
        &[Vec3::ONE, Vec3::ZERO],
    )
    .spawn();
    let clips: Vec<_> = scene
        .prefab
        .clips()
        .iter()
        .map(|clip| (clip.name.as_str(), clip.duration))
        .collect();
    assert_eq!(clips, [("translation", 3.0), ("scale", 3.0)]);
    animate(&mut scene.world, 2.0);
    assert_eq!(scene.get::<Transform>("node"), Transform::IDENTITY);

    let clip = animator(&mut scene).find("scale").unwrap();
    animator(&mut scene).play(clip);
    for (speed, seconds, scale) in [(2.0, 2.5, 0.5), (-1.0, 2.5, 0.25), (1.0, f32::NAN, 0.25)] {
        animator(&mut scene).speed = speed;
        animate(&mut scene.world, seconds);
        assert_eq!(
            scene.get::<Transform>("node"),
            Transform::IDENTITY.with_scale(Vec3::splat(scale))
        );
    }
    animator(&mut scene).stop();
    animate(&mut scene.world, 0.25);
    assert_eq!(scene.get::<Transform>("node").scale.x, 0.25);
    animator(&mut scene).play(2);
    assert_eq!(animator(&mut scene).playing(), None);
}

#[test]
fn copies_play_apart_and_outlive_their_nodes() {
    let mut scene = played(&sliding("LINEAR", &[2.0, 6.0]), 2.0);
    scene.world.despawn(scene.find("node").unwrap()).unwrap();
    scene.prefab.spawn(&mut scene.world, Transform::IDENTITY);
    animate(&mut scene.world, 0.5);
    assert_eq!(scene.get::<Transform>("node"), Transform::IDENTITY);
}

#[test]
fn broken_clips_are_refused_and_unknown_ones_ignored() {
    sliding("CUBICSPLINE", &[2.0, 6.0])
        .fails_with("animation 0: channel 0: it has 6 numbers for 2 keyframes");
    let mut file = sliding("LINEAR", &[2.0, 6.0]);
    let pointer = file.clone().with(
        "/animations/0/channels/0/target",
        json!({"path": "pointer"}),
    );
    assert!(
        pointer
            .spawn()
            .warnings
            .contains("\"pointer\" is not supported")
    );
    let backwards = file.accessor(F32, "SCALAR", &[3_f32, 1.0]);
    file.with("/animations/0/samplers/0/input", backwards)
        .fails_with("times don't ascend");
}
