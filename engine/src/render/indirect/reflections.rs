//! Gathers what `reflections.wesl` reads: the environment, and the probes in view.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, UVec4, Vec2, Vec3, Vec4, uvec2, uvec4};
use hecs::World;
use lampwick_shaders::IndirectKey;

use super::{
    Backdrop, PlacedProbe, Probes, background::sun_disc, environments::Environments,
    prefilter::SMALL_MAP, probe_atlas::Capture,
};
use crate::{
    Environment, Error, Sky, Sun, Surroundings,
    error::Warnings,
    gpu::{Binding, Bindings, Recorder, Records, ShaderInputs, test_layout},
    render::camera::{Frustum, PlacedCamera},
    scene::Hierarchy,
};

/// The screen has this many along each axis.
const PROBE_REGIONS: u32 = 16;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct MapPlace {
    corner: Vec2,
    layer: f32,
    scale: f32,
}

impl MapPlace {
    fn of(capture: &Capture) -> Self {
        let corner = capture.corner().as_vec3();
        Self {
            corner: corner.truncate(),
            layer: corner.z,
            scale: capture.scale,
        }
    }
}

/// See `probe_at`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ProbeRecord {
    axes: [Vec4; 3],
    center: Vec3,
    fade: f32,
    map: MapPlace,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ReflectionsUniform {
    environment: MapPlace,
    turn: Vec2,
    texel: Vec2,
    to_sun: Vec3,
    sun_radius: f32,
    sun_disc: Vec3,
    environment_side: f32,
    probe_regions: u32,
    _padding: [u32; 3],
}

test_layout!(map_layout: MapPlace = "MapPlace" in "background" => corner layer scale);
test_layout!(reflections_layout: ReflectionsUniform = "Reflections" in "background" => environment turn texel to_sun
    sun_radius sun_disc environment_side probe_regions);

/// What surfaces reflect, for all views.
#[derive(Default)]
pub(crate) struct Reflections {
    environment: Option<Environment>,
    environments: Environments,
    pub probes: Probes,
}

/// What they reflect in one view.
#[derive(Default)]
pub(crate) struct ViewReflections {
    pub inputs: ShaderInputs,
    pub backdrop: Option<Backdrop>,
    /// The length of the longest list of probes.
    pub most_probes: u64,
}

impl Reflections {
    pub fn read(
        &mut self,
        world: &World,
        hierarchy: &Hierarchy<'_>,
        epoch: u64,
        warnings: &mut Warnings,
    ) {
        self.environment =
            Environment::find(world, hierarchy).filter(|found| is_sound(found, warnings));
        self.environments.begin_frame();
        self.probes.atlas.begin_frame(epoch);
        self.probes.read(world, hierarchy, warnings);
    }

    pub fn prepare(
        &mut self,
        recorder: &mut Recorder<'_>,
        camera: &PlacedCamera,
        uses_probes: bool,
        records: &mut Records,
    ) -> Result<ViewReflections, Error> {
        let (mut uniform, mut view, mut atlas) = (
            ReflectionsUniform::zeroed(),
            ViewReflections::default(),
            None,
        );
        if let Some(environment) = &self.environment {
            let resident = self.environments.get(recorder, &environment.surroundings)?;
            uniform.environment.scale = resident.scale * environment.intensity;
            (uniform.environment_side, atlas) = (
                resident.map.image.size.y as f32,
                Some(resident.map.view.clone()),
            );
            uniform.turn = Vec2::from_angle(environment.rotation);
            (uniform.to_sun, uniform.sun_disc) = sun_disc(environment);
            // A probe leaves out the sun, whose highlight is direct light already.
            uniform.sun_radius = if camera.is_probe { 0.0 } else { Sun::RADIUS };
            view.backdrop = (environment.is_background || camera.is_probe).then(|| Backdrop {
                texture: resident.source.view.clone(),
                environment: environment.clone(),
                panorama: resident.panorama.clone(),
            });
        }

        let Probes {
            placed,
            atlas: probe_atlas,
        } = &mut self.probes;
        let captured = placed
            .iter()
            .filter(|_| uses_probes)
            .filter_map(|probe| Some((probe, MapPlace::of(probe_atlas.captures.get(&probe.key)?))));
        let captured: Vec<_> = captured.collect();
        if let Some(&(_, first)) = captured.first() {
            match &atlas {
                Some(environment) => probe_atlas.show_environment(recorder, environment),
                // Black, but with the integral of the BRDF that every map holds.
                None => {
                    (uniform.environment, uniform.environment_side) = (
                        MapPlace {
                            scale: 0.0,
                            ..first
                        },
                        SMALL_MAP.y as f32,
                    )
                }
            }
            atlas = probe_atlas
                .texture
                .as_ref()
                .map(|texture| texture.view.clone());
            (uniform.probe_regions, view.most_probes) = list_probes(&captured, camera, records);
        }

        let Some(atlas) = atlas else { return Ok(view) };
        uniform.texel = uvec2(atlas.texture().width(), atlas.texture().height())
            .as_vec2()
            .recip();
        let bindings = Bindings::of(
            "reflections",
            recorder.uniform("the reflections", &uniform)?,
        )
        .with("reflection_atlas", Binding::Filtered(atlas));
        view.inputs = ShaderInputs::new(
            IndirectKey::REFLECTIONS | IndirectKey::REFLECTION_PROBES.when(!captured.is_empty()),
            bindings,
        );
        Ok(view)
    }
}

/// Adds the probes in view, a list of them for each region of the screen, and the regions. Returns
/// the row of the first region, and the length of the longest list.
fn list_probes(
    probes: &[(&PlacedProbe, MapPlace)],
    camera: &PlacedCamera,
    records: &mut Records,
) -> (u32, u64) {
    let mut lists = vec![Vec::new(); PROBE_REGIONS.pow(2) as usize];
    let frustum = Frustum::of(camera);
    for &(
        probe @ &PlacedProbe {
            axes, center, fade, ..
        },
        map,
    ) in probes
        .iter()
        .filter(|(probe, _)| frustum.sees(&probe.bounds()))
    {
        let row = records.append(&[ProbeRecord {
            axes,
            center,
            fade,
            map,
        }]);
        let [first, last] = camera.pixels_of_box(&probe.bounds());
        let region_of = |pixel: UVec2| {
            (pixel * PROBE_REGIONS / camera.size).min(UVec2::splat(PROBE_REGIONS - 1))
        };
        let (first, last) = (region_of(first), region_of(last + 1));
        for region in
            (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| y * PROBE_REGIONS + x))
        {
            lists[region as usize].push(UVec4::X * row);
        }
    }
    let regions: Vec<_> = lists
        .iter()
        .map(|list| uvec4(records.append(list), list.len() as u32, 0, 0))
        .collect();
    (
        records.append(&regions),
        lists
            .iter()
            .map(|list| list.len() as u64)
            .max()
            .unwrap_or(0),
    )
}

fn is_sound(environment: &Environment, warnings: &mut Warnings) -> bool {
    let Environment {
        intensity,
        rotation,
        ..
    } = *environment;
    let is_in_range =
        |Sky {
             haze,
             ground,
             night,
             ..
         }| (0.0..=1.0).contains(&haze) && ground.min(night).min_element() >= 0.0;
    let is_faulty_sky =
        matches!(environment.surroundings, Surroundings::Sky(sky) if !is_in_range(sky));
    let is_sound = !is_faulty_sky
        && intensity >= 0.0
        && rotation.is_finite()
        && environment.radiance(Vec3::NEG_Y).is_finite();
    if !is_sound {
        warnings.report(format_args!(
            "the environment is ignored: it has a value that is out of range or not finite"
        ));
    }
    is_sound
}
