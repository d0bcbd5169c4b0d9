use glam::{Vec2, Vec3, vec3};
use hecs::World;

use super::{
    DirectionalLight, Hidden, Hierarchy, Local, Panorama, Parent, Placement, Placer, Sky, Sun,
    Transform,
};

/// Light from far away in every direction. It lights and is reflected by every surface, and is the
/// background.
///
/// A world shows one: the first that isn't hidden.
///
/// ```
/// use lampwick::{DirectionalLight, Environment, Sky, Transform, glam::Vec3, hecs::World};
///
/// let mut world = World::new();
/// world.spawn((Environment::from(Sky::default()),));
/// world.spawn((Transform::IDENTITY.looking_along(Vec3::new(1.0, -1.0, 0.0)), DirectionalLight::default()));
/// let zenith = Environment::of(&world).unwrap().radiance(Vec3::Y);
/// assert!(zenith.z > zenith.x); // blue
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Environment {
    /// What is out there.
    pub surroundings: Surroundings,
    /// What their light is multiplied by, to give cd/m².
    pub intensity: f32,
    /// How far a panorama is turned about +Y, in radians. A sky stays with its sun.
    pub rotation: f32,
    /// Off, it still gives light, but the camera's own background shows.
    pub is_background: bool,
}

/// What an [`Environment`] shows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Surroundings {
    /// An image.
    Panorama(Panorama),
    /// A procedural sky.
    Sky(Sky),
}

impl Environment {
    /// A copy of the world's environment, in which a sky that follows the sun has been told where
    /// that is.
    pub fn of(world: &World) -> Option<Self> {
        Self::of_with::<Transform>(world)
    }

    /// As [`Environment::of`], for entities that are placed by a `T`.
    pub fn of_with<T: Placement>(world: &World) -> Option<Self> {
        Self::find(world, &Hierarchy::new(world, Placer::by::<T>()))
    }

    pub(crate) fn find(world: &World, hierarchy: &Hierarchy<'_>) -> Option<Self> {
        let mut all = world
            .query::<(&Self, Option<&Parent>)>()
            .without::<&Hidden>();
        let mut shown = all
            .iter()
            .find(|&(_, parent)| hierarchy.shows(parent))?
            .0
            .clone();
        if let Surroundings::Sky(sky) = &mut shown.surroundings {
            sky.sun = sky.sun.or_else(|| brightest_sun(world, hierarchy));
            shown.rotation = 0.0;
        }
        Some(shown)
    }

    /// The light that comes from a unit direction, in cd/m². For a sky that follows the sun, call
    /// it on what [`Environment::of`] returns.
    pub fn radiance(&self, direction: Vec3) -> Vec3 {
        self.intensity
            * match &self.surroundings {
                Surroundings::Panorama(panorama) => panorama.radiance(self.unturned(direction)),
                Surroundings::Sky(sky) => sky.radiance(direction),
            }
    }

    /// From the world's axes to the panorama's.
    pub(crate) fn unturned(&self, direction: Vec3) -> Vec3 {
        let level = Vec2::from_angle(self.rotation).rotate(Vec2::new(direction.x, direction.z));
        vec3(level.x, direction.y, level.y)
    }

    fn new(surroundings: Surroundings) -> Self {
        Self {
            surroundings,
            intensity: 1.0,
            rotation: 0.0,
            is_background: true,
        }
    }
}

impl From<Panorama> for Environment {
    fn from(panorama: Panorama) -> Self {
        Self::new(Surroundings::Panorama(panorama))
    }
}

impl From<Sky> for Environment {
    fn from(sky: Sky) -> Self {
        Self::new(Surroundings::Sky(sky))
    }
}

fn brightest_sun(world: &World, hierarchy: &Hierarchy<'_>) -> Option<Sun> {
    let mut lights = world
        .query::<(&DirectionalLight, Local<'_>, Option<&Parent>)>()
        .without::<&Hidden>();
    let suns = lights.iter().filter_map(|(light, local, parent)| {
        let direction = hierarchy.aim(local, parent)?.z_axis.try_normalize()?.into();
        let illuminance = light.color * light.intensity;
        illuminance.is_finite().then_some(Sun {
            direction,
            illuminance: illuminance.max(Vec3::ZERO),
        })
    });
    suns.max_by(|a, b| {
        a.illuminance
            .element_sum()
            .total_cmp(&b.illuminance.element_sum())
    })
}
