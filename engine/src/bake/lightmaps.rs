//! Fills the lightmaps: measures each texel, removes the noise, and mends what filtering would get
//! wrong.

use fastrand::Rng;
use glam::{IVec2, Vec3A, ivec2};
use rustc_hash::FxHashMap;

use super::{
    BakeError,
    atlas::Atlas,
    denoise::{Measure, denoise},
    pieces::{Piece, Spot},
    sampling::{cosine, disk, lattice, square},
    seams,
    texels::Texel,
    tracer::{Receiver, Tracer, cosine_pdf},
    work::Work,
};

/// The work of one texel.
pub(super) const COST: usize = 1;
/// A texel that sees more of the backs of surfaces than this lies inside something.
const BURIED: f32 = 0.7;
/// A lattice covers a lamp's surface far more evenly than the spread of its samples suggests, and
/// the denoiser would blur that light for nothing. So they are dealt into hands, each a coarser
/// lattice, whose spread tells the error.
const HANDS: usize = 6;

pub(super) fn fill(
    atlas: &mut Atlas,
    pieces: &[Piece<'_>],
    texels: &[Texel],
    tracer: &Tracer<'_>,
    samples: u32,
    work: &mut Work<'_>,
) -> Result<(), BakeError> {
    let size = atlas.texel_size;
    let measures = work.map(texels.len(), COST, |index, rng| {
        measure(tracer, &texels[index].spot, size, samples, rng)
    })?;
    let light = denoise(tracer, texels, &measures, size, work)?;

    // Filtering at the foot of a wall reads texels inside it. They take the darkest light of those
    // outside, so that the wall has no black rim, and the light on its other side doesn't show.
    let indices: FxHashMap<IVec2, usize> = texels
        .iter()
        .map(|texel| texel.at.as_ivec2())
        .zip(0..)
        .collect();
    let unburied = |index: usize| {
        let Texel { at, spot } = measures[index].is_buried.then_some(&texels[index])?;
        let around =
            (0..9).filter_map(|step| indices.get(&(at.as_ivec2() + ivec2(step % 3, step / 3) - 1)));
        let outside = around.filter(|&&other| {
            !measures[other].is_buried
                && !tracer
                    .geometry
                    .is_open(tracer.above(spot), tracer.above(&texels[other].spot))
        });
        outside
            .map(|&other| light[other])
            .min_by(|a, b| a.element_sum().total_cmp(&b.element_sum()))
    };
    let mended = work.map(texels.len(), 0, |index, _| {
        unburied(index).unwrap_or(light[index])
    })?;
    for (texel, light) in texels.iter().zip(mended) {
        *atlas.texel(texel.at) = light.extend(0.0);
    }
    seams::stitch(atlas, pieces);
    Ok(())
}

fn measure(
    tracer: &Tracer<'_>,
    spot: &Spot,
    texel_size: f32,
    samples: u32,
    rng: &mut Rng,
) -> Measure {
    let (centre, pdf, lamps) = (
        tracer.above(spot),
        cosine_pdf(spot.normal),
        &tracer.fully_baked_lamps,
    );
    let (mut sum, mut backs, mut paths, mut hands) =
        (Vec3A::ZERO, 0, Tally::default(), [Tally::default(); HANDS]);
    for (index, place) in lattice(samples, rng).enumerate() {
        let direction = cosine(spot.normal, place);
        let path = tracer.follow(centre, direction, pdf(direction), rng);
        let mut origin = centre;
        if !lamps.is_empty() {
            // The hard shadows of lamps would show the texels' steps, were each seen from one
            // point.
            let aside = centre + disk(spot.plane, square(rng)) * (0.7 * texel_size);
            origin = if tracer.geometry.is_open(centre, aside) {
                aside
            } else {
                centre
            };
        }
        let (mut light, mut lamplight) = (path.radiance, Vec3A::ZERO);
        tracer.aim_at_glow(origin, pdf, place, |to_light, irradiance| {
            light += irradiance * pdf(to_light)
        });
        let add = |to_light, irradiance: Vec3A| lamplight += irradiance * pdf(to_light);
        tracer.aim_at_lamps(
            Receiver {
                point: origin,
                layers: spot.layers,
            },
            lamps,
            pdf,
            place,
            rng,
            add,
        );
        sum += light + lamplight;
        paths.push(light.element_sum());
        hands[index % HANDS].push(lamplight.element_sum());
        backs += u32::from(path.met_a_back);
    }
    let mut direct = Tally::default();
    hands
        .iter()
        .filter(|hand| hand.count > 0.0)
        .for_each(|hand| direct.push(hand.mean() as f32));
    let error = (paths.variance_of_mean() + direct.variance_of_mean()).sqrt() as f32;
    Measure {
        light: sum / samples as f32,
        error,
        is_buried: backs as f32 > BURIED * samples as f32,
    }
}

#[derive(Clone, Copy, Default)]
struct Tally {
    count: f64,
    sum: f64,
    squares: f64,
}

impl Tally {
    fn push(&mut self, value: f32) {
        let value = f64::from(value);
        *self = Self {
            count: self.count + 1.0,
            sum: self.sum + value,
            squares: self.squares + value * value,
        };
    }

    fn mean(&self) -> f64 {
        self.sum / self.count
    }

    fn variance_of_mean(&self) -> f64 {
        (self.squares / self.count - self.mean().powi(2)).max(0.0) / self.count
    }
}
