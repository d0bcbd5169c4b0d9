//! The flags for the environment and the effects.

use crate::support::{Folder, brightness, camera, lamp, square};

#[test]
fn plain_takes_an_environment_from_either_kind_of_file() {
    let folder = Folder::new();
    folder.gltf("a.gltf", 0.0, &[square([0.0; 3], 1.0), camera()]);
    for name in ["white.hdr", "white.exr"] {
        image::Rgb32FImage::from_pixel(8, 4, [3.0; 3].into())
            .save(folder.path(name))
            .unwrap();
        let light = folder.light(&format!("render a.gltf --plain --environment {name}"));
        assert!(
            (light[(0, 0)][0] / 2.5 - 1.0).abs() < 0.01,
            "3 cd/m², exposed by 1/1.2: {:?}",
            light[(0, 0)]
        );
        assert!(
            (0.5..0.54).contains(&(light[(47, 27)][0] / 2.5)),
            "an albedo of ½, and a little sheen"
        );
    }

    let failure = folder
        .command("render a.gltf --environment a.gltf --out x.png")
        .output()
        .unwrap();
    assert!(!failure.status.success());
    assert!(
        String::from_utf8_lossy(&failure.stderr)
            .contains("a.gltf: it is not a Radiance HDR or OpenEXR image")
    );
}

#[test]
fn each_flag_turns_its_own_pass_on_under_plain_and_off_without_it() {
    let folder = Folder::new();
    folder.gltf(
        "a.gltf",
        10.0,
        &[square([0.0; 3], 1.0), camera(), lamp([0.0, 0.0, 2.0])],
    );
    let passes = |flags: &str| {
        let printed = folder.run(&format!("bench a.gltf --size 64x48 --frames 1 {flags}"));
        let all = [
            "ambient occlusion",
            "background",
            "exposure",
            "bloom",
            "anti-aliasing",
        ];
        all.into_iter()
            .filter(|pass| printed.contains(pass))
            .collect::<Vec<_>>()
    };
    assert_eq!(passes("--plain"), [""; 0]);
    assert_eq!(
        passes("--plain --ssao --auto-exposure"),
        ["ambient occlusion", "exposure"]
    );
    assert_eq!(
        passes("--plain --sky --bloom --anti-aliasing edges"),
        ["background", "bloom", "anti-aliasing"]
    );
    assert_eq!(
        passes(""),
        ["ambient occlusion", "exposure", "bloom", "anti-aliasing"]
    );
    assert_eq!(
        passes("--ssao off --auto-exposure off --bloom 0 --anti-aliasing highlights"),
        [""; 0]
    );
}

#[test]
fn a_reflection_probe_adds_what_the_scene_reflects_of_itself() {
    let folder = Folder::new();
    let [without, with] = ["", "--reflection-probe"]
        .map(|flag| folder.picture(&format!("render four-lights --plain {flag}")));
    assert!(
        brightness(&with) > brightness(&without) + 0.05,
        "{} and {}",
        brightness(&with),
        brightness(&without)
    );
}
