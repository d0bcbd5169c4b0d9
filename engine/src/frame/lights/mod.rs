//! Reads the world's lights into arrays that stay on the device, noting only what changed.

mod data;
mod locals;
mod order;
mod patterns;
mod records;
mod run;

pub(crate) use data::{Light, LightLook, LightPlace, Special};
use glam::Vec3;
use hecs::{Entity, World};
use lampwick_shaders::Variant;
pub(crate) use records::{MOST_CASCADES, bits};

pub(crate) use crate::scene::Shape;
use crate::{
    AmbientLight, Cookie, DirectionalLight, Hidden, Layers, Parent, Placement,
    error::Warnings,
    frame::Source,
    gpu::Mirror,
    scene::{Hierarchy, InBake, Local, Luminaire, radiance},
};

/// The directional lights, then the point lights, the spots, the tubes and the rectangles.
pub(crate) struct Lights {
    pub places: Mirror<LightPlace>,
    pub looks: Mirror<LightLook>,
    pub suns: Vec<Entity>,
    pub ambient: Vec3,
    pub special: Vec<Special>,
    pub patterns: patterns::Patterns,
    runs: Vec<run::Run>,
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
            runs: Vec::new(),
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
                Some(radiance) => self.ambient += radiance * f32::from(hierarchy.shows(parent)),
                None => report_faulty(warnings, entity.id()),
            }
        }

        let suns = self.read_suns(world, hierarchy, warnings);
        let count = suns.len() + locals::count(world);
        self.places.resized(count);
        self.looks.resized(count);
        for (slot, sun) in suns.iter().enumerate() {
            self.places.update(slot, |place| *place = sun.place);
            // Records are assigned afterwards, and mostly to the same rows as before.
            self.looks.update(slot, |look| *look = LightLook { record: sun.look.record * look.record, ..sun.look });
        }
        self.read_locals(world, hierarchy, warnings);
        self.read_patterns(source, warnings);
        self.assign_records();
    }

    fn read_suns<T: Placement>(
        &mut self,
        world: &World,
        hierarchy: &Hierarchy<'_, T>,
        warnings: &mut Warnings,
    ) -> Vec<Light> {
        self.suns.clear();
        let mut suns = Vec::new();
        let query = world.query::<(Entity, &DirectionalLight, Local<'_, T>, Option<&Parent>, Option<&Layers>)>();
        for (entity, sun, local, parent, layers) in &mut query.without::<hecs::Or<&Hidden, &InBake>>() {
            let Some(matrix) = hierarchy.aim(local, parent) else { continue };
            let Some(sun) = Luminaire::of(sun, &matrix) else {
                report_faulty(warnings, entity.id());
                continue;
            };
            if !sun.is_on() {
                continue;
            }
            let layers = hierarchy.layers(layers, parent).unwrap_or(Layers::ALL);
            let special = Special::of(&sun, (suns.len(), entity.id()), layers, world.satisfies::<&Cookie>(entity));
            suns.push(Light::new(&sun, special.is_some()));
            self.special.extend(special);
            self.suns.push(entity);
        }
        suns
    }

    fn assign_records(&mut self) {
        let flags = |special: &Special| {
            let shadows = if special.is_sun() { Variant::SUN_SHADOWS } else { Variant::LOCAL_SHADOWS };
            shadows.when(special.cast_shadows)
                | Variant::CLASSIC_FALLOFF.when(special.falloff != Vec3::Z)
                | Variant::AREA_LIGHTS.when(special.has_surface)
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
            self.record_rows += records::rows_from_head(special);
        }
        self.record_rows += self.patterns.row_count();
    }
}

fn report_faulty(warnings: &mut Warnings, id: u32) {
    warnings
        .report(format_args!("the light of entity {id} is left out: it has a value that is negative or not finite"));
}
