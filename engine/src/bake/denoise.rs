//! Removes noise by letting light diffuse between texels that see each other and differ by no more
//! than their noise.
//!
//! Neighbours are found in the world, not in the atlas, so it smooths across charts and meshes and
//! never through a wall.

use glam::Vec3A;
use rayon::prelude::*;
use rstar::{RTree, primitives::GeomWithData};

use super::{BakeError, texels::Texel, tracer::Tracer, work::Work};

/// How far a texel's neighbours lie, in texels.
const RADIUS: f32 = 1.8;
/// The nearest texels that are looked at to find them. Those on other faces are among these.
const MOST_CANDIDATES: usize = 80;
/// The cosine of the widest angle between neighbours' normals.
const LEAST_AGREEMENT: f32 = 0.9;
/// The difference, in standard errors, at which the flow between two texels falls to 1/e.
const TOLERANCE: f32 = 2.5;
/// Texels whose relative error is below this are smoothed less, and so keep finer detail.
const NOISY: f32 = 0.065;
const STEPS: usize = 32;

/// What the paths from one texel found.
pub(super) struct Measure {
    pub light: Vec3A,
    /// The standard error of the sum of its channels.
    pub error: f32,
    /// Whether it lies inside something.
    pub is_buried: bool,
}

pub(super) fn denoise(
    tracer: &Tracer<'_>,
    texels: &[Texel],
    measures: &[Measure],
    texel_size: f32,
    work: &mut Work<'_>,
) -> Result<Vec<Vec3A>, BakeError> {
    let neighbours = neighbours(tracer, texels, measures, texel_size, work)?;
    let links_of = |(index, others): (u32, &Vec<u32>)| {
        // Light is kept only if each link runs both ways.
        let mutual = others
            .iter()
            .filter(|&&other| neighbours[other as usize].contains(&index));
        let link = |&other: &u32| {
            // Metropolis weights: no texel gives away more than it has, however many neighbours it
            // has.
            let crowd = others.len().max(neighbours[other as usize].len()) + 1;
            (
                other,
                conductance(&measures[index as usize], &measures[other as usize]) / crowd as f32,
            )
        };
        mutual.map(link).collect()
    };
    let links: Vec<Vec<(u32, f32)>> = (0..texels.len() as u32)
        .into_par_iter()
        .zip(&neighbours)
        .map(links_of)
        .collect();
    let mut diffused = |mut light: Vec<Vec3A>| {
        for _ in 0..STEPS {
            let step = |(links, &own): (&Vec<(u32, f32)>, &Vec3A)| {
                own + links
                    .iter()
                    .map(|&(other, share)| (light[other as usize] - own) * share)
                    .sum::<Vec3A>()
            };
            light = links.par_iter().zip(&light).map(step).collect();
            work.report()?;
        }
        Ok::<_, BakeError>(light)
    };
    // Diffusion also flattens peaks and corners. Adding back the smooth part of what it removed
    // restores them: Tukey's "twicing".
    let smooth = diffused(measures.iter().map(|measure| measure.light).collect())?;
    let lost = diffused(
        measures
            .iter()
            .zip(&smooth)
            .map(|(measure, smooth)| measure.light - smooth)
            .collect(),
    )?;
    Ok(smooth
        .iter()
        .zip(lost)
        .map(|(smooth, lost)| (smooth + lost).max(0.5 * smooth))
        .collect())
}

/// How freely light flows between two neighbours, from 0 to 1.
fn conductance(a: &Measure, b: &Measure) -> f32 {
    let noise = a.error.hypot(b.error).max(f32::MIN_POSITIVE);
    let need = (noise / (NOISY * 0.5 * (a.light + b.light).element_sum()))
        .powi(2)
        .min(1.0);
    let likeness = (-((a.light - b.light).element_sum() / (TOLERANCE * noise)).powi(2)).exp();
    need * likeness
}

fn neighbours(
    tracer: &Tracer<'_>,
    texels: &[Texel],
    measures: &[Measure],
    texel_size: f32,
    work: &mut Work<'_>,
) -> Result<Vec<Vec<u32>>, BakeError> {
    let points = texels
        .iter()
        .zip(0_u32..)
        .map(|(texel, index)| GeomWithData::new(texel.spot.position.to_array(), index));
    let tree = RTree::bulk_load(points.collect());
    // Raised, so that the curve of a surface doesn't hide its own points from each other.
    let lookout = |index: usize| {
        tracer.above(&texels[index].spot) + texels[index].spot.plane * (0.1 * texel_size)
    };
    work.map(texels.len(), 0, |index, _| {
        let spot = &texels[index].spot;
        let is_neighbour = |&other: &usize| {
            other != index
                && measures[other].is_buried == measures[index].is_buried
                && texels[other].spot.layers == spot.layers
                && texels[other].spot.normal.dot(spot.normal) > LEAST_AGREEMENT
                && tracer.geometry.is_open(lookout(index), lookout(other))
        };
        let nearest = tree
            .nearest_neighbor_iter_with_distance_2(&spot.position.to_array())
            .take(MOST_CANDIDATES);
        let near = nearest.take_while(|&(_, squared)| squared.sqrt() < RADIUS * texel_size);
        let neighbours = near
            .map(|(point, _)| point.data as usize)
            .filter(is_neighbour);
        neighbours.map(|other| other as u32).collect()
    })
}
