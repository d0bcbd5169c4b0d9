//! What is done to a view's picture beyond lighting it.

use crate::error::Warnings;

/// A view's effects. One that is off costs nothing, and a [`DebugView`](crate::DebugView) turns all
/// off.
///
/// ```
/// use lampwick::{AutoExposure, Effects};
///
/// let only_bloom = Effects { bloom: 0.05, ..Effects::NONE };
/// let adapting = Effects { auto_exposure: Some(AutoExposure::default()), ..Default::default() };
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effects {
    /// Darkens indirect light in creases and where things meet.
    pub ambient_occlusion: Option<AmbientOcclusion>,
    /// The share of all light, from 0 to 1, that is spread into a glow. None is added. Zero is off.
    pub bloom: f32,
    /// Corrects the camera's exposure by what it sees.
    pub auto_exposure: Option<AutoExposure>,
    /// Smooths the stairs along edges.
    pub smooth_edges: bool,
    /// Roughens a surface where it curves too much within a pixel for its highlights, which would
    /// sparkle.
    pub smooth_highlights: bool,
    /// Hides the bands that an 8-bit target shows in gradients.
    pub dither: bool,
    /// Off, each [`ReflectionProbe`](crate::ReflectionProbe) is ignored.
    pub reflection_probes: bool,
}

impl Effects {
    /// The picture as it was lit.
    pub const NONE: Self = Self {
        ambient_occlusion: None,
        bloom: 0.0,
        auto_exposure: None,
        smooth_edges: false,
        smooth_highlights: false,
        dither: false,
        reflection_probes: false,
    };

    pub(crate) fn clamp(&mut self, warnings: &mut Warnings) {
        warnings.clamp("bloom", &mut self.bloom, 0.0..=1.0, Self::default().bloom);
        if let Some(AmbientOcclusion { radius, strength }) = &mut self.ambient_occlusion {
            let default = AmbientOcclusion::default();
            warnings.clamp(
                "ambient_occlusion.radius",
                radius,
                1e-6..=1e6,
                default.radius,
            );
            warnings.clamp(
                "ambient_occlusion.strength",
                strength,
                0.0..=16.0,
                default.strength,
            );
        }
        if let Some(AutoExposure {
            compensation,
            range,
            half_life,
        }) = &mut self.auto_exposure
        {
            let default = AutoExposure::default();
            warnings.clamp(
                "auto_exposure.compensation",
                compensation,
                -32.0..=32.0,
                default.compensation,
            );
            warnings.clamp("auto_exposure.range", range, 0.0..=32.0, default.range);
            warnings.clamp(
                "auto_exposure.half_life",
                half_life,
                0.0..=1e6,
                default.half_life,
            );
        }
    }
}

impl Default for Effects {
    /// All but automatic exposure.
    fn default() -> Self {
        Self {
            ambient_occlusion: Some(AmbientOcclusion::default()),
            bloom: 0.04,
            auto_exposure: None,
            smooth_edges: true,
            smooth_highlights: true,
            dither: true,
            reflection_probes: true,
        }
    }
}

/// Screen-space ambient occlusion. It dims the indirect light on opaque surfaces, and never direct
/// light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AmbientOcclusion {
    /// How far around a surface to look, in metres.
    pub radius: f32,
    /// The power that the share of open sky is raised to. One is true to the geometry that is
    /// found.
    pub strength: f32,
}

impl Default for AmbientOcclusion {
    fn default() -> Self {
        Self {
            radius: 0.7,
            strength: 1.5,
        }
    }
}

/// Makes the average of what is lit a middle grey. It starts out adapted, and then follows
/// [`Settings::frame_seconds`](crate::Settings::frame_seconds). It leaves unlit surfaces and the
/// background alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AutoExposure {
    /// How many stops brighter than that to make it.
    pub compensation: f32,
    /// How many stops it may stray from the camera's [`ev100`](crate::Camera::ev100), either way.
    pub range: f32,
    /// The seconds in which it covers half of the way to a new exposure.
    pub half_life: f32,
}

impl Default for AutoExposure {
    fn default() -> Self {
        Self {
            compensation: 0.0,
            range: 10.0,
            half_life: 0.4,
        }
    }
}
