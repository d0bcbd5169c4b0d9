//! Reads the world, once for all views.

use hecs::World;

use crate::{
    Assets, Fog,
    error::Warnings,
    gpu::Gpu,
    render::{
        geometry::{InstanceTable, Meshes, Preload, Reader, Resources},
        indirect::Indirect,
        lights::Lights,
        loader::Loader,
        materials::Materials,
        shadows, volumetrics,
    },
    scene::Hierarchy,
};

/// What all of a renderer's views share, but for the instance tables.
pub(crate) struct Scene {
    pub(super) meshes: Meshes,
    pub(super) materials: Materials,
    pub preload: Preload,
    pub(super) lights: Lights,
    pub indirect: Indirect,
    pub(super) fog: Option<Fog>,
    pub warnings: Warnings,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            meshes: Meshes::default(),
            materials: Materials::new(shadows::shader_trial()),
            preload: Preload::default(),
            lights: Lights::default(),
            indirect: Indirect::default(),
            fog: None,
            warnings: Warnings::default(),
        }
    }
}

/// What is read.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub world: &'a World,
    pub hierarchy: &'a Hierarchy<'a>,
    pub assets: &'a Assets,
}

impl Scene {
    /// How many meshes still lack some of their levels of detail.
    pub fn meshes_waiting(&self) -> usize {
        self.meshes.unsimplified()
    }

    /// Queues a world's meshes and materials, to be sent over the next frames.
    pub fn send_ahead(&mut self, world: &World) {
        self.preload.add(world, |(mesh, material)| {
            self.meshes.has(mesh) && self.materials.has(material)
        });
    }

    pub fn extract(&mut self, gpu: &mut Gpu, source: Source<'_>, table: &mut InstanceTable) {
        let Source {
            world,
            hierarchy,
            assets,
        } = source;
        for parent in hierarchy.broken() {
            self.warnings.report(format_args!(
                "the children of {parent:?} are not drawn: an ancestor is despawned, or they form a cycle"
            ));
        }
        self.fog = volumetrics::read_fog(world, hierarchy, &mut self.warnings);
        self.indirect
            .read(world, hierarchy, gpu.epoch, &mut self.warnings);
        self.lights.read(
            world,
            hierarchy,
            &mut Loader {
                gpu,
                assets,
                warnings: &mut self.warnings,
            },
        );
        self.meshes.forget_stale(assets);
        self.materials.forget_stale(assets);
        self.extract_instances(gpu, source, table, false);
    }

    /// For a warm-up, hidden entities are read too.
    pub fn extract_instances(
        &mut self,
        gpu: &mut Gpu,
        source: Source<'_>,
        table: &mut InstanceTable,
        is_warm_up: bool,
    ) {
        let Source {
            world,
            hierarchy,
            assets,
        } = source;
        let reader = Reader {
            world,
            hierarchy,
            assets,
            bake: self.indirect.bakes.applied(),
            is_warm_up,
        };
        let loader = Loader {
            gpu,
            assets,
            warnings: &mut self.warnings,
        };
        let mut resources = Resources {
            loader,
            meshes: &mut self.meshes,
            materials: &mut self.materials,
        };
        let is_loading = table.update(&reader, &mut resources);
        self.preload.advance(&mut resources);
        self.meshes
            .simplify(gpu, assets, &table.drawables, is_loading);
        table.drawables.adopt_levels(&self.meshes);
        if !self.lights.shadows.is_empty() {
            table.examine(&self.meshes, assets);
        }
    }
}
