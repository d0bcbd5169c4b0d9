//! The model that `make/formulas.mjs` gave the encoders. They may reorder its vertices and
//! triangles.

use std::{collections::BTreeSet, f32::consts::TAU};

use lampwick::{
    Animator, Handle, Material, Mesh, Name, Skin, Topology, Transform, animate,
    glam::{Quat, Vec2, Vec3, Vec4, vec2, vec3, vec4},
    hecs::Entity,
    world_matrix,
};

use crate::import::builder::Spawned;

const CELLS: Vec2 = vec2(32.0, 16.0);
const TUBE: f32 = 0.4;

/// Each tolerance is one step of the quantisation. Positions have 14 bits over the model's 3
/// metres.
const POSITION_STEP: f32 = 3.0 / 16383.0;
const UV_STEP: f32 = 1.0 / 4095.0;
const BYTE_STEP: f32 = 1.0 / 255.0;
const ROTATION_STEP: f32 = 1.0 / 2047.0;

/// What differs between the files.
pub struct Encoding {
    pub normal_bits: u32,
    pub morph_targets: usize,
}

pub fn assert_is_the_model(mut scene: Spawned, encoding: Encoding) {
    assert_eq!(scene.warnings, "");
    let corners = check_vertices(&scene, &encoding);
    check_triangles(find(&scene, Topology::Triangles).1, &corners);
    check_zigzag(&scene);
    check_clip(&mut scene);
}

fn find(scene: &Spawned, topology: Topology) -> (Entity, &Mesh) {
    let mut query = scene.world.query::<(Entity, &Handle<Mesh>)>();
    let mut meshes = query
        .iter()
        .map(|(entity, &handle)| (entity, scene.assets.get(handle).unwrap()));
    meshes.find(|(_, mesh)| mesh.topology == topology).unwrap()
}

/// Returns each vertex's column and row in the grid, which its UV tells.
fn check_vertices(scene: &Spawned, encoding: &Encoding) -> Vec<[u32; 2]> {
    let (entity, mesh) = find(scene, Topology::Triangles);
    let skin = scene.world.get::<&Skin>(entity).unwrap();
    let material = scene
        .assets
        .get(*scene.world.get::<&Handle<Material>>(entity).unwrap())
        .unwrap();
    // gltfpack undoes its quantisation in the texture's transform and in the skin, whose joints all
    // rest at the origin.
    let (uv_transform, bind) = (
        material.maps.albedo.unwrap().transform,
        skin.inverse_binds[0],
    );
    // The octahedral map stretches its half step by up to three.
    let normal_tolerance = 3.0 / ((1 << encoding.normal_bits) - 2) as f32;
    assert_eq!(
        (mesh.positions.len(), mesh.morph_targets.len()),
        (33 * 17, encoding.morph_targets)
    );

    let check = |vertex: usize| {
        let uv = uv_transform.transform_point2(mesh.uvs[0][vertex]);
        let corner = (uv * CELLS).round();
        let Vec2 { x: u, y: v } = corner / CELLS;
        let near = |what: &str, error: f32, most: f32| {
            assert!(error <= most, "the {what} at {corner} is off by {error}")
        };
        near("UV", (uv - vec2(u, v)).abs().max_element(), UV_STEP);

        let ring = Vec2::from_angle(TAU * u).extend(0.0);
        let normal = ring * (TAU * v).cos() + Vec3::Z * (TAU * v).sin();
        let position = bind.transform_point3(mesh.positions[vertex]);
        near(
            "position",
            (position - (ring + TUBE * normal)).abs().max_element(),
            POSITION_STEP,
        );
        near(
            "normal",
            (mesh.normals[vertex] - normal).abs().max_element(),
            normal_tolerance,
        );
        for target in &mesh.morph_targets {
            let offset = bind.transform_vector3(target.positions[vertex]);
            near(
                "morph",
                (offset - vec3(0.1 * v, 0.0, -0.2 * u)).abs().max_element(),
                POSITION_STEP,
            );
        }
        // The source is rounded to bytes, and meshopt's filter rounds again in YCoCg and keeps 7
        // bits of alpha.
        let color: Vec4 = vec4(u, v, 1.0 - u * v, 1.0 - v / 2.0);
        near(
            "colour",
            (mesh.colors[vertex] - color).abs().max_element(),
            2.0 * BYTE_STEP,
        );

        for joint in 0..5 {
            let name = format!("joint {joint}");
            let is_it = |&slot: &usize| {
                *scene
                    .world
                    .get::<&Name>(skin.joints[usize::from(mesh.joints[vertex][slot])])
                    .unwrap()
                    .0
                    == name
            };
            let weight: f32 = (0..4)
                .filter(is_it)
                .map(|slot| mesh.weights[vertex][slot])
                .sum();
            near(
                "weight",
                (weight - (1.0 - (4.0 * u - joint as f32).abs()).max(0.0)).abs(),
                BYTE_STEP,
            );
        }
        corner.as_uvec2().to_array()
    };
    (0..mesh.positions.len()).map(check).collect()
}

/// Codecs may start a triangle at any corner, but must keep its winding.
fn check_triangles(mesh: &Mesh, corners: &[[u32; 2]]) {
    let from_least_corner = |triangle: [usize; 3]| {
        let mut triangle = triangle.map(|vertex| corners[vertex]);
        let least = (0..3).min_by_key(|&corner| triangle[corner]).unwrap();
        triangle.rotate_left(least);
        triangle
    };
    let halves = |x, y| {
        [
            [[x, y], [x + 1, y], [x + 1, y + 1]],
            [[x, y], [x + 1, y + 1], [x, y + 1]],
        ]
    };
    let expected: BTreeSet<_> = (0..32)
        .flat_map(|x| (0..16).flat_map(move |y| halves(x, y)))
        .collect();
    assert_eq!(mesh.triangles().len(), expected.len());
    assert_eq!(
        mesh.triangles()
            .map(from_least_corner)
            .collect::<BTreeSet<_>>(),
        expected
    );
}

/// meshopt has a codec of its own for indices that aren't triangles.
fn check_zigzag(scene: &Spawned) {
    let (entity, mesh) = find(scene, Topology::Lines);
    let matrix = world_matrix(&scene.world, entity).unwrap();
    assert_eq!(mesh.indices.len(), 16);
    for (end, &vertex) in (0_u32..).zip(&mesh.indices) {
        let (step, found) = (
            end.div_ceil(2) as f32,
            matrix.transform_point3(mesh.positions[vertex as usize]),
        );
        assert!(
            found.abs_diff_eq(vec3(step / 8.0, step % 2.0, 0.0), POSITION_STEP),
            "end {end} is at {found}"
        );
    }
}

fn check_clip(scene: &mut Spawned) {
    scene
        .world
        .get::<&mut Animator>(scene.root)
        .unwrap()
        .play(0);
    for tenth in 1..10 {
        animate(&mut scene.world, 0.1);
        let expected = Quat::from_axis_angle(vec3(2.0, 3.0, 6.0) / 7.0, 0.2 * tenth as f32);
        let found = scene.get::<Transform>("joint 0").rotation;
        assert!(
            [found, -found]
                .iter()
                .any(|found| found.abs_diff_eq(expected, ROTATION_STEP)),
            "{found} for {expected}"
        );
    }
}
