use lampwick::Model;
use serde_json::json;

use super::torus::{Encoding, assert_is_the_model};
use crate::import::builder::*;

pub fn draco() -> Gltf {
    Gltf::from_glb(include_bytes!("files/draco-edgebreaker.glb"))
}

/// Integer attributes without filters, under `EXT_meshopt_compression`.
pub fn meshopt() -> Gltf {
    Gltf::from_glb(include_bytes!("files/meshopt-ext.glb"))
}

fn spawn(glb: &[u8]) -> Spawned {
    Spawned::new(Model::from_bytes(glb).unwrap())
}

#[test]
fn draco_edgebreaker_is_decoded() {
    assert_is_the_model(
        draco().spawn(),
        Encoding {
            normal_bits: 10,
            morph_targets: 0,
        },
    );
}

#[test]
fn draco_valence_coding_is_decoded() {
    assert_is_the_model(
        spawn(include_bytes!("files/draco-valence.glb")),
        Encoding {
            normal_bits: 10,
            morph_targets: 0,
        },
    );
}

#[test]
fn sequential_draco_is_decoded_in_the_order_of_its_morph_target() {
    assert_is_the_model(
        spawn(include_bytes!("files/draco-sequential.glb")),
        Encoding {
            normal_bits: 10,
            morph_targets: 1,
        },
    );
}

#[test]
fn a_draco_strip_is_the_triangles_that_were_encoded() {
    assert_is_the_model(
        draco().with("/meshes/0/primitives/0/mode", 5).spawn(),
        Encoding {
            normal_bits: 10,
            morph_targets: 0,
        },
    );
}

#[test]
fn draco_that_is_cut_short_is_refused() {
    draco()
        .with("/bufferViews/0/byteLength", 20)
        .fails_with("Draco");
}

#[test]
fn meshopt_is_decoded() {
    assert_is_the_model(
        meshopt().spawn(),
        Encoding {
            normal_bits: 8,
            morph_targets: 1,
        },
    );
}

/// The exponential, octahedral, colour and quaternion filters, under `KHR_meshopt_compression`.
#[test]
fn meshopts_filters_are_undone() {
    assert_is_the_model(
        spawn(include_bytes!("files/meshopt-khr.glb")),
        Encoding {
            normal_bits: 10,
            morph_targets: 1,
        },
    );
}

#[test]
fn a_meshopt_placeholder_need_not_say_that_it_is_one() {
    let file = meshopt().with("/buffers/1", json!({"byteLength": 1_000_000}));
    for bytes in [file.glb(), file.text().into_bytes()] {
        assert_is_the_model(
            spawn(&bytes),
            Encoding {
                normal_bits: 8,
                morph_targets: 1,
            },
        );
    }
    file.with("/bufferViews/1/extensions", ())
        .fails_with("buffer 1 has no URI");
}

#[test]
fn damaged_meshopt_is_refused() {
    let with = |key, value: u32| {
        meshopt().with(
            &format!("/bufferViews/1/extensions/EXT_meshopt_compression/{key}"),
            value,
        )
    };
    with("byteLength", 9).fails_with("corrupt");
    with("byteStride", 7).fails_with("a stride of 7");
    with("count", 1 << 30).fails_with("claims 8192 MiB");
}
