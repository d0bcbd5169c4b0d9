use std::{fs, path::Path, sync::Mutex};

use image::ImageFormat::Png;
use lampwick::{IesProfile, ImportError, Model, Panorama};
use serde_json::json;

use super::builder::*;

/// Writes a textured triangle whose buffer and image have these URIs, and returns its path.
fn write_with_uris(folder: &Path, buffer: &str, image: &str) -> std::path::PathBuf {
    let file = Gltf::with_image(&[])
        .with("/buffers/0/uri", buffer)
        .with("/images/0", json!({"uri": image}));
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
        let scene =
            Spawned::new(Model::load(write_with_uris(folder.path(), "a%20b.bin", uri)).unwrap());
        assert_eq!(
            (scene.albedo_pixels()[0], &scene.mesh().positions[..]),
            ([shade; 4], &TRIANGLE[..]),
            "{uri}"
        );
    }
}

#[test]
fn errors_name_the_model_and_the_file_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let cases = [
        ("a b.bin", "gone.png", "image 0: can't read \"gone.png\""),
        ("gone.bin", "a b.bin", "buffer 0: can't read \"gone.bin\""),
        (
            "a b.bin",
            "a b.bin",
            "image 0 (\"a b.bin\"): it is not a PNG",
        ),
        ("a b.bin", ".", "not a regular file"),
        ("a b.bin", "scheme://a.png", "only paths and data URIs"),
    ];
    for (buffer, image, cause) in cases {
        let path = write_with_uris(folder.path(), buffer, image);
        let message = Model::load(&path).unwrap_err().to_string();
        assert!(
            message.starts_with(path.to_str().unwrap()) && message.contains(cause),
            "{message}"
        );
    }
    assert!(
        Model::load(folder.path().join("gone.glb"))
            .unwrap_err()
            .to_string()
            .contains("gone.glb: ")
    );
    Gltf::triangle()
        .with("/buffers/0/uri", "a.bin")
        .fails_with("loaded from bytes can't refer to other files");
}

#[test]
fn text_with_data_uris_loads_as_editors_save_it() {
    let text = Gltf::with_image(&[])
        .with("/images/0", json!({"uri": data_uri(&image(Png, [7; 4]))}))
        .text();
    let variants = [
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        text.replace('=', ""),
        text.replace("\"count\": 3", "\"count\": 3.0"),
        text,
    ];
    for variant in variants {
        let scene = Spawned::new(Model::from_bytes(variant.as_bytes()).unwrap());
        assert_eq!(
            (scene.albedo_pixels()[0], &scene.mesh().positions[..]),
            ([7; 4], &TRIANGLE[..])
        );
    }
}

#[test]
fn progress_counts_up_to_its_total() {
    let (folder, calls) = (tempfile::tempdir().unwrap(), Mutex::new(Vec::new()));
    let path = write_with_uris(folder.path(), "a b.bin", &data_uri(&image(Png, [0; 4])));
    Model::load_with_progress(path, |done, total| {
        calls.lock().unwrap().push((done, total))
    })
    .unwrap();
    assert_eq!(
        calls.into_inner().unwrap(),
        [(1, 4), (2, 4), (3, 4), (4, 4)]
    );
}

/// A folder with these images, whose shades count up from zero, and an empty `model` folder.
fn images(names: &[&str]) -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir(root.path().join("model")).unwrap();
    for (shade, path) in (0..).zip(names.iter().map(|name| root.path().join(name))) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, image(Png, [shade; 4])).unwrap();
    }
    root
}

/// The shade of the image that a model in that folder gets for a URI, or else the error.
fn shade(root: &tempfile::TempDir, uri: &str) -> Result<u8, String> {
    let model = Model::load(write_with_uris(&root.path().join("model"), "a b.bin", uri));
    model
        .map(|model| Spawned::new(model).albedo_pixels()[0][0])
        .map_err(|error| error.to_string())
}

#[test]
fn names_are_found_in_any_case_and_absolute_paths_beside_the_model() {
    let root = images(&[
        "model/red.png",
        "model/Maps/red.png",
        "model/É.PNG",
        "model/model/red.png",
    ]);
    #[cfg(unix)]
    let own = root.path().canonicalize().unwrap().join("model/red.png");
    for (uri, wanted) in [
        ("Red.PNG", 0),
        ("./maps/RED.png", 1),
        ("%C3%A9.png", 2),
        (r"C:\Users\artist\red.png", 0),
        ("C%3A%5CUsers%5Cmaps%5CRed.png", 1),
        ("file:///D:/art/Maps/red.png", 1),
        ("/home/artist/red.png", 0),
        #[cfg(unix)]
        (own.to_str().unwrap(), 0),
    ] {
        assert_eq!(shade(&root, uri), Ok(wanted), "{uri}");
    }
    let model = Model::load(write_with_uris(
        &root.path().join("model"),
        r"C:\A B.bin",
        "red.png",
    ))
    .unwrap();
    assert!(
        matches!(model.warnings(), [only] if only.contains("is taken to mean")),
        "{:?}",
        model.warnings()
    );
}

#[cfg(target_os = "linux")]
#[test]
fn an_exact_name_wins_and_an_ambiguous_one_is_refused() {
    let root = images(&["model/red.png", "model/RED.png"]);
    assert_eq!(shade(&root, "RED.png"), Ok(1));
    assert!(
        shade(&root, "Red.png")
            .unwrap_err()
            .contains("it could mean")
    );
}

#[test]
fn outside_its_folder_a_model_reads_only_resources_by_relative_paths() {
    let root = images(&[
        "shared/a.PNG",
        "model/any.name",
        "notes.txt",
        "model2/notes",
    ]);
    assert_eq!(
        ["../shared/a.PNG", "any.name", "../model/any.name"].map(|uri| shade(&root, uri)),
        [Ok(0), Ok(1), Ok(1)]
    );
    for uri in [
        "../notes.txt",
        r"..\notes.txt",
        "%2E%2E%2Fnotes.txt",
        "../NOTES.TXT",
        "../model2/notes",
    ] {
        assert!(
            shade(&root, uri)
                .unwrap_err()
                .contains("leads out of the model's folder"),
            "{uri}"
        );
    }
    let absolute = root.path().join("shared/a.PNG").display().to_string();
    for uri in [
        "/../shared/a.PNG".into(),
        format!("file://{absolute}"),
        format!("FILE:{absolute}"),
        absolute.replace('/', "%2F"),
        absolute,
    ] {
        assert!(
            shade(&root, &uri)
                .unwrap_err()
                .contains("an absolute path isn't followed"),
            "{uri}"
        );
    }
    let as_buffer = Model::load(write_with_uris(
        &root.path().join("model"),
        "../notes.txt",
        "any.name",
    ));
    assert!(
        as_buffer
            .unwrap_err()
            .to_string()
            .contains("buffer 0: can't read \"../notes.txt\": it leads out")
    );
}

#[cfg(unix)]
#[test]
fn links_are_judged_by_where_they_lead_and_pipes_are_not_read() {
    let root = images(&["a.png", "notes.txt"]);
    for (link, target) in [
        ("good.png", "../a.png"),
        ("bad.png", "../notes.txt"),
        ("up", ".."),
    ] {
        std::os::unix::fs::symlink(target, root.path().join("model").join(link)).unwrap();
    }
    let pipes = ["pipe.png", "model/pipe.png"].map(|name| root.path().join(name));
    assert!(
        std::process::Command::new("mkfifo")
            .args(pipes)
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(shade(&root, "good.png"), Ok(0));
    for (uri, cause) in [
        ("bad.png", "leads out"),
        ("up/notes.txt", "leads out"),
        ("pipe.png", "not a regular file"),
        ("../pipe.png", "not a regular file"),
    ] {
        assert!(shade(&root, uri).unwrap_err().contains(cause), "{uri}");
    }
}

#[test]
fn a_models_files_are_listed_once_each_whether_used_or_not() {
    let root = images(&["model/a.png", "model/unused.png"]);
    let folder = root.path().join("model").canonicalize().unwrap();
    let images =
        ["a.png", "./A.png", "unused.png", "gone.png", "data:,"].map(|uri| json!({"uri": uri}));
    fs::write(
        folder.join("a.glb"),
        Gltf::triangle().with("/images", images).glb(),
    )
    .unwrap();
    assert_eq!(
        Model::files_named_by(folder.join("a.glb")).unwrap(),
        ["a.png", "unused.png"].map(|name| folder.join(name))
    );
}

#[test]
fn a_missing_file_is_told_from_a_broken_one() {
    let folder = tempfile::tempdir().unwrap();
    let errors = |name: &str| {
        let path = folder.path().join(name);
        let model = write_with_uris(folder.path(), "a b.bin", name);
        [
            Model::load(&path).err(),
            Model::load(model).err(),
            Panorama::load(&path).err(),
            IesProfile::load(&path).err(),
        ]
    };
    fs::write(folder.path().join("cut.png"), &image(Png, [0; 4])[..40]).unwrap();
    fs::write(folder.path().join("cut.hdr"), "#?RGBE\n\n-Y 1 +X 1\n").unwrap();
    assert!(
        errors("gone")
            .iter()
            .all(|error| matches!(error, Some(ImportError::Missing(_))))
    );
    for name in ["cut.png", "cut.hdr"] {
        assert!(
            errors(name)
                .iter()
                .all(|error| matches!(error, Some(ImportError::Broken(_)))),
            "{:?}",
            errors(name)
        );
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("loop", folder.path().join("loop")).unwrap();
        assert!(
            errors("loop")
                .iter()
                .all(|error| matches!(error, Some(ImportError::Unreadable(_))))
        );
    }
}
