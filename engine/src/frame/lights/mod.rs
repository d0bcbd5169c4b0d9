//! Reads the world's lights into arrays that stay on the device, noting only what changed.

mod data;
mod lamps;
mod patterns;
mod records;

pub(crate) use data::{Arms, Light, LightLook, LightPlace, Shape, Special};
use glam::{Vec3, Vec4};
use hecs::{Entity, World};
use lampwick_shaders::Variant;
use rayon::prelude::*;
pub(crate) use records::bits;
use rustc_hash::FxHashMap;

use self::lamps::{Lamp, Report, at_least_zero, radiance};
use crate::{
    AmbientLight, Cookie, DirectionalLight, Hidden, Layers, Parent, Placement, PointLight, RectLight, SpotLight,
    TubeLight,
    error::Warnings,
    frame::Source,
    gpu::Mirror,
    scene::{Hierarchy, InBake},
};

/// The lights in one unit of parallel work, and of upload.
const CHUNK: usize = 2048;

/// The directional lights, then the point lights, the spots, the tubes and the rectangles.
pub(crate) struct Lights {
    pub places: Mirror<LightPlace>,
    pub looks: Mirror<LightLook>,
    pub suns: Vec<Entity>,
    pub ambient: Vec3,
    pub special: Vec<Special>,
    pub patterns: patterns::Patterns,
    pub record_rows: usize,
    pub variant: Variant,
}

impl Default for Lights {
    fn default() -> Self {
        Self {
            places: Mirror::buffer("the lights' places", wgpu::BufferUsages::STORAGE),
            looks: Mirror::buffer("the lights", wgpu::BufferUsages::STORAGE),
            suns: Vec::new(),
            ambient: Vec3::ZERO,
            special: Vec::new(),
            patterns: Default::default(),
            record_rows: 0,
            variant: Variant::empty(),
        }
    }
}

impl Lights {
    pub fn count(&self) -> usize {
        self.places.items().len()
    }

    pub fn get(&self, slot: usize) -> Light {
        Light { place: self.places.items()[slot], look: self.looks.items()[slot] }
    }

    pub fn read<T: Placement>(&mut self, source: &Source<'_, T>, warnings: &mut Warnings) {
        puffin::profile_scope!("read lights");
        let &Source { world, hierarchy, .. } = source;
        self.special.clear();
        self.ambient = Vec3::ZERO;
        for (entity, light, parent) in
            &mut world.query::<(Entity, &AmbientLight, Option<&Parent>)>().without::<&Hidden>()
        {
            match radiance(light.color, light.intensity) {
                Some(radiance) => self.ambient += hierarchy.place(None, parent).map_or(Vec3::ZERO, |_| radiance),
                None => report_faulty(warnings, entity.id()),
            }
        }

        let suns = self.read_suns(world, hierarchy, warnings);
        let count = suns.len() + all_live(world).map(|archetype| archetype.len() as usize).sum::<usize>();
        self.places.resized(count);
        self.looks.resized(count);
        for (slot, (sun, is_special)) in suns.iter().enumerate() {
            self.places.update(slot, |place| *place = sun.place);
            self.looks.update(slot, |look| *look = sun.look.keeping_record(look, *is_special));
        }
        let slot = self.read_locals::<T, PointLight>(world, hierarchy, suns.len(), warnings);
        let slot = self.read_locals::<T, SpotLight>(world, hierarchy, slot, warnings);
        let slot = self.read_locals::<T, TubeLight>(world, hierarchy, slot, warnings);
        self.read_locals::<T, RectLight>(world, hierarchy, slot, warnings);
        self.read_patterns(source, warnings);
        self.assign_records();
    }

    fn read_suns<T: Placement>(
        &mut self,
        world: &World,
        hierarchy: &Hierarchy<'_, T>,
        warnings: &mut Warnings,
    ) -> Vec<(Light, bool)> {
        self.suns.clear();
        let mut suns = Vec::new();
        let query = world.query::<(Entity, &DirectionalLight, Option<&T>, Option<&Parent>, Option<&Layers>)>();
        for (entity, sun, local, parent, layers) in &mut query.without::<hecs::Or<&Hidden, &InBake>>() {
            let Some(matrix) = hierarchy.place(local, parent) else { continue };
            let Some((intensity, to_light)) = radiance(sun.color, sun.intensity).zip(matrix.z_axis.try_normalize())
            else {
                report_faulty(warnings, entity.id());
                continue;
            };
            if intensity == Vec3::ZERO {
                continue;
            }
            let layers = hierarchy.layers(layers, parent).unwrap_or(Layers::ALL);
            let is_special = sun.cast_shadows || layers != Layers::ALL || world.satisfies::<&Cookie>(entity);
            if is_special {
                self.special.push(Special {
                    slot: suns.len(),
                    identity: (entity.id(), Shape::Directional),
                    falloff: Vec3::Z,
                    cast_shadows: sun.cast_shadows,
                    radius: at_least_zero(sun.angular_radius).min(1.0),
                    arms: [Vec3::ZERO; 2],
                    range: f32::INFINITY,
                    layers,
                });
            }
            let place = LightPlace { position: to_light.into(), range: 0.0 };
            suns.push((Light { place, look: LightLook { intensity, record: 0, cone: Vec4::W } }, is_special));
            self.suns.push(entity);
        }
        suns
    }

    /// Reads one kind of light into the slots from `first` on, and returns the slot after them.
    fn read_locals<T: Placement, L: Lamp>(
        &mut self,
        world: &World,
        hierarchy: &Hierarchy<'_, T>,
        mut first: usize,
        warnings: &mut Warnings,
    ) -> usize {
        for archetype in live::<L>(world) {
            let columns =
                (archetype.get::<&L>(), archetype.get::<&T>(), archetype.get::<&Parent>(), archetype.get::<&Layers>());
            let (lamps, locals, parents, masks) = (
                columns.0.as_deref().unwrap_or_default(),
                columns.1.as_deref(),
                columns.2.as_deref(),
                columns.3.as_deref(),
            );
            let has_pattern = patterns::are_on(archetype, L::SHAPE);
            let (ids, slots, count) = (archetype.ids(), first..first + lamps.len(), self.count());
            let places = self.places.resized(count)[slots.clone()].par_chunks_mut(CHUNK);
            let looks = self.looks.resized(count)[slots.clone()].par_chunks_mut(CHUNK);
            let read_chunk = |(chunk, (places, looks)): (usize, (&mut [LightPlace], &mut [LightLook]))| {
                let mut report = Report::default();
                for (index, (place, look)) in (chunk * CHUNK..).zip(places.iter_mut().zip(looks)) {
                    let parent = parents.map(|all| &all[index]);
                    let matrix = hierarchy.place(locals.map(|all| &all[index]), parent);
                    let layers = hierarchy.layers(masks.map(|all| &all[index]), parent).unwrap_or(Layers::ALL);
                    report.read(&lamps[index], (matrix, layers, has_pattern), (first + index, ids[index]), place, look);
                }
                report
            };
            for report in places.zip(looks).enumerate().map(read_chunk).collect::<Vec<_>>() {
                self.places.touch(report.moved);
                self.looks.touch(report.changed);
                self.special.extend(report.special);
                report.faulty.into_iter().for_each(|id| report_faulty(warnings, id));
            }
            first = slots.end;
        }
        first
    }

    fn assign_records(&mut self) {
        let flags = |special: &Special| {
            let shadows = if special.is_sun() { Variant::SUN_SHADOWS } else { Variant::LOCAL_SHADOWS };
            shadows.when(special.cast_shadows)
                | Variant::CLASSIC_FALLOFF.when(special.falloff != Vec3::Z)
                | Variant::AREA_LIGHTS.when(special.has_surface())
                | Variant::LAYERS.when(special.layers != Layers::ALL)
        };
        self.variant = self.special.iter().map(flags).collect::<Variant>() | Variant::SUNS.when(!self.suns.is_empty());
        self.variant |= Variant::PATTERNS.when(self.patterns.row_count() > 0);
        let prefix = records::prefix_rows(self.variant);
        // Row zero means "no record".
        self.record_rows = 1;
        for special in &self.special {
            self.record_rows += prefix;
            self.looks.update(special.slot, |look| look.record = self.record_rows as u32);
            self.record_rows += super::shadows::record_rows(special);
        }
        self.record_rows += self.patterns.row_count();
    }

    /// The entities of some slots, which must be in order.
    pub fn entities(&self, world: &World, slots: &[usize]) -> Vec<Entity> {
        let mut query = world.query::<Entity>();
        let by_id: FxHashMap<u32, Entity> = query.iter().map(|entity| (entity.id(), entity)).collect();
        let locals = all_live(world).flat_map(hecs::Archetype::ids).map(|id| by_id[id]);
        let mut wanted = slots.iter().peekable();
        let all = self.suns.iter().copied().chain(locals);
        all.enumerate().filter_map(|(slot, entity)| wanted.next_if_eq(&&slot).map(|_| entity)).collect()
    }
}

/// The archetypes of the lights of one kind that aren't left out.
fn live<L: Lamp>(world: &World) -> impl Iterator<Item = &hecs::Archetype> {
    world
        .archetypes()
        .filter(|archetype| archetype.has::<L>() && !archetype.has::<Hidden>() && !archetype.has::<InBake>())
}

/// Those of every kind, in the order of their slots.
fn all_live(world: &World) -> impl Iterator<Item = &hecs::Archetype> {
    live::<PointLight>(world)
        .chain(live::<SpotLight>(world))
        .chain(live::<TubeLight>(world))
        .chain(live::<RectLight>(world))
}

fn report_faulty(warnings: &mut Warnings, id: u32) {
    warnings
        .report(format_args!("the light of entity {id} is left out: it has a value that is negative or not finite"));
}
