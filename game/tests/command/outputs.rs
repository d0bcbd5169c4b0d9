//! No command destroys a file that it reads, or finds out late that it can't write one.

use std::{collections::BTreeMap, fs, path::PathBuf};

use image::{Rgb, Rgb32FImage, RgbImage};
use serde_json::{Value, json};

use crate::{
    errors::assert_refused,
    support::{Folder, square},
};

/// A model with a buffer and an image that it doesn't use, a panorama, a bake and a broken model.
fn inputs() -> Folder {
    let folder = Folder::new();
    folder.gltf("a.gltf", 1.0, &[square([0.0; 3], 1.0)]);
    let mut model: Value =
        serde_json::from_slice(&fs::read(folder.path("a.gltf")).unwrap()).unwrap();
    model["images"] = json!([{ "uri": "Skin%20Map.png" }]);
    fs::write(folder.path("a.gltf"), model.to_string()).unwrap();
    RgbImage::new(1, 1)
        .save(folder.path("skin map.png"))
        .unwrap();
    fs::hard_link(folder.path("skin map.png"), folder.path("skin.png")).unwrap();
    Rgb32FImage::from_pixel(2, 1, Rgb([1.0; 3]))
        .save(folder.path("sky.exr"))
        .unwrap();
    fs::write(folder.path("a.bake"), "a bake").unwrap();
    fs::write(folder.path("broken.glb"), "glTF").unwrap();
    fs::create_dir(folder.path("sub")).unwrap();
    folder
}

fn assert_all_refused_and_nothing_changed(folder: &Folder, cases: &[(&str, &str)]) {
    let contents = || -> BTreeMap<PathBuf, _> {
        let paths = fs::read_dir(folder.path(""))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        paths
            .map(|path| (path.clone(), fs::read(path).ok()))
            .collect()
    };
    let before = contents();
    for (words, clue) in cases {
        assert_refused(&mut folder.command(words), clue);
        assert!(contents() == before, "{words} changed a file");
    }
}

#[test]
fn an_output_that_is_an_input_is_refused() {
    let folder = inputs();
    fs::hard_link(folder.path("a.gltf"), folder.path("twin.json")).unwrap();
    fs::hard_link(
        folder.path("square.bin"),
        folder.path("lampwick-a.gltf.png"),
    )
    .unwrap();
    let cases = [
        (
            "bake a.gltf --out a.gltf",
            "--out a.gltf would overwrite an input, a.gltf",
        ),
        ("bake a.gltf --out square.bin", "would overwrite"),
        (
            "bake a.gltf --environment sky.exr --out sub/../sky.exr",
            "would overwrite",
        ),
        ("render a.gltf --out skin.png", "skin map.png"),
        (
            "render spheres --environment sky.exr --out ./sky.exr",
            "would overwrite",
        ),
        ("bench a.gltf --out skin.png", "would overwrite"),
        (
            "bench a.gltf --json twin.json",
            "--json twin.json would overwrite an input, a.gltf",
        ),
        (
            "bench a.gltf --baked a.bake --plot a.bake",
            "--plot a.bake would overwrite",
        ),
        (
            "bench a.gltf --profile-out square.bin",
            "--profile-out square.bin would overwrite",
        ),
        ("view a.gltf --profile-out a.gltf", "would overwrite"),
        (
            "play --environment sky.exr --profile-out sky.exr",
            "would overwrite",
        ),
        #[cfg(target_os = "linux")]
        ("view a.gltf", "square.bin"),
    ];
    assert_all_refused_and_nothing_changed(&folder, &cases);
}

#[test]
fn two_outputs_that_are_one_file_are_refused() {
    let cases = [
        (
            "bench spheres --json new --plot ./new",
            "--json new and --plot ./new are the same file",
        ),
        (
            "bench spheres --out skin.png --profile-out sub/../skin.png",
            "the same file",
        ),
    ];
    assert_all_refused_and_nothing_changed(&inputs(), &cases);
}

#[cfg(unix)]
#[test]
fn symbolic_links_hide_nothing() {
    let folder = inputs();
    for (link, target) in [
        ("link.gltf", "a.gltf"),
        ("here", "."),
        ("dangling", "new"),
        ("loop", "loop"),
    ] {
        std::os::unix::fs::symlink(target, folder.path(link)).unwrap();
    }
    let cases = [
        ("bake link.gltf --out a.gltf", "would overwrite"),
        ("bench a.gltf --json link.gltf", "would overwrite"),
        ("bench a.gltf --json here/square.bin", "would overwrite"),
        ("bench spheres --json dangling --plot new", "the same file"),
        ("bench spheres --json loop", "can't write loop"),
    ];
    assert_all_refused_and_nothing_changed(&folder, &cases);
}

#[test]
fn an_unwritable_output_is_found_before_the_model_is_read() {
    let cases = [
        ("bake broken.glb --out sub", "can't write sub"),
        ("bench broken.glb --json new --plot sub", "can't write sub"),
        ("view broken.glb --profile-out sub", "can't write sub"),
        (
            &*format!("render broken.glb --out {}.png", "long".repeat(100)),
            "can't write",
        ),
    ];
    assert_all_refused_and_nothing_changed(&inputs(), &cases);
}

#[test]
fn work_that_fails_leaves_no_file_and_spares_old_outputs() {
    let cases = [
        ("bake broken.glb --out new.bake", "broken.glb"),
        ("render broken.glb --out new.png", "broken.glb"),
        (
            "bench broken.glb --json new.json --profile-out new.puffin",
            "broken.glb",
        ),
        (
            "bench spheres --environment gone.hdr --out skin.png --json a.gltf --profile-out a.bake",
            "gone.hdr",
        ),
    ];
    assert_all_refused_and_nothing_changed(&inputs(), &cases);
}

#[cfg(unix)]
#[test]
fn results_may_go_to_a_pipe_but_a_bake_never_replaces_one() {
    let folder = inputs();
    let printed = folder.run("bench a.gltf --plain --frames 1 --size 8x8 --plot /dev/stdout");
    assert!(printed.contains("<svg"), "{printed}");
    assert!(
        std::process::Command::new("mkfifo")
            .arg(folder.path("pipe"))
            .status()
            .unwrap()
            .success()
    );
    assert_refused(
        &mut folder.command("bake a.gltf --out pipe"),
        "not a regular file",
    );
}

#[test]
fn nobody_need_read_what_is_printed() {
    let folder = inputs();
    let cases = [
        ("--help", 0),
        ("render broken.glb --out new.png", 1),
        ("check lights", 0),
        (
            "bench a.gltf --plain --frames 1 --size 8x8 --json new.json",
            0,
        ),
        #[cfg(target_os = "linux")]
        ("view a.gltf --plain --size 8x8", 0),
    ];
    for (words, code) in cases {
        let closed = || std::io::pipe().unwrap().1;
        assert_eq!(
            folder
                .command(words)
                .stdout(closed())
                .stderr(closed())
                .status()
                .unwrap()
                .code(),
            Some(code),
            "{words}"
        );
    }
    assert!(folder.path("new.json").exists());
}
