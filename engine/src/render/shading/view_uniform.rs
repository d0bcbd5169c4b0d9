use bytemuck::{Pod, Zeroable};

use super::Round;
use crate::{
    Error,
    gpu::{Binding, Bindings, Recorder, test_layout},
    render::{
        camera::CameraUniform,
        indirect::BakedUniform,
        lights::{Grid, LightListUniform},
        shadows::ShadowAtlasUniform,
        volumetrics::FogUniform,
    },
};

/// See `view.wesl`. Each member is filled in by the room that it belongs to.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct ViewUniform {
    pub camera: CameraUniform,
    pub lights: LightListUniform,
    pub grid: Grid,
    pub shadows: ShadowAtlasUniform,
    pub fog: FogUniform,
    pub baked: BakedUniform,
    pub round: Round,
}

test_layout!(view_layout: ViewUniform = "View" in "forward" => camera lights grid shadows fog baked round);

impl ViewUniform {
    /// Sends it, and returns the bindings that every pass of a view has.
    pub fn send(&self, recorder: &mut Recorder<'_>) -> Result<Bindings, Error> {
        let bilinear = Binding::Sampler(recorder.gpu.bilinear.clone());
        Ok(Bindings::of("view", recorder.uniform("the view", self)?).with("bilinear", bilinear))
    }
}
