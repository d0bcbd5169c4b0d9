//! Parenting and hiding. This is the one place where transforms are read.

use std::{marker::PhantomData, sync::Arc};

use glam::{Affine3A, Mat3A, Quat};
use hecs::{Entity, World};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Appearance, Layers, Placement, Transform};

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

/// From an entity's space to the world's, through all of its ancestors' [`Transform`]s.
///
/// `None` if the entity or an ancestor doesn't exist, or if its parents form a cycle.
pub fn world_matrix(world: &World, entity: Entity) -> Option<Affine3A> {
    world_matrix_with::<Transform>(world, entity)
}

/// As [`world_matrix`], for entities that are placed by a `T`.
pub fn world_matrix_with<T: Placement>(world: &World, entity: Entity) -> Option<Affine3A> {
    Hierarchy::<T>::of(world, [entity]).matrix(entity)
}

/// As [`world_matrix`], for many entities: every chain of ancestors is walked once, and not for each of them.
pub fn world_matrices(world: &World) -> impl Fn(Entity) -> Option<Affine3A> {
    let hierarchy = Hierarchy::<Transform>::new(world);
    move |entity| hierarchy.matrix(entity)
}

/// Despawns an entity and all of its descendants.
pub fn despawn_tree(world: &mut World, root: Entity) {
    let mut children = FxHashMap::<Entity, Vec<Entity>>::default();
    for (child, parent) in world.query_mut::<(Entity, &Parent)>() {
        children.entry(parent.0).or_default().push(child);
    }
    let mut doomed = vec![root];
    while let Some(entity) = doomed.pop() {
        doomed.extend(children.remove(&entity).unwrap_or_default());
        world.despawn(entity).ok();
    }
}

/// What places an entity within its parent: the game's own component or, failing that, a `Transform`,
/// which is what the nodes of a model have.
pub(crate) type Local<'a, T> = (Option<&'a T>, Option<&'a Transform>);

#[inline(always)]
fn matrix_of<T: Placement>((own, transform): Local<'_, T>) -> Affine3A {
    own.map_or_else(|| transform.map_or(Affine3A::IDENTITY, Transform::matrix), T::matrix)
}

/// The same, but unscaled if its scale leaves nothing of an axis, so that it still says which way things face.
#[inline(always)]
fn aim_of<T: Placement>(local @ (own, transform): Local<'_, T>) -> Affine3A {
    const LEAST_SCALE: f32 = 1e-6;
    let mut matrix = matrix_of(local);
    if [matrix.x_axis, matrix.y_axis, matrix.z_axis]
        .iter()
        .any(|axis| axis.length_squared() < LEAST_SCALE * LEAST_SCALE)
    {
        let rotation = own.map_or_else(|| transform.map_or(Quat::IDENTITY, Transform::orientation), T::orientation);
        matrix.matrix3 = Mat3A::from_quat(rotation);
    }
    matrix
}

#[derive(Clone, Copy)]
struct Node {
    matrix: Affine3A,
    /// Those of the matrix, without any scale that would flatten them.
    axes: Mat3A,
    hidden: bool,
    layers: Option<Layers>,
    appearance: Option<Appearance>,
}

impl Node {
    const ROOT: Self =
        Self { matrix: Affine3A::IDENTITY, axes: Mat3A::IDENTITY, hidden: false, layers: None, appearance: None };

    /// From a node within its parent to the same within the world.
    fn under(self, parent: Self) -> Self {
        Self {
            matrix: parent.matrix * self.matrix,
            axes: parent.axes * self.axes,
            hidden: parent.hidden || self.hidden,
            layers: self.layers.or(parent.layers),
            appearance: self.appearance.or(parent.appearance),
        }
    }

    #[inline(always)]
    fn aim(&self, child: Affine3A) -> Affine3A {
        Affine3A { matrix3: self.axes * child.matrix3, translation: self.matrix.transform_point3a(child.translation) }
    }
}

/// The world matrices of a world's parents. Leaves, which may number millions, are placed on demand.
pub(crate) struct Hierarchy<'w, T> {
    world: &'w World,
    /// `None` where the chain of ancestors is broken.
    nodes: FxHashMap<Entity, Option<Node>>,
    /// Whether any node has layers. Most worlds then save a lookup for each light.
    has_layers: bool,
    /// Likewise for each mesh.
    has_appearances: bool,
    placement: PhantomData<T>,
}

impl<'w, T: Placement> Hierarchy<'w, T> {
    pub fn new(world: &'w World) -> Self {
        let mut last = None;
        let mut parents = world.query::<&Parent>();
        // Siblings usually lie together, so most lookups can be skipped.
        Self::of(world, parents.iter().map(|parent| parent.0).filter(|&parent| last.replace(parent) != Some(parent)))
    }

    fn of(world: &'w World, entities: impl IntoIterator<Item = Entity>) -> Self {
        let mut nodes = FxHashMap::<Entity, Option<Node>>::default();
        let mut query =
            world.query::<(Local<'_, T>, Option<&Parent>, Option<&Hidden>, Option<&Layers>, Option<&Appearance>)>();
        let components = query.view();
        let mut chain = Vec::new();
        for start in entities {
            let mut next = Some(start);
            let mut above = loop {
                let Some(entity) = next else { break Some(Node::ROOT) };
                if let Some(&known) = nodes.get(&entity) {
                    break known;
                }
                // Broken until proven otherwise, which is also what a cycle finds.
                nodes.insert(entity, None);
                let Some((local, parent, hidden, layers, appearance)) = components.get(entity) else { break None };
                let (hidden, layers, appearance) = (hidden.is_some(), layers.copied(), appearance.copied());
                chain.push((
                    entity,
                    Node { matrix: matrix_of(local), axes: aim_of(local).matrix3, hidden, layers, appearance },
                ));
                next = parent.map(|parent| parent.0);
            };
            while let Some((entity, node)) = chain.pop() {
                above = above.map(|parent| node.under(parent));
                nodes.insert(entity, above);
            }
        }
        let has_layers = nodes.values().flatten().any(|node| node.layers.is_some());
        let has_appearances = nodes.values().flatten().any(|node| node.appearance.is_some());
        Self { world, nodes, has_layers, has_appearances, placement: PhantomData }
    }

    /// The world matrix of any entity, hidden or not.
    pub fn matrix(&self, entity: Entity) -> Option<Affine3A> {
        let entity = self.world.entity(entity).ok()?;
        let local = matrix_of((entity.get::<&T>().as_deref(), entity.get::<&Transform>().as_deref()));
        match entity.get::<&Parent>() {
            Some(parent) => Some((*self.nodes.get(&parent.0)?)?.matrix * local),
            None => Some(local),
        }
    }

    /// The world matrix of an entity with these components, unless an ancestor hides it.
    #[inline(always)]
    pub fn place(&self, local: Local<'_, T>, parent: Option<&Parent>) -> Option<Affine3A> {
        let local = matrix_of(local);
        let Some(parent) = parent else { return Some(local) };
        self.nodes.get(&parent.0)?.as_ref().filter(|node| !node.hidden).map(|node| node.matrix * local)
    }

    /// As [`Self::matrix`], for a light or a camera. No scale of zero, its own or an ancestor's, flattens its axes.
    pub fn aimed_matrix(&self, entity: Entity) -> Option<Affine3A> {
        let mut query = self.world.query_one::<(Local<'_, T>, Option<&Parent>)>(entity);
        let (local, parent) = query.get().ok()?;
        let Some(parent) = parent else { return Some(aim_of(local)) };
        Some(self.nodes.get(&parent.0)?.as_ref()?.aim(aim_of(local)))
    }

    /// As [`Self::place`], in the same way.
    #[inline(always)]
    pub fn aim(&self, local: Local<'_, T>, parent: Option<&Parent>) -> Option<Affine3A> {
        let local = aim_of(local);
        let Some(parent) = parent else { return Some(local) };
        self.nodes.get(&parent.0)?.as_ref().filter(|node| !node.hidden).map(|node| node.aim(local))
    }

    /// Whether no ancestor hides an entity with this parent.
    pub fn shows(&self, parent: Option<&Parent>) -> bool {
        self.place((None, None), parent).is_some()
    }

    /// The layers of an entity with these components, if it or an ancestor has any.
    #[inline(always)]
    pub fn layers(&self, own: Option<&Layers>, parent: Option<&Parent>) -> Option<Layers> {
        own.copied().or_else(|| self.nodes.get(&parent.filter(|_| self.has_layers)?.0)?.as_ref()?.layers)
    }

    /// The appearance of an entity with these components, if it or an ancestor has one.
    #[inline(always)]
    pub fn appearance<'a>(&'a self, own: Option<&'a Appearance>, parent: Option<&Parent>) -> Option<&'a Appearance> {
        own.or_else(|| self.nodes.get(&parent.filter(|_| self.has_appearances)?.0)?.as_ref()?.appearance.as_ref())
    }

    /// Parents that are despawned, or whose own ancestry is broken or circular.
    pub fn broken(&self) -> FxHashSet<Entity> {
        self.nodes.iter().filter(|(_, node)| node.is_none()).map(|(&entity, _)| entity).collect()
    }
}
