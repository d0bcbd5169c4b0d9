//! Files as tools and people really save them.

use std::fs;

use image::ImageFormat::Png;
use lampwick::{
    Bake, IesProfile, ImportError, Model, Panorama,
    glam::{Vec3, vec3},
};
use serde_json::json;

use super::builder::*;

/// A Radiance file with this header, and one pixel of (1, ½, ¼).
fn radiance(header: &str) -> Result<Vec3, ImportError> {
    let file = [
        header.as_bytes(),
        b"\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x40\x20\x81",
    ]
    .concat();
    Panorama::from_bytes(&file).map(|panorama| panorama.pixels()[0])
}

#[test]
fn a_radiance_file_is_divided_by_its_exposures_whatever_wrote_it() {
    let stored = vec3(1.0, 0.5, 0.25);
    for (header, light) in [
        ("#?RGBE", stored),
        ("#?AUTOPANO\n# a comment\nGAMMA=1\nEXPOSURE=0", stored),
        ("#?RADIANCE\nEXPOSURE=   4.000", stored / 4.0),
        ("#?RGBE\nEXPOSURE=4\nEXPOSURE=5e-1", stored / 2.0),
        (
            "#?RADIANCE\nEXPOSURE=2\nCOLORCORR=1 0.5 0.25",
            Vec3::splat(0.5),
        ),
    ] {
        assert_eq!(radiance(header), Ok(light), "{header}");
    }
    for exposure in ["-1", "NaN", "bright"] {
        assert!(
            radiance(&format!("#?RGBE\nEXPOSURE={exposure}"))
                .unwrap_err()
                .to_string()
                .contains("EXPOSURE")
        );
    }
}

#[test]
fn a_null_property_is_an_absent_one() {
    let texture = "/materials/0/pbrMetallicRoughness/baseColorTexture";
    let owners = [
        "",
        "/buffers/0",
        "/bufferViews/0",
        "/nodes/0",
        "/meshes/0/primitives/0",
        "/materials/0",
        "/textures/0",
    ];
    let mut file = Gltf::with_image(&image(Png, [7; 4]));
    owners
        .iter()
        .chain([&texture])
        .for_each(|owner| file.set(&format!("{owner}/extensions"), ()));
    for property in [
        "/skins",
        "/nodes/0/children",
        "/nodes/0/translation",
        "/nodes/0/é",
        "/materials/0/alphaMode",
    ] {
        file.set(property, ());
    }
    file.set("/meshes/0/primitives/0/attributes/NORMAL", ());
    file.set("/meshes/0/extras", json!({"a": null, "b": null}));
    let name = r#"\", "name": null, \"#;
    file.push("nodes", json!({"name": name}));
    file.set("/scenes/0/nodes", [0, 1]);
    for bytes in [file.glb(), file.text().into_bytes()] {
        let scene = Spawned::new(Model::from_bytes(&bytes).unwrap());
        assert_eq!(
            (scene.albedo_pixels()[0], &scene.mesh().positions[..]),
            ([7; 4], &TRIANGLE[..])
        );
        assert!(scene.find(name).is_some());
    }
    file.with("/accessors/0/count", ())
        .fails_with("missing field `count`");
    let message = Model::from_bytes(b"{\"skins\":\nnull,\n\"scene\": true}")
        .unwrap_err()
        .to_string();
    assert!(message.contains("line 3"), "{message}");
}

#[test]
fn min_version_is_honoured() {
    let later = Gltf::triangle().with("/asset/version", "2.1");
    assert_eq!(
        later
            .clone()
            .with("/asset/minVersion", "2.0")
            .spawn()
            .mesh()
            .positions,
        TRIANGLE
    );
    for least in ["2.1", "2.10", "3.0", "two"] {
        later
            .clone()
            .with("/asset/minVersion", least)
            .fails_with(&format!("`minVersion` asks for glTF {least}"));
    }
}

#[test]
fn a_git_lfs_pointer_is_named_as_one() {
    let folder = tempfile::tempdir().unwrap();
    let (pointer, model) = (folder.path().join("large"), folder.path().join("model.glb"));
    fs::write(
        &pointer,
        format!(
            "version https://git-lfs.github.com/spec/v1\noid sha256:{:064}\nsize 36\n",
            0
        ),
    )
    .unwrap();
    let mut errors = vec![
        Model::load(&pointer).err(),
        Panorama::load(&pointer).err(),
        IesProfile::load(&pointer).err(),
    ];
    for uri in ["/buffers/0/uri", "/images/0/uri"] {
        fs::write(
            &model,
            Gltf::with_image(&image(Png, [0; 4]))
                .with(uri, "large")
                .glb(),
        )
        .unwrap();
        errors.push(Model::load(&model).err());
    }
    for error in errors.into_iter().map(Option::unwrap) {
        assert!(error.to_string().contains("Git LFS pointer"), "{error}");
    }
    assert!(Bake::load(&pointer).is_err_and(|error| error.to_string().contains("Git LFS pointer")));
}

#[test]
fn an_empty_file_and_a_panorama_that_was_copied_as_text_are_named_as_such() {
    for error in [
        Panorama::from_bytes(b"").err(),
        IesProfile::from_bytes(b"").err(),
    ] {
        assert!(error.unwrap().to_string().ends_with(": it is empty"));
    }
    assert!(
        radiance("#?RADIANCE\r")
            .unwrap_err()
            .to_string()
            .contains("line ends were converted")
    );
    let cut = Panorama::from_bytes(b"#?RADIANCE\n")
        .unwrap_err()
        .to_string();
    assert_eq!(cut.matches("EOF in header").count(), 1, "{cut}");
}
