//! What `bench` prints and saves. Nothing here depends on how fast it runs.

use std::{
    io::{BufRead, BufReader},
    net::TcpListener,
    process::Stdio,
};

use serde_json::Value;

use crate::support::{Folder, Running, camera, difference, eventually, lamp, square};

fn last_line(printed: &str) -> Value {
    serde_json::from_str(printed.lines().last().unwrap()).unwrap()
}

#[test]
fn the_last_line_is_json_with_times_passes_and_counters() {
    let printed =
        Folder::new().run("bench swarm --lights 50 --frames 3 --size 64x36 --path deferred");
    let json = last_line(&printed);
    let time = |name: &str| json[name].as_f64().unwrap();
    assert!(
        0.0 < time("best_ms")
            && time("best_ms") <= time("frame_ms")
            && time("frame_ms") <= time("worst_ms")
    );
    assert!(
        printed
            .lines()
            .next()
            .unwrap()
            .contains(json["adapter"].as_str().unwrap())
    );
    assert_eq!(json["path"], "deferred");
    assert_eq!(json["counters"]["lights"], 51, "the swarm and its moon");
    let passes = json["passes_ms"].as_object().unwrap();
    assert_eq!(passes.is_empty(), printed.contains("no timestamps"));
    assert!(
        passes
            .keys()
            .all(|pass| printed.contains(&format!("\n  {pass} "))),
        "{printed}"
    );
}

#[test]
fn moving_nodes_end_where_the_formula_puts_them() {
    let folder = Folder::new();
    let (rest, last_frame) = ([0.7, 0.2, -0.3_f32], 6);
    let angle = 0.1 * last_frame as f32 + rest[0] + rest[2];
    let moved = [
        rest[0] + 0.5 * angle.sin(),
        rest[1],
        rest[2] + 0.5 * angle.cos(),
    ];
    for (name, at) in [("moving square", rest), ("not moving", moved)] {
        let mut node = square(at, 0.5);
        node["name"] = name.into();
        folder.gltf(
            &format!("{}.gltf", &name[..3]),
            10.0,
            &[node, camera(), lamp([0.0, 0.0, 2.0])],
        );
    }
    let bench = |file| folder.picture(&format!("bench {file} --plain --frames {}", last_frame + 1));
    let expected = folder.picture("render not.gltf --plain");
    assert!(difference(&bench("mov.gltf"), &expected) < 0.05);
    assert_eq!(bench("not.gltf"), expected);
    assert!(
        difference(&folder.picture("render mov.gltf --plain"), &expected) > 1.0,
        "render draws it at rest"
    );
}

#[test]
fn a_sweep_has_a_run_and_a_dot_for_each_count() {
    let folder = Folder::new();
    let printed = folder
        .run("bench swarm --lights 8,5000,100 --frames 2 --size 64x36 --json a.json --plot a.svg");
    let json = last_line(&printed);
    let lights: Vec<_> = json["runs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|run| &run["counters"]["lights"])
        .collect();
    assert_eq!(lights, [9, 5001, 101]);
    assert_eq!(
        serde_json::from_slice::<Value>(&std::fs::read(folder.path("a.json")).unwrap()).unwrap(),
        json
    );

    let svg = std::fs::read_to_string(folder.path("a.svg")).unwrap();
    let chart = roxmltree::Document::parse(&svg).unwrap();
    let line = chart
        .descendants()
        .find(|node| node.has_tag_name("polyline"))
        .unwrap();
    let points = line.attribute("points").unwrap().split(' ');
    let x: Vec<f64> = points
        .map(|point| point.split_once(',').unwrap().0.parse().unwrap())
        .collect();
    assert_eq!(x.len(), 3);
    assert!(
        ((x[1] - x[0]) / (x[2] - x[1]) - 12.5_f64.ln() / 50_f64.ln()).abs() < 0.01,
        "the axis is logarithmic"
    );
}

#[cfg(unix)]
#[test]
fn a_files_name_stays_text_in_the_chart() {
    let folder = Folder::new();
    let name = "<b>R&D\u{1}.gltf";
    folder.gltf(name, 0.0, &[square([0.0; 3], 1.0)]);
    folder.run(&format!(
        "bench {name} --frames 1 --size 16x16 --plot a.svg"
    ));
    let svg = std::fs::read_to_string(folder.path("a.svg")).unwrap();
    let chart = roxmltree::Document::parse(&svg).unwrap();
    assert!(
        chart
            .descendants()
            .any(|node| node.text().is_some_and(|text| text.contains("<b>R&D.gltf"))),
        "{svg}"
    );
}

#[test]
fn a_capture_holds_each_frame_with_its_scopes() {
    let folder = Folder::new();
    let json =
        last_line(&folder.run("bench spheres --frames 4 --size 64x36 --profile-out a.puffin"));
    let capture =
        puffin::FrameView::read(&mut std::fs::File::open(folder.path("a.puffin")).unwrap())
            .unwrap();
    assert!(capture.recent_frames().count() >= 4);
    assert!(
        capture
            .scope_collection()
            .fetch_by_name("move the scene")
            .is_some()
    );
    let frame = capture.latest_frame().unwrap().unpacked().unwrap();
    let has_gpu_thread = frame
        .thread_streams
        .keys()
        .any(|thread| thread.name.contains("GPU"));
    assert_eq!(
        has_gpu_thread,
        !json["passes_ms"].as_object().unwrap().is_empty()
    );
}

#[test]
fn profiles_are_served_at_the_address_that_is_printed() {
    let folder = Folder::new();
    let address = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let words = format!(
        "bench spheres --frames 1000000 --size 16x16 --profile --profile-port {}",
        address.port()
    );
    let mut bench = Running(
        folder
            .command(&words)
            .stderr(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let mut said = BufReader::new(bench.0.stderr.take().unwrap()).lines();
    assert!(said.any(|line| {
        line.unwrap()
            .ends_with(&format!("puffin_viewer --url {address}"))
    }));

    let viewer = puffin_http::Client::new(address.to_string());
    eventually("a frame's scopes arrive", || {
        viewer
            .frame_view()
            .scope_collection()
            .fetch_by_name("submit")
            .copied()
    });
}
