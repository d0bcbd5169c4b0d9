use std::{fmt, sync::Arc};

use hecs::{Entity, EntityBuilder, World};

use super::{
    node::Light,
    template::{Skeleton, Template},
};
use crate::scene::{
    Animator, Appearance, Assets, Clip, Handle, Material, Mesh, Parent, Skin, Texture, Transform,
};

/// A [`Model`](crate::Model) whose assets are in a store, ready to be spawned any number of times.
pub struct Prefab {
    pub(super) primitives: Vec<(Handle<Mesh>, Handle<Material>)>,
    pub(super) materials: Vec<Handle<Material>>,
    pub(super) textures: Vec<Handle<Texture>>,
    pub(super) template: Template,
    pub(super) clips: Arc<[Arc<Clip>]>,
}

/// The cameras of a spawned model, in the order of the file's nodes. Its root has this if it has
/// any.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelCameras(pub Vec<Entity>);

/// Marks a model's light whose shadows the file turns off, so that a game that turns on the others'
/// can leave it out. The renderer reads only the light's own `cast_shadows`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shadowless;

impl Prefab {
    /// Spawns the file's default scene under a new root entity, which it returns.
    ///
    /// Each node is an entity with a [`Transform`], a [`Parent`] and whatever else the node has. A
    /// mesh of several primitives or instances gets a child for each. The root has an [`Animator`]
    /// if there are clips, and [`ModelCameras`]. [`despawn_tree`](crate::despawn_tree) removes it
    /// all.
    pub fn spawn(&self, world: &mut World, transform: Transform) -> Entity {
        puffin::profile_function!();
        let root = world.spawn((transform,));
        let entities = self.spawn_parts(world, root);
        let Template {
            cameras,
            skeletons,
            skinned,
            morphed,
            ..
        } = &self.template;

        for &(part, camera) in cameras {
            attach(world, entities[part], camera);
        }
        let skin = |Skeleton {
                        joints,
                        inverse_binds,
                    }: &Skeleton| Skin {
            joints: joints.iter().map(|&joint| entities[joint]).collect(),
            inverse_binds: inverse_binds.clone(),
        };
        let skins: Vec<Skin> = skeletons.iter().map(skin).collect();
        for &(part, skeleton) in skinned {
            attach(world, entities[part], skins[skeleton].clone());
        }
        for (parts, weights) in morphed.values() {
            entities[parts.clone()]
                .iter()
                .for_each(|&entity| attach(world, entity, weights.clone()));
        }

        if !cameras.is_empty() {
            attach(
                world,
                root,
                ModelCameras(cameras.iter().map(|&(part, _)| entities[part]).collect()),
            );
        }
        if !self.clips.is_empty() {
            attach(world, root, Animator::new(self.clips.clone(), entities));
        }
        root
    }

    /// The file's animations, in the order that [`Animator::play`] counts them.
    pub fn clips(&self) -> &[Arc<Clip>] {
        &self.clips
    }

    /// Frees its meshes, materials and textures. Copies that are still spawned draw nothing.
    pub fn remove_from(&self, assets: &mut Assets) {
        self.primitives
            .iter()
            .for_each(|&(mesh, _)| drop(assets.remove(mesh)));
        self.materials
            .iter()
            .for_each(|&material| _ = assets.remove(material));
        self.textures
            .iter()
            .for_each(|&texture| drop(assets.remove(texture)));
    }

    fn spawn_parts(&self, world: &mut World, root: Entity) -> Vec<Entity> {
        let Template { parts, lights, .. } = &self.template;
        let mut builder = EntityBuilder::new();
        let entities = parts.iter().map(|part| {
            builder.add(part.transform).add(Parent(root));
            if let Some(name) = &part.name {
                builder.add(name.clone());
            }
            if let Some(primitive) = part.primitive {
                builder.add_bundle(self.primitives[primitive as usize]);
                if let Some(cast_shadows) = part.cast_shadows {
                    builder.add(Appearance {
                        cast_shadows,
                        ..Default::default()
                    });
                }
            }
            if let Some(light) = part.light.map(|light| lights[light as usize]) {
                match part
                    .cast_shadows
                    .map_or(light, |cast_shadows| light.with_shadows(cast_shadows))
                {
                    Light::Directional(light) => builder.add(light),
                    Light::Point(light) => builder.add(light),
                    Light::Spot(light) => builder.add(light),
                };
                if part.cast_shadows == Some(false) {
                    builder.add(Shadowless);
                }
            }
            world.spawn(builder.build())
        });
        let entities: Vec<Entity> = entities.collect();

        // A node may come before its parent, so parents are set once all exist.
        let mut parents = world.view_mut::<&mut Parent>();
        for (part, &entity) in parts.iter().zip(&entities) {
            if let Some(index) = part.parent
                && let Some(parent) = parents.get_mut(entity)
            {
                parent.0 = entities[index as usize];
            }
        }
        entities
    }
}

impl fmt::Debug for Prefab {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prefab")
            .field("entities", &self.template.parts.len())
            .finish_non_exhaustive()
    }
}

fn attach(world: &mut World, entity: Entity, component: impl hecs::Component) {
    world
        .insert_one(entity, component)
        .expect("the entity was just spawned");
}
