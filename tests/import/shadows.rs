//! A node's `extras` turn its shadows off.

use lampwick::{Appearance, DirectionalLight, Model, PointLight, Shadowless};
use serde_json::json;

use super::builder::*;

fn casts(scene: &Spawned, name: &str) -> bool {
    scene
        .world
        .get::<&Appearance>(scene.find(name).unwrap())
        .ok()
        .is_none_or(|appearance| appearance.cast_shadows)
}

#[test]
fn blenders_values_are_understood_and_other_extras_are_ignored() {
    let text = Gltf::triangle().with("/nodes/0/extras", "EXTRAS").text();
    let casts_with = |extras: &str| {
        casts(
            &Spawned::new(
                Model::from_bytes(text.replace("\"EXTRAS\"", extras).as_bytes()).unwrap(),
            ),
            "node",
        )
    };
    let deep = "[".repeat(1000) + &"]".repeat(1000);
    for off in ["false", "0", "0.0", r#""False""#, r#""0""#] {
        assert!(
            !casts_with(&format!(
                r#"{{"a": {deep}, "cast_shadows": {off}, "b": 1e999}}"#
            )),
            "{off}"
        );
    }
    for on in [
        "true",
        "1",
        "1.0",
        r#""true""#,
        "null",
        r#""""#,
        r#""maybe""#,
        "[0]",
        r#"{"value": 0}"#,
    ] {
        assert!(casts_with(&format!(r#"{{"cast_shadows": {on}}}"#)), "{on}");
    }
    for other in [
        "0",
        "false",
        "null",
        "[false]",
        "1e999",
        r#""\ud800""#,
        r#"{"a": {"cast_shadows": 0}}"#,
        &deep,
    ] {
        assert!(casts_with(other), "{other}");
    }
}

#[test]
fn meshes_and_lights_follow_the_nearest_node_that_says() {
    let light = |index| json!({"KHR_lights_punctual": {"light": index}});
    let mut file = Gltf::triangle().with("/scenes/0/nodes", [5, 6]);
    let primitive = file.primitive().clone();
    file.push("meshes", json!({"primitives": [primitive, primitive]}));
    file.set(
        "/extensions/KHR_lights_punctual/lights",
        json!([{"type": "directional"}, {"type": "point"}]),
    );
    let nodes = json!([
        {"name": "grandchild", "mesh": 0, "extensions": light(0)},
        {"name": "pair", "mesh": 1, "children": [0]},
        {"name": "on again", "mesh": 0, "extensions": light(1), "extras": {"cast_shadows": 1}, "children": [3]},
        {"name": "under it", "mesh": 0},
        {"name": "lamp", "extensions": light(1)},
        {"extras": {"cast_shadows": 0}, "children": [1, 2, 4]},
        {"name": "apart", "mesh": 0, "extensions": light(0)},
    ]);
    let scene = file.with("/nodes", nodes).spawn();
    assert_eq!(
        ["grandchild", "on again", "under it", "apart"].map(|name| casts(&scene, name)),
        [false, true, true, true]
    );
    let pair = scene.of_children::<Appearance>("pair");
    assert!(pair.len() == 3 && pair.iter().all(|appearance| !appearance.cast_shadows));

    assert_eq!(
        ["grandchild", "apart"].map(|name| scene.get::<DirectionalLight>(name).cast_shadows),
        [false, true]
    );
    assert_eq!(
        ["lamp", "on again"].map(|name| scene.get::<PointLight>(name).cast_shadows),
        [false, true]
    );
    let is_marked = |name| {
        scene
            .world
            .get::<&Shadowless>(scene.find(name).unwrap())
            .is_ok()
    };
    assert_eq!(
        ["grandchild", "lamp", "on again", "apart"].map(is_marked),
        [true, true, false, false]
    );
}
