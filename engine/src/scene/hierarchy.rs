//! Resolves parents, and what entities take from them. This is the one place where transforms are
//! read.

use glam::{Affine3A, Mat3A, Quat};
use hecs::{Entity, World};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Appearance, DrawDistance, DrawRange, Hidden, Layers, Parent, Placement, Transform,
    placement::{Placements, Placer},
};

/// From an entity's space to the world's, through all of its ancestors.
///
/// `None` if the entity or an ancestor doesn't exist, or if its parents form a cycle.
pub fn world_matrix(world: &World, entity: Entity) -> Option<Affine3A> {
    world_matrix_with::<Transform>(world, entity)
}

/// As [`world_matrix`], for entities that are placed by a `T`. [`place_by`](crate::place_by) says
/// that once for all.
pub fn world_matrix_with<T: Placement>(world: &World, entity: Entity) -> Option<Affine3A> {
    Hierarchy::above(world, Placer::by::<T>(), [entity]).matrix(entity)
}

/// As [`world_matrix`], for many entities: every chain of ancestors is walked once, and not for
/// each of them.
pub fn world_matrices(world: &World) -> impl Fn(Entity) -> Option<Affine3A> {
    let hierarchy = Hierarchy::new(world, Placer::default());
    move |entity| hierarchy.matrix(entity)
}

/// What finds an entity's place within its parent: the game's own component or, failing that, its
/// `Transform`, which is what the nodes of a model have.
pub(crate) type Local<'a> = (Entity, Option<&'a Transform>);

#[derive(Clone, Copy)]
struct Node {
    matrix: Affine3A,
    /// Those of the matrix, without any scale that would flatten them.
    axes: Mat3A,
    hidden: bool,
    layers: Option<Layers>,
    appearance: Option<Appearance>,
    range: Option<DrawRange>,
}

impl Node {
    const ROOT: Self = Self {
        matrix: Affine3A::IDENTITY,
        axes: Mat3A::IDENTITY,
        hidden: false,
        layers: None,
        appearance: None,
        range: None,
    };

    /// From a node within its parent to the same within the world.
    fn under(self, parent: Self) -> Self {
        let matrix = parent.matrix * self.matrix;
        let origin = matrix.translation.into();
        Self {
            matrix,
            range: (self.range.map(|own| DrawRange { origin, ..own })).or(parent.range),
            axes: parent.axes * self.axes,
            hidden: parent.hidden || self.hidden,
            layers: self.layers.or(parent.layers),
            appearance: self.appearance.or(parent.appearance),
        }
    }

    #[inline(always)]
    fn aim(&self, child: Affine3A) -> Affine3A {
        Affine3A {
            matrix3: self.axes * child.matrix3,
            translation: self.matrix.transform_point3a(child.translation),
        }
    }
}

/// The world matrices of a world's parents. Leaves, which may number millions, are placed on
/// demand.
pub(crate) struct Hierarchy<'w> {
    world: &'w World,
    own: Option<Box<dyn Placements + 'w>>,
    /// `None` where the chain of ancestors is broken.
    nodes: FxHashMap<Entity, Option<Node>>,
    /// Whether any node has each of these. Most worlds then save a lookup for each leaf.
    has_layers: bool,
    has_appearances: bool,
    has_ranges: bool,
}

impl<'w> Hierarchy<'w> {
    pub fn new(world: &'w World, placer: Placer) -> Self {
        let mut last = None;
        let mut parents = world.query::<&Parent>();
        // Siblings usually lie together, so most lookups can be skipped.
        Self::above(
            world,
            placer,
            parents
                .iter()
                .map(|parent| parent.0)
                .filter(|&parent| last.replace(parent) != Some(parent)),
        )
    }

    /// One that knows only these entities and their ancestors.
    pub fn above(
        world: &'w World,
        placer: Placer,
        entities: impl IntoIterator<Item = Entity>,
    ) -> Self {
        let mut this = Self {
            world,
            own: placer.open(world),
            nodes: FxHashMap::default(),
            has_layers: false,
            has_appearances: false,
            has_ranges: false,
        };
        let components = world.view::<(
            Local<'_>,
            Option<&Parent>,
            Option<&Hidden>,
            Option<&Layers>,
            Option<&Appearance>,
            Option<&DrawDistance>,
        )>();
        let mut chain = Vec::new();
        for start in entities {
            let mut next = Some(start);
            let mut above = loop {
                let Some(entity) = next else {
                    break Some(Node::ROOT);
                };
                if let Some(&known) = this.nodes.get(&entity) {
                    break known;
                }
                // Broken until proven otherwise, which is also what a cycle finds.
                this.nodes.insert(entity, None);
                let Some((local, parent, hidden, layers, appearance, distance)) =
                    components.get(entity)
                else {
                    break None;
                };
                this.has_layers |= layers.is_some();
                this.has_appearances |= appearance.is_some();
                this.has_ranges |= distance.is_some();
                let (matrix, layers, appearance) = (
                    this.local_matrix(local),
                    layers.copied(),
                    appearance.copied(),
                );
                let axes = this.unflattened(matrix, local).matrix3;
                chain.push((
                    entity,
                    Node {
                        matrix,
                        axes,
                        hidden: hidden.is_some(),
                        layers,
                        appearance,
                        range: distance.map(|&distance| DrawRange {
                            distance,
                            origin: matrix.translation.into(),
                        }),
                    },
                ));
                next = parent.map(|parent| parent.0);
            };
            while let Some((entity, node)) = chain.pop() {
                above = above.map(|parent| node.under(parent));
                this.nodes.insert(entity, above);
            }
        }
        this
    }

    #[inline(always)]
    fn local_matrix(&self, (entity, transform): Local<'_>) -> Affine3A {
        match (
            self.own.as_ref().and_then(|own| own.matrix(entity)),
            transform,
        ) {
            (Some(matrix), _) => matrix,
            (None, Some(transform)) => transform.matrix(),
            (None, None) => Affine3A::IDENTITY,
        }
    }

    /// The same matrix, but unscaled if its scale leaves nothing of an axis, so that it still says
    /// which way things face.
    #[inline(always)]
    fn unflattened(&self, mut matrix: Affine3A, (entity, transform): Local<'_>) -> Affine3A {
        const LEAST_SCALE: f32 = 1e-6;
        if [matrix.x_axis, matrix.y_axis, matrix.z_axis]
            .iter()
            .any(|axis| axis.length_squared() < LEAST_SCALE * LEAST_SCALE)
        {
            let own = self.own.as_ref().and_then(|own| own.orientation(entity));
            matrix.matrix3 = Mat3A::from_quat(
                own.or(transform.map(Transform::orientation))
                    .unwrap_or(Quat::IDENTITY),
            );
        }
        matrix
    }

    #[inline(always)]
    fn shown(&self, parent: &Parent) -> Option<&Node> {
        self.nodes
            .get(&parent.0)?
            .as_ref()
            .filter(|node| !node.hidden)
    }

    /// Any entity's transform and its parent, hidden or not.
    fn look_up(&self, entity: Entity) -> Option<(Option<Transform>, Option<&Node>)> {
        let components = self.world.entity(entity).ok()?;
        let parent = match components.get::<&Parent>() {
            Some(parent) => Some(self.nodes.get(&parent.0)?.as_ref()?),
            None => None,
        };
        Some((components.get::<&Transform>().as_deref().copied(), parent))
    }

    /// The world matrix of any entity, hidden or not.
    pub fn matrix(&self, entity: Entity) -> Option<Affine3A> {
        if let Some(node) = self.nodes.get(&entity) {
            return node.as_ref().map(|node| node.matrix);
        }
        let (transform, parent) = self.look_up(entity)?;
        let local = self.local_matrix((entity, transform.as_ref()));
        Some(parent.map_or(local, |parent| parent.matrix * local))
    }

    /// The world matrix of an entity with these components, unless an ancestor hides it.
    #[inline(always)]
    pub fn place(&self, local: Local<'_>, parent: Option<&Parent>) -> Option<Affine3A> {
        self.siblings().place(local, parent)
    }

    /// As [`Self::matrix`], for a light or a camera. No scale of zero, its own or an ancestor's,
    /// flattens its axes.
    pub fn aimed_matrix(&self, entity: Entity) -> Option<Affine3A> {
        let (transform, parent) = self.look_up(entity)?;
        let local = self.aim((entity, transform.as_ref()), None)?;
        Some(parent.map_or(local, |parent| parent.aim(local)))
    }

    /// As [`Self::place`], in the same way.
    #[inline(always)]
    pub fn aim(&self, local: Local<'_>, parent: Option<&Parent>) -> Option<Affine3A> {
        self.siblings().aim(local, parent)
    }

    /// For placing many entities in a row.
    #[inline(always)]
    pub fn siblings(&self) -> Siblings<'_> {
        Siblings {
            hierarchy: self,
            last: None,
        }
    }

    /// Whether no ancestor hides an entity with this parent.
    pub fn shows(&self, parent: Option<&Parent>) -> bool {
        parent.is_none_or(|parent| self.shown(parent).is_some())
    }

    /// The layers of an entity with these components, if it or an ancestor has any.
    #[inline(always)]
    pub fn layers(&self, own: Option<&Layers>, parent: Option<&Parent>) -> Option<Layers> {
        own.copied().or_else(|| {
            self.nodes
                .get(&parent.filter(|_| self.has_layers)?.0)?
                .as_ref()?
                .layers
        })
    }

    /// The appearance of an entity with these components, if it or an ancestor has one.
    #[inline(always)]
    pub fn appearance<'a>(
        &'a self,
        own: Option<&'a Appearance>,
        parent: Option<&Parent>,
    ) -> Option<&'a Appearance> {
        own.or_else(|| {
            self.nodes
                .get(&parent.filter(|_| self.has_appearances)?.0)?
                .as_ref()?
                .appearance
                .as_ref()
        })
    }

    /// The draw range of an entity with these components and this world matrix, if it or an
    /// ancestor has one.
    #[inline(always)]
    pub fn range(
        &self,
        own: Option<&DrawDistance>,
        matrix: &Affine3A,
        parent: Option<&Parent>,
    ) -> Option<DrawRange> {
        let origin = matrix.translation.into();
        own.map(|&distance| DrawRange { distance, origin })
            .or_else(|| {
                self.nodes
                    .get(&parent.filter(|_| self.has_ranges)?.0)?
                    .as_ref()?
                    .range
            })
    }

    /// Parents that are despawned, or whose own ancestry is broken or circular.
    pub fn broken(&self) -> FxHashSet<Entity> {
        self.nodes
            .iter()
            .filter(|(_, node)| node.is_none())
            .map(|(&entity, _)| entity)
            .collect()
    }
}

/// It remembers the last parent, since siblings usually lie together.
pub(crate) struct Siblings<'a> {
    pub hierarchy: &'a Hierarchy<'a>,
    last: Option<(Entity, Option<&'a Node>)>,
}

impl<'a> Siblings<'a> {
    #[inline(always)]
    fn shown(&mut self, parent: &Parent) -> Option<&'a Node> {
        match self.last {
            Some((entity, node)) if entity == parent.0 => node,
            _ => self.last.insert((parent.0, self.hierarchy.shown(parent))).1,
        }
    }

    /// As [`Hierarchy::place`].
    #[inline(always)]
    pub fn place(&mut self, local: Local<'_>, parent: Option<&Parent>) -> Option<Affine3A> {
        let local = self.hierarchy.local_matrix(local);
        let Some(parent) = parent else {
            return Some(local);
        };
        Some(self.shown(parent)?.matrix * local)
    }

    /// As [`Hierarchy::aim`].
    #[inline(always)]
    pub fn aim(&mut self, local: Local<'_>, parent: Option<&Parent>) -> Option<Affine3A> {
        let local = self
            .hierarchy
            .unflattened(self.hierarchy.local_matrix(local), local);
        let Some(parent) = parent else {
            return Some(local);
        };
        Some(self.shown(parent)?.aim(local))
    }
}
