//! Picks directions to the surface of a lamp, evenly enough that none carries more than a half
//! sphere's light, however near the lamp is. The sums are in doubles, since a far lamp's solid
//! angle is a small difference.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, Vec2, Vec3A, dvec2};

use super::sampling::disk;

/// From inside, a sphere or a tube fills nearly the whole sky. This is the sine of that angle, as
/// in `area.wesl`.
const FULLEST: f64 = 0.999;

/// The matte, glowing part of a lamp, around its centre.
pub(super) enum Surface {
    Point,
    Sphere {
        radius: f64,
    },
    Tube {
        axis: DVec3,
        half_length: f64,
        radius: f64,
    },
    /// It shines away from `back`.
    Rectangle {
        axis: DVec3,
        back: DVec3,
        half_size: DVec2,
    },
}

/// A direction to a surface.
pub(super) struct Ray {
    pub to_light: Vec3A,
    pub distance: f32,
    /// What the ray stands for, as a share of the light of a point of the same intensity at the
    /// centre.
    pub share: f32,
}

impl Surface {
    /// How far a point lies from where the range is counted from. `offset` is from that point to
    /// the centre.
    pub fn gap(&self, offset: Vec3A) -> f32 {
        let offset = offset.as_dvec3();
        let within = |axis: DVec3, half: f64| axis * offset.dot(axis).clamp(-half, half);
        let nearest = match *self {
            Self::Point | Self::Sphere { .. } => DVec3::ZERO,
            Self::Tube {
                axis, half_length, ..
            } => within(axis, half_length),
            Self::Rectangle {
                axis,
                back,
                half_size,
            } => within(axis, half_size.x) + within(back.cross(axis), half_size.y),
        };
        offset.distance(nearest) as f32
    }

    /// The ray for a place in the unit square. `None` from where the surface is dark.
    pub fn pick(&self, to_centre: Vec3A, place: Vec2) -> Option<Ray> {
        let (offset, choice) = (to_centre.as_dvec3(), place.as_dvec2());
        let (direction, distance, steradians, area) = match *self {
            Self::Point => {
                let (to_light, distance) = to_centre.normalize_and_length();
                return Some(Ray {
                    to_light,
                    distance,
                    share: 1.0,
                });
            }
            Self::Sphere { radius } => {
                let (axis, far) = offset.normalize_and_length();
                let sine = (radius / far).min(FULLEST);
                let cap = sine * sine / (1.0 + (1.0 - sine * sine).sqrt());
                let drop = cap * choice.x;
                let aside =
                    disk(axis.as_vec3a(), place.with_x((drop * (2.0 - drop)) as f32)).as_dvec3();
                let distance = near_side(far, radius, dvec2(1.0 - drop, aside.length()));
                (
                    axis * (1.0 - drop) + aside,
                    distance,
                    TAU * cap,
                    PI * radius * radius,
                )
            }
            Self::Tube {
                axis,
                half_length,
                radius,
            } => {
                let (inwards, far) = offset.reject_from_normalized(axis).normalize_and_length();
                let spread = 2.0 * (radius / far).min(FULLEST).asin();
                let turn = DVec2::from_angle(spread * (choice.y - 0.5));
                let across = inwards * turn.x + axis.cross(inwards) * turn.y;
                let depth = near_side(far, radius, turn).max(0.01 * radius);
                let segment = Segment {
                    axis,
                    middle: offset.dot(axis),
                    half_length,
                    across,
                    depth,
                };
                let (direction, distance, sines) = segment.pick(choice.x);
                (
                    direction,
                    distance,
                    spread * sines,
                    4.0 * half_length * radius,
                )
            }
            Self::Rectangle {
                axis,
                back,
                half_size,
            } => {
                let (side, height) = (
                    back.cross(axis),
                    Some(offset.dot(back)).filter(|&height| height > 0.0)?,
                );
                let [first, last] =
                    [-half_size.y, half_size.y].map(|edge| (offset.dot(side) + edge).atan2(height));
                let turn = DVec2::from_angle(first + (last - first) * choice.y);
                let (across, depth) = (back * turn.x + side * turn.y, height / turn.x);
                let segment = Segment {
                    axis,
                    middle: offset.dot(axis),
                    half_length: half_size.x,
                    across,
                    depth,
                };
                let (direction, distance, sines) = segment.pick(choice.x);
                (
                    direction,
                    distance,
                    (last - first) * sines,
                    4.0 * half_size.element_product(),
                )
            }
        };
        // It stops short, so that a mesh which shows the lamp doesn't block it.
        let distance = (0.999 * distance - 1e-3).max(0.0) as f32;
        let share = (steradians / area * offset.length_squared().max(1e-4)) as f32;
        (share > 0.0 && direction.is_finite()).then(|| Ray {
            to_light: direction.as_vec3a(),
            distance,
            share,
        })
    }
}

/// How far a ray runs to a circle whose centre lies `far` away, given the cosine and sine of the
/// angle between them.
fn near_side(far: f64, radius: f64, turn: DVec2) -> f64 {
    far * turn.x - (radius * radius - (far * turn.y).powi(2)).max(0.0).sqrt()
}

/// A line across a lamp's surface, as seen from the origin.
struct Segment {
    axis: DVec3,
    /// How far along the axis its middle lies.
    middle: f64,
    half_length: f64,
    /// The direction to the nearest point of its line.
    across: DVec3,
    /// The distance to that point.
    depth: f64,
}

impl Segment {
    /// Picks a point, and returns its direction, its distance, and the range of the sine that it
    /// was picked from. That range, times an angle around the axis, is a solid angle.
    fn pick(&self, choice: f64) -> (DVec3, f64, f64) {
        let Self {
            axis,
            middle,
            half_length,
            across,
            depth,
        } = *self;
        let [first, last] =
            [middle - half_length, middle + half_length].map(|end| end / end.hypot(depth));
        let sine = first + (last - first) * choice;
        let cosine = (1.0 - sine * sine).max(1e-30).sqrt();
        (axis * sine + across * cosine, depth / cosine, last - first)
    }
}
