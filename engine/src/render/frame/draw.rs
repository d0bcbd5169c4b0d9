//! The frame's passes, in order.

use glam::{UVec2, Vec3};
use hecs::World;
use lampwick_shaders::MaterialKey;

use super::prepare::PreparedView;
use crate::{
    DebugView, Error, Explanation, RenderPath, Stats, Target, ToneCurve,
    gpu::{Bindings, Recorder},
    render::{
        camera::Canvas,
        debug::{Explainer, Gizmos, Subject, debug_view},
        gbuffer::GBuffer,
        lights::Clustering,
        post::{Exposure, Output, UnlitLayer, bloom, fxaa},
        shading::{Round, accumulate, deferred, forward},
        transparency::{self, Destination},
        volumetrics,
    },
};

/// What `draw` keeps.
#[derive(Default)]
pub(crate) struct History {
    clustering: Clustering,
    exposure: Exposure,
    explainer: Explainer,
    gizmos: Gizmos,
}

impl History {
    /// Takes in what the device has finished measuring.
    pub fn collect(&mut self, stats: &mut Stats) -> Option<Explanation> {
        self.clustering.collect(stats);
        self.explainer.collect()
    }
}

/// A pixel of the target to explain, and the world in which to find its lights' entities.
pub(crate) type Inquiry<'a> = Option<(UVec2, &'a World)>;

/// `extra` is the caller's own pass.
pub(crate) fn draw(
    recorder: &mut Recorder<'_>,
    frame: &PreparedView<'_>,
    history: &mut History,
    inquiry: Inquiry<'_>,
    target: &Target,
    extra: impl FnOnce(&mut wgpu::CommandEncoder, &Canvas),
) -> Result<(), Error> {
    let (camera, settings, effects) = (frame.camera, frame.settings, frame.effects);
    let (canvas, view, lighting) = (&frame.canvas, &frame.view, &frame.lighting);
    let (surfaces, indirect) = (&frame.surfaces, &frame.indirect);
    let (geometry, is_deferred) = (&surfaces.geometry, surfaces.path == RenderPath::Deferred);

    geometry.skin(recorder);
    let gbuffer = frame.gbuffer(recorder, inquiry.is_some())?;
    if let (Some(ssao), Some(gbuffer)) = (&indirect.ssao, &gbuffer) {
        ssao.draw(recorder, view, gbuffer);
    }
    let clustering = &mut history.clustering;
    clustering.build(recorder, &frame.listed, &lighting.all, canvas)?;

    let unlit = frame.unlit_layer(recorder)?;
    let light = |recorder: &mut Recorder<'_>, round: &Round, shadow_part| {
        if round.index == 0 {
            frame.shadows.draw(recorder, geometry, shadow_part);
        }
        let background = camera.background() * f32::from(round.is_first());
        match gbuffer.as_ref().filter(|_| is_deferred) {
            Some(gbuffer) => deferred::shade(recorder, &lighting.all, gbuffer, canvas),
            None => forward::draw_opaque(recorder, geometry, lighting, background, canvas),
        }
        if let (Some(backdrop), true) = (&indirect.reflections.backdrop, round.is_first()) {
            backdrop.draw(recorder, &lighting.all.bindings, canvas);
        }
        if let (Some(unlit), true) = (&unlit, round.is_first()) {
            unlit.lift(recorder, view, lighting.all.variant, canvas);
            let destination = Destination::UnlitLayer(&unlit.texture);
            transparency::draw(recorder, geometry, lighting, canvas, destination);
        }
        if let Some(froxels) = &surfaces.froxels {
            froxels.fill(recorder, &lighting.all, &frame.listed.grid, canvas)?;
        }
        volumetrics::apply_fog(recorder, &lighting.all, canvas);
        let destination = match unlit {
            Some(_) => Destination::PictureBesideUnlitLayer,
            None => Destination::Picture,
        };
        transparency::draw(recorder, geometry, lighting, canvas, destination);
        Ok(())
    };
    accumulate::each_round(recorder, &frame.rounds, &frame.uniform, canvas, light)?;
    let (exposure, adapting, seconds) = (
        &mut history.exposure,
        effects.auto_exposure,
        settings.frame_seconds,
    );
    let gain = exposure.adapt(recorder, adapting, seconds, canvas, unlit.as_ref())?;

    if let (Some((pixel, world)), Some(gbuffer)) = (inquiry, &gbuffer) {
        let subject = frame.subject(world, gbuffer);
        history.explainer.ask(recorder, &subject, pixel)?;
    }
    if let (Some(diagnostic), Some(gbuffer)) = (settings.diagnostic(), &gbuffer) {
        debug_view::draw(recorder, diagnostic, &lighting.all, gbuffer, canvas);
    }
    if settings.debug == Some(DebugView::LightVolumes) {
        let gizmos = &mut history.gizmos;
        gizmos.draw(recorder, frame.lights, camera, view, canvas)?;
    }
    extra(recorder.encoder, canvas);

    let glow = (effects.bloom > 0.0).then(|| bloom::spread(recorder, canvas));
    let smoothed = effects.smooth_edges.then(|| fxaa::smooth(recorder, canvas));
    let output = Output {
        picture: smoothed.transpose()?.unwrap_or(canvas.color.clone()),
        glow: glow.transpose()?,
        gain,
        effects: &effects,
        tone_curve: settings
            .diagnostic()
            .map_or(settings.tone_curve, |_| ToneCurve::None),
    };
    output.draw(recorder, camera, view, target)
}

impl PreparedView<'_> {
    /// Draws it, if anything will read it.
    fn gbuffer(
        &self,
        recorder: &mut Recorder<'_>,
        is_asked: bool,
    ) -> Result<Option<GBuffer>, Error> {
        let (surfaces, bindings) = (&self.surfaces, self.surface_bindings());
        let is_read = surfaces.path == RenderPath::Deferred
            || self.indirect.ssao.is_some()
            || self.settings.diagnostic().is_some()
            || is_asked;
        let (geometry, layout) = (&surfaces.geometry, surfaces.gbuffer_layout);
        let draw = || GBuffer::draw(recorder, geometry, layout, &bindings, &self.canvas);
        is_read.then(draw).transpose()
    }

    /// All that a surface needs before it is lit.
    fn surface_bindings(&self) -> Bindings {
        self.view.clone() | &self.indirect.bake.bindings
    }

    /// Meshes that are off screen count too, so that turning the camera never calls for new
    /// pipelines.
    fn unlit_layer(&self, recorder: &mut Recorder<'_>) -> Result<Option<UnlitLayer>, Error> {
        let has_backdrop = self.indirect.reflections.backdrop.is_some();
        let has_background = !has_backdrop && self.camera.background() != Vec3::ZERO;
        let flags = self.surfaces.geometry.table.drawables.flags;
        let has_unlit = has_background || flags.has(MaterialKey::UNLIT);
        (self.effects.auto_exposure.is_some() && has_unlit)
            .then(|| UnlitLayer::new(recorder, &self.canvas))
            .transpose()
    }

    fn subject<'a>(&'a self, world: &'a World, gbuffer: &'a GBuffer) -> Subject<'a> {
        Subject {
            world,
            camera: self.camera,
            geometry: &self.surfaces.geometry,
            lights: self.lights,
            tree: self.tree(),
            shadows: self.shadows,
            backdrop: self.indirect.reflections.backdrop.as_ref(),
            uniform: &self.uniform,
            records: &self.records,
            lighting: &self.lighting.all,
            surface_bindings: self.surface_bindings(),
            has_rounds: self.rounds.len() > 1,
            gbuffer,
            canvas: &self.canvas,
        }
    }
}
