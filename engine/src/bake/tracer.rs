//! The path tracer (Kajiya 1986). Surfaces are matte, and lights are sampled at every bounce.
//!
//! Emissive surfaces and the sky are found both by aiming at them and by chance. Multiple
//! importance sampling, with the balance heuristic (Veach and Guibas 1995), weighs the two ways so
//! that they add up to one.

use std::f32::consts::FRAC_1_PI;

use fastrand::Rng;
use glam::{Vec2, Vec3A};

use super::{
    emitters::{Emitters, LightSample},
    geometry::Geometry,
    lamp_set::LampSet,
    lamps::{Beam, Lamp},
    pieces::Spot,
    sampling::{cosine, square},
    sky::SkyTable,
};
use crate::scene::{Environment, Layers};

/// After this many bounces, even a path among white walls may end.
const SURE_BOUNCES: u32 = 8;

pub(super) struct Tracer<'a> {
    pub geometry: Geometry<'a>,
    /// The fully baked ones come first.
    lamps: Vec<Lamp<'a>>,
    all_lamps: LampSet,
    pub fully_baked_lamps: LampSet,
    emitters: Emitters,
    sky: Option<SkyTable>,
    /// How far rays start from a surface.
    clearance: f32,
}

/// A point that gathers the light of the lamps on its layers.
#[derive(Clone, Copy)]
pub(super) struct Receiver {
    pub point: Vec3A,
    pub layers: Layers,
}

/// What one path found.
pub(super) struct Path {
    pub radiance: Vec3A,
    /// Whether the first surface that it met faced away.
    pub met_a_back: bool,
}

/// The probability density, per steradian, with which a path leaves a point in a direction.
pub(super) trait Pdf: Fn(Vec3A) -> f32 {}
impl<F: Fn(Vec3A) -> f32> Pdf for F {}

pub(super) fn cosine_pdf(normal: Vec3A) -> impl Pdf + Copy {
    move |direction: Vec3A| normal.dot(direction).max(0.0) * FRAC_1_PI
}

impl<'a> Tracer<'a> {
    pub fn new(
        geometry: Geometry<'a>,
        mut lamps: Vec<Lamp<'a>>,
        sky: Option<Environment>,
        texel_size: f32,
    ) -> Self {
        lamps.sort_by_key(|lamp| !lamp.is_fully_baked);
        let (emitters, sky) = (Emitters::new(&geometry), sky.as_ref().map(SkyTable::new));
        Self {
            geometry,
            all_lamps: LampSet::of(&lamps),
            fully_baked_lamps: LampSet::of(
                &lamps[..lamps.partition_point(|lamp| lamp.is_fully_baked)],
            ),
            lamps,
            emitters,
            sky,
            clearance: 0.005 * texel_size,
        }
    }

    /// Where rays from a spot start: far enough out that rounding doesn't put them behind it.
    pub fn above(&self, spot: &Spot) -> Vec3A {
        spot.position + spot.plane * self.clearance_at(spot.position)
    }

    fn clearance_at(&self, point: Vec3A) -> f32 {
        self.clearance + 8.0 * f32::EPSILON * point.abs().max_element()
    }

    /// Follows a path that set out with this PDF. It leaves out the light that aiming finds from
    /// its origin.
    pub fn follow(
        &self,
        mut origin: Vec3A,
        mut direction: Vec3A,
        mut pdf: f32,
        rng: &mut Rng,
    ) -> Path {
        let (mut path, mut weight) = (
            Path {
                radiance: Vec3A::ZERO,
                met_a_back: false,
            },
            Vec3A::ONE,
        );
        for bounce in 0.. {
            let balance = |density: f32| pdf / (pdf + density).max(f32::MIN_POSITIVE);
            let Some(hit) = self.geometry.cast(origin, direction) else {
                if let Some(sky) = self.sky.as_ref().map(|sky| sky.towards(direction)) {
                    path.radiance += weight * sky.radiance * balance(sky.density);
                }
                break;
            };
            let (finish, place) = (&hit.face.piece.finish, hit.face.place(hit.weights));
            path.met_a_back |= bounce == 0 && hit.is_back;
            if hit.is_back && !finish.is_double_sided() {
                break;
            }
            if finish.glow > 0.0 {
                let density = self.emitters.density(hit.face, direction, hit.distance);
                path.radiance += weight * finish.emission(&place) * balance(density);
            }
            let spot = hit.spot();
            let reflects = cosine_pdf(spot.normal);
            (origin, weight) = (self.above(&spot), weight * finish.reflectance(&place));
            let mut add = |to_light, irradiance: Vec3A| {
                path.radiance += weight * irradiance * reflects(to_light)
            };
            let choice = square(rng);
            self.aim_at_lamps(
                Receiver {
                    point: origin,
                    layers: spot.layers,
                },
                &self.all_lamps,
                reflects,
                choice,
                rng,
                &mut add,
            );
            self.aim_at_glow(origin, reflects, choice, add);

            // Russian roulette ends paths without losing their light. Sparing those with over half
            // of it left costs less than the samples that would make up for their noise.
            let survival =
                (2.0 * weight.max_element()).min(if bounce < SURE_BOUNCES { 1.0 } else { 0.95 });
            if rng.f32() >= survival {
                break;
            }
            direction = cosine(spot.normal, square(rng));
            (weight, pdf) = (weight / survival, reflects(direction));
        }
        path
    }

    /// Next-event estimation: samples these lamps from a receiver, which paths leave with this PDF.
    /// `choice`, in the unit square, picks the point of a lamp's surface.
    /// `arrives` gets directions to light, each with the irradiance of a surface that faces it.
    pub fn aim_at_lamps(
        &self,
        Receiver { point, layers }: Receiver,
        lamps: &LampSet,
        pdf: impl Pdf,
        choice: Vec2,
        rng: &mut Rng,
        mut arrives: impl FnMut(Vec3A, Vec3A),
    ) {
        let weigh = |index: usize| {
            let lamp = &self.lamps[index];
            let beam = lamp
                .layers
                .meets(layers)
                .then(|| lamp.beam(point, choice))??;
            Some((beam, beam.irradiance.element_sum() * pdf(beam.to_light)))
        };
        lamps.choose(
            point,
            weigh,
            rng,
            |index,
             Beam {
                 to_light,
                 distance,
                 irradiance,
             }| {
                if self.geometry.is_clear(point, to_light, distance, |face| {
                    self.lamps[index].is_blocked_by(face, to_light)
                }) {
                    arrives(to_light, irradiance);
                }
            },
        );
    }

    /// Samples the emissive surfaces and the sky, as `aim_at_lamps` does the lamps.
    pub fn aim_at_glow(
        &self,
        point: Vec3A,
        pdf: impl Pdf,
        choice: Vec2,
        mut arrives: impl FnMut(Vec3A, Vec3A),
    ) {
        let samples = [
            self.emitters.pick(&self.geometry, point, choice),
            self.sky.as_ref().and_then(|sky| sky.pick(choice)),
        ];
        for LightSample {
            to_light,
            distance,
            radiance,
            density,
        } in samples.into_iter().flatten()
        {
            let short = (distance * 0.999 - self.clearance_at(point)).max(0.0);
            if pdf(to_light) > 0.0 && self.geometry.is_clear(point, to_light, short, |_| true) {
                arrives(to_light, radiance / (density + pdf(to_light)));
            }
        }
    }
}
