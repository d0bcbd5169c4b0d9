//! Does one view's work on the CPU, room by room, and sends it to the device.

use lampwick_shaders::{LightKey, ShadingKey, Variant};

use super::Scene;
use crate::{
    Aabb, DebugView, Effects, Error, RenderPath, Settings, Stats,
    gpu::{Bindings, DriverProfile, Gpu, Recorder, Records, Shader, ShaderInputs},
    render::{
        camera::{Canvas, PlacedCamera},
        gbuffer::GBufferLayout,
        geometry::{Geometry, InstanceBuffers, InstanceTable, Shortcuts, ViewShading, Visible},
        indirect::ViewIndirect,
        lights::{FarLights, LightLists, Lights, ListedLights, Listing, Slicing},
        shading::{
            Lighting, PathNeeds, Round, ViewUniform, Workload, choose_path, deferred, forward,
        },
        shadows::{ShadowInputs, Shadows},
        volumetrics::{FogUniform, Froxels},
    },
};

/// What `prepare` keeps, so that only its changes are sent.
#[derive(Default)]
pub(crate) struct Plans {
    visible: Visible,
    instances: InstanceBuffers,
    light_lists: LightLists,
    shadows: Shadows,
    gbuffer: GBufferLayout,
}

impl Plans {
    /// After a frame that failed, which may have planned shadows that it never drew.
    pub fn forget_shadows(&mut self) {
        self.shadows = Shadows::default();
    }
}

/// What a view is asked to draw.
#[derive(Clone, Copy)]
pub(crate) struct ViewRequest<'a> {
    pub table: &'a InstanceTable,
    pub camera: &'a PlacedCamera,
    pub settings: &'a Settings,
    /// Whether the table holds only stand-ins, and the frame is drawn for its pipelines alone.
    pub is_warm_up: bool,
    /// Whether a pixel will be explained, for which each entity must be drawn by itself.
    pub is_asked: bool,
}

/// One view's frame, once it is all on the device.
pub(crate) struct PreparedView<'a> {
    pub(super) camera: &'a PlacedCamera,
    pub(super) settings: &'a Settings,
    pub(super) effects: Effects,
    pub(super) canvas: Canvas,
    pub(super) surfaces: Surfaces<'a>,
    pub(super) lights: &'a Lights,
    pub(super) listed: ListedLights<'a>,
    pub(super) shadows: &'a Shadows,
    pub(super) indirect: ViewIndirect,
    pub(super) rounds: Vec<Round>,
    pub(super) uniform: ViewUniform,
    pub(super) records: Records,
    /// The view's uniform alone.
    pub(super) view: Bindings,
    pub(super) lighting: Lighting,
}

/// All that a view lights, and by which path.
pub(super) struct Surfaces<'a> {
    pub path: RenderPath,
    pub geometry: Geometry<'a>,
    pub froxels: Option<Froxels>,
    pub gbuffer_layout: Variant,
}

pub(crate) fn prepare<'a>(
    recorder: &mut Recorder<'_>,
    scene: &'a mut Scene,
    plans: &'a mut Plans,
    request: ViewRequest<'a>,
) -> Result<PreparedView<'a>, Error> {
    let ViewRequest {
        camera, settings, ..
    } = request;
    let effects = settings.effects_in_use();
    let fog = FogUniform::new(scene.fog.as_ref(), camera);
    let lights = &mut scene.lights;
    let path = request.path(recorder.gpu, lights, &fog)?;
    let canvas = Canvas::new(recorder, camera, path)?;
    let mut surfaces = Surfaces::find(recorder, &mut plans.visible, request, path, lights, fog)?;

    let casting = surfaces.casting(request, lights, recorder.gpu);
    let shadows = &mut plans.shadows;
    shadows.plan(recorder.gpu, &casting)?;
    if request.is_warm_up {
        shadows.cast_stand_ins(&casting);
        plans.gbuffer.warm_up(request.table);
    }

    // Nothing is sent before this, so that a view which can't be planned costs the others nothing.
    puffin::profile_scope!("upload");
    scene.meshes.upload(recorder);
    scene.materials.upload(recorder);
    let patterns = lights.upload_patterns(recorder, &mut scene.warnings)?;
    let mut records = lights.records();
    let casting = surfaces.casting(request, lights, recorder.gpu);
    let (shadow_maps, shadow_uniform) = shadows.upload(recorder, &casting, &mut records)?;
    let skinned = shadows
        .take_skinned_draws()
        .filter(|_| path == RenderPath::Deferred);
    surfaces
        .geometry
        .upload(recorder, &mut plans.instances, camera, skinned)?;
    let indirect = scene
        .indirect
        .prepare(recorder, camera, &effects, &mut records)?;
    let froxels = surfaces.froxels.as_ref().map(Froxels::inputs);
    let required = shadow_maps | &fog.inputs() | &froxels.unwrap_or_default();
    let optional = [patterns].into_iter().chain(indirect.inputs()).collect();
    let lighting = Lighting::new(required, optional);
    let tree = lights
        .tree(recorder.gpu)
        .filter(|_| settings.cull_lights && settings.group_far_lights);
    let (uses_tree, tree_uniform) = (
        tree.is_some(),
        tree.map(|tree| tree.append_to(&mut records)),
    );
    let variant = lighting.all.variant | LightLists::key(lights, surfaces.path, uses_tree);
    surfaces.gbuffer_layout = plans.gbuffer.choose(request.table, variant);

    let workload = Workload {
        lights,
        camera,
        is_culled: settings.cull_lights,
        tree,
        probes: indirect.reflections.most_probes,
        shaders: &surfaces.shaders(variant, &recorder.gpu.driver),
    };
    let split = workload.split(recorder.gpu);
    let listing = surfaces.listing(request, uses_tree, split.mask_workers, &records);
    let listed = plans.light_lists.prepare(recorder, lights, &listing)?;
    let parts = shadows
        .part_starts
        .iter()
        .map(|&slot| listed.index_from(slot));
    let rounds = Round::all(parts, split.rounds);

    let uniform = ViewUniform {
        camera: camera.uniform(),
        lights: listed.uniform.with_tree(tree_uniform),
        grid: listed.grid,
        shadows: shadow_uniform,
        fog,
        baked: indirect.baked_uniform,
        round: rounds[0],
    };
    let view = uniform.send(recorder)?;
    let shared = ShaderInputs::new(ShadingKey::ROUNDS.when(rounds.len() > 1), view.clone());
    let lighting = lighting.requiring(&(shared | &listed.inputs));
    Ok(PreparedView {
        camera,
        settings,
        effects,
        canvas,
        surfaces,
        lights,
        listed,
        shadows,
        indirect,
        rounds,
        uniform,
        records,
        view,
        lighting,
    })
}

impl ViewRequest<'_> {
    fn has_shadows(&self, lights: &Lights) -> bool {
        !self.settings.shadows.kinds_for(lights).is_empty()
    }

    fn path(&self, gpu: &Gpu, lights: &Lights, fog: &FogUniform) -> Result<RenderPath, Error> {
        let has_ssao = self.settings.effects_in_use().ambient_occlusion.is_some();
        let needs = PathNeeds {
            wanted: self.settings.path,
            lights,
            favours_deferred: self.has_shadows(lights) || has_ssao || fog.scatters(),
        };
        choose_path(gpu, needs)
    }
}

impl<'a> Surfaces<'a> {
    /// As yet, without the G-buffer's layout.
    fn find(
        recorder: &mut Recorder<'_>,
        visible: &'a mut Visible,
        request: ViewRequest<'a>,
        path: RenderPath,
        lights: &Lights,
        fog: FogUniform,
    ) -> Result<Self, Error> {
        let ViewRequest {
            camera, settings, ..
        } = request;
        let shading = ViewShading {
            has_shadows: request.has_shadows(lights),
            smooths_highlights: settings.effects_in_use().smooth_highlights,
            shows_levels: settings.debug == Some(DebugView::LevelsOfDetail),
        };
        let shortcuts = Shortcuts {
            culls_occluded: settings.cull_occluded,
            simplifies: settings.levels_of_detail,
            merges: settings.merge_meshes && !request.is_asked,
        };
        let shows_occluded = settings.debug == Some(DebugView::Occluded);
        visible.find(request.table, camera, shortcuts, shows_occluded);
        let geometry = Geometry::new(request.table, visible, shortcuts, shading);
        let froxels = (fog.scatters() && path == RenderPath::Deferred)
            .then(|| Froxels::prepare(recorder, fog, camera, &geometry, lights))
            .transpose()?;
        Ok(Self {
            path,
            geometry,
            froxels,
            gbuffer_layout: Variant::EMPTY,
        })
    }

    fn air(&self) -> Option<Aabb> {
        self.froxels.as_ref().map(|froxels| froxels.air)
    }

    fn casting<'b>(
        &'b self,
        request: ViewRequest<'b>,
        lights: &'b Lights,
        gpu: &Gpu,
    ) -> ShadowInputs<'b> {
        ShadowInputs {
            camera: request.camera,
            lights,
            geometry: &self.geometry,
            air: self.air(),
            settings: &request.settings.shadows,
            has_coarse_depth: gpu.driver.has_coarse_depth,
        }
    }

    /// The shaders that will walk their lights.
    fn shaders(&self, lighting: Variant, driver: &DriverProfile) -> Vec<Shader> {
        let is_deferred = self.path == RenderPath::Deferred;
        let has_forward = !is_deferred || !self.geometry.visible.blended.is_empty();
        let shaders = [
            is_deferred.then(|| deferred::shader(lighting, self.gbuffer_layout, driver)),
            has_forward.then(|| forward::costliest_shader(lighting, &self.geometry, driver)),
            self.froxels
                .as_ref()
                .map(|_| Froxels::shader(lighting, driver)),
        ];
        shaders.into_iter().flatten().collect()
    }

    fn listing<'b>(
        &self,
        request: ViewRequest<'b>,
        uses_tree: bool,
        mask_workers: u32,
        records: &'b Records,
    ) -> Listing<'b> {
        let (camera, air) = (request.camera, self.air().unwrap_or(Aabb::EMPTY));
        let receivers = self.geometry.visible.bounds.union(air);
        let slicing = match &self.froxels {
            Some(froxels) => Some(froxels.slicing(camera, &receivers)),
            None => Slicing::over(camera, self.geometry.blended_bounds()),
        };
        Listing {
            camera,
            path: self.path,
            is_culled: request.settings.cull_lights,
            uses_tree,
            receivers,
            slicing,
            mask_workers,
            records,
        }
    }
}

impl PreparedView<'_> {
    /// The light tree, if this frame walks it.
    pub(super) fn tree(&self) -> Option<&FarLights> {
        self.lighting
            .all
            .variant
            .has(LightKey::LIGHT_TREE)
            .then_some(&self.lights.far)
    }

    /// Takes the counts that are known as soon as a frame is recorded.
    pub fn count(&self, stats: &mut Stats) {
        stats.path = self.surfaces.path;
        stats.lights = self.lights.count() as u32;
        let geometry = &self.surfaces.geometry;
        stats.meshes = geometry.table.len() as u32;
        stats.meshes_drawn = geometry.visible.counts.drawn;
        stats.meshes_occluded = geometry.visible.counts.occluded;
        stats.meshes_simplified = geometry.visible.counts.simplified;
        stats.rounds = self.rounds.len() as u32;
        if let Some(lights_per_pixel) = self.listed.lights_per_pixel() {
            stats.visible_lights = self.listed.uniform.light_count;
            stats.lights_per_pixel = lights_per_pixel;
            stats.lights_tested_per_pixel = lights_per_pixel;
        }
        stats.lights_in_tree = self.tree().map_or(0, |tree| tree.count() as u32);
        self.shadows.count(stats);
    }
}
