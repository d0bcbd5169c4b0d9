//! The parts of glTF's JSON that are read, with the specification's names and defaults.

mod data;
mod extras;
mod material;
mod scene;

use std::fmt;

use anyhow::{Context, Result};
use serde::Deserialize;

pub use self::{data::*, extras::*, material::*, scene::*};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a glTF object")]
pub struct Document {
    pub asset: Option<Asset>,
    pub extensions_used: Vec<String>,
    pub extensions_required: Vec<String>,
    pub accessors: Vec<Accessor>,
    pub animations: Vec<Animation>,
    pub buffers: Vec<Buffer>,
    pub buffer_views: Vec<BufferView>,
    pub cameras: Vec<Camera>,
    pub images: Vec<Image>,
    pub materials: Vec<Material>,
    pub meshes: Vec<Mesh>,
    pub nodes: Vec<Node>,
    pub samplers: Vec<Sampler>,
    pub scene: Option<Int>,
    pub scenes: Vec<Scene>,
    pub skins: Vec<Skin>,
    pub textures: Vec<Texture>,
    pub extensions: DocumentExtensions,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Asset {
    pub version: String,
    pub min_version: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DocumentExtensions {
    #[serde(rename = "KHR_lights_punctual")]
    pub punctual: Lights,
}

/// An index, a count or a code. glTF lets `100` be written as `100.0` or `1e2`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "f64")]
pub struct Int(pub u32);

impl Int {
    pub fn get(self) -> usize {
        self.0 as usize
    }

    /// The item at this index. `kind` says what the list holds.
    pub fn of<'a, T>(self, list: &'a [T], kind: &str) -> Result<&'a T> {
        list.get(self.get())
            .with_context(|| format!("{kind} {self} is out of range: there are {}", list.len()))
    }
}

impl TryFrom<f64> for Int {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let whole = number as u32;
        if f64::from(whole) == number {
            Ok(Self(whole))
        } else {
            Err(format!(
                "{number:?} is not a whole number from 0 to {}",
                u32::MAX
            ))
        }
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
