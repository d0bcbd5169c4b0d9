use std::{fs, path::Path, sync::Mutex};

use image::ImageFormat::Png;
use lampwick::Model;
use serde_json::json;

use super::builder::*;

/// Writes a textured triangle whose buffer and image have these URIs, and returns its path.
fn write_with_uris(folder: &Path, buffer: &str, image: &str) -> std::path::PathBuf {
    let file = Gltf::with_image(&[]).with("/buffers/0/uri", buffer).with("/images/0", json!({"uri": image}));
    fs::write(folder.join("a b.bin"), &file.binary).unwrap();
    fs::write(folder.join("model.gltf"), file.json.to_string()).unwrap();
    folder.join("model.gltf")
}

#[test]
fn names_may_be_escaped_or_not() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("maps")).unwrap();
    let names = [
        ("é 木.png", "%C3%A9%20%E6%9C%A8.png"),
        ("é 木.png", "é 木.png"),
        ("50%25.png", "50%25.png"),
        ("maps/a+b.jpg", "maps\\a+b.jpg"),
    ];
    for (shade, (name, uri)) in (0..).zip(names) {
        fs::write(folder.path().join(name), image(Png, [shade; 4])).unwrap();
        let scene = Spawned::new(Model::load(write_with_uris(folder.path(), "a%20b.bin", uri)).unwrap());
        assert_eq!((scene.albedo_pixels()[0], &scene.mesh().positions[..]), ([shade; 4], &TRIANGLE[..]), "{uri}");
    }
}

#[test]
fn errors_name_the_model_and_the_file_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let cases = [
        ("a b.bin", "gone.png", "image 0: can't read \"gone.png\""),
        ("gone.bin", "a b.bin", "buffer 0: can't read \"gone.bin\""),
        ("a b.bin", "a b.bin", "image 0 (\"a b.bin\"): it is not a PNG"),
        ("a b.bin", ".", "not a regular file"),
        ("a b.bin", "scheme://a.png", "only paths and data URIs"),
    ];
    for (buffer, image, cause) in cases {
        let path = write_with_uris(folder.path(), buffer, image);
        let message = Model::load(&path).unwrap_err().to_string();
        assert!(message.starts_with(path.to_str().unwrap()) && message.contains(cause), "{message}");
    }
    assert!(Model::load(folder.path().join("gone.glb")).unwrap_err().to_string().contains("gone.glb: "));
    Gltf::triangle().with("/buffers/0/uri", "a.bin").fails_with("loaded from bytes can't refer to other files");
}

#[test]
fn text_with_data_uris_loads_as_editors_save_it() {
    let text = Gltf::with_image(&[]).with("/images/0", json!({"uri": data_uri(&image(Png, [7; 4]))})).text();
    let variants = [
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        text.replace('=', ""),
        text.replace("\"count\": 3", "\"count\": 3.0"),
        text,
    ];
    for variant in variants {
        let scene = Spawned::new(Model::from_bytes(variant.as_bytes()).unwrap());
        assert_eq!((scene.albedo_pixels()[0], &scene.mesh().positions[..]), ([7; 4], &TRIANGLE[..]));
    }
}

#[test]
fn progress_counts_up_to_its_total() {
    let (folder, calls) = (tempfile::tempdir().unwrap(), Mutex::new(Vec::new()));
    let path = write_with_uris(folder.path(), "a b.bin", &data_uri(&image(Png, [0; 4])));
    Model::load_with_progress(path, |done, total| calls.lock().unwrap().push((done, total))).unwrap();
    assert_eq!(calls.into_inner().unwrap(), [(1, 4), (2, 4), (3, 4), (4, 4)]);
}
