//! Reads the world's lights into arrays that stay on the device, noting only what changed.

use std::{f32::consts::PI, ops::Range};

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3, Vec4};
use hecs::{Component, Entity, World};
use lampwick_shaders::Variant;
use rayon::prelude::*;

use crate::{
    AmbientLight, DirectionalLight, Falloff, Hidden, Parent, Placement, PointLight, SpotLight,
    error::Warnings,
    gpu::Mirror,
    scene::{Hierarchy, InBake},
};

/// Stands for an infinite range. Its square is still finite.
const FARTHEST: f32 = 1e18;
/// The lights in one unit of parallel work, and of upload.
const CHUNK: usize = 2048;

/// See `lights.wesl`. A light that is off, hidden or faulty is all zeros.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(crate) struct LightPlace {
    pub position: Vec3,
    pub range: f32,
}

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(crate) struct LightLook {
    pub intensity: Vec3,
    pub record: u32,
    pub cone: Vec4,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Light {
    pub place: LightPlace,
    pub look: LightLook,
}

/// A light that needs a record: one that casts shadows or has the classic falloff.
pub(crate) struct Special {
    pub slot: usize,
    /// The entity's id and the kind of light, which stay the same from frame to frame.
    pub identity: (u32, Shape),
    pub falloff: Vec3,
    pub cast_shadows: bool,
    /// In metres, or in radians for a directional light.
    pub radius: f32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Directional,
    Point,
    Spot,
}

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

impl LightLook {
    /// Records are assigned afterwards, and mostly to the same rows as before.
    fn keeping_record(self, old: &Self, is_special: bool) -> Self {
        Self { record: if is_special { old.record } else { 0 }, ..self }
    }
}

/// What was found in one chunk of lights.
#[derive(Default)]
struct Report {
    moved: Range<usize>,
    changed: Range<usize>,
    special: Vec<Special>,
    faulty: Vec<u32>,
}

impl Report {
    #[inline(always)]
    fn read<L: Lamp>(
        &mut self,
        lamp: &L,
        matrix: Option<Affine3A>,
        (slot, id): (usize, u32),
        place: &mut LightPlace,
        look: &mut LightLook,
    ) {
        let (bulb, mut new) = (lamp.bulb(), Light::zeroed());
        let falloff = match bulb.falloff {
            Falloff::Physical => Some(Vec3::Z),
            Falloff::Classic { constant, linear, quadratic } => radiance(Vec3::new(constant, linear, quadratic), 1.0),
        };
        if let Some(matrix) = matrix {
            let is_placed = matrix.translation.is_finite() && bulb.range >= 0.0;
            match (radiance(bulb.color, bulb.intensity), lamp.cone(&matrix), falloff) {
                (Some(intensity), Some(cone), Some(falloff)) if is_placed => {
                    if intensity != Vec3::ZERO && bulb.range > 0.0 {
                        let is_special = bulb.cast_shadows || falloff != Vec3::Z;
                        // Culling can use a cone only if it is narrower than a hemisphere.
                        let range = bulb.range.min(FARTHEST) * if cone.w < 0.0 { -1.0 } else { 1.0 };
                        new.place = LightPlace { position: matrix.translation.into(), range };
                        new.look = LightLook { intensity, record: 0, cone }.keeping_record(look, is_special);
                        if is_special {
                            let (cast_shadows, radius) = (bulb.cast_shadows, at_least_zero(bulb.radius).min(FARTHEST));
                            self.special.push(Special {
                                slot,
                                identity: (id, L::SHAPE),
                                falloff,
                                cast_shadows,
                                radius,
                            });
                        }
                    }
                }
                _ => self.faulty.push(id),
            }
        }
        replace(place, new.place, slot, &mut self.moved);
        replace(look, new.look, slot, &mut self.changed);
    }
}

#[inline(always)]
fn replace<T: Pod>(old: &mut T, new: T, slot: usize, changed: &mut Range<usize>) {
    if bytemuck::bytes_of(old) != bytemuck::bytes_of(&new) {
        *old = new;
        *changed = if changed.end == 0 { slot } else { changed.start }..slot + 1;
    }
}

/// A point or spot light.
trait Lamp: Component {
    const SHAPE: Shape;
    fn bulb(&self) -> PointLight;
    /// `LightLook::cone`, or `None` if it is faulty.
    fn cone(&self, matrix: &Affine3A) -> Option<Vec4>;
}

impl Lamp for PointLight {
    const SHAPE: Shape = Shape::Point;

    fn bulb(&self) -> PointLight {
        *self
    }

    fn cone(&self, _matrix: &Affine3A) -> Option<Vec4> {
        Some(Vec4::W)
    }
}

impl Lamp for SpotLight {
    const SHAPE: Shape = Shape::Spot;

    fn bulb(&self) -> PointLight {
        let Self { color, intensity, range, radius, falloff, cast_shadows, .. } = *self;
        PointLight { color, intensity, range, radius, falloff, cast_shadows }
    }

    #[inline(always)]
    fn cone(&self, matrix: &Affine3A) -> Option<Vec4> {
        let [inner, outer] = [self.inner_angle, self.outer_angle].map(|angle| angle.clamp(0.0, PI).cos());
        let scale = 1.0 / (inner - outer).max(1e-3);
        Some(matrix.z_axis.try_normalize()?.extend(-outer) * scale).filter(|cone| cone.is_finite() && !inner.is_nan())
    }
}

/// `None` unless it is finite and not negative.
#[inline(always)]
fn radiance(color: Vec3, intensity: f32) -> Option<Vec3> {
    let product = color.to_vec3a() * intensity;
    (product.cmpge(glam::Vec3A::ZERO) & product.cmple(glam::Vec3A::splat(1e30))).all().then(|| product.into())
}

/// Zero for NaN too.
fn at_least_zero(value: f32) -> f32 {
    value.max(0.0)
}

fn report_faulty(warnings: &mut Warnings, id: u32) {
    warnings
        .report(format_args!("the light of entity {id} is left out: it has a value that is negative or not finite"));
}
