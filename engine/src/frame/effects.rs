//! The numbers that a view's effects go by.

use bytemuck::{Pod, Zeroable};

use crate::{
    Effects, Error, Settings,
    gpu::{Binding, Mirror, Recorder},
};

const MIDDLE_GREY: f32 = 0.18;

/// See `effects.wesl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct EffectsUniform {
    pub occlusion_radius: f32,
    pub occlusion_strength: f32,
    pub bloom: f32,
    pub exposure_aim: f32,
    pub exposure_range: f32,
    pub adaptation: f32,
    pub padding: [f32; 2],
}

pub(super) struct EffectNumbers(Mirror<EffectsUniform>);

impl Default for EffectNumbers {
    fn default() -> Self {
        Self(Mirror::buffer("the effects", wgpu::BufferUsages::UNIFORM))
    }
}

impl EffectNumbers {
    /// `None` if no effect that is on has any.
    pub fn upload(&mut self, recorder: &mut Recorder<'_>, settings: &Settings) -> Result<Option<Binding>, Error> {
        let Effects { ambient_occlusion, bloom, auto_exposure, .. } = settings.effects_in_use();
        if !(ambient_occlusion.is_some() || bloom > 0.0 || auto_exposure.is_some()) {
            return Ok(None);
        }
        let (occlusion, exposure) = (ambient_occlusion.unwrap_or_default(), auto_exposure.unwrap_or_default());
        let half_lives = within(settings.frame_seconds, 0.0, 1e6) / within(exposure.half_life, 1e-6, 1e6);
        self.0.set(&[EffectsUniform {
            occlusion_radius: within(occlusion.radius, 1e-6, 1e6),
            occlusion_strength: within(occlusion.strength, 0.0, 16.0),
            bloom: within(bloom, 0.0, 1.0),
            exposure_aim: MIDDLE_GREY.log2() + within(exposure.compensation, -32.0, 32.0),
            exposure_range: within(exposure.range, 0.0, 32.0),
            adaptation: 1.0 - (-half_lives).exp2(),
            padding: [0.0; 2],
        }]);
        self.0.upload(recorder).map(Some)
    }
}

/// NaN is taken as zero.
fn within(value: f32, least: f32, most: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value }.clamp(least, most)
}
