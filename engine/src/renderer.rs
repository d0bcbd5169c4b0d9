use hecs::World;
use lampwick_shaders::Variant;

use crate::{
    Assets, Canvas, DebugView, Error, Placement, RenderPath, Settings, Target, ToneCurve, Transform, View,
    error::Warnings,
    frame::{Frame, Grid, Lens, Lighting, Lights, ViewUniform, shadows::Stage},
    gpu::{Binding, Gpu, Image, Recorder, Workspace},
    passes,
    resident::Resident,
    scene::Hierarchy,
    view::Kept,
};

/// Draws worlds on one device. It holds what its views share: pipelines, assets and lights.
pub struct Renderer {
    gpu: Gpu,
    shared: Shared,
}

struct Shared {
    resident: Resident,
    lights: Lights,
    warnings: Warnings,
}

impl Renderer {
    /// The features and limits that Lampwick would like from an adapter. It runs on any device, though,
    /// down to WebGL2's limits.
    pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        wgpu::DeviceDescriptor {
            label: Some("lampwick"),
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: adapter.limits(),
            ..Default::default()
        }
    }

    /// A renderer for a device, whose limits must be at least WebGL2's.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, Error> {
        let limits = device.limits();
        if limits.max_texture_dimension_2d < 2048 || limits.max_vertex_buffers < 8 || limits.max_bind_groups < 3 {
            return Err(Error::Unsupported("the limits of WebGL2"));
        }
        let shared = Shared { resident: Resident::default(), lights: Lights::new(), warnings: Warnings::default() };
        Ok(Self { gpu: Gpu::new(device, queue), shared })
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
        puffin::profile_scope!("lampwick");
        let target = target.into();
        let Some(viewport) = target.clip(view.settings.viewport)? else { return Ok(()) };
        view.collect();
        if !view.workspace.is_on(&self.gpu) {
            (view.workspace, view.kept) = (Workspace::default(), Kept { asked: view.kept.asked, ..Kept::default() });
        }
        let View { camera, settings, workspace, kept, .. } = view;
        let hierarchy = Hierarchy::<T>::new(world);
        let lens = Lens::new(world, &hierarchy, *camera, viewport, settings.render_scale)?;
        kept.lens = Some(lens.clone());

        Recorder::record(&mut self.gpu, encoder, (workspace, settings.time_passes), |recorder| {
            let Shared { resident, lights, warnings } = &mut self.shared;
            for parent in hierarchy.broken() {
                warnings.report(format_args!(
                    "the children of {parent:?} are not drawn: an ancestor is despawned, or they form a cycle"
                ));
            }
            lights.read(world, &hierarchy, warnings);
            kept.objects.read((world, &hierarchy, assets), &lens, (recorder.gpu, resident), warnings);
            draw_frame(recorder, (world, lights), (&lens, settings, kept), &target, extra)
        })
    }

    /// The faults found so far in worlds and assets, oldest first. Each was also logged, once.
    pub fn warnings(&self) -> &[String] {
        &self.shared.warnings.in_order
    }
}

/// The frame, once the world has been read.
fn draw_frame(
    recorder: &mut Recorder<'_>,
    (world, lights): (&World, &mut Lights),
    (lens, settings, kept): (&Lens, &Settings, &mut Kept),
    target: &Target,
    extra: impl FnOnce(&mut wgpu::CommandEncoder, &Canvas),
) -> Result<(), Error> {
    let is_deferred = choose_path(recorder.gpu, settings.path, lights)? == RenderPath::Deferred;
    kept.batches.build(&kept.objects, lens);
    let stage = Stage { lens, lights, objects: &kept.objects, batches: &kept.batches, settings: &settings.shadows };
    kept.shadows.plan(recorder.gpu, &stage)?;
    let canvas = Canvas::new(recorder, lens, is_deferred)?;
    let (uniform, lighting, poses) = upload(recorder, lights, (lens, settings, kept), is_deferred)?;
    let frame = &Frame { lens, objects: &kept.objects, batches: &kept.batches, poses, uniform, lighting };
    let asked = kept.asked.take().filter(|pixel| lens.viewport.contains(pixel.as_vec2()));
    let diagnostic = settings.debug.filter(|&debug| debug != DebugView::LightVolumes);

    passes::shadows::draw(recorder, frame, &kept.shadows.redraw);
    let needs_gbuffer = is_deferred || diagnostic.is_some() || asked.is_some();
    let gbuffer = needs_gbuffer.then(|| passes::gbuffer::draw(recorder, frame, &canvas)).transpose()?;
    if let Some(gbuffer) = gbuffer.as_ref().filter(|_| is_deferred) {
        passes::cull::build(recorder, frame, &canvas, &mut kept.counters)?;
        passes::lighting::shade(recorder, frame, gbuffer, &canvas);
    } else {
        passes::forward::draw_opaque(recorder, frame, &canvas);
    }
    passes::forward::draw_blended(recorder, frame, &canvas);

    if let Some(gbuffer) = &gbuffer {
        let sources = ((frame, &kept.shadows.records[..]), (world, &*lights), (gbuffer, &canvas));
        let question =
            asked.map(|pixel| kept.explainer.measure(recorder, sources.0, sources.1, sources.2, pixel)).transpose()?;
        if let Some(diagnostic) = diagnostic {
            passes::debug::draw(recorder, frame, gbuffer, &canvas, diagnostic);
        }
        if let Some(question) = question {
            passes::gbuffer::pick(recorder, frame, gbuffer, question.pixel, &question.suspects);
            kept.explainer.read_back(recorder, gbuffer, question)?;
        }
    }
    if settings.debug == Some(DebugView::LightVolumes) {
        kept.volumes.draw(recorder, frame, lights, &canvas)?;
    }
    extra(recorder.encoder, &canvas);
    passes::output::draw(recorder, frame, &canvas, diagnostic.map_or(settings.tone_curve, |_| ToneCurve::None), target);
    count(recorder, lights, kept, is_deferred);
    Ok(())
}

fn choose_path(gpu: &Gpu, wanted: RenderPath, lights: &Lights) -> Result<RenderPath, Error> {
    let limits = &gpu.limits;
    let can_compute = limits.max_storage_buffers_per_shader_stage >= 6
        && limits.max_storage_textures_per_shader_stage >= 1
        && limits.max_compute_invocations_per_workgroup >= 64;
    // The forward path sends only the lights in view, so it can take over from a buffer that is full.
    let lights_fit = size_of_val(lights.looks.items()) as u64 <= gpu.buffer_limit(wgpu::BufferUsages::STORAGE);
    match wanted {
        RenderPath::Deferred if !can_compute => {
            Err(Error::Unsupported("the compute shaders that the deferred path needs"))
        }
        RenderPath::Deferred | RenderPath::Auto if can_compute && lights_fit => Ok(RenderPath::Deferred),
        _ => Ok(RenderPath::Forward),
    }
}

fn upload(
    recorder: &mut Recorder<'_>,
    lights: &mut Lights,
    (lens, settings, kept): (&Lens, &Settings, &mut Kept),
    is_deferred: bool,
) -> Result<(ViewUniform, Lighting, Option<Binding>), Error> {
    puffin::profile_scope!("upload");
    let mut uniform = ViewUniform { shadow_pages: kept.shadows.atlas.pages, ..ViewUniform::new(lens, lights) };
    let (bound_lights, grid) = if is_deferred {
        if settings.cull_lights {
            uniform.unculled_count = uniform.sun_count;
            let grid = Grid::new(lens, uniform.light_count - uniform.sun_count);
            uniform.grid = grid.sliced(lens, kept.batches.blended_objects(&kept.objects));
        }
        let grid = Binding::Storage(recorder.buffer("the light grid", uniform.grid.bytes())?);
        ([lights.places.upload(recorder)?, lights.looks.upload(recorder)?], grid)
    } else {
        match settings.cull_lights {
            true => uniform.grid = kept.blocks.cull(lights, lens, &kept.batches.bounds),
            false => kept.blocks.choose(lights, |_, _| true),
        }
        (uniform.unculled_count, uniform.light_count) = (kept.blocks.unculled as u32, kept.blocks.slots.len() as u32);
        kept.blocks.upload(recorder)?
    };

    let records = &mut kept.records[usize::from(!is_deferred)];
    records.set(&kept.shadows.records);
    kept.uniform.set(&[uniform]);
    kept.poses.set(&kept.objects.poses.rows);
    kept.batches.instances.upload(recorder)?;
    let shadows = &mut kept.shadows;
    if !shadows.redraw.jobs.is_empty() {
        shadows.redraw.wipes.upload(recorder)?;
        shadows.redraw.casters.upload(recorder)?;
    }
    let size = glam::UVec2::splat(shadows.atlas.page_size);
    let atlas = Image {
        layers: shadows.atlas.pages,
        ..Image::new(size, Canvas::DEPTH_FORMAT, wgpu::TextureUsages::RENDER_ATTACHMENT)
    };
    let atlas = (atlas.layers > 0).then(|| recorder.texture("the shadow atlas", atlas)).transpose()?;
    let lighting = Lighting {
        variant: (lights.variant - Variant::SUN_SHADOWS - Variant::LOCAL_SHADOWS)
            | shadows.variant
            | Variant::STORAGE.when(is_deferred),
        view: kept.uniform.upload(recorder)?,
        lights: bound_lights,
        records: records.upload(recorder)?,
        grid,
        atlas: atlas.map(Binding::Texels),
    };
    let poses = (!kept.poses.items().is_empty()).then(|| kept.poses.upload(recorder)).transpose()?;
    Ok((uniform, lighting, poses))
}

fn count(recorder: &Recorder<'_>, lights: &Lights, kept: &mut Kept, is_deferred: bool) {
    let (stats, ledger, uniform) = (&mut kept.stats, &recorder.gpu.ledger, kept.uniform.items()[0]);
    stats.path = if is_deferred { RenderPath::Deferred } else { RenderPath::Forward };
    stats.lights = lights.count() as u32;
    if !is_deferred || uniform.grid.levels == 0 {
        stats.visible_lights = uniform.light_count;
        stats.lights_per_pixel = if is_deferred { uniform.light_count as f32 } else { kept.blocks.lights_per_pixel };
        stats.lights_tested_per_pixel = stats.lights_per_pixel;
    }
    (stats.draws, stats.triangles) = (recorder.draws, recorder.triangles);
    (stats.shadow_views_drawn, stats.shadow_views) =
        (kept.shadows.redraw.jobs.len() as u32, kept.shadows.map_count() as u32);
    (stats.shadow_atlas_used, stats.shadow_pressure) =
        (kept.shadows.atlas.used(), kept.shadows.atlas.pressure as f32 / 2.0);
    (stats.bytes_uploaded, stats.resources_created, stats.gpu_memory) =
        (ledger.uploaded, ledger.created, ledger.live_bytes());
}
