//! The pictures that `render` writes.

use std::{f32::consts::PI, time::Instant};

use lampwick_game::scenes::{Source, Wishes};
use serde_json::json;

use crate::support::{Folder, brightness, camera, difference, lamp, square};

#[test]
fn every_scene_looks_the_same_on_both_paths() {
    let folder = Folder::new();
    for scene in ["town", "four-lights", "spheres", "swarm"] {
        let [deferred, forward] = ["deferred", "forward"]
            .map(|path| folder.picture(&format!("render {scene} --path {path}")));
        assert!(
            (20.0..200.0).contains(&brightness(&deferred)),
            "{scene}: {}",
            brightness(&deferred)
        );
        assert!(
            difference(&deferred, &forward) < 2.0,
            "{scene}: {}",
            difference(&deferred, &forward)
        );
    }
}

#[test]
fn plain_draws_the_files_own_light_and_nothing_else() {
    let folder = Folder::new();
    folder.gltf(
        "lit.gltf",
        100.0,
        &[square([0.0; 3], 1.0), camera(), lamp([0.0, 0.0, 2.0])],
    );
    let light = folder.light("render lit.gltf --plain");
    // Head on, a rough dielectric of albedo ½ reflects (0.96·½ + 0.04/4) / π of 100 cd at 2 m,
    // exposed by 1/1.2.
    let expected = 0.49 / PI * 100.0 / 4.0 / 1.2;
    assert!(
        (light[(47, 27)][0] / expected - 1.0).abs() < 0.01,
        "{:?} for {expected}",
        light[(47, 27)]
    );
    assert_eq!(light[(0, 0)].0, [0.0; 3]);

    let darker = folder.light("render lit.gltf --plain --ev100 1");
    assert!((darker[(47, 27)][0] / expected - 0.5).abs() < 0.01);
    assert_eq!(
        folder.picture("render lit.gltf --plain")[(48, 27)].0,
        [255; 3],
        "a PNG is clipped"
    );

    folder.gltf("dark.gltf", 0.0, &[square([0.0; 3], 1.0), camera()]);
    assert_eq!(brightness(&folder.picture("render dark.gltf --plain")), 0.0);
}

#[test]
fn the_shadows_flag_says_which_lights_cast_them() {
    let folder = Folder::new();
    let blocker = square([1.0, 0.0, 1.0], 0.3);
    folder.gltf(
        "a.gltf",
        10.0,
        &[
            square([0.0; 3], 1.0),
            blocker,
            camera(),
            lamp([2.0, 0.0, 2.0]),
        ],
    );
    let middle =
        |shadows| folder.light(&format!("render a.gltf --plain --shadows {shadows}"))[(47, 27)][0];
    assert!(middle("none") > 0.1 && middle("sun") > 0.1);
    assert!(middle("all") < 0.001);

    let [none, sun] = ["none", "sun"]
        .map(|shadows| folder.picture(&format!("render spheres --shadows {shadows}")));
    assert!(brightness(&sun) < brightness(&none) - 0.2);
}

#[test]
fn any_number_of_lamps_cast_shadows_unless_the_file_turns_them_off() {
    let folder = Folder::new();
    let is_shadowed = |lamps: usize, off: Option<usize>, flags: &str| {
        let mut nodes = vec![
            square([1.0, 0.0, 1.0], 0.3),
            square([0.0; 3], 1.0),
            camera(),
        ];
        nodes.extend(vec![lamp([2.0, 0.0, 2.0]); lamps]);
        if let Some(node) = off {
            nodes[node]["extras"] = json!({ "cast_shadows": 0 });
        }
        folder.gltf("a.gltf", 100.0 / lamps as f32, &nodes);
        // The lamps would give about 1.2 here.
        folder.light(&format!("render a.gltf --ev100 0 {flags}"))[(47, 27)][0] < 0.3
    };
    assert_eq!(
        [16, 17, 100].map(|lamps| is_shadowed(lamps, None, "")),
        [true; 3]
    );
    let (blocker, only_lamp) = (Some(0), Some(3));
    assert!(!is_shadowed(1, blocker, "") && !is_shadowed(1, only_lamp, ""));
    assert!(!is_shadowed(1, only_lamp, "--plain --shadows all"));
}

#[test]
fn a_long_chain_of_nodes_is_framed_as_soon_as_as_many_side_by_side() {
    const NODES: usize = 30_000;
    let folder = Folder::new();
    let [side_by_side, chained] = [false, true].map(|is_chain| {
        let mut nodes = vec![square([0.0; 3], 1.0); NODES];
        if is_chain {
            (1..NODES).for_each(|child| nodes[child - 1]["children"] = json!([child]));
        }
        folder.gltf("a.gltf", 0.0, &nodes);
        let start = Instant::now();
        let (stage, _) = Source::File(folder.path("a.gltf"))
            .open(&Wishes {
                aspect: 1.0,
                ..Default::default()
            })
            .unwrap();
        (
            start.elapsed(),
            lampwick::world_matrix(&stage.world, stage.camera),
        )
    });
    assert_eq!(chained.1, side_by_side.1);
    // Walking the chain for each node takes hundreds of times as long.
    assert!(
        chained.0 < 20 * side_by_side.0,
        "{:?} and {:?}",
        chained.0,
        side_by_side.0
    );
}

#[test]
fn a_bare_model_of_any_size_is_framed_and_lit() {
    let folder = Folder::new();
    for scale in [0.001, 1.0, 5000.0] {
        folder.gltf(
            "bare.gltf",
            0.0,
            &[square([7.0 * scale, 0.0, -3.0 * scale], scale)],
        );
        let picture = folder.picture("render bare.gltf --dither off --bloom 0");
        let is_model = |x, y| picture[(x, y)] != picture[(0, 0)];
        assert!(
            (120..240).contains(&picture[(48, 27)][1]),
            "at {scale}: {:?}",
            picture[(48, 27)]
        );
        assert!(
            is_model(48, 6) && is_model(48, 47),
            "at {scale}, it fills the picture"
        );
        assert!(
            !(0..96).any(|x| is_model(x, 0) || is_model(x, 53)),
            "at {scale}, it isn't cut off"
        );
    }
}

#[test]
fn lights_of_any_strength_are_exposed_alike() {
    let folder = Folder::new();
    let [usual, faint, fierce] = [10.0, 0.01, 5e6].map(|candela| {
        folder.gltf(
            "lit.gltf",
            candela,
            &[square([0.0; 3], 1.0), camera(), lamp([0.0, 0.0, 2.0])],
        );
        folder.picture("render lit.gltf")
    });
    assert!(
        (180..245).contains(&usual[(48, 27)][1]),
        "{:?}",
        usual[(48, 27)]
    );
    assert!(difference(&usual, &faint) < 1.0 && difference(&usual, &fierce) < 1.0);
}

#[test]
fn a_debug_view_replaces_the_picture() {
    let folder = Folder::new();
    folder.gltf("bare.gltf", 0.0, &[square([0.0; 3], 1.0), camera()]);
    let [red, green, blue] = folder.picture("render bare.gltf --debug normal")[(48, 27)].0;
    assert!(
        blue > 250 && red.abs_diff(green) < 3 && red < 200,
        "{red} {green} {blue}"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_the_game_saves_a_picture_and_says_where() {
    let folder = Folder::new();
    let output = folder.command("--size 64x36").output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && said.contains("lampwick-town.png"),
        "{said}"
    );
    assert_eq!(
        image::image_dimensions(folder.path("lampwick-town.png")).unwrap(),
        (64, 36)
    );
}

#[test]
fn the_swarms_lights_take_each_shape_and_cast_shadows_in_it() {
    let folder = Folder::new();
    let picture =
        |flags: &str| folder.picture(&format!("render swarm --lights 20 --plain {flags}"));
    let points = picture("--shadows sun");
    for shape in ["sphere", "tube", "rect"] {
        let [bare, shadowed] = ["sun", "all"]
            .map(|which| picture(&format!("--light-shape {shape} --shadows {which}")));
        assert!(
            difference(&bare, &points) > 2.0 && brightness(&shadowed) < brightness(&bare) - 1.0,
            "{shape}"
        );
    }
}

#[test]
fn the_studio_draws_without_a_warning_and_its_haze_glows_only_on_the_deferred_path() {
    let folder = Folder::new();
    let [deferred, forward] = ["deferred", "forward"].map(|path| {
        let output = folder
            .command(&format!(
                "render studio --path {path} --size 96x54 --out a.png"
            ))
            .output()
            .unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !log.contains("WARN"), "{log}");
        image::open(folder.path("a.png")).unwrap().to_rgb8()
    });
    // The gobo's beam crosses the first of these pixels, and the second is on the wall beside the
    // pink tubes.
    let gain = |pixel| i32::from(deferred[pixel][1]) - i32::from(forward[pixel][1]);
    assert!(
        gain((61, 11)) > 20 && gain((2, 28)).abs() < 5,
        "{} and {}",
        gain((61, 11)),
        gain((2, 28))
    );
    assert!((20.0..200.0).contains(&brightness(&forward)));
}
