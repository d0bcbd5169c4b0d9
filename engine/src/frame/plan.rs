//! Turns a world into a [`Frame`]: reads it, culls it, plans its shadows, and sends it all to the device.

use glam::{UVec2, UVec4};
use hecs::World;
use lampwick_shaders::Variant;

use super::{
    Batches, FogUniform, Frame, Grid, Lens, Lighting, Lights, Objects, Round, ViewUniform, deferred_variant,
    effects::EffectNumbers,
    fog,
    indirect::{Indirect, IndirectPlan},
    listing::{Listed, Listing},
    medium_variant,
    path::choose_path,
    rehearsal,
    rounds::Workload,
    shadows::{Shadows, Stage},
};
use crate::{
    Assets, Error, Placement, RenderPath, Settings,
    error::Warnings,
    gpu::{Binding, Image, Mirror, Recorder},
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
    /// Whether the frame is drawn only for its pipelines. It then has a stand-in for each kind, hidden or not.
    pub is_rehearsal: bool,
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
    objects: Objects,
    batches: Batches,
    shadows: Shadows,
    listing: Listing,
    indirect: IndirectPlan,
    effects: EffectNumbers,
    uniform: Mirror<ViewUniform>,
    poses: Mirror<UVec4>,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            objects: Objects::default(),
            batches: Batches::default(),
            shadows: Shadows::default(),
            listing: Listing::default(),
            indirect: IndirectPlan::default(),
            effects: EffectNumbers::default(),
            uniform: Mirror::buffer("the view", wgpu::BufferUsages::UNIFORM),
            poses: Mirror::table("the poses"),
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
        let air = fog.variant().contains(Variant::SCATTERING).then(|| fog.room(lens, &self.objects, lights));
        self.batches.build(&self.objects, lens, air);
        let (objects, batches, has_coarse_depth) = (&self.objects, &self.batches, recorder.gpu.driver.has_coarse_depth);
        let stage = Stage { lens, lights, objects, batches, settings: &settings.shadows, has_coarse_depth };
        self.shadows.plan(recorder.gpu, &stage)?;
        if source.is_rehearsal {
            rehearsal::cast_stand_ins(&mut self.shadows, objects);
        }

        puffin::profile_scope!("upload");
        let indirect = self.indirect.prepare(
            recorder,
            source,
            (&mut shared.maps, &mut shared.warnings),
            &mut self.shadows.records,
        )?;
        let shading = (&mut *lights, &mut shared.bakes, patterns);
        let (lighting, rounds) = self.upload_lighting(recorder, source, shading, (&indirect, fog), is_deferred)?;
        let effect_numbers = self.effects.upload(recorder, settings)?;
        self.batches.instances.upload(recorder)?;
        self.shadows.redraw.upload(recorder)?;
        self.poses.set(&self.objects.poses.rows);
        let poses = (!self.poses.items().is_empty()).then(|| self.poses.upload(recorder)).transpose()?;
        let Self { objects, batches, shadows, listing: Listing { blocks, .. }, uniform, .. } = self;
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
            rounds,
            lighting,
            indirect,
            effect_numbers,
            poses,
        })
    }

    fn upload_lighting<T>(
        &mut self,
        recorder: &mut Recorder<'_>,
        source: &Source<'_, T>,
        (lights, bakes, patterns): (&mut Lights, &mut ResidentBakes, Option<Binding>),
        (indirect, fog): (&Indirect<'_>, FogUniform),
        is_deferred: bool,
    ) -> Result<(Lighting, Vec<Round>), Error> {
        let (&Source { lens, settings, .. }, bake) = (source, self.objects.bake.0.as_ref());
        let variant = (lights.variant - Variant::SUN_SHADOWS - Variant::LOCAL_SHADOWS)
            | self.shadows.variant
            | fog.variant()
            | indirect.variant()
            | Variant::BAKED.when(bake.is_some())
            | Variant::STORAGE.when(is_deferred);
        let surfaces = self.objects.kinds.iter().map(|kind| kind.variant & (Variant::FINISH_PLANE | Variant::PROBED));
        let shaders = [
            is_deferred.then(|| ("lighting", deferred_variant(variant, self.objects.planes, &recorder.gpu.driver))),
            self.batches.air.map(|_| ("scatter", medium_variant(variant))),
            (!is_deferred || !self.batches.blended.is_empty())
                .then(|| ("forward", variant | Variant::FORWARD | surfaces.collect())),
        ];
        let shaders = &shaders.into_iter().flatten().collect::<Vec<_>>();
        let (is_culled, probes) = (settings.cull_lights, indirect.most_probes);
        let split = Workload { lights, lens, is_culled, probes, shaders }.split(recorder.gpu);
        let atlas_texel = 1.0 / self.shadows.atlas.page_size as f32;
        let mut uniform = ViewUniform { atlas_texel, fog, ..ViewUniform::new(lens, lights) };
        uniform.baked = bake.map_or(uniform.baked, |bake| BakedUniform::of(bake));

        let (records, batches) = (&self.shadows.records[..], &self.batches);
        let slice = |grid: Grid| match batches.air {
            Some(_) => grid.sliced_throughout(lens, fog.reach(lens, &batches.bounds), fog.far),
            None => grid.sliced(lens, batches.blended_objects(&self.objects)),
        };
        let Listed { lights, records, grid } = match is_deferred {
            true => {
                self.listing.deferred(recorder, source, (lights, records, split.mask_workers), &mut uniform, slice)?
            }
            false => self.listing.forward(recorder, source, (lights, records), &mut uniform, &batches.bounds)?,
        };
        let index_from = |&slot: &usize| if is_deferred { slot } else { self.listing.blocks.index_from(slot) };
        let rounds = Round::all(self.shadows.part_starts.iter().map(index_from), split.rounds);
        self.uniform.set(&[ViewUniform { round: rounds[0], ..uniform }]);

        let (size, layers) = (UVec2::splat(self.shadows.atlas.page_size), self.shadows.atlas.pages);
        let atlas = Image::new(size, wgpu::TextureFormat::Depth32Float, wgpu::TextureUsages::RENDER_ATTACHMENT);
        let atlas =
            (layers > 0).then(|| recorder.texture("the shadow atlas", Image { layers, ..atlas })).transpose()?;
        let fog_volume = batches.air.map(|_| recorder.texture("the fog", fog::volume(lens))).transpose()?;
        let lighting = Lighting {
            variant: variant | Variant::ROUNDS.when(rounds.len() > 1),
            view: self.uniform.upload(recorder)?,
            lights,
            records,
            grid,
            atlas: atlas.map(Binding::Texels),
            nearest: Binding::Nearest(recorder.gpu.nearest.clone()),
            reflections: indirect.reflections.clone().map_or([None, None], |both| both.map(Some)),
            bilinear: Binding::Sampler(recorder.gpu.bilinear.clone()),
            occlusion: indirect.occlusion.clone().map(Binding::Filtered),
            baked: bakes.bindings(recorder.gpu, bake)?,
            patterns,
            fog_volume: fog_volume.map(Binding::Filtered),
        };
        Ok((lighting, rounds))
    }
}
