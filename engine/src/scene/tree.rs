//! Parenting, hiding and naming entities, and despawning a tree of them.

use std::sync::Arc;

use hecs::{Entity, World};

/// How deep a tree may be before its children are sorted by their parents.
const QUICK_GENERATIONS: usize = 24;

/// Makes an entity's transform relative to another's, and hides it when that one is hidden.
///
/// An entity whose parent was despawned, or that is its own ancestor, is not drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parent(pub Entity);

/// Hides a mesh or a light, and all of its descendants.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hidden;

/// An entity's name, such as that of the glTF node that it came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name(pub Arc<str>);

/// Despawns an entity and all of its descendants.
///
/// A game may give any entity a [`Parent`] at any time, so this looks at all that have one. To
/// remove many trees, [`despawn_trees`] does that only once.
pub fn despawn_tree(world: &mut World, root: Entity) {
    despawn_trees(world, [root]);
}

/// Despawns these entities and all of their descendants.
pub fn despawn_trees(world: &mut World, roots: impl IntoIterator<Item = Entity>) {
    let mut doomed: Vec<Entity> = roots.into_iter().collect();
    // A few passes, each for one generation, are much quicker than sorting all children by their
    // parents.
    for _ in 0..QUICK_GENERATIONS {
        doomed.sort_unstable();
        doomed.iter().for_each(|&entity| _ = world.despawn(entity));
        let (Some(first), Some(last)) = (
            doomed.iter().map(|it| it.id()).min(),
            doomed.iter().map(|it| it.id()).max(),
        ) else {
            return;
        };
        let mut children = Vec::new();
        for (child, Parent(parent)) in world.query_mut::<(Entity, &Parent)>() {
            if (first..=last).contains(&parent.id()) && doomed.binary_search(parent).is_ok() {
                children.push(child);
            }
        }
        doomed = children;
    }
    let mut links: Vec<_> = world
        .query_mut::<(&Parent, Entity)>()
        .into_iter()
        .map(|(parent, child)| (parent.0, child))
        .collect();
    links.sort_unstable();
    while let Some(entity) = doomed.pop() {
        // Only the first time succeeds, which ends a cycle.
        if world.despawn(entity).is_ok() {
            let children = links[links.partition_point(|&(parent, _)| parent < entity)..].iter();
            doomed.extend(
                children
                    .take_while(|&&(parent, _)| parent == entity)
                    .map(|&(_, child)| child),
            );
        }
    }
}
