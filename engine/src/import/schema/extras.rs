//! A node's `extras`, which belong to whoever wrote the file. Nothing in them is an error.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

#[derive(Default)]
pub struct NodeExtras {
    pub cast_shadows: Option<bool>,
}

impl<'de> Deserialize<'de> for NodeExtras {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = <&RawValue>::deserialize(deserializer)?.get();
        let members: BTreeMap<String, &RawValue> = serde_json::from_str(text).unwrap_or_default();
        Ok(Self {
            cast_shadows: members
                .get("cast_shadows")
                .and_then(|value| switch(value.get())),
        })
    }
}

/// Blender's custom properties may be booleans, integers, floats or strings.
fn switch(json: &str) -> Option<bool> {
    let word = json.trim_matches('"').to_ascii_lowercase();
    word.parse()
        .ok()
        .or_else(|| word.parse().ok().map(|number: f64| number != 0.0))
}
