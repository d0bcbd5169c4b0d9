//! `bake` and `--baked`.

use serde_json::{Value, json};

use crate::support::{Folder, brightness, camera, difference, lamp, square};

const QUICK: &str = "--plain --texel-size 0.25 --samples 32";

/// A lit wall, and a floor that it throws light on.
fn corner(floor_height: f32) -> [Value; 4] {
    let floor = json!({ "mesh": 0, "translation": [0, floor_height, 1], "rotation": [-0.70710677, 0, 0, 0.70710677] });
    [
        square([0.0; 3], 1.0),
        floor,
        camera(),
        lamp([0.0, 0.0, 1.0]),
    ]
}

#[test]
fn a_bake_adds_bounced_light_and_a_full_one_looks_the_same() {
    let folder = Folder::new();
    folder.gltf("corner.gltf", 3.0, &corner(-1.0));
    folder.run(&format!("bake corner.gltf {QUICK} --out bounces.bake"));
    folder.run(&format!(
        "bake corner.gltf {QUICK} --fully-baked --out all.bake"
    ));
    let direct = folder.picture("render corner.gltf --plain");
    let baked = folder.picture("render corner.gltf --plain --baked bounces.bake");
    assert!(brightness(&baked) > 1.02 * brightness(&direct));
    assert_eq!(
        baked,
        folder.picture("bench corner.gltf --plain --frames 1 --baked bounces.bake")
    );
    assert!(
        difference(
            &baked,
            &folder.picture("render corner.gltf --plain --baked all.bake")
        ) < 0.03 * brightness(&baked)
    );
}

#[test]
fn a_bake_that_is_damaged_or_of_another_file_is_refused() {
    let folder = Folder::new();
    folder.gltf("corner.gltf", 3.0, &corner(-1.0));
    folder.gltf("other.gltf", 3.0, &corner(-0.9));
    folder.run(&format!("bake corner.gltf {QUICK} --out good.bake"));
    std::fs::write(
        folder.path("short.bake"),
        &std::fs::read(folder.path("good.bake")).unwrap()[..500],
    )
    .unwrap();
    for (words, complaint) in [
        ("other.gltf --baked good.bake", "other geometry"),
        ("corner.gltf --baked short.bake", "damaged"),
        ("corner.gltf --baked corner.gltf", "not a bake"),
        ("corner.gltf --baked none.bake", "can't read"),
    ] {
        let output = folder
            .command(&format!("render {words} --size 8x8 --out out.png"))
            .output()
            .unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && message.contains(complaint),
            "{words}: {message}"
        );
    }
}
