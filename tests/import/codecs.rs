use bytemuck::cast_slice;
use draco_core::{DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, MeshEncoder, PointAttribute};
use image::ImageFormat;
use lampwick::glam::{Vec3, vec4};
use optimesh::{indexcodec, vertexcodec};
use serde_json::json;

use super::builder::*;

const COLOR: [u8; 4] = [200, 100, 50, 128];

#[test]
fn png_and_jpeg_become_rgba() {
    assert_eq!(Gltf::with_image(&image(ImageFormat::Png, COLOR)).spawn().albedo_pixels(), [COLOR; 2]);
    let pixel = Gltf::with_image(&image(ImageFormat::Jpeg, COLOR)).spawn().albedo_pixels()[1];
    assert!(pixel.iter().zip([200, 100, 50, 255]).all(|(found, wanted)| found.abs_diff(wanted) <= 3), "{pixel:?}");
}

/// A KTX2 file that holds one UASTC block of a solid colour, and claims this size.
pub fn ktx2(side: u32) -> Vec<u8> {
    let header = [0, 1, side, side, 0, 0, 1, 1, 0];
    let index = [104, 44, 0, 0, 0, 0, 0, 0];
    let level = [160, 0, 16, 0, 16, 0];
    let format = [44, 0, 40 << 16 | 2, 0x02_01_a6, 0x03_03, 16, 0, 0x03_7f_00_00, 0, 0, u32::MAX, 0, 0, 0];
    // Five bits select the solid mode, and the colour follows.
    let block = 0x17 | u128::from(u32::from_le_bytes(COLOR)) << 5;
    let words = [&header[..], &index, &level, &format].concat();
    [b"\xABKTX 20\xBB\r\n\x1A\n", cast_slice(&words), &block.to_le_bytes()].concat()
}

#[test]
fn webp_and_ktx2_are_preferred_to_their_fallback() {
    let images = [("EXT_texture_webp", image(ImageFormat::WebP, COLOR), 2), ("KHR_texture_basisu", ktx2(4), 16)];
    for (extension, bytes, pixels) in images {
        let mut file = Gltf::with_image(&image(ImageFormat::Png, [0; 4])).with("/extensionsRequired", [extension]);
        let source = file.texture(&bytes);
        file.set(&format!("/textures/0/extensions/{extension}/source"), source);
        assert_eq!(file.spawn().albedo_pixels(), vec![COLOR; pixels]);
    }
}

/// A coloured triangle, compressed by Draco.
pub fn draco() -> Gltf {
    draco_of(&[[0, 1, 2]])
}

/// These faces, over the corners of that triangle.
pub fn draco_of(faces: &[[u32; 3]]) -> Gltf {
    let mut mesh = draco_core::Mesh::new();
    let attributes = [
        (GeometryAttributeType::Position, 3, DataType::Float32, cast_slice(&TRIANGLE).to_vec()),
        (GeometryAttributeType::Color, 4, DataType::Uint8, [255_u8, 51, 0, 255].repeat(3)),
    ];
    for (kind, width, data_type, bytes) in attributes {
        let mut attribute = PointAttribute::new();
        attribute.init(kind, width, data_type, false, 3);
        attribute.buffer_mut().write(0, &bytes);
        mesh.add_attribute(attribute);
    }
    mesh.set_num_points(3);
    mesh.set_num_faces(faces.len());
    faces.iter().enumerate().for_each(|(index, &face)| mesh.set_face_from_indices(index, face));
    let (mut encoder, mut stream) = (MeshEncoder::new(), EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(&EncoderOptions::new(), &mut stream).unwrap();

    let mut file = Gltf::triangle().with("/accessors/0/bufferView", ());
    let colors = json!({"componentType": U8, "normalized": true, "type": "VEC4", "count": 3});
    file.primitive()["attributes"]["COLOR_0"] = file.push("accessors", colors).into();
    let extension = json!({"bufferView": file.view(stream.data()), "attributes": {"POSITION": 0, "COLOR_0": 1}});
    file.with("/meshes/0/primitives/0/extensions/KHR_draco_mesh_compression", extension)
        .with("/extensionsRequired", ["KHR_draco_mesh_compression"])
}

/// Codecs may start a triangle at any corner, but must keep its winding.
#[track_caller]
pub fn assert_is_triangle(scene: &Spawned) {
    let mesh = scene.mesh();
    let corners: Vec<Vec3> = mesh.indices.iter().map(|&index| mesh.positions[index as usize]).collect();
    assert!(TRIANGLE.repeat(2).windows(3).any(|turned| turned == corners), "{corners:?}");
}

#[test]
fn draco_is_decoded() {
    let scene = draco().spawn();
    assert_is_triangle(&scene);
    assert_eq!(scene.mesh().colors, [vec4(1.0, 0.2, 0.0, 1.0); 3]);
    draco().with("/bufferViews/1/byteLength", 20).fails_with("Draco");
}

/// A triangle compressed by meshopt, with indices in this mode and filtered positions.
pub fn meshopt(index_mode: &str) -> Gltf {
    // Each is a mantissa under an exponent of −2.
    let positions = TRIANGLE.map(|position| position.to_array().map(|value| 0xfe00_0000 | (value * 4.0) as u32));
    let (mut vertices, mut indices) = (vec![0; 1024], vec![0; 1024]);
    let length = vertexcodec::encode_vertex_buffer(&mut vertices, cast_slice(&positions), 3, 12);
    vertices.truncate(length);
    let encode =
        if index_mode == "INDICES" { indexcodec::encode_index_sequence } else { indexcodec::encode_index_buffer };
    let length = encode(&mut indices, &[0, 1, 2]);
    indices.truncate(length);

    let mut file = Gltf::with_positions(&[Vec3::ZERO; 3]).with_indices(U16, &[0_u16; 3]);
    file.push("buffers", json!({"byteLength": 44, "extensions": {"EXT_meshopt_compression": {"fallback": true}}}));
    let streams = [(vertices, 12, "ATTRIBUTES", "EXPONENTIAL"), (indices, 2, index_mode, "NONE")];
    for (view, (bytes, stride, mode, filter)) in streams.into_iter().enumerate() {
        let extension = json!({
            "buffer": 0, "byteOffset": file.binary.len(), "byteLength": bytes.len(),
            "byteStride": stride, "count": 3, "mode": mode, "filter": filter,
        });
        file.view(&bytes);
        file.set(&format!("/bufferViews/{view}/buffer"), 1);
        file.set(&format!("/bufferViews/{view}/extensions/EXT_meshopt_compression"), extension);
    }
    file.with("/extensionsRequired", ["EXT_meshopt_compression"])
}

#[test]
fn meshopt_is_decoded() {
    assert_is_triangle(&meshopt("TRIANGLES").spawn());
    assert_is_triangle(&meshopt("INDICES").spawn());
    let with = |key, value: u32| {
        meshopt("INDICES").with(&format!("/bufferViews/0/extensions/EXT_meshopt_compression/{key}"), value)
    };
    with("byteLength", 9).fails_with("corrupt");
    with("byteStride", 7).fails_with("a stride of 7");
    with("count", 1 << 30).fails_with("claims 12288 MiB");
}
