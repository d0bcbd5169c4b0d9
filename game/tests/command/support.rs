//! Runs the command in a folder of its own, on files that are made here.

use std::{
    path::PathBuf,
    process::{Child, Command},
    time::{Duration, Instant},
};

use image::{Rgb32FImage, RgbImage};
use serde_json::{Value, json};

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The command with these words, and with no display.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lampwick"));
        command
            .args(words.split_whitespace())
            .current_dir(self.0.path());
        command
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .env_remove("WAYLAND_SOCKET")
            .env_remove("RUST_LOG");
        command
    }

    /// What a command that must succeed prints.
    pub fn run(&self, words: &str) -> String {
        let output = self.command(words).output().unwrap();
        assert!(
            output.status.success(),
            "{words}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// The small PNG that `render` or `bench` makes.
    pub fn picture(&self, words: &str) -> RgbImage {
        self.run(&format!("{words} --size 96x54 --out out.png"));
        image::open(self.path("out.png")).unwrap().to_rgb8()
    }

    /// The same, as linear light.
    pub fn light(&self, words: &str) -> Rgb32FImage {
        self.run(&format!("{words} --size 95x55 --out out.exr"));
        image::open(self.path("out.exr")).unwrap().to_rgb32f()
    }

    /// Writes a glTF file of these nodes. They may use mesh 0, a grey 2 m square that faces +Z,
    /// camera 0 and light 0.
    pub fn gltf(&self, name: &str, candela: f32, nodes: &[Value]) {
        let corners: [[f32; 3]; 6] = [
            [-1., -1., 0.],
            [1., -1., 0.],
            [1., 1., 0.],
            [-1., -1., 0.],
            [1., 1., 0.],
            [-1., 1., 0.],
        ];
        std::fs::write(self.path("square.bin"), bytemuck::bytes_of(&corners)).unwrap();
        let file = json!({
            "asset": { "version": "2.0" },
            "extensionsUsed": ["KHR_lights_punctual"],
            "extensions": { "KHR_lights_punctual": { "lights": [{ "type": "point", "intensity": candela }] } },
            "buffers": [{ "uri": "square.bin", "byteLength": 72 }],
            "bufferViews": [{ "buffer": 0, "byteLength": 72 }],
            "accessors": [
                { "bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3", "min": [-1, -1, 0], "max": [1, 1, 0] }
            ],
            "materials": [{ "pbrMetallicRoughness": { "baseColorFactor": [0.5, 0.5, 0.5, 1], "metallicFactor": 0 } }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
            "cameras": [{ "type": "perspective", "perspective": { "yfov": 0.9, "znear": 0.1 } }],
            "nodes": nodes,
            "scenes": [{ "nodes": (0..nodes.len()).collect::<Vec<_>>() }],
        });
        std::fs::write(self.path(name), file.to_string()).unwrap();
    }
}

pub fn square(at: [f32; 3], scale: f32) -> Value {
    json!({ "mesh": 0, "translation": at, "scale": [scale, scale, scale] })
}

pub fn camera() -> Value {
    json!({ "camera": 0, "translation": [0, 0, 4] })
}

pub fn lamp(at: [f32; 3]) -> Value {
    json!({ "translation": at, "extensions": { "KHR_lights_punctual": { "light": 0 } } })
}

/// The mean of all channels, from 0 to 255.
pub fn brightness(picture: &RgbImage) -> f32 {
    picture
        .iter()
        .map(|&channel| f32::from(channel))
        .sum::<f32>()
        / picture.len() as f32
}

/// The mean difference of all channels, from 0 to 255.
pub fn difference(a: &RgbImage, b: &RgbImage) -> f32 {
    assert_eq!(a.dimensions(), b.dimensions());
    a.iter()
        .zip(b.iter())
        .map(|(a, b)| f32::from(a.abs_diff(*b)))
        .sum::<f32>()
        / a.len() as f32
}

/// A process that ends with the test, even if that fails.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// Asks until there is an answer. The limit is only there to end a test that would hang.
pub fn eventually<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    while start.elapsed() < Duration::from_secs(90) {
        if let Some(answer) = ask() {
            return answer;
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    panic!("gave up waiting until {what}");
}
