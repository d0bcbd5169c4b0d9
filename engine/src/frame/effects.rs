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
        let half_lives = if exposure.half_life > 0.0 { settings.frame_seconds / exposure.half_life } else { f32::MAX };
        self.0.set(&[EffectsUniform {
            occlusion_radius: occlusion.radius,
            occlusion_strength: occlusion.strength,
            bloom,
            exposure_aim: MIDDLE_GREY.log2() + exposure.compensation,
            exposure_range: exposure.range,
            adaptation: 1.0 - (-half_lives).exp2(),
            padding: [0.0; 2],
        }]);
        self.0.upload(recorder).map(Some)
    }
}
