//! Reads the world's lights into arrays that stay on the device, noting only what changed.

use std::borrow::Cow;

use glam::Vec3;
use hecs::{Entity, World};
use lampwick_shaders::{LightKey, ShadowKey};

use super::{
    ExtendedLight, FarLights, Light, LightParams, LightPosition,
    locals::{self, LocalsReader},
    patterns::{PatternRecord, Patterns},
    records::LightExtension,
    run::{Run, Shown},
};
use crate::{
    AmbientLight, DirectionalLight, Hidden, Layers, Parent,
    error::Warnings,
    gpu::{Gpu, Mirror, Records, table},
    render::loader::Loader,
    scene::{Hierarchy, Luminaire, for_each_local_type, radiance},
};

/// The directional lights, and then each local type's.
pub(crate) struct Lights {
    pub(super) positions: Mirror<LightPosition>,
    pub(super) params: Mirror<LightParams>,
    pub(super) suns: Vec<Entity>,
    /// No light before this slot has a cone.
    pub(super) first_cone: usize,
    pub(super) ambient: Vec3,
    pub extended: Vec<ExtendedLight>,
    pub(super) patterns: Patterns,
    pub(super) runs: Vec<Run>,
    pub far: FarLights,
    pub key: LightKey,
    /// The kinds of shadow that they ask for.
    pub shadows: ShadowKey,
}

impl Default for Lights {
    fn default() -> Self {
        Self {
            positions: Mirror::buffer("the lights' positions", wgpu::BufferUsages::STORAGE),
            params: Mirror::buffer("the lights", wgpu::BufferUsages::STORAGE),
            suns: Vec::new(),
            first_cone: 0,
            ambient: Vec3::ZERO,
            extended: Vec::new(),
            patterns: Patterns::default(),
            runs: Vec::new(),
            far: FarLights::default(),
            key: LightKey::empty(),
            shadows: ShadowKey::empty(),
        }
    }
}

impl Lights {
    pub fn count(&self) -> usize {
        self.positions.items().len()
    }

    pub fn sun_count(&self) -> usize {
        self.suns.len()
    }

    pub fn get(&self, slot: usize) -> Light {
        Light {
            position: self.positions.items()[slot],
            params: self.params.items()[slot],
        }
    }

    /// The tree, if it has any lights and the device has room for it.
    pub fn tree(&self, gpu: &Gpu) -> Option<&FarLights> {
        let room = match gpu.can_compute() {
            true => gpu
                .buffer_limit(wgpu::BufferUsages::STORAGE)
                .min(table::most_bytes(gpu)),
            false => table::most_bytes(gpu),
        };
        let bytes = self.far.bytes() + self.extension_bytes() as u64;
        Some(&self.far).filter(|far| !far.tree.nodes.is_empty() && bytes < room / 4 * 3)
    }

    pub fn local_positions(&self) -> &[LightPosition] {
        &self.positions.items()[self.suns.len()..]
    }

    /// The same, with no range for those that are left to the tree.
    pub fn listed_positions(&self, uses_tree: bool) -> Cow<'_, [LightPosition]> {
        let mut positions = Cow::Borrowed(self.local_positions());
        for index in (0..positions.len())
            .filter(|index| uses_tree && self.far.holds(self.suns.len() + index))
        {
            positions.to_mut()[index].range = 0.0;
        }
        positions
    }

    /// The most that any one buffer would have to hold of them.
    pub fn largest_buffer(&self) -> usize {
        size_of_val(self.params.items()).max(self.extension_bytes())
    }

    fn extension_bytes(&self) -> usize {
        // A shadow's record takes about as much again as its light's extension.
        self.extended.len()
            * size_of::<LightExtension>()
            * if self.shadows.is_empty() { 1 } else { 3 }
    }

    pub fn read(&mut self, world: &World, hierarchy: &Hierarchy<'_>, loader: &mut Loader<'_>) {
        puffin::profile_scope!("read lights");
        self.extended.clear();
        self.patterns.begin_frame();
        self.read_ambient(world, hierarchy, loader.warnings);
        let suns = self.read_suns(world, hierarchy, loader.warnings);
        self.patterns
            .read::<DirectionalLight>(&mut self.extended, world, hierarchy, loader);

        let (local_count, run_count) = locals::count(world);
        self.positions.resized(suns.len() + local_count);
        self.params.resized(suns.len() + local_count);
        self.runs.resize_with(run_count, Run::default);
        for (slot, sun) in suns.iter().enumerate() {
            // Suns come first, so their extensions are known already.
            let extension = self
                .extended
                .binary_search_by_key(&slot, |light| light.slot)
                .map_or(0, |index| index as u32 + 1);
            self.positions
                .update(slot, |position| *position = sun.position);
            self.params.update(slot, |params| {
                *params = LightParams {
                    extension,
                    ..sun.params
                }
            });
        }
        self.first_cone = self.count();
        for_each_local_type(&mut LocalsReader {
            next_slot: suns.len(),
            next_run: 0,
            lights: self,
            world,
            hierarchy,
            loader,
        });
        self.number_extensions();
        self.update_tree();
    }

    fn read_ambient(&mut self, world: &World, hierarchy: &Hierarchy<'_>, warnings: &mut Warnings) {
        self.ambient = Vec3::ZERO;
        for (entity, light, parent) in &mut world
            .query::<(Entity, &AmbientLight, Option<&Parent>)>()
            .without::<&Hidden>()
        {
            match radiance(light.color, light.intensity) {
                Some(radiance) => self.ambient += radiance * f32::from(hierarchy.shows(parent)),
                None => report_faulty(warnings, entity),
            }
        }
    }

    /// Every pixel walks every sun, so those that are off get no slot.
    fn read_suns(
        &mut self,
        world: &World,
        hierarchy: &Hierarchy<'_>,
        warnings: &mut Warnings,
    ) -> Vec<Light> {
        self.suns.clear();
        let mut suns = Vec::new();
        for (entity, light, transform, parent, layers, has_pattern) in
            &mut world.query::<Shown<'_, DirectionalLight>>()
        {
            let Some(matrix) = hierarchy.aim((entity, transform), parent) else {
                continue;
            };
            match Luminaire::of(light, &matrix) {
                Some(sun) if sun.is_on() => {
                    let layers = hierarchy.layers(layers, parent).unwrap_or(Layers::ALL);
                    self.extended.extend(ExtendedLight::of(
                        &sun,
                        suns.len(),
                        entity,
                        layers,
                        has_pattern,
                    ));
                    suns.push(Light::new(&sun));
                    self.suns.push(entity);
                }
                Some(_) => {}
                None => report_faulty(warnings, entity),
            }
        }
        suns
    }

    fn number_extensions(&mut self) {
        (self.key, self.shadows) = (
            LightKey::SUNS.when(!self.suns.is_empty()),
            ShadowKey::empty(),
        );
        let (mut sun_shadows, mut local_shadows) = (0, 0);
        for (extension, light) in (1..).zip(&mut self.extended) {
            self.params
                .update(light.slot, |params| params.extension = extension);
            if light.cast_shadows {
                let (count, kind) = if light.is_sun() {
                    (&mut sun_shadows, ShadowKey::SUN_SHADOWS)
                } else {
                    (&mut local_shadows, ShadowKey::LOCAL_SHADOWS)
                };
                *count += 1;
                (light.shadow, self.shadows) = (*count, self.shadows | kind);
            }
            self.key |= LightKey::CLASSIC_FALLOFF.when(light.falloff != Vec3::Z)
                | LightKey::AREA_LIGHTS.when(light.has_surface)
                | LightKey::LAYERS.when(light.layers != Layers::ALL)
                | LightKey::PATTERNS.when(light.pattern.is_some());
        }
    }

    /// A view's records start with these: the extensions, and then the patterns.
    pub fn records(&self) -> Records {
        let rows = |bytes: usize| (bytes / 16) as u32;
        let first_pattern = rows(size_of::<LightExtension>() * (1 + self.extended.len()));
        let pattern_row = |index| first_pattern + index * rows(size_of::<PatternRecord>());
        let mut records = Records::default();
        records.append(&[LightExtension::plain()]);
        for light in &self.extended {
            records.append(&[light.record(light.pattern.map_or(0, pattern_row))]);
        }
        records.append(&self.patterns.records());
        records
    }
}

pub(super) fn report_faulty(warnings: &mut Warnings, entity: Entity) {
    warnings.report(format_args!(
        "the light of entity {} is left out: it has a value that is negative or not finite",
        entity.id()
    ));
}
