use bytemuck::cast_slice;
use image::ImageFormat;
use lampwick::{
    Topology,
    glam::{Vec2, Vec3, Vec4, vec2, vec3, vec4},
};
use serde_json::json;

use super::builder::*;

fn row(count: u8) -> Vec<Vec3> {
    (0..count).map(|x| Vec3::X * f32::from(x)).collect()
}

#[test]
fn every_mode_becomes_a_list() {
    let expected: [(Topology, &[u8]); 7] = [
        (Topology::Points, &[0, 1, 2, 3, 4]),
        (Topology::Lines, &[0, 1, 2, 3]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 4, 4, 0]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 4]),
        (Topology::Triangles, &[0, 1, 2]),
        (Topology::Triangles, &[0, 1, 2, 1, 3, 2, 2, 3, 4]),
        (Topology::Triangles, &[1, 2, 0, 2, 3, 0, 3, 4, 0]),
    ];
    for (mode, (topology, corners)) in expected.into_iter().enumerate() {
        let scene = Gltf::with_positions(&row(5))
            .with("/meshes/0/primitives/0/mode", mode)
            .spawn();
        let mesh = scene.mesh();
        let found: Vec<u8> = mesh
            .indices
            .iter()
            .map(|&index| mesh.positions[index as usize].x as u8)
            .collect();
        assert_eq!(
            (mesh.topology, &found[..]),
            (topology, corners),
            "mode {mode}"
        );
        assert!(mesh.normals.is_empty());
    }
}

#[test]
fn indices_come_in_three_widths() {
    let triangle = Gltf::triangle;
    for file in [
        triangle().with_indices(U8, &[2_u8, 0, 1]),
        triangle().with_indices(U16, &[2_u16, 0, 1]),
        triangle().with_indices(U32, &[2_u32, 0, 1]),
    ] {
        assert_eq!(file.spawn().mesh().indices, [2, 0, 1]);
    }
}

#[test]
fn a_primitive_copies_only_its_part_of_shared_vertices() {
    let scene = Gltf::with_positions(&row(200))
        .with_indices(U8, &[150_u8, 7, 90])
        .spawn();
    assert_eq!(
        scene.mesh().positions,
        [7.0, 90.0, 150.0].map(|x| Vec3::X * x)
    );
    assert_eq!(scene.mesh().indices, [2, 0, 1]);
}

#[test]
fn interleaved_attributes_are_pulled_apart() {
    let mut file = Gltf::triangle();
    let view = file.view(cast_slice(
        &TRIANGLE.map(|position| [position * 2.0, Vec3::Z]),
    ));
    file.json["bufferViews"][view]["byteStride"] = 24.into();
    for (name, offset) in [("POSITION", 0), ("NORMAL", 12)] {
        let json = json!({"bufferView": view, "byteOffset": offset, "componentType": F32, "type": "VEC3", "count": 3});
        file.primitive()["attributes"][name] = file.push("accessors", json).into();
    }
    let scene = file.spawn();
    assert_eq!(
        scene.mesh().positions,
        TRIANGLE.map(|position| position * 2.0)
    );
    assert_eq!(scene.mesh().normals, [Vec3::Z; 3]);
}

/// A triangle whose first and last vertices are replaced.
pub fn sparse() -> Gltf {
    let mut file = Gltf::triangle();
    let (indices, values) = (
        file.view(&[0, 2]),
        file.view(cast_slice(&[Vec3::NEG_X, Vec3::Z])),
    );
    let indices = json!({"bufferView": indices, "componentType": U8});
    file.with(
        "/accessors/0/sparse",
        json!({"count": 2, "indices": indices, "values": {"bufferView": values}}),
    )
}

#[test]
fn sparse_values_replace_a_view_or_zeros() {
    assert_eq!(
        sparse().spawn().mesh().positions,
        [Vec3::NEG_X, Vec3::X, Vec3::Z]
    );
    let over_zeros = sparse().with("/accessors/0/bufferView", ());
    assert_eq!(
        over_zeros.spawn().mesh().positions,
        [Vec3::NEG_X, Vec3::ZERO, Vec3::Z]
    );
    sparse()
        .with("/accessors/0/count", 2)
        .fails_with("index 2 is out of range for 2 elements");
}

#[test]
fn quantized_attributes_are_scaled_only_if_normalized() {
    let mut file = Gltf::triangle();
    file.attribute("POSITION", I16, "VEC3", &[[-300_i16, 0, 7]; 3]);
    file.attribute("NORMAL", I8, "VEC3", &[[-128_i8, 127, 0]; 3])["normalized"] = true.into();
    file.attribute("TEXCOORD_0", U16, "VEC2", &[[65535_u16, 0]; 3])["normalized"] = true.into();
    file.attribute("TEXCOORD_1", I16, "VEC2", &[[-32767_i16, 32767]; 3])["normalized"] =
        true.into();
    file.attribute("COLOR_0", U8, "VEC3", &[[255_u8, 51, 0]; 3])["normalized"] = true.into();
    let scene = file
        .with("/extensionsRequired", ["KHR_mesh_quantization"])
        .spawn();
    let mesh = scene.mesh();
    assert_eq!(
        (mesh.positions[2], mesh.normals[2]),
        (vec3(-300.0, 0.0, 7.0), vec3(-1.0, 1.0, 0.0))
    );
    assert_eq!((mesh.uvs[0][2], mesh.uvs[1][2]), (Vec2::X, vec2(-1.0, 1.0)));
    assert_eq!(mesh.colors[2], vec4(1.0, 0.2, 0.0, 1.0));
}

#[test]
fn tangents_are_made_only_for_a_normal_map_that_lacks_them() {
    let mut file = Gltf::triangle();
    file.attribute("NORMAL", F32, "VEC3", &[Vec3::Z; 3]);
    file.attribute("TEXCOORD_1", F32, "VEC2", &[Vec2::Y, Vec2::ONE, Vec2::ZERO]);
    assert_eq!(file.spawn().mesh().tangents, []);

    let texture = file.texture(&image(ImageFormat::Png, [128, 128, 255, 255]));
    file.set(
        "/materials/0/normalTexture",
        json!({"index": texture, "texCoord": 1}),
    );
    assert_eq!(file.spawn().mesh().tangents, [Vec4::X + Vec4::W; 3]);

    file.attribute("TANGENT", F32, "VEC4", &[Vec4::Y - Vec4::W; 3]);
    assert_eq!(file.spawn().mesh().tangents, [Vec4::Y - Vec4::W; 3]);
}

#[test]
fn the_four_strongest_of_eight_joints_are_kept() {
    let mut file = Gltf::triangle();
    file.attribute("JOINTS_0", U16, "VEC4", &[[0_u16, 1, 2, 3]; 3]);
    file.attribute("WEIGHTS_0", F32, "VEC4", &[[0.3_f32, 0.01, 0.2, 0.1]; 3]);
    file.attribute("JOINTS_1", U16, "VEC4", &[[4_u16, 5, 6, 7]; 3]);
    file.attribute("WEIGHTS_1", F32, "VEC4", &[[0.02_f32, 0.37, 0.0, 0.0]; 3]);
    let scene = file.spawn();
    assert_eq!(
        (scene.mesh().joints[0], scene.mesh().weights[0]),
        ([0, 5, 2, 3], vec4(0.3, 0.37, 0.2, 0.1))
    );
    assert!(scene.warnings.contains("four strongest"));
}

#[test]
fn a_primitive_with_nothing_to_draw_is_skipped() {
    let no_positions = Gltf::triangle().with("/meshes/0/primitives/0/attributes", json!({}));
    for file in [no_positions, Gltf::triangle().with_indices(U8, &[0_u8, 1])] {
        let mut scene = file.spawn();
        assert_eq!(
            scene
                .world
                .query_mut::<&lampwick::Handle<lampwick::Mesh>>()
                .into_iter()
                .count(),
            0
        );
        assert!(scene.warnings.contains("nothing to draw"));
    }
}
