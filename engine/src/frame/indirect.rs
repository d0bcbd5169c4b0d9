//! Gathers what `indirect.wesl` reads: the environment, the probes in view, and ambient occlusion.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, UVec4, Vec2, Vec3, uvec2, uvec4};
use lampwick_shaders::Variant;
use wgpu::{TextureFormat, TextureUsages, TextureView};

use super::{Lens, PlacedProbe, Source, lights::bits};
use crate::{
    Environment, Error, Panorama, Placement, Sky, Sun, Surroundings,
    error::Warnings,
    gpu::{Binding, Image, Mirror, Recorder},
    resident::{Capture, ReflectionMap, ReflectionMaps, Step, prefilter},
};

/// See `reflections.wesl`, for this and the two structs below.
const PROBE_REGIONS: u32 = 16;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct MapPlace {
    pub corner: Vec2,
    pub layer: f32,
    pub scale: f32,
}

impl MapPlace {
    fn of(capture: &Capture) -> Self {
        let corner = capture.corner().as_vec3();
        Self { corner: corner.truncate(), layer: corner.z, scale: capture.scale }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct ReflectionsUniform {
    pub environment: MapPlace,
    pub turn: Vec2,
    pub texel: Vec2,
    pub to_sun: Vec3,
    pub sun_radius: f32,
    pub sun_disc: Vec3,
    pub environment_side: f32,
    pub probe_regions: u32,
    pub _end: [u32; 3],
}

/// One frame's indirect light.
#[derive(Default)]
pub(crate) struct Indirect<'a> {
    pub backdrop: Option<Backdrop<'a>>,
    pub occlusion: Option<TextureView>,
    /// The uniform and the atlas.
    pub reflections: Option<[Binding; 2]>,
    /// The length of the longest list of probes.
    pub most_probes: u64,
    has_probes: bool,
}

/// The environment, as the background.
pub(crate) struct Backdrop<'a> {
    pub texture: &'a TextureView,
    environment: Environment,
    panorama: &'a Panorama,
}

impl Backdrop<'_> {
    /// The twin of `background.wesl`, before exposure.
    pub fn radiance(&self, direction: Vec3) -> Vec3 {
        let (to_sun, disc) = sun_disc(&self.environment);
        let is_sun = direction.distance(to_sun) < Sun::RADIUS && direction.y > 0.0;
        self.panorama.radiance(self.environment.unturned(direction)) * self.environment.intensity
            + disc * f32::from(is_sun)
    }
}

fn sun_disc(environment: &Environment) -> (Vec3, Vec3) {
    let Surroundings::Sky(sky) = environment.surroundings else { return Default::default() };
    sky.sun.map(|sun| (sun.direction, sky.disc(sun) * environment.intensity)).unwrap_or_default()
}

impl Indirect<'_> {
    pub fn variant(&self) -> Variant {
        Variant::REFLECTIONS.when(self.reflections.is_some())
            | Variant::REFLECTION_PROBES.when(self.has_probes)
            | Variant::SCREEN_OCCLUSION.when(self.occlusion.is_some())
    }
}

pub(super) struct IndirectPlan(Mirror<ReflectionsUniform>);

impl Default for IndirectPlan {
    fn default() -> Self {
        Self(Mirror::buffer("the reflections", wgpu::BufferUsages::UNIFORM))
    }
}

impl IndirectPlan {
    pub fn prepare<'a, T: Placement>(
        &mut self,
        recorder: &mut Recorder<'_>,
        source: &Source<'_, T>,
        (maps, warnings): (&'a mut ReflectionMaps, &mut Warnings),
        records: &mut Vec<UVec4>,
    ) -> Result<Indirect<'a>, Error> {
        let &Source { world, hierarchy, lens, settings, .. } = source;
        let (effects, mut indirect) = (settings.effects_in_use(), Indirect::default());
        if effects.ambient_occlusion.is_some() {
            let image = Image::new((lens.size + 1) / 2, TextureFormat::Rg16Float, TextureUsages::RENDER_ATTACHMENT);
            indirect.occlusion = Some(recorder.texture("ambient occlusion", image)?);
        }

        let mut uniform = ReflectionsUniform::zeroed();
        let environment = Environment::find(world, hierarchy).filter(|found| is_sound(found, warnings));
        if let Some(environment) = &environment {
            maps.keep_environment(recorder.gpu, &environment.surroundings)?;
        }
        let ReflectionMaps { environments, probes: atlas, .. } = maps;
        let mut shown = None;
        if let Some((environment, resident)) = environment.zip(environments.first_mut()) {
            let map = &mut resident.map;
            if map.filtered.replace(recorder.gpu.epoch) != Some(recorder.gpu.epoch) {
                prefilter(recorder, Step::FromPanorama, &map.source.view, &map.tiles.view)?;
            }
            uniform.environment.scale = map.scale * environment.intensity;
            (uniform.environment_side, shown) = (map.tiles.image.size.y as f32, Some(map.tiles.view.clone()));
            uniform.turn = Vec2::from_angle(environment.rotation);
            // A probe leaves out the sun, whose highlight is direct light already.
            ((uniform.to_sun, uniform.sun_disc), uniform.sun_radius) =
                (sun_disc(&environment), if lens.is_probe { 0.0 } else { Sun::RADIUS });
            let (texture, panorama) = (&resident.map.source.view, &resident.panorama);
            let is_shown = environment.is_background || lens.is_probe;
            indirect.backdrop = is_shown.then_some(Backdrop { texture, environment, panorama });
        }
        let probes = if effects.reflection_probes { PlacedProbe::all(world, hierarchy, warnings) } else { Vec::new() };
        let place = |probe: PlacedProbe| atlas.captures.get(&probe.key).map(|capture| (probe, MapPlace::of(capture)));
        let probes: Vec<_> = probes.into_iter().filter_map(place).collect();
        if let Some(&(_, first)) = probes.first() {
            match &shown {
                Some(environment) => atlas.show_environment(recorder, environment),
                // Black, but with the integral of the BRDF that every map holds.
                None => {
                    uniform.environment = MapPlace { scale: 0.0, ..first };
                    uniform.environment_side = ReflectionMap::SMALL.y as f32;
                }
            }
            shown = atlas.texture.as_ref().map(|texture| texture.view.clone());
            uniform.probe_regions = records.len() as u32;
            (indirect.most_probes, indirect.has_probes) = (list_probes(&probes, lens, records), true);
        }

        let Some(atlas) = shown else { return Ok(indirect) };
        uniform.texel = uvec2(atlas.texture().width(), atlas.texture().height()).as_vec2().recip();
        self.0.set(&[uniform]);
        indirect.reflections = Some([self.0.upload(recorder)?, Binding::Filtered(atlas)]);
        Ok(indirect)
    }
}

/// Adds the regions of the screen, the probes in view and each region's list of them. Returns the longest's length.
fn list_probes(probes: &[(PlacedProbe, MapPlace)], lens: &Lens, records: &mut Vec<UVec4>) -> u64 {
    let (regions, mut lists) = (records.len(), vec![Vec::new(); PROBE_REGIONS.pow(2) as usize]);
    records.resize(regions + lists.len(), UVec4::ZERO);
    for (probe, map) in probes.iter().filter(|(probe, _)| lens.sees_box(&probe.bounds())) {
        let [first, last] = lens.pixels_of_box(&probe.bounds());
        let region_of = |pixel: UVec2| (pixel * PROBE_REGIONS / lens.size).min(UVec2::splat(PROBE_REGIONS - 1));
        let (first, last) = (region_of(first), region_of(last + 1));
        for region in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| y * PROBE_REGIONS + x)) {
            lists[region as usize].push(UVec4::X * records.len() as u32);
        }
        let [x, y, z] = probe.axes;
        records.extend([x, y, z, probe.center.extend(probe.fade), bytemuck::cast(*map)].map(bits));
    }
    for (region, list) in (regions..).zip(&lists) {
        records[region] = uvec4(records.len() as u32, list.len() as u32, 0, 0);
        records.extend(list);
    }
    lists.iter().map(|list| list.len() as u64).max().unwrap_or(0)
}

fn is_sound(environment: &Environment, warnings: &mut Warnings) -> bool {
    let Environment { intensity, rotation, .. } = *environment;
    let is_in_range =
        |Sky { haze, ground, night, .. }| (0.0..=1.0).contains(&haze) && ground.min(night).min_element() >= 0.0;
    let is_faulty_sky = matches!(environment.surroundings, Surroundings::Sky(sky) if !is_in_range(sky));
    let is_sound =
        !is_faulty_sky && intensity >= 0.0 && rotation.is_finite() && environment.radiance(Vec3::NEG_Y).is_finite();
    if !is_sound {
        warnings.report(format_args!("the environment is ignored: it has a value that is out of range or not finite"));
    }
    is_sound
}
