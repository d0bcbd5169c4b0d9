//! Reads the world's lights into arrays that stay on the device, noting only what changed.

mod data;
mod lamps;

pub(crate) use data::{Light, LightLook, LightPlace, Shape, Special};
use glam::{Vec3, Vec4};
use hecs::{Entity, World};
use lampwick_shaders::Variant;
use rayon::prelude::*;

use self::lamps::{Lamp, Report, at_least_zero, radiance};
use crate::{
    AmbientLight, DirectionalLight, Hidden, Parent, Placement, PointLight, SpotLight,
    error::Warnings,
    gpu::Mirror,
    scene::{Hierarchy, InBake},
};

/// The lights in one unit of parallel work, and of upload.
const CHUNK: usize = 2048;

/// The directional lights, then the point lights, then the spots.
pub(crate) struct Lights {
    pub places: Mirror<LightPlace>,
    pub looks: Mirror<LightLook>,
    pub suns: Vec<Entity>,
    pub ambient: Vec3,
    pub special: Vec<Special>,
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

    pub fn read<T: Placement>(&mut self, world: &World, hierarchy: &Hierarchy<'_, T>, warnings: &mut Warnings) {
        puffin::profile_scope!("read lights");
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
        let locals = live::<T, PointLight>(hierarchy).chain(live::<T, SpotLight>(hierarchy));
        let count = suns.len() + locals.map(|archetype| archetype.len() as usize).sum::<usize>();
        self.places.resized(count);
        self.looks.resized(count);
        for (slot, (sun, is_special)) in suns.iter().enumerate() {
            self.places.update(slot, |place| *place = sun.place);
            self.looks.update(slot, |look| *look = sun.look.keeping_record(look, *is_special));
        }
        let first_spot = self.read_locals::<T, PointLight>(hierarchy, suns.len(), warnings);
        self.read_locals::<T, SpotLight>(hierarchy, first_spot, warnings);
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
        let mut query = world.query::<(Entity, &DirectionalLight, Option<&T>, Option<&Parent>)>().without::<LeftOut>();
        for (entity, sun, local, parent) in &mut query {
            let Some(matrix) = hierarchy.place(local, parent) else { continue };
            let Some((intensity, to_light)) = radiance(sun.color, sun.intensity).zip(matrix.z_axis.try_normalize())
            else {
                report_faulty(warnings, entity.id());
                continue;
            };
            if intensity == Vec3::ZERO {
                continue;
            }
            if sun.cast_shadows {
                let (identity, radius) =
                    ((entity.id(), Shape::Directional), at_least_zero(sun.angular_radius).min(1.0));
                self.special.push(Special { slot: suns.len(), identity, falloff: Vec3::Z, cast_shadows: true, radius });
            }
            let place = LightPlace { position: to_light.into(), range: 0.0 };
            suns.push((Light { place, look: LightLook { intensity, record: 0, cone: Vec4::W } }, sun.cast_shadows));
            self.suns.push(entity);
        }
        suns
    }

    /// Reads one kind of light into the slots from `first` on, and returns the slot after them.
    fn read_locals<T: Placement, L: Lamp>(
        &mut self,
        hierarchy: &Hierarchy<'_, T>,
        mut first: usize,
        warnings: &mut Warnings,
    ) -> usize {
        for archetype in live::<T, L>(hierarchy) {
            let columns = (archetype.get::<&L>(), archetype.get::<&T>(), archetype.get::<&Parent>());
            let (lamps, locals, parents) =
                (columns.0.as_deref().unwrap_or_default(), columns.1.as_deref(), columns.2.as_deref());
            let (ids, slots, count) = (archetype.ids(), first..first + lamps.len(), self.count());
            let places = self.places.resized(count)[slots.clone()].par_chunks_mut(CHUNK);
            let looks = self.looks.resized(count)[slots.clone()].par_chunks_mut(CHUNK);
            let read_chunk = |(chunk, (places, looks)): (usize, (&mut [LightPlace], &mut [LightLook]))| {
                let mut report = Report::default();
                for (index, (place, look)) in (chunk * CHUNK..).zip(places.iter_mut().zip(looks)) {
                    let matrix = hierarchy.place(locals.map(|all| &all[index]), parents.map(|all| &all[index]));
                    report.read(&lamps[index], matrix, (first + index, ids[index]), place, look);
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
        // Row zero means "no record".
        self.record_rows = 1;
        self.variant = Variant::SUNS.when(!self.suns.is_empty());
        for special in &self.special {
            self.looks.update(special.slot, |look| look.record = self.record_rows as u32);
            self.record_rows += super::shadows::record_rows(special);
            let shadows =
                if special.identity.1 == Shape::Directional { Variant::SUN_SHADOWS } else { Variant::LOCAL_SHADOWS };
            self.variant |=
                shadows.when(special.cast_shadows) | Variant::CLASSIC_FALLOFF.when(special.falloff != Vec3::Z);
        }
    }

    /// The entities of some slots, which must be in order.
    pub fn entities(&self, world: &World, slots: &[usize]) -> Vec<Entity> {
        let mut points = world.query::<Entity>().with::<&PointLight>().without::<LeftOut>();
        let mut spots = world.query::<Entity>().with::<&SpotLight>().without::<LeftOut>();
        let all = self.suns.iter().copied().chain(points.iter()).chain(spots.iter());
        let mut wanted = slots.iter().peekable();
        all.enumerate().filter_map(|(slot, entity)| wanted.next_if_eq(&&slot).map(|_| entity)).collect()
    }
}

type LeftOut<'a> = hecs::Or<&'a Hidden, &'a InBake>;

/// The archetypes of the lights of one kind that aren't left out.
fn live<'w, T: Placement, L: Lamp>(hierarchy: &Hierarchy<'w, T>) -> impl Iterator<Item = &'w hecs::Archetype> {
    hierarchy.shown::<L>().filter(|archetype| !archetype.has::<InBake>())
}

fn report_faulty(warnings: &mut Warnings, id: u32) {
    warnings
        .report(format_args!("the light of entity {id} is left out: it has a value that is negative or not finite"));
}
