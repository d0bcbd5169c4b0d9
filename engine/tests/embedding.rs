//! What a game that embeds the library relies on.

use std::process::Command;

use lampwick::*;

/// This test passes by compiling. Components need no line here, since hecs asks the same of them.
#[test]
fn what_a_game_holds_can_cross_threads() {
    macro_rules! assert_send_and_sync {
        ($($name:ty),*) => {$({
            const fn check<T: Send + Sync + 'static>() {}
            check::<$name>();
        })*};
    }
    assert_send_and_sync!(Renderer, View, Settings, Target, Canvas, Stats, Explanation);
    assert_send_and_sync!(
        Assets,
        Mesh,
        Material,
        Texture,
        Panorama,
        Handle<Mesh>,
        Handle<Material>,
        Handle<Texture>
    );
    assert_send_and_sync!(Model, Prefab, Clip, Bake, BakeSettings);
    assert_send_and_sync!(Error, ImportError, BakeError, MeshError);
}

#[test]
fn the_library_pulls_in_no_window_or_ui() {
    let arguments =
        "tree --offline --locked --package lampwick --all-features --edges no-dev --prefix none";
    let tree = Command::new(env!("CARGO"))
        .args(arguments.split(' '))
        .output()
        .unwrap();
    assert!(
        tree.status.success(),
        "{}",
        String::from_utf8_lossy(&tree.stderr)
    );
    let tree = String::from_utf8(tree.stdout).unwrap();
    let crates: Vec<_> = tree
        .lines()
        .filter_map(|line| line.split(' ').next())
        .collect();
    assert!(crates.contains(&"wgpu"), "{tree}");
    for family in [
        "winit",
        "sdl",
        "glfw",
        "x11",
        "wayland-client",
        "egui",
        "epaint",
        "imgui",
        "clap",
        "indicatif",
    ] {
        assert_eq!(crates.iter().find(|name| name.contains(family)), None);
    }
}
