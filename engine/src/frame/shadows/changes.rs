//! Finds what has changed among the casters by comparing them with the last frame's, so that no
//! change can go unnoticed and none needs to be declared.

use glam::Affine3A;
use hecs::Entity;
use rustc_hash::FxHashMap;

use super::projector::Extent;
use crate::{
    Aabb,
    frame::{Object, Objects},
    scene::Occluder,
};

/// All that decides an object's shadow.
#[derive(PartialEq)]
struct Caster {
    entity: Entity,
    matrix: Affine3A,
    extent: Extent,
    mesh: u64,
    pose: u64,
    occluder: Occluder,
    /// Its material's stamp and its opacity, if they cut holes in it or move its vertices.
    material: Option<(u64, f32)>,
}

impl Caster {
    fn of(objects: &Objects, object: &Object) -> Self {
        let (kind, &Object { entity, matrix, .. }) = (objects.kind(object), object);
        let material = kind.casts_by_material().then_some((kind.material.stamp, object.appearance.opacity));
        Self {
            entity,
            matrix,
            extent: Extent::of(objects, object),
            mesh: kind.mesh.stamp,
            pose: object.pose.1,
            occluder: kind.material.occluder.with(&object.appearance),
            material,
        }
    }
}

#[derive(Default)]
pub(super) struct Casters {
    previous: Vec<Caster>,
    /// The index of each one's object.
    objects: Vec<u32>,
}

impl Casters {
    /// The bounds of those that `changes` last found, in order.
    pub fn bounds(&self) -> impl Iterator<Item = &Aabb> {
        self.previous.iter().map(|caster| &caster.extent.bounds)
    }

    /// One of those, by its place in that order.
    pub fn get<'a>(&'a self, objects: &'a Objects, index: u32) -> (&'a Object, &'a Extent) {
        (&objects.all[self.objects[index as usize] as usize], &self.previous[index as usize].extent)
    }

    /// The places that casters have left, entered or changed in since the last call.
    pub fn changes(&mut self, objects: &Objects) -> Vec<Extent> {
        let casting = (0..).zip(&objects.all).filter(|(_, object)| object.appearance.cast_shadows);
        let current: Vec<_>;
        (self.objects, current) = casting.map(|(index, object)| (index, Caster::of(objects, object))).unzip();
        // Most casters keep their place in the list, and need no lookup.
        let differs = |this: &[Caster], that: &[Caster], index: usize| that.get(index) != Some(&this[index]);
        let old = (0..self.previous.len()).filter(|&index| differs(&self.previous, &current, index));
        let mut old: FxHashMap<_, _> = old.map(|index| (self.previous[index].entity, &self.previous[index])).collect();

        let mut changes = Vec::new();
        for new in
            (0..current.len()).filter(|&index| differs(&current, &self.previous, index)).map(|index| &current[index])
        {
            match old.remove(&new.entity) {
                Some(old) if old == new => {}
                Some(old) if old.extent.bounds.distance_to(new.extent.bounds.center()) == 0.0 => {
                    changes.push(old.extent.union(new.extent))
                }
                old => changes.extend(old.map(|old| old.extent).into_iter().chain([new.extent])),
            }
        }
        changes.extend(old.into_values().map(|gone| gone.extent));
        self.previous = current;
        changes
    }
}
