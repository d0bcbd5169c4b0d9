//! What a scene fills and a renderer draws.

mod shadows;

use lampwick::{
    Assets, Camera, Settings, Transform,
    hecs::{Component, Entity, World},
};
use rayon::prelude::*;
pub(crate) use shadows::Shadows;

/// A world, its assets, and how it would like to be seen.
pub struct Stage {
    /// Every mesh, light and camera.
    pub world: World,
    /// What their handles name.
    pub assets: Assets,
    /// The camera to look through.
    pub camera: Entity,
    /// The settings that a view starts with.
    pub settings: Settings,
    /// Whether the lights are of unknown strength, so that the exposure has to be measured.
    pub needs_metering: bool,
    /// Whether a window should give up resolution to keep its frame rate.
    pub adapts_resolution: bool,
}

impl Default for Stage {
    /// A world that holds only a camera.
    fn default() -> Self {
        let mut world = World::new();
        let camera = world.spawn((Transform::IDENTITY, Camera::default()));
        let (assets, settings) = (Assets::new(), Settings::default());
        Self {
            world,
            assets,
            camera,
            settings,
            needs_metering: false,
            adapts_resolution: false,
        }
    }
}

impl Stage {
    /// Changes an entity's component, if it has one.
    pub fn edit<T: Component>(&mut self, entity: Entity, change: impl FnOnce(&mut T)) {
        if let Ok(component) = self.world.query_one_mut::<&mut T>(entity) {
            change(component);
        }
    }

    /// Takes a component from every entity that has it.
    pub fn remove_all<T: Component>(&mut self) {
        let owners: Vec<_> = self
            .world
            .query_mut::<Entity>()
            .with::<&T>()
            .into_iter()
            .collect();
        for entity in owners {
            self.world.remove_one::<T>(entity).ok();
        }
    }

    /// Changes the camera.
    pub fn edit_camera(&mut self, change: impl FnOnce(&mut Camera)) {
        self.edit(self.camera, change);
    }

    /// Moves an entity.
    pub fn place(&mut self, entity: Entity, transform: Transform) {
        self.edit(entity, |old| *old = transform);
    }

    /// Moves every entity that has a `T`. It walks hecs's columns on all cores, since there may be
    /// millions.
    pub fn move_all<T: Component>(&mut self, place: impl Fn(&T, &mut Transform) + Sync) {
        /// Fewer than this are moved sooner than another thread wakes.
        const BATCH: usize = 16_384;
        for archetype in self.world.archetypes() {
            let Some((movers, mut transforms)) =
                archetype.get::<&T>().zip(archetype.get::<&mut Transform>())
            else {
                continue;
            };
            movers
                .par_chunks(BATCH)
                .zip(transforms.par_chunks_mut(BATCH))
                .for_each(|(movers, transforms)| {
                    for (mover, transform) in movers.iter().zip(transforms) {
                        place(mover, transform);
                    }
                });
        }
    }
}
