use image::ImageFormat::{Jpeg, Png};
use lampwick::{Model, glam::Vec3};
use serde_json::json;

use super::{builder::*, codecs};

#[test]
fn every_truncation_is_reported() {
    for file in [Gltf::triangle().glb(), Gltf::triangle().text().into_bytes()] {
        for length in 4..file.len() {
            let message = Model::from_bytes(&file[..length]).unwrap_err().to_string();
            assert!(message.contains("truncated"), "{length}: {message}");
        }
    }
    assert!(
        Model::from_bytes(&[])
            .unwrap_err()
            .to_string()
            .ends_with("it is empty")
    );
    let png = image(Png, [0; 4]);
    Gltf::with_image(&png[..png.len() / 2]).fails_with("image 0");
}

#[test]
fn every_index_is_checked() {
    let indices = [
        ("/scene", "scene"),
        ("/scenes/0/nodes/0", "node"),
        ("/nodes/0/mesh", "mesh"),
        ("/nodes/0/camera", "camera"),
        ("/nodes/0/skin", "skin"),
        ("/nodes/0/extensions/KHR_lights_punctual/light", "light"),
        ("/meshes/0/primitives/0/material", "material"),
        ("/meshes/0/primitives/0/indices", "accessor"),
        ("/meshes/0/primitives/0/attributes/NORMAL", "accessor"),
        ("/accessors/0/bufferView", "buffer view"),
        ("/bufferViews/0/buffer", "buffer"),
        ("/materials/0/normalTexture/index", "texture"),
        ("/textures/0/source", "image"),
        ("/textures/0/sampler", "sampler"),
    ];
    for (pointer, kind) in indices {
        Gltf::with_image(&image(Png, [0; 4]))
            .with(pointer, 9)
            .fails_with(&format!("{kind} 9 is out of range"));
    }
    Gltf::triangle()
        .with("/nodes/0/children", [9])
        .fails_with("node 0: node 9 is out of range");
    Gltf::triangle()
        .with("/skins", json!([{"joints": [9]}]))
        .fails_with("skin 0: node 9 is out of range");
    Gltf::triangle()
        .with_indices(U8, &[0_u8, 1, 3])
        .fails_with("mesh 0, primitive 0: index 3 is out of range");
}

#[test]
fn nodes_must_form_trees() {
    let with = |nodes| Gltf::new(json!({"scenes": [{"nodes": [0]}]})).with("/nodes", nodes);
    with(json!([{"children": [0]}])).fails_with("node 0 is its own ancestor");
    with(json!([{}, {"children": [0, 2]}, {"children": [1]}])).fails_with("cycle");
    with(json!([{"children": [1]}, {"children": [2]}, {"children": [1]}]))
        .fails_with("node 1 has two parents");
}

#[test]
fn what_is_not_supported_is_named() {
    Gltf::triangle()
        .with("/extensionsRequired", ["ACME_\nfur"])
        .fails_with("required extension ACME_ fur");
    Gltf::triangle()
        .with("/asset/version", "1.0")
        .fails_with("glTF 1.0");
    for other in [&b"{}"[..], b"\x89PNG\xff", b"solid cube"] {
        assert!(
            Model::from_bytes(other)
                .unwrap_err()
                .to_string()
                .starts_with("glTF in memory: it is n")
        );
    }
}

#[test]
fn data_must_fit_its_description() {
    let with = |pointer, value: i64| Gltf::triangle().with(pointer, value);
    with("/accessors/0/byteOffset", 4).fails_with("accessor 0: it ends at byte 40, past the 36");
    with("/bufferViews/0/byteLength", 40).fails_with("buffer view 0: it ends at byte 40");
    with("/bufferViews/0/byteStride", 8).fails_with("overlap");
    with("/accessors/0/componentType", 5124).fails_with("not a component type");
    with("/meshes/0/primitives/0/mode", 7).fails_with("not a primitive mode");
    with("/nodes/0/mesh", -1).fails_with("not a whole number");
    Gltf::triangle()
        .with("/accessors/0/type", "VEC2")
        .fails_with("where Vec3 is expected");
    Gltf::with_positions(&[Vec3::NAN; 3]).fails_with("not finite");
    let mut short = Gltf::triangle();
    short.attribute("NORMAL", F32, "VEC3", &[Vec3::Z; 2]);
    short.fails_with("NORMAL: it has 2 values for 3 vertices");
}

#[test]
fn claims_of_gigabytes_are_refused() {
    for header_field in [8, 12] {
        let mut file = Gltf::triangle().glb();
        file[header_field..][..4].fill(0xff);
        assert!(
            Model::from_bytes(&file)
                .unwrap_err()
                .to_string()
                .contains("claims 4294967295 bytes")
        );
    }
    Gltf::triangle()
        .with("/buffers/0/byteLength", u32::MAX)
        .fails_with("claims 4294967295 bytes");
    let endless = Gltf::triangle().with("/accessors/0/count", u32::MAX);
    endless.fails_with("past the 36");
    endless
        .with("/accessors/0/bufferView", ())
        .fails_with("MiB of memory");

    let mut jpeg = image(Jpeg, [0; 4]);
    let frame = jpeg
        .windows(2)
        .position(|marker| marker == [0xff, 0xc0])
        .unwrap();
    jpeg[frame + 5..][..4].copy_from_slice(&[0x80, 0, 0x80, 0]);
    Gltf::with_image(&jpeg).fails_with("32768 × 32768 pixels: it claims 4096 MiB");
    Gltf::with_image(&codecs::ktx2(32768)).fails_with("image 0");

    // Zstandard, and a level that inflates to a terabyte.
    let mut zipped = codecs::ktx2(4);
    zipped[44] = 2;
    zipped[96..104].copy_from_slice(&(1_u64 << 40).to_le_bytes());
    Gltf::with_image(&zipped).fails_with("claims 1048576 MiB");
}

#[test]
fn a_small_file_cannot_multiply_into_gigabytes() {
    let mut file = Gltf::triangle();
    let zeros = file.push(
        "accessors",
        json!({"componentType": F32, "type": "VEC3", "count": 100_000}),
    );
    let primitives = vec![file.primitive().clone(); 1000];
    file.with("/meshes/0/primitives", primitives)
        .with(
            "/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION",
            zeros,
        )
        .fails_with("MiB of memory");
}
