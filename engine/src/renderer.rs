mod capture;
mod warm_up;

use std::sync::{Arc, Mutex, Weak};

use hecs::World;

use crate::{
    Assets, Canvas, DebugView, Error, Placement, Target, Transform, View,
    frame::{Frame, Lens, Shared, Source},
    gpu::{DriverProfile, Gpu, Recorder},
    passes::{self, Passes},
    scene::Hierarchy,
    view::Kept,
};

/// The frame.
fn draw(
    recorder: &mut Recorder<'_>,
    frame: &Frame<'_>,
    kept: &mut Passes,
    target: &Target,
    extra: impl FnOnce(&mut wgpu::CommandEncoder, &Canvas),
) -> Result<(), Error> {
    let canvas = &Canvas::new(recorder, frame)?;
    let is_inspected = frame.settings.diagnostic().is_some() || kept.explainer.asked.is_some();

    let needs_gbuffer = frame.is_deferred || is_inspected || frame.indirect.occlusion.is_some();
    let gbuffer = needs_gbuffer.then(|| passes::gbuffer::draw(recorder, frame, canvas)).transpose()?;
    if let Some(gbuffer) = &gbuffer {
        passes::occlusion::draw(recorder, frame, gbuffer)?;
    }
    if frame.is_deferred {
        passes::cull::build(recorder, frame, canvas, &mut kept.counters)?;
    }
    passes::rounds::each(recorder, frame, canvas, |recorder, part, round| {
        if round.index == 0 {
            passes::shadows::draw(recorder, frame, part);
        }
        match gbuffer.as_ref().filter(|_| frame.is_deferred) {
            Some(gbuffer) => passes::lighting::shade(recorder, frame, gbuffer, canvas),
            None => passes::forward::draw_opaque(recorder, frame, canvas, round),
        }
        if round.is_first() {
            passes::background::draw(recorder, frame, canvas);
            passes::unlit::lift(recorder, frame, canvas);
        }
        passes::scatter::fill(recorder, frame, canvas)?;
        passes::fog::draw(recorder, frame, canvas);
        passes::forward::draw_blended(recorder, frame, canvas, round);
        Ok(())
    })?;
    let gain = kept.exposure.adapt(recorder, frame, canvas)?;
    passes::unlit::restore(recorder, canvas, gain.as_ref());

    if let Some(gbuffer) = &gbuffer {
        let draw_shadows = |recorder: &mut Recorder<'_>, part| passes::shadows::draw(recorder, frame, part);
        if let Some(question) = kept.explainer.measure(recorder, frame, gbuffer, canvas, draw_shadows)? {
            let picked = passes::gbuffer::pick(recorder, frame, question.pixel, &question.suspects)?;
            kept.explainer.read_back(recorder, &picked, question)?;
        }
        if let Some(diagnostic) = frame.settings.diagnostic() {
            passes::debug::draw(recorder, frame, gbuffer, canvas, diagnostic);
        }
    }
    if frame.settings.debug == Some(DebugView::LightVolumes) {
        kept.volumes.draw(recorder, frame, canvas)?;
    }
    extra(recorder.encoder, canvas);
    let inputs = passes::output::Inputs {
        gain,
        glow: passes::bloom::spread(recorder, frame, canvas)?,
        picture: passes::edges::smooth(recorder, frame, canvas)?,
    };
    passes::output::draw(recorder, frame, inputs, target);
    Ok(())
}

/// Draws worlds on one device. It holds what its views share: pipelines, assets and lights.
pub struct Renderer {
    gpu: Gpu,
    shared: Shared,
    capturer: Option<capture::Capturer>,
    /// What views hold on this device.
    views: Vec<Weak<Mutex<Kept>>>,
}

impl Drop for Renderer {
    /// Direct3D 12 opens no new device while anything holds on to a lost one, and views outlive their renderer.
    fn drop(&mut self) {
        for kept in self.views.iter().filter_map(Weak::upgrade) {
            *Kept::lock(&kept) = Kept::default();
        }
    }
}

impl Renderer {
    /// The features and limits that Lampwick would like from an adapter. It runs on any device, though,
    /// down to WebGL2's limits.
    pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        wgpu::DeviceDescriptor {
            label: Some("lampwick"),
            required_features: adapter.features() & (wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::SUBGROUP),
            required_limits: adapter.limits(),
            ..Default::default()
        }
    }

    /// A renderer for a device, whose limits must be at least WebGL2's.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, Error> {
        Self::with_driver_profile(device, queue, DriverProfile::of(device))
    }

    /// As [`Renderer::new`], but taking the device for another kind. This is for tests.
    #[doc(hidden)]
    pub fn with_driver_profile(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        driver: DriverProfile,
    ) -> Result<Self, Error> {
        let gpu = Gpu::new(device, queue, driver);
        gpu.check_limits()?;
        Ok(Self { gpu, shared: Shared::default(), capturer: None, views: Vec::new() })
    }

    /// Records a frame: the world as the view's camera sees it, lit and tone mapped into the target.
    ///
    /// An encoder may hold several frames, and a submit several encoders. Submit encoders in the order
    /// in which they were recorded; to discard one, drop it before the next call.
    pub fn render(
        &mut self,
        world: &World,
        assets: &Assets,
        view: &mut View,
        encoder: &mut wgpu::CommandEncoder,
        target: impl Into<Target>,
    ) -> Result<(), Error> {
        self.render_with::<Transform>(world, assets, view, encoder, target, |_, _| {})
    }

    /// As [`Renderer::render`], for entities that are placed by a `T`, and with a pass of the caller's
    /// own that `extra` records on the lit picture, before tone mapping.
    pub fn render_with<T: Placement>(
        &mut self,
        world: &World,
        assets: &Assets,
        view: &mut View,
        encoder: &mut wgpu::CommandEncoder,
        target: impl Into<Target>,
        extra: impl FnOnce(&mut wgpu::CommandEncoder, &Canvas),
    ) -> Result<(), Error> {
        self.record::<T>((world, assets), view, encoder, target.into(), false, extra)
    }

    fn record<T: Placement>(
        &mut self,
        (world, assets): (&World, &Assets),
        view: &mut View,
        encoder: &mut wgpu::CommandEncoder,
        target: Target,
        is_rehearsal: bool,
        extra: impl FnOnce(&mut wgpu::CommandEncoder, &Canvas),
    ) -> Result<(), Error> {
        puffin::profile_scope!("lampwick");
        self.gpu.check_not_lost()?;
        let Some(viewport) = target.clip(view.settings.viewport)? else { return Ok(()) };
        view.collect();
        if !Kept::lock(&view.kept).workspace.is_on(&self.gpu) {
            view.kept = Arc::default();
            self.views.retain(|kept| kept.strong_count() > 0);
            self.views.push(Arc::downgrade(&view.kept));
        }
        let View { camera, settings, kept, stats, .. } = view;
        let Kept { workspace, plan, passes } = &mut *Kept::lock(kept);
        let settings = &settings.clamped(&mut self.shared.warnings);
        let hierarchy = &Hierarchy::<T>::new(world);
        let lens = view.lens.insert(Lens::new(world, hierarchy, *camera, viewport, settings.render_scale)?);
        passes.explainer.asked = view.asked.take().filter(|pixel| viewport.contains(pixel.as_vec2()));

        let source = &Source { world, hierarchy, assets, lens, settings, is_rehearsal };
        stats.probes_waiting = self.capture_probes(source, encoder)? as u32;
        let outcome = Recorder::record(&mut self.gpu, encoder, workspace, settings.time_passes, |recorder| {
            let frame = plan.prepare(recorder, source, &mut self.shared)?;
            draw(recorder, &frame, passes, &target, extra)?;
            stats.count(recorder, &frame);
            Ok(())
        });
        // What was made after a loss is invalid, and wgpu would complain of it on submit.
        self.gpu.check_not_lost().and(outcome).inspect_err(|_| plan.forget_shadows())
    }

    /// The faults found so far in worlds and assets, oldest first. Each was also logged, once.
    pub fn warnings(&self) -> &[String] {
        &self.shared.warnings.in_order
    }

    /// Forgets those faults, so that any that remain are reported again. Only the first 1,000 are ever kept.
    pub fn clear_warnings(&mut self) {
        self.shared.warnings = Default::default();
    }
}
