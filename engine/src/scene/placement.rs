//! Lets a game place its entities by a transform type of its own.

use std::any::TypeId;

use glam::{Affine3A, Mat3, Quat, Vec3};
use hecs::{Entity, ViewBorrow, World};

use super::Transform;

/// A component that places an entity. Implement it for a game's own transform type, and name that
/// to [`place_by`]. Entities without one are then placed by their [`Transform`].
pub trait Placement: hecs::Component {
    /// From the entity's space to its parent's, or to the world's if it has no parent.
    fn matrix(&self) -> Affine3A;

    /// Its rotation alone. Lights and cameras go by this where a scale of zero has flattened the
    /// matrix.
    ///
    /// By default it is worked out from the axes that are left, which is exact while there are two.
    fn orientation(&self) -> Quat {
        let Mat3 {
            x_axis,
            y_axis,
            z_axis,
        } = self.matrix().matrix3.into();
        let [x, y, z] = [x_axis, y_axis, z_axis].map(Vec3::normalize_or_zero);
        let back = z.try_normalize().or(x.cross(y).try_normalize());
        let back = back
            .or((x + y)
                .try_normalize()
                .map(|left| left.any_orthonormal_vector()))
            .unwrap_or(Vec3::Z);
        let right = x
            .reject_from_normalized(back)
            .try_normalize()
            .or(y.cross(back).try_normalize());
        let right = right.unwrap_or(Quat::from_rotation_arc(Vec3::Z, back) * Vec3::X);
        Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back))
    }
}

impl Placement for Transform {
    #[inline]
    fn matrix(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    #[inline]
    fn orientation(&self) -> Quat {
        self.rotation
    }
}

/// Has all of Lampwick place a world's entities by their `T`: frames, bakes,
/// [`world_matrix`](crate::world_matrix) and the rest. Entities without one are placed by their
/// [`Transform`].
///
/// The choice is kept on an entity of its own, so call this again after `World::clear`.
///
/// ```
/// use lampwick::{Placement, glam::{Affine3A, Vec3}, hecs::World, place_by, world_matrix};
///
/// struct Position(Vec3);
///
/// impl Placement for Position {
///     fn matrix(&self) -> Affine3A {
///         Affine3A::from_translation(self.0)
///     }
/// }
///
/// let mut world = World::new();
/// place_by::<Position>(&mut world);
/// let crate_ = world.spawn((Position(Vec3::X),));
/// assert_eq!(world_matrix(&world, crate_).unwrap().translation.x, 1.0);
/// ```
pub fn place_by<T: Placement>(world: &mut World) {
    let placer = Placer::by::<T>();
    match world.query_mut::<&mut Placer>().into_iter().next() {
        Some(chosen) => *chosen = placer,
        None => _ = world.spawn((placer,)),
    }
}

/// Reads a game's own placements, whatever their type. By default it is that which the world names,
/// if any.
#[derive(Clone, Copy, Default)]
pub(crate) struct Placer(Option<Opener>);

type Opener = for<'w> fn(&'w World) -> Box<dyn Placements + 'w>;

impl Placer {
    /// `Transform` is read in any case, so asking for that leaves the choice to the world.
    pub fn by<T: Placement>() -> Self {
        fn open<T: Placement>(world: &World) -> Box<dyn Placements + '_> {
            Box::new(world.view::<&T>())
        }
        Self((TypeId::of::<T>() != TypeId::of::<Transform>()).then_some(open::<T>))
    }

    pub fn open(self, world: &World) -> Option<Box<dyn Placements + '_>> {
        Some(self
            .0
            .or_else(|| world.query::<&Self>().iter().next()?.0)?(
            world
        ))
    }
}

pub(crate) trait Placements: Sync {
    fn matrix(&self, entity: Entity) -> Option<Affine3A>;
    fn orientation(&self, entity: Entity) -> Option<Quat>;
}

impl<T: Placement> Placements for ViewBorrow<'_, &T> {
    fn matrix(&self, entity: Entity) -> Option<Affine3A> {
        self.get(entity).map(T::matrix)
    }

    fn orientation(&self, entity: Entity) -> Option<Quat> {
        self.get(entity).map(T::orientation)
    }
}
