//! Turns a world into a [`Frame`]: reads it, culls it, plans its shadows, and sends it all to the device.

use glam::{UVec2, UVec4};
use hecs::World;
use lampwick_shaders::Variant;

use super::{
    Batches, FogUniform, Frame, Grid, Lens, LightBlocks, Lighting, Lights, Objects, ViewUniform,
    effects::EffectNumbers,
    fog,
    indirect::IndirectPlan,
    rounds::Crowd,
    shadows::{Shadows, Stage},
};
use crate::{
    Assets, Error, Placement, RenderPath, Settings,
    error::Warnings,
    gpu::{Binding, Gpu, Image, Mirror, Recorder},
    resident::{BakedUniform, ReflectionMaps, Resident, ResidentBakes},
    scene::Hierarchy,
};

/// What is to be drawn, and how.
pub(crate) struct Source<'a, T> {
    pub world: &'a World,
    pub hierarchy: &'a Hierarchy<'a, T>,
    pub assets: &'a Assets,
    pub lens: &'a Lens,
    pub settings: &'a Settings,
}

/// What all of a renderer's views plan with.
#[derive(Default)]
pub(crate) struct Shared {
    pub resident: Resident,
    pub maps: ReflectionMaps,
    pub bakes: ResidentBakes,
    pub lights: Lights,
    pub warnings: Warnings,
}

/// One view's plan. It is kept from frame to frame, so that only its changes are sent.
pub(crate) struct Plan {
    pub objects: Objects,
    batches: Batches,
    shadows: Shadows,
    blocks: LightBlocks,
    indirect: IndirectPlan,
    effects: EffectNumbers,
    uniform: Mirror<ViewUniform>,
    poses: Mirror<UVec4>,
    record_buffer: Mirror<UVec4>,
    record_table: Mirror<UVec4>,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            objects: Objects::default(),
            batches: Batches::default(),
            shadows: Shadows::default(),
            blocks: LightBlocks::default(),
            indirect: IndirectPlan::default(),
            effects: EffectNumbers::default(),
            uniform: Mirror::buffer("the view", wgpu::BufferUsages::UNIFORM),
            poses: Mirror::table("the poses"),
            record_buffer: Mirror::buffer("the lights' records", wgpu::BufferUsages::STORAGE),
            record_table: Mirror::table("the lights' records"),
        }
    }
}

impl Plan {
    /// After a frame that failed, which may have planned shadows that it never drew.
    pub fn forget_shadows(&mut self) {
        self.shadows = Shadows::default();
    }

    pub fn prepare<'a, T: Placement>(
        &'a mut self,
        recorder: &mut Recorder<'_>,
        source: &Source<'a, T>,
        shared: &'a mut Shared,
    ) -> Result<Frame<'a>, Error> {
        let &Source { world, hierarchy, lens, settings, .. } = source;
        let most = recorder.gpu.limits.max_texture_dimension_2d;
        Error::unless_within("the picture", lens.size.max_element().into(), most.into(), "pixels a side")?;
        for parent in hierarchy.broken() {
            shared.warnings.report(format_args!(
                "the children of {parent:?} are not drawn: an ancestor is despawned, or they form a cycle"
            ));
        }
        shared.lights.read(source, &mut shared.warnings);
        let patterns = shared.lights.patterns.upload(recorder.gpu, &mut shared.warnings)?;
        self.objects.read(recorder, source, shared);
        let lights = &mut shared.lights;
        let mut fog = FogUniform::read(source, &mut shared.warnings);
        let is_deferred = choose_path(recorder.gpu, settings, lights, &fog)? == RenderPath::Deferred;
        fog.albedo *= f32::from(is_deferred);
        let air = fog.variant().contains(Variant::SCATTERING).then(|| fog::room(lens, &self.objects, lights));
        self.batches.build(&self.objects, lens, air);
        let (objects, batches, has_coarse_depth) = (&self.objects, &self.batches, recorder.gpu.is_opengl);
        let stage = Stage { lens, lights, objects, batches, settings: &settings.shadows, has_coarse_depth };
        self.shadows.plan(recorder.gpu, &stage)?;

        puffin::profile_scope!("upload");
        let indirect = self.indirect.prepare(recorder, source, (&mut shared.maps, &mut shared.warnings))?;
        let mut lighting = self.upload_lighting(recorder, source, (lights, fog), is_deferred)?;
        (lighting.variant, lighting.indirect) =
            (lighting.variant | indirect.variant(), indirect.bindings(&recorder.gpu.bilinear));
        if patterns.is_some() {
            (lighting.patterns, lighting.indirect[2]) =
                (patterns, Some(Binding::Sampler(recorder.gpu.bilinear.clone())));
        }
        lighting.baked = shared.bakes.bindings(recorder.gpu, self.objects.bake.0.as_ref())?;
        lighting.variant |= Variant::BAKED.when(self.objects.bake.0.is_some());
        let effect_numbers = self.effects.upload(recorder, settings)?;
        self.batches.instances.upload(recorder)?;
        self.shadows.redraw.upload(recorder)?;
        self.poses.set(&self.objects.poses.rows);
        let poses = (!self.poses.items().is_empty()).then(|| self.poses.upload(recorder)).transpose()?;
        let Self { objects, batches, shadows, blocks, uniform, .. } = self;
        let uniform = &uniform.items()[0];
        Ok(Frame {
            world,
            lens,
            settings,
            is_deferred,
            lights,
            blocks,
            objects,
            batches,
            shadows,
            uniform,
            lighting,
            indirect,
            effect_numbers,
            poses,
        })
    }

    fn upload_lighting<T>(
        &mut self,
        recorder: &mut Recorder<'_>,
        &Source { lens, settings, .. }: &Source<'_, T>,
        (lights, fog): (&mut Lights, FogUniform),
        is_deferred: bool,
    ) -> Result<Lighting, Error> {
        let unshadowed = lights.variant - Variant::SUN_SHADOWS - Variant::LOCAL_SHADOWS;
        let variant = unshadowed | self.shadows.variant | fog.variant() | Variant::STORAGE.when(is_deferred);
        let crowd = match recorder.gpu.limits_loops {
            true => Crowd::of(lights, lens, variant, settings.cull_lights),
            false => Crowd::NONE,
        };
        let atlas_texel = 1.0 / self.shadows.atlas.page_size as f32;
        let mut uniform = ViewUniform { atlas_texel, fog, rounds: crowd.rounds, ..ViewUniform::new(lens, lights) };
        uniform.baked = self.objects.bake.0.as_deref().map_or(uniform.baked, BakedUniform::of);
        let scatters = fog.variant().contains(Variant::SCATTERING);
        let (bound_lights, grid, records) = if is_deferred {
            if settings.cull_lights {
                uniform.unculled_count = uniform.sun_count;
            }
            let grid = Grid::new(lens, uniform.light_count - uniform.unculled_count);
            let grid = match scatters {
                true => grid.sliced_throughout(lens, fog.reach(lens, &self.batches.bounds), fog.far),
                false => grid.sliced(lens, self.batches.blended_objects(&self.objects)),
            };
            uniform.grid = grid.within(recorder.gpu.buffer_limit(wgpu::BufferUsages::STORAGE));
            uniform.grid.mask_workers = grid.mask_workers.max(crowd.mask_workers);
            let grid = Binding::Storage(recorder.buffer("the light grid", uniform.grid.bytes())?);
            ([lights.places.upload(recorder)?, lights.looks.upload(recorder)?].map(Some), grid, &mut self.record_buffer)
        } else {
            match settings.cull_lights {
                true => uniform.grid = self.blocks.cull(lights, lens, &self.batches.bounds),
                false => self.blocks.choose(lights, |_, _| true),
            }
            (uniform.unculled_count, uniform.light_count) =
                (self.blocks.unculled as u32, self.blocks.slots.len() as u32);
            uniform.first_block = self.blocks.first;
            let (blocks, grid) = self.blocks.upload(recorder)?;
            (blocks, grid, &mut self.record_table)
        };
        records.set(&self.shadows.records);
        self.uniform.set(&[uniform]);

        let (size, layers) = (UVec2::splat(self.shadows.atlas.page_size), self.shadows.atlas.pages);
        let atlas = Image::new(size, wgpu::TextureFormat::Depth32Float, wgpu::TextureUsages::RENDER_ATTACHMENT);
        let atlas =
            (layers > 0).then(|| recorder.texture("the shadow atlas", Image { layers, ..atlas })).transpose()?;
        let volume = scatters.then(|| recorder.texture("the fog", fog::volume(lens))).transpose()?;
        Ok(Lighting {
            variant: variant | Variant::ROUNDS.when(crowd.rounds > 1),
            view: self.uniform.upload(recorder)?,
            lights: bound_lights,
            records: records.upload(recorder)?,
            grid,
            atlas: atlas.map(if self.shadows.variant.contains(Variant::RAW_DEPTHS) {
                Binding::Texels
            } else {
                Binding::Depth
            }),
            atlas_sampler: Binding::Comparison(recorder.gpu.comparison.clone()),
            indirect: Default::default(),
            baked: Default::default(),
            fog: [volume.map(Binding::Filtered), scatters.then(|| Binding::Sampler(recorder.gpu.bilinear.clone()))],
            patterns: None,
        })
    }
}

/// Up to this many lights without shadows, one forward pass is faster than filling and lighting a G-buffer.
const FEW_LIGHTS: usize = 4;

fn choose_path(gpu: &Gpu, settings: &Settings, lights: &Lights, fog: &FogUniform) -> Result<RenderPath, Error> {
    let limits = &gpu.limits;
    let can_compute = limits.max_storage_buffers_per_shader_stage >= 6
        && limits.max_storage_textures_per_shader_stage >= 1
        && limits.max_compute_invocations_per_workgroup >= 64;
    // The forward path sends only the lights in view, so it can take over from a buffer that is full.
    let lights_fit = size_of_val(lights.looks.items()).max(size_of::<UVec4>() * lights.record_rows) as u64
        <= gpu.buffer_limit(wgpu::BufferUsages::STORAGE);
    let has_shadows = !settings.shadows.kinds_in(lights.variant).is_empty();
    let needs_gbuffer =
        settings.effects_in_use().ambient_occlusion.is_some() || fog.variant().contains(Variant::SCATTERING);
    match settings.path {
        RenderPath::Auto if lights.count() <= FEW_LIGHTS && !has_shadows && !needs_gbuffer => Ok(RenderPath::Forward),
        RenderPath::Deferred if !can_compute => {
            Err(Error::Unsupported("the compute shaders that the deferred path needs"))
        }
        RenderPath::Deferred | RenderPath::Auto if can_compute && lights_fit => Ok(RenderPath::Deferred),
        _ => Ok(RenderPath::Forward),
    }
}
