//! Bad input gets one clear line and a non-zero exit.

use std::{net::TcpListener, process::Command};

use crate::support::Folder;

pub fn assert_refused(command: &mut Command, clue: &str) {
    let output = command.output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    // Drivers may have their own say before the command's.
    let ours: Vec<_> = said
        .lines()
        .skip_while(|line| !line.contains(clue))
        .collect();
    assert_eq!(output.status.code(), Some(1), "{command:?}: {said}");
    assert!(
        ours.len() == 1 && ours[0].starts_with("error: "),
        "{command:?} should mention {clue:?}: {said}"
    );
    assert!(output.stdout.is_empty());
}

#[test]
fn bad_flags_are_named() {
    let folder = Folder::new();
    for (words, clue) in [
        ("rendr", "render"),
        ("render swarm", "--out"),
        ("render swarm --out a.png --sparkle", "--sparkle"),
        (
            "render twon --out a.png",
            "town, four-lights, spheres, swarm",
        ),
        ("render swarm --out a.gif", ".png"),
        ("render swarm --out nowhere/a.png", "no folder nowhere"),
        ("render swarm --out a.png --size 100", "1280x720"),
        ("render swarm --out a.png --size 0x10", "above zero"),
        ("render swarm --out a.png --size 999999x10", "too large"),
        ("render swarm --out a.png --path sideways", "deferred"),
        ("render swarm --out a.png --debug everything", "light-count"),
        ("render swarm --out a.png --ev100 NaN", "from -30 to 30"),
        ("render swarm --out a.png --scale 0", "from 0.1 to 2"),
        ("render swarm --out a.png --lights 0", "from 1 to"),
        ("render swarm --out a.png --lights 1,2", "only bench"),
        ("render town --out a.png --lights 5", "only to swarm"),
        (
            "render town --out a.png --light-shape tube",
            "only to swarm",
        ),
        ("bench swarm --light-shape star", "rect"),
        ("bench swarm --frames 0", "--frames"),
        (
            "bench swarm --profile-out nowhere/a.puffin",
            "can't write nowhere/a.puffin",
        ),
    ] {
        assert_refused(&mut folder.command(words), clue);
    }
    assert!(!folder.path("a.png").exists());
}

#[test]
fn missing_and_broken_files_are_named() {
    let folder = Folder::new();
    std::fs::write(folder.path("broken.glb"), b"glTF\x02\0\0\0").unwrap();
    std::fs::create_dir(folder.path("taken.png")).unwrap();
    for (words, clue) in [
        ("render missing.glb --out a.png", "missing.glb"),
        ("bench broken.glb", "broken.glb"),
        ("view broken.glb", "broken.glb"),
        (
            "render spheres --size 8x8 --out taken.png",
            "can't write taken.png",
        ),
    ] {
        assert_refused(&mut folder.command(words), clue);
    }
}

#[test]
fn an_unknown_adapter_is_named() {
    let folder = Folder::new();
    assert_refused(
        folder
            .command("render spheres --out a.png")
            .env("WGPU_ADAPTER_NAME", "abacus"),
        "abacus",
    );
}

#[test]
fn a_port_in_use_is_named() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    let words = format!("bench spheres --profile --profile-port {}", address.port());
    assert_refused(&mut Folder::new().command(&words), &address.to_string());
}

#[test]
fn help_is_no_error() {
    let help = Folder::new().run("--help");
    assert!(
        ["play", "view", "render", "bench"]
            .iter()
            .all(|command| help.contains(command)),
        "{help}"
    );
}
