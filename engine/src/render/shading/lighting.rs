//! Bind group 0: the camera, the lights and all else that shading reads.

use crate::gpu::ShaderInputs;

pub(crate) struct Lighting {
    /// With every feature.
    pub all: ShaderInputs,
    required: ShaderInputs,
    optional: Vec<ShaderInputs>,
}

impl Lighting {
    /// A material with many maps may leave no room for the `optional` features. The last is the
    /// first to go.
    pub fn new(required: ShaderInputs, optional: Vec<ShaderInputs>) -> Self {
        Self {
            all: optional
                .iter()
                .fold(required.clone(), |all, feature| all | feature),
            required,
            optional,
        }
    }

    #[must_use]
    pub fn requiring(self, more: &ShaderInputs) -> Self {
        Self {
            all: self.all | more,
            required: self.required | more,
            ..self
        }
    }

    /// With as many features as bind no more textures than this.
    pub fn within(&self, textures: u32) -> ShaderInputs {
        let with = |count: usize| {
            self.optional[..count]
                .iter()
                .fold(self.required.clone(), |all, feature| all | feature)
        };
        let fitting = (1..=self.optional.len())
            .rev()
            .map(with)
            .find(|inputs| inputs.bindings.texture_count() <= textures);
        fitting.unwrap_or_else(|| self.required.clone())
    }
}
