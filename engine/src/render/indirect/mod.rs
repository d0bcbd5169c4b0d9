//! Light that comes from no lamp directly: the environment, reflection probes and bakes, and
//! ambient occlusion.

mod background;
mod baked;
mod environments;
mod prefilter;
mod probe_atlas;
mod probes;
mod reflections;
mod ssao;

pub(crate) use background::Backdrop;
pub(crate) use baked::BakedUniform;
use hecs::World;
pub(crate) use probe_atlas::PROBE_MAP;
pub(crate) use probes::{PlacedProbe, Probes};

use self::{
    baked::Bakes,
    reflections::{Reflections, ViewReflections},
    ssao::Ssao,
};
use super::camera::PlacedCamera;
use crate::{
    Effects, Error,
    error::Warnings,
    gpu::{Recorder, Records, ShaderInputs},
    scene::Hierarchy,
};

#[derive(Default)]
pub(crate) struct Indirect {
    pub reflections: Reflections,
    pub bakes: Bakes,
}

/// One view's indirect light, on the device.
pub(crate) struct ViewIndirect {
    pub bake: ShaderInputs,
    pub baked_uniform: BakedUniform,
    pub reflections: ViewReflections,
    pub ssao: Option<Ssao>,
}

impl Indirect {
    pub fn read(
        &mut self,
        world: &World,
        hierarchy: &Hierarchy<'_>,
        epoch: u64,
        warnings: &mut Warnings,
    ) {
        self.reflections.read(world, hierarchy, epoch, warnings);
        self.bakes.read(world);
    }

    pub fn prepare(
        &mut self,
        recorder: &mut Recorder<'_>,
        camera: &PlacedCamera,
        effects: &Effects,
        records: &mut Records,
    ) -> Result<ViewIndirect, Error> {
        let (bake, baked_uniform) = self.bakes.upload(recorder.gpu)?;
        let reflections =
            self.reflections
                .prepare(recorder, camera, effects.reflection_probes, records)?;
        let ssao = effects
            .ambient_occlusion
            .map(|settings| Ssao::prepare(recorder, camera, settings));
        Ok(ViewIndirect {
            bake,
            baked_uniform,
            reflections,
            ssao: ssao.transpose()?,
        })
    }
}

impl ViewIndirect {
    /// Those that matter most come first.
    pub fn inputs(&self) -> impl Iterator<Item = ShaderInputs> {
        let ssao = self.ssao.as_ref().map(Ssao::inputs);
        [self.bake.clone(), self.reflections.inputs.clone()]
            .into_iter()
            .chain(ssao)
    }
}
