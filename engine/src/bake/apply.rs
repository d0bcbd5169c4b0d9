//! Gives a world its bake, once every mesh and light in the bake has been found in it.

use std::{collections::VecDeque, sync::Arc};

use glam::{Affine3A, UVec2, Vec3, Vec3A};
use hecs::{Component, Entity, World};
use rustc_hash::FxHashMap;

use super::{
    Bake, BakeError,
    lamps::{self, Lamp, LampMark},
    pieces::{self, Piece},
    sheets::Sheet,
};
use crate::scene::{
    Assets, BakedLight, Handle, Hierarchy, InBake, Lightmap, Mesh, Placement, Placer, Transform,
};

/// The copies of meshes that an applied bake has added to the assets.
struct Unwrapped(Vec<Handle<Mesh>>);

impl Bake {
    /// Lights a world with this bake, in place of any other. After an error the world is as it was.
    ///
    /// The world's still meshes, and the fully baked lights, must be as and where they were baked.
    /// They may be moved, hidden or despawned afterwards, though their light stays behind.
    pub fn apply(&self, world: &mut World, assets: &mut Assets) -> Result<(), BakeError> {
        self.apply_with::<Transform>(world, assets)
    }

    /// As [`Bake::apply`], for entities that are placed by a `T`.
    pub fn apply_with<T: Placement>(
        &self,
        world: &mut World,
        assets: &mut Assets,
    ) -> Result<(), BakeError> {
        let hierarchy = Hierarchy::new(world, Placer::by::<T>());
        let pieces = pieces::read(world, &hierarchy, assets);
        let found = self.find_pieces(&pieces)?;
        let lights = self.find_lamps(lamps::read(world, &hierarchy, assets))?;

        let (mut meshes, mut known, mut lightmaps) = (Vec::new(), FxHashMap::default(), Vec::new());
        for (piece, sheet, origin) in found
            .into_iter()
            .filter(|(piece, ..)| piece.shape.sides > 0)
        {
            let mesh = *known.entry((piece.stamp, sheet)).or_insert_with(|| {
                meshes.push(unwrapped(piece.mesh, &self.sheets[sheet]));
                meshes.len() - 1
            });
            lightmaps.push((piece.entity, piece.stamp, mesh, origin));
        }

        drop(hierarchy);
        Self::remove(world, assets);
        let meshes: Vec<_> = meshes.into_iter().map(|mesh| assets.add(mesh)).collect();
        for (entity, stamp, mesh, origin) in lightmaps {
            world
                .insert_one(
                    entity,
                    Lightmap {
                        stamp,
                        unwrapped: meshes[mesh],
                        origin,
                    },
                )
                .ok();
        }
        lights
            .into_iter()
            .for_each(|light| _ = world.insert_one(light, InBake));
        world.spawn((self.light.clone(), Unwrapped(meshes)));
        Ok(())
    }

    /// Takes the applied bake, if there is one, out of a world. Fully baked lights are live again.
    pub fn remove(world: &mut World, assets: &mut Assets) {
        for Unwrapped(meshes) in world.query_mut::<&Unwrapped>() {
            meshes.iter().for_each(|&mesh| drop(assets.remove(mesh)));
        }
        with::<Arc<BakedLight>>(world)
            .into_iter()
            .for_each(|entity| _ = world.despawn(entity));
        with::<Lightmap>(world)
            .into_iter()
            .for_each(|entity| _ = world.remove_one::<Lightmap>(entity));
        with::<InBake>(world)
            .into_iter()
            .for_each(|entity| _ = world.remove_one::<InBake>(entity));
    }

    /// Each piece, with the index of its sheet and the origin of its lightmap.
    fn find_pieces<'a>(
        &self,
        pieces: &'a [Piece<'a>],
    ) -> Result<Vec<(&'a Piece<'a>, usize, UVec2)>, BakeError> {
        let mut unclaimed = FxHashMap::<_, VecDeque<&Piece<'_>>>::default();
        pieces
            .iter()
            .for_each(|piece| unclaimed.entry(piece.shape).or_default().push_back(piece));
        let (mut found, mut missing) = (Vec::new(), 0);
        for (index, sheet) in self.sheets.iter().enumerate() {
            let alike = unclaimed.entry(sheet.shape).or_default();
            for copy in &sheet.copies {
                let place = alike
                    .iter()
                    .position(|piece| is_same_place(&piece.matrix, &copy.matrix));
                match place.and_then(|place| alike.remove(place)) {
                    Some(piece) => found.push((piece, index, copy.origin)),
                    None => missing += 1,
                }
            }
        }
        match (missing, pieces.len() - found.len()) {
            (0, 0) => Ok(found),
            (missing, extra) => Err(BakeError::OtherGeometry { missing, extra }),
        }
    }

    fn find_lamps(&self, mut lamps: Vec<Lamp<'_>>) -> Result<Vec<Entity>, BakeError> {
        // Of two lights in one place, the marked one is meant.
        lamps.sort_by_key(|lamp| !lamp.is_fully_baked);
        let mut unclaimed = VecDeque::from(lamps);
        let found = self.lamps.iter().filter_map(|mark| {
            let place = unclaimed
                .iter()
                .position(|lamp| is_same_lamp(&lamp.mark, mark))?;
            Some(unclaimed.remove(place)?.entity)
        });
        let found: Vec<Entity> = found.collect();
        match self.lamps.len() - found.len() {
            0 => Ok(found),
            missing => Err(BakeError::OtherLights(missing)),
        }
    }
}

fn with<C: Component>(world: &World) -> Vec<Entity> {
    world.query::<Entity>().with::<&C>().iter().collect()
}

/// Allows for rounding, which differs between machines.
fn is_near(a: impl Into<Vec3A>, b: impl Into<Vec3A>) -> bool {
    let (a, b) = (a.into(), b.into());
    a.abs_diff_eq(b, 1e-4 + 4e-6 * a.abs().max_element())
}

fn is_same_place(a: &Affine3A, b: &Affine3A) -> bool {
    a.to_cols_array_2d()
        .into_iter()
        .zip(b.to_cols_array_2d())
        .all(|(a, b)| is_near(Vec3::from(a), Vec3::from(b)))
}

fn is_same_lamp(a: &LampMark, b: &LampMark) -> bool {
    a.kind == b.kind && is_near(a.position, b.position) && is_near(a.axis, b.axis)
}

/// The mesh with a sheet's coordinates, its vertices split where charts part.
fn unwrapped(mesh: &Mesh, sheet: &Sheet) -> Mesh {
    let (mesh, lightmap_uvs) = mesh.split_by(&sheet.corners, |uv| uv.to_array().map(f32::to_bits));
    Mesh {
        lightmap_uvs,
        ..mesh
    }
}
