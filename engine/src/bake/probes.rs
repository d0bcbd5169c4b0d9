//! Places and fills the probes. Each has a tile that maps every direction to the light on a surface
//! that faces that way, and to how far the probe sees that way (after Majercik et al. 2019). See
//! `baked.wesl`.

use std::f32::consts::PI;

use fastrand::Rng;
use glam::{UVec2, UVec3, Vec2, Vec3, Vec3A, Vec4, uvec2, uvec3, vec2, vec3a};
use hecs::{Entity, World};

use super::{
    BakeError,
    atlas::Atlas,
    sampling::{lattice, sphere},
    tracer::{Receiver, Tracer, cosine_pdf},
    work::Work,
};
use crate::scene::{
    Aabb, BakedLight, Hidden, Hierarchy, Layers, Local, Parent, ProbeGrid, ProbeVolume,
};

/// How many texels' worth of paths a probe gets.
pub(super) const COST: usize = 8;
const TILE: u32 = ProbeGrid::TILE;
/// Distances to the backs of surfaces are shortened to this, so that a probe inside something
/// lights nothing.
const BACK_SHARE: f32 = 0.2;

/// The grids of the world's volumes, or else one of about `usual_count` probes around `bounds`.
pub(super) fn grids(
    world: &World,
    hierarchy: &Hierarchy<'_>,
    bounds: Aabb,
    usual_count: u32,
) -> Result<Vec<ProbeGrid>, BakeError> {
    let mut query = world
        .query::<(Entity, &ProbeVolume, Local<'_>, Option<&Parent>)>()
        .without::<&Hidden>();
    let volumes = query.iter().filter_map(|(entity, volume, local, parent)| {
        let bounds = Aabb::around(Vec3::ZERO, volume.size / 2.0)
            .transformed(&hierarchy.place(local, parent)?);
        Some((entity.id(), bounds, volume.spacing))
    });
    let mut volumes: Vec<_> = volumes.collect();
    if volumes.is_empty() && usual_count > 0 {
        // There must be room above a flat scene, and what rests against the outermost walls must be
        // inside.
        let half = bounds
            .half()
            .max(Vec3::splat(bounds.half().max_element() / 4.0))
            * 1.01;
        let spacing = 2.0 * (half.map(f32::cbrt).element_product() / (usual_count as f32).cbrt());
        volumes.push((0, Aabb::around(bounds.center(), half), spacing));
    }
    if volumes.len() > BakedLight::MOST_GRIDS {
        return Err(BakeError::Invalid("there are more than 32 probe volumes"));
    }
    volumes.sort_by(|a, b| a.2.total_cmp(&b.2).then(a.0.cmp(&b.0)));
    let grid = |(_, bounds, spacing): (u32, Aabb, f32)| {
        let size = bounds.max - bounds.min;
        let counts = (size / spacing).ceil().as_uvec3().max(UVec3::ONE);
        let is_sound = size.length().is_normal() && size.min_element() > 0.0 && spacing > 0.0;
        let grid = is_sound.then(|| ProbeGrid {
            corner: bounds.min,
            cell: size / counts.as_vec3(),
            counts,
            row: 0,
        });
        grid.ok_or(BakeError::Invalid(
            "a probe volume's size and spacing must be finite and above zero",
        ))
    };
    volumes.into_iter().map(grid).collect()
}

pub(super) fn fill(
    atlas: &mut Atlas,
    tracer: &Tracer<'_>,
    samples: u32,
    work: &mut Work<'_>,
) -> Result<(), BakeError> {
    for grid in atlas.grids.clone() {
        let tiles = work.map(grid.probes() as usize, COST, |index, rng| {
            let (index, counts) = (index as u32, grid.counts);
            let cell = uvec3(index, index / counts.x, index / (counts.x * counts.y)) % counts;
            let position = (grid.corner + (cell.as_vec3() + 0.5) * grid.cell).into();
            let light = light_at(tracer, position, samples * COST as u32, rng);
            let texel = |(at, light): (UVec2, Vec3A)| {
                light.extend(sight(tracer, position, at, grid.cell.length()))
            };
            tile().zip(light).map(texel).collect::<Vec<Vec4>>()
        })?;
        let across = atlas.size.x / TILE;
        for (index, texels) in (0..).zip(tiles) {
            let corner = uvec2(index % across, index / across) * TILE + uvec2(0, grid.row);
            tile()
                .zip(texels)
                .for_each(|(at, texel)| *atlas.texel(corner + at) = texel);
        }
    }
    Ok(())
}

fn tile() -> impl Iterator<Item = UVec2> {
    (0..TILE * TILE).map(|index| uvec2(index % TILE, index / TILE))
}

/// Octahedral mapping (Cigolle et al. 2014). The outer texels lie on the folds, so a tile needs no
/// border.
fn direction(texel: Vec2) -> Vec3A {
    let flat = texel * (2.0 / (TILE - 1) as f32) - 1.0;
    let up = 1.0 - flat.abs().element_sum();
    let across = if up >= 0.0 {
        flat
    } else {
        (1.0 - vec2(flat.y, flat.x).abs()) * flat.signum()
    };
    vec3a(across.x, up, across.y).normalize()
}

/// For each texel of a tile, the luminance of a white surface that faces its way.
fn light_at(tracer: &Tracer<'_>, position: Vec3A, samples: u32, rng: &mut Rng) -> Vec<Vec3A> {
    const PDF: f32 = 0.25 / PI;
    let mut sums: Vec<_> = tile()
        .map(|at| (cosine_pdf(direction(at.as_vec2())), Vec3A::ZERO))
        .collect();
    let mut add = |to_light: Vec3A, irradiance: Vec3A| {
        if irradiance != Vec3A::ZERO {
            sums.iter_mut()
                .for_each(|(facing, sum)| *sum += irradiance * facing(to_light));
        }
    };
    let probe = Receiver {
        point: position,
        layers: Layers::FIRST,
    };
    for place in lattice(samples, rng) {
        let to_light = sphere(place);
        add(
            to_light,
            tracer.follow(position, to_light, PDF, rng).radiance / PDF,
        );
        tracer.aim_at_lamps(
            probe,
            &tracer.fully_baked_lamps,
            |_| PDF,
            place,
            rng,
            &mut add,
        );
        tracer.aim_at_glow(position, |_| PDF, place, &mut add);
    }
    sums.into_iter()
        .map(|(_, sum)| sum / samples as f32)
        .collect()
}

/// The least distance to a surface within a texel, in diagonals of a cell, and at most two.
fn sight(tracer: &Tracer<'_>, position: Vec3A, at: UVec2, diagonal: f32) -> f32 {
    let steps = [
        Vec2::ZERO,
        vec2(-0.4, -0.4),
        vec2(0.4, -0.4),
        vec2(-0.4, 0.4),
        vec2(0.4, 0.4),
    ];
    let hits = steps.into_iter().filter_map(|step| {
        tracer
            .geometry
            .cast(position, direction(at.as_vec2() + step))
    });
    hits.map(|hit| hit.distance / diagonal * if hit.is_back { BACK_SHARE } else { 1.0 })
        .fold(2.0, f32::min)
}
