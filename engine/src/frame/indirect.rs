//! Gathers what `indirect.wesl` reads: the environment, the probes near the camera, and ambient occlusion.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, Vec3, Vec4, uvec2};
use lampwick_shaders::Variant;
use wgpu::{TextureFormat, TextureUsages, TextureView};

use super::{PlacedProbe, Source};
use crate::{
    Environment, Error, Panorama, Placement, Sky, Sun, Surroundings,
    error::Warnings,
    gpu::{Binding, Image, Mirror, Recorder},
    resident::{ReflectionMap, ReflectionMaps},
};

/// With the environment's map, these fill the 2048 rows that WebGL2 promises.
const MOST_PROBES: usize = 12;

/// See `reflections.wesl`, for this and the next two.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct MapPlace {
    pub corner: Vec2,
    pub side: f32,
    pub scale: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct ProbeUniform {
    pub axes: [Vec4; 3],
    pub center: Vec3,
    pub fade: f32,
    pub map: MapPlace,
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
    pub probe_count: u32,
    pub probes: [ProbeUniform; MOST_PROBES],
}

/// One frame's indirect light.
#[derive(Default)]
pub(crate) struct Indirect<'a> {
    /// The maps that shading reads, each with its corner in the atlas. The environment's is the first.
    pub maps: Vec<(&'a ReflectionMap, UVec2)>,
    pub has_environment: bool,
    /// Where the maps are copied to, if there are several.
    pub atlas: Option<TextureView>,
    pub backdrop: Option<Backdrop<'a>>,
    pub occlusion: Option<TextureView>,
    /// The uniform and the atlas.
    pub reflections: Option<[Binding; 2]>,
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
        let maps = &*maps;
        if let Some((environment, resident)) = environment.zip(maps.environments.first()) {
            uniform.environment = indirect.add(&resident.map, UVec2::ZERO, environment.intensity);
            (uniform.turn, indirect.has_environment) = (Vec2::from_angle(environment.rotation), true);
            // A probe leaves out the sun, whose highlight is direct light already.
            ((uniform.to_sun, uniform.sun_disc), uniform.sun_radius) =
                (sun_disc(&environment), if lens.is_probe { 0.0 } else { Sun::RADIUS });
            let (texture, panorama) = (&resident.map.source.view, &resident.panorama);
            let is_shown = environment.is_background || lens.is_probe;
            indirect.backdrop = is_shown.then_some(Backdrop { texture, environment, panorama });
        }
        if effects.reflection_probes {
            let mut probes = PlacedProbe::all(world, hierarchy, warnings);
            probes.sort_by_key(|probe| probe.rank(lens));
            probes.truncate(MOST_PROBES);
            // In a steady order, the atlas changes only when the choice does.
            probes.sort_by_key(|probe| probe.key);
            indirect.add_probes(&probes, maps, &mut uniform);
        }

        let Some(&(first, _)) = indirect.maps.first() else { return Ok(indirect) };
        if indirect.maps.len() > 1 {
            let ends = indirect.maps.iter().map(|(map, corner)| corner + map.tiles.image.size);
            let image = Image::new(ends.fold(UVec2::ONE, UVec2::max), ReflectionMap::FORMAT, TextureUsages::COPY_DST);
            indirect.atlas = Some(recorder.texture("the reflection atlas", image)?);
        }
        let atlas = indirect.atlas.as_ref().unwrap_or(&first.tiles.view);
        uniform.texel = uvec2(atlas.texture().width(), atlas.texture().height()).as_vec2().recip();
        self.0.set(&[uniform]);
        indirect.reflections = Some([self.0.upload(recorder)?, Binding::Filtered(atlas.clone())]);
        Ok(indirect)
    }
}

impl<'a> Indirect<'a> {
    fn add(&mut self, map: &'a ReflectionMap, corner: UVec2, intensity: f32) -> MapPlace {
        self.maps.push((map, corner));
        MapPlace { corner: corner.as_vec2(), side: map.tiles.image.size.y as f32, scale: map.scale * intensity }
    }

    /// They go two abreast, below the environment.
    fn add_probes(&mut self, probes: &[PlacedProbe], maps: &'a ReflectionMaps, uniform: &mut ReflectionsUniform) {
        let top = uvec2(0, uniform.environment.side as u32);
        for &PlacedProbe { key, center, axes, fade } in probes {
            let (Some(map), index) = (maps.probes.get(&key), uniform.probe_count) else { continue };
            let map = self.add(map, top + uvec2(index % 2, index / 2) * ReflectionMap::SMALL, 1.0);
            uniform.probes[index as usize] = ProbeUniform { axes, center, fade, map };
            (uniform.probe_count, self.has_probes) = (index + 1, true);
        }
        if !self.has_environment {
            // Black, but with the integral of the BRDF that every map holds.
            uniform.environment = MapPlace { scale: 0.0, ..uniform.probes[0].map };
        }
    }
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
